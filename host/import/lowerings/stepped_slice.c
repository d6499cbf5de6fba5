/* Slices that the op `slice` can't express: those with a negative step, and those that wrap
 * around. */
#include "import/lowerings/lowerings.h"

int64_t weft_slice_length(int64_t start, int64_t stop, int64_t step) {
    return step > 0 ? weft_divide_up(weft_max(stop - start, 0), step)
                    : weft_divide_up(weft_max(start - stop, 0), -step);
}

/* y[i] = x[(start + i * step) mod size] along the axis, as a gather by a table of those indices. */
weft_value *weft_stepped_slice(weft_builder *b, weft_value *x, int axis, int64_t start,
                               int64_t step, int64_t count) {
    int64_t size = weft_max(weft_sizes(x).size[axis], 1);
    weft_value *indices;
    int32_t *table = weft_build_zeros(b, WEFT_I32, WEFT_SHAPE(count), &indices);
    for (int64_t index = 0; table && index < count; index++)
        table[index] = (int32_t)(((start + index * step) % size + size) % size);
    return weft_gather_or_zero(b, x, indices, axis);
}
