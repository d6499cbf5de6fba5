/* The taps of deform_sample. Along each axis, the output's index is window * kernel + element. That
 * element of the window is moved by its offset, from the second input, and is interpolated
 * linearly. A third input multiplies it.
 *
 * Options: those of warp/footprint.cl. */
#include "cl_kernels/warp/footprint.cl"

typedef struct {
    int batch;
    real position[AXES], factor;
} sampling;

/* The address of a window's number in one channel of the offsets or the mask. */
INLINE place window_address(const view_args *view, const pixel *window, place channel) {
    return item_address(view, window->batch) + offsets_along(view, 1, channel) +
           pixel_offset(view, 2, window);
}

INLINE void locate(EACH_INPUT(DECLARE_INPUT) const warp_args *args, const pixel *at,
                   sampling *samples) {
    pixel window;
    place channel = window.group = at->group, unmoved[AXES];
    window.batch = samples->batch = at->batch;
    EACH_SPATIAL_AXIS(axis) {
        const spatial_axis_args *along = &args->axes[axis];
        window.index[axis] = quotients_of(at->index[axis], along->taps);
        place element = at->index[axis] - window.index[axis] * (int)along->taps.size;
        unmoved[axis] = window.index[axis] * (int)along->stride.size - along->padding +
                        element * (int)along->dilation.size;
        channel = channel * (int)along->taps.size + element;
    }
    EACH_SPATIAL_AXIS(axis) {
        place address =
            window_address(&args->general.views[2], &window, channel * AXES + (int)axis);
        samples->position[axis] =
            limited(CONVERT(float, unmoved[axis]) + COORDINATES_AT(2, args, address));
    }
#if INPUT_COUNT == 3
    samples->factor =
        COORDINATES_AT(3, args, window_address(&args->general.views[3], &window, channel));
#else
    samples->factor = 1;
#endif
}

INLINE int count_samples(const warp_args *args, const sampling *samples, int axis) {
    return 1;
}

INLINE tap offset_tap(const warp_args *args, const sampling *samples, int axis, int number) {
    real position = samples->position[axis], element = floor(position);
    return tap_along(args, axis, CONVERT(int, element) + number,
                     linear_weight(position - element, number));
}

INLINE void find_footprint(const warp_args *args, const sampling *samples, const int *sample,
                           footprint *from) {
    tap rows[SIDE], columns[SIDE];
    EACH_INDEX(number, SIDE) {
        rows[number] = offset_tap(args, samples, ROW, number);
        columns[number] = offset_tap(args, samples, COLUMN, number);
    }
    cross_taps(item_tap(args, samples->batch, samples->factor), rows, columns, from);
}
