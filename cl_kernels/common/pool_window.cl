/* What a pool's output covers along one axis of the input. */
#include "cl_kernels/common/element.cl"

typedef struct {
    int first, end; /* inside the input, in steps of the dilation; there may be nothing */
    int counted;    /* its share of what an average divides by */
} window;

/* output * input_size / output_size, and what is left over. */
INLINE uint2 scaled(const window_args *axis, uint output) {
    uint times = axis->input_size, over = axis->output_size;
#ifdef WIDE_WINDOWS
    /* The product needs 64 bits, so this is a long division, a bit of `times` at a time. */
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

/* Where the window would start if the padding were part of the input. */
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
    window result = {start < 0 ? start + (step - 1 - start) / step * step : start,
                     min(end, axis->input_size),
                     min(end, axis->counted_end) - max(start, axis->counted_first)};
#endif
    return result;
}
