/* What a pool's output covers along one axis of the input. */
#include "cl_kernels/element.cl"

typedef struct {
    int first, end; /* inside the input, in steps of the dilation; there may be nothing */
    int counted;    /* its share of what an average divides by */
} window;

#ifdef WIDE_WINDOWS
typedef ulong window_product;
#else
typedef uint window_product;
#endif

INLINE int dilation_of(const window_plan *axis) {
    return DILATED ? axis->dilation : 1;
}

/* Where the window would start if the padding were part of the input. */
INLINE int window_start(const window_plan *axis, int output) {
#ifdef ADAPTIVE
    return (window_product)output * axis->input_size / axis->output_size;
#else
    return output * axis->stride - axis->padding;
#endif
}

INLINE window window_at(const window_plan *axis, int output) {
    int start = window_start(axis, output);
#ifdef ADAPTIVE
    int end = ((window_product)(output + 1) * axis->input_size - 1) / axis->output_size + 1;
    window result = {start, end, end - start};
#else
    int step = dilation_of(axis), end = start + (axis->taps - 1) * step + 1;
    window result = {start < 0 ? start + (step - 1 - start) / step * step : start,
                     min(end, axis->input_size),
                     min(end, axis->counted_end) - max(start, axis->counted_first)};
#endif
    return result;
}
