/* The taps of max_pool_indices: a sample for each element of the window, from the first that lies
 * inside x, in row-major order.
 *
 * Options, besides those of warp/footprint.cl:
 *   NUMBERS_plane, NUMBERS_plane_by_columns or NUMBERS_window  what an element's index counts */
#include "cl_kernels/warp/footprint.cl"

typedef struct {
    int batch;
    place start[AXES];   /* of the window, which may be in the padding */
    place skipped[AXES]; /* how many of its elements are */
} sampling;

INLINE void locate(EACH_INPUT(DECLARE_INPUT) const warp_args *args, const pixel *at,
                   sampling *samples) {
    samples->batch = at->batch;
    EACH_SPATIAL_AXIS(axis) {
        const spatial_axis_args *along = &args->axes[axis];
        place start = at->index[axis] * (int)along->stride.size - along->padding;
        samples->start[axis] = start;
        samples->skipped[axis] =
            quotients_of(max(-start, (place)0) + (int)along->dilation.size - 1, along->dilation);
    }
}

INLINE int count_samples(const warp_args *args, const sampling *samples, int axis) {
    return args->axes[axis].samples;
}

INLINE void find_footprint(const warp_args *args, const sampling *samples, const int *sample,
                           footprint *from) {
    tap only = item_tap(args, samples->batch, 1);
    place label = 0;
    int earlier_elements = 1;
    EACH_SPATIAL_AXIS(axis) {
        const spatial_axis_args *along = &args->axes[axis];
        place element = samples->skipped[axis] + sample[axis];
        place index = samples->start[axis] + element * (int)along->dilation.size;
        only = joined(only, tap_along(args, axis, index, 1));
        only.exists &= is_within(element, along->taps.size);
#if defined(NUMBERS_plane)
        label = only.exists ? label * along->size + index : 0;
#elif defined(NUMBERS_plane_by_columns)
        label = only.exists ? label + index * earlier_elements : 0;
        earlier_elements *= along->size;
#else
        label = only.exists ? label * (int)along->taps.size + element : 0;
#endif
    }
    from->taps[0] = only;
    from->label = label;
}
