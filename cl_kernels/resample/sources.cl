/* Combines one tap of each axis into a source. A tap (resample/taps.cl) is an index along one axis
 * of an input, with a weight, and a source is an element of that input, with its weight. All the
 * resample family's kernels include this file. `place` and `mask` are ints and `real` is a float,
 * as scalars or as vectors of 16. BLENDS is defined if the op sums weighted sources, and not if it
 * copies one. */
#include "cl_kernels/resample/taps.cl"

#include "cl_kernels/common/functions.cl"

/* The taps' offsets add, their weights multiply, and a source exists if all its taps do. */
typedef struct {
    place offset;
    mask exists;
    real weight;
} source;

/* Adds tap `number` of one axis to a source, if that axis's bit is set in `axes`. */
INLINE void take_tap(const resample_args *args, int operand, int axes, const place *index, int axis,
                     int number, source *from) {
    if (!(axes >> axis & 1))
        return;
    tap one = tap_of(args, operand, axis, index[axis], number);
    from->offset += offsets_along(&args->general.views[operand], axis, one.source);
    from->exists &= one.exists;
    from->weight *= one.weight;
}

/* The source of the output's `index`, counting only the axes whose bits are set in `axes`. `down`
 * is below ROWS_OF_TAPS(), and `right` is the number of the tap along the width. The scaled axes
 * stand outside the loop, which would otherwise be too long for Mesa to unroll. */
INLINE source source_of(const resample_args *args, int operand, int axes, const place *index,
                        int down, int right) {
    source from = {(place)0, ALWAYS, (real)1};
    UNROLLED(int axis = 0; axis < FIRST_SCALED; axis++) {
        take_tap(args, operand, axes, index, axis, 0, &from);
    }
#if IS_3D
    take_tap(args, operand, axes, index, PLANE, down / TAPS_ALONG(args, ROW), &from);
    down %= TAPS_ALONG(args, ROW);
#endif
    take_tap(args, operand, axes, index, ROW, down, &from);
    take_tap(args, operand, axes, index, COLUMN, right, &from);
    return from;
}

/* The value that an element starts from: 0 if the op blends, and else the padding value. */
INLINE number background(const numbers_args *numbers) {
#ifdef BLENDS
    return 0;
#else
    return decode(1, (bits)fill_of(numbers), numbers);
#endif
}
