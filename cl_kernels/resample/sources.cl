/* What the gather family's variants share: the taps of several axes, taken together. */
#include "cl_kernels/resample/taps.cl"

#include "cl_kernels/common/functions.cl"

typedef struct {
    place offset;
    mask exists;
    real weight;
} source;

INLINE void take_tap(const resample_args *args, int operand, int axes, const place *index, int axis,
                     int number, source *all) {
    if (!(axes >> axis & 1))
        return;
    tap one = tap_of(args, operand, axis, index[axis], number);
    all->offset += offsets_along(&args->general.views[operand], axis, one.source);
    all->exists &= one.exists;
    all->weight *= one.weight;
}

/* What the axes in a bit set make of an element's source, at that pair of taps. The last two are
 * apart, or the loop would be too long for Mesa to unroll. */
INLINE source source_of(const resample_args *args, int operand, int axes, const place *index,
                        int down, int right) {
    source all = {(place)0, ALWAYS, (real)1};
    UNROLLED(int axis = 0; axis < ROW; axis++) {
        take_tap(args, operand, axes, index, axis, 0, &all);
    }
    take_tap(args, operand, axes, index, ROW, down, &all);
    take_tap(args, operand, axes, index, COLUMN, right, &all);
    return all;
}

/* An element before any source has given to it. */
INLINE number background(const numbers_args *numbers) {
#ifdef BLENDS
    return 0;
#else
    return decode(1, (bits)fill_of(numbers), numbers);
#endif
}
