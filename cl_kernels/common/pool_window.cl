/* window_at(), which finds the input positions that one output of a pool covers along one axis. The
 * pool kernels and reduce/gpu_tree.cl use it.
 *
 * A sliding window starts at output * stride - padding and has `taps` positions. An adaptive window
 * runs from floor(output * input_size / output_size) up to ceil((output + 1) * input_size /
 * output_size).
 *
 * Options:
 *   IS_3D         if 1, the pool has a depth before its height and width
 *   DILATED       1 if any axis has a dilation above 1, else 0
 *   ADAPTIVE      defined for an adaptive pool whose windows differ
 *   WIDE_WINDOWS  defined if input_size * output_size is past INT_MAX */
#include "cl_kernels/common/element.cl"

#ifndef IS_3D
#define IS_3D 0
#endif

typedef struct {
    /* The taps inside the input are first, first + dilation, ... below end. There may be none. */
    int first, end;
    int counted; /* an average divides by the product of the axes' counts */
} window;

/* The quotient (x) and the remainder (y) of output * input_size / output_size. */
INLINE uint2 scaled(const window_args *axis, uint output) {
    uint times = axis->input_size, over = axis->output_size;
#ifdef WIDE_WINDOWS
    /* The product needs 64 bits, so this is a long division that takes one bit of `times` in each
     * step. Adding `carry` moves one `over` from the remainder to the quotient. */
    uint2 result = 0, carry = (uint2)(1, -over);
    ROLLED(int bit = 30; bit >= 0; bit--) {
        result *= 2;
        result += result.y >= over ? carry : 0;
        result.y += times >> bit & 1 ? output : 0;
        result += result.y >= over ? carry : 0;
    }
    return result;
#else
    return (uint2)(output * times / over, output * times % over);
#endif
}

INLINE int dilation_of(const window_args *axis) {
    return DILATED ? axis->dilation : 1;
}

/* The window's first position, which is negative if it lies in the padding. */
INLINE int window_start(const window_args *axis, int output) {
#ifdef ADAPTIVE
    return scaled(axis, output).x;
#else
    return output * axis->stride - axis->padding;
#endif
}

INLINE window window_at(const window_args *axis, int output) {
    int start = window_start(axis, output);
#ifdef ADAPTIVE
    uint2 next = scaled(axis, output + 1);
    int end = next.x + (next.y > 0);
    window result = {start, end, end - start};
#else
    int step = dilation_of(axis), end = start + (axis->taps - 1) * step + 1;
    /* A start in the padding moves on by whole steps, to the first tap inside the input. */
    window result = {start < 0 ? start + (step - 1 - start) / step * step : start,
                     min(end, axis->input_size),
                     min(end, axis->counted_end) - max(start, axis->counted_first)};
#endif
    return result;
}

/* The window along the depth, which in a 2-D pool is the only plane. */
INLINE window planes_at(const window_args *axis, int output) {
    window only = {0, 1, 1};
    return IS_3D ? window_at(axis, output) : only;
}
