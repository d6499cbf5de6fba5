/* The taps of grid_sample, whose second input gives each pixel's coordinates, from -1 to 1. A
 * footprint covers the rows and the columns, and a volume has one sample for each tap in depth.
 *
 * Options, besides those of warp/footprint.cl, where SIDE is 1 for nearest, 2 for linear and 4 for
 * cubic interpolation:
 *   PADS_zeros, PADS_border or PADS_reflection  what a tap outside x reads */
#include "cl_kernels/warp/footprint.cl"

typedef struct {
    int batch;
    place first[AXES]; /* the index of the first tap */
    real past[AXES];   /* how far the position lies past an element, from 0 to 1 */
} sampling;

INLINE void locate(EACH_INPUT(DECLARE_INPUT) const warp_args *args, const pixel *at,
                   sampling *samples) {
    const view_args *grid = &args->general.views[2];
    place address = item_address(grid, at->batch) + pixel_offset(grid, 1, at);
    samples->batch = at->batch;
    EACH_SPATIAL_AXIS(axis) {
        /* The grid lists the last axis first. */
        real coordinate =
            COORDINATES_AT(2, args, address + offset_along(grid, RANK - 1, COLUMN - axis));
        real position = limited((coordinate + 1) * args->axes[axis].scale) + args->axes[axis].shift;
        real element = SIDE == 1 ? rint(position) : floor(position);
        samples->first[axis] = CONVERT(int, element) - (SIDE == 4);
        samples->past[axis] = position - element;
    }
}

INLINE int count_samples(const warp_args *args, const sampling *samples, int axis) {
    return axis < ROW ? SIDE : 1;
}

/* Keys's cubic convolution with a = -0.75, in factors so that nothing cancels. */
INLINE real cubic_weight(real past, int number) {
    real near = number < 2 ? past : 1 - past, far = number < 2 ? 1 - past : past;
    return number == 0 || number == 3 ? -0.75f * near * far * far
                                      : far * (1 + near - 1.25f * near * near);
}

/* The element that an index stands for, if it lies outside x. */
INLINE place padded_index(const spatial_axis_args *axis, place index) {
#if defined(PADS_border)
    return clamped(index, 0, axis->size - 1);
#elif defined(PADS_reflection)
    /* Without align_corners the mirror is at an element's edge, so that element appears twice. */
    int period = axis->period.size, repeats = period == 2 * axis->size;
    place ahead = index < 0 ? -index - repeats : index;
    place within = ahead - quotients_of(ahead, axis->period) * period;
    return within < axis->size ? within : period - repeats - within;
#else
    return index;
#endif
}

INLINE tap grid_tap(const warp_args *args, const sampling *samples, int axis, int number) {
    real past = samples->past[axis];
    real weight = SIDE == 4   ? cubic_weight(past, number)
                  : SIDE == 2 ? linear_weight(past, number)
                              : (real)1;
    return tap_along(args, axis, padded_index(&args->axes[axis], samples->first[axis] + number),
                     weight);
}

INLINE void find_footprint(const warp_args *args, const sampling *samples, const int *sample,
                           footprint *from) {
    tap plane = item_tap(args, samples->batch, 1), rows[SIDE], columns[SIDE];
    if (AXES == 3)
        plane = joined(plane, grid_tap(args, samples, 0, sample[0]));
    EACH_INDEX(number, SIDE) {
        rows[number] = grid_tap(args, samples, ROW, number);
        columns[number] = grid_tap(args, samples, COLUMN, number);
    }
    cross_taps(plane, rows, columns, from);
}
