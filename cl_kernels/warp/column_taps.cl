/* The taps of col2im. x has a column for each window, and in it a row for each channel and element
 * of the window. A result sums the elements that fall on it, which along each axis are those with
 *
 *   window * stride + element * dilation = index + padding
 *
 * The samples try either each element of the kernel or each window that reaches the index,
 * whichever are fewer, and solve for the other.
 *
 * Options: those of warp/footprint.cl. */
#include "cl_kernels/warp/footprint.cl"

typedef pixel sampling;

INLINE void locate(EACH_INPUT(DECLARE_INPUT) const warp_args *args, const pixel *at,
                   sampling *samples) {
    samples->batch = at->batch;
    EACH_SPATIAL_AXIS(axis) {
        samples->index[axis] = at->index[axis] + args->axes[axis].padding;
    }
}

INLINE int count_samples(const warp_args *args, const sampling *samples, int axis) {
    return args->axes[axis].samples;
}

/* Finds a sample's window and element along one axis, and returns whether there is such a pair. */
INLINE mask solve(const spatial_axis_args *axis, place target, int sample, place *window,
                  place *element) {
    int stride = axis->stride.size, dilation = axis->dilation.size;
    if (axis->samples == axis->taps.size) {
        *element = sample;
        *window = quotients_of(max(target - sample * dilation, (place)0), axis->stride);
    } else {
        *window = min(quotients_of(target, axis->stride), (place)(axis->size - 1)) - sample;
        *element = quotients_of(target - *window * stride, axis->dilation);
    }
    return (*window * stride + *element * dilation == target) & is_within(*window, axis->size) &
           is_within(*element, axis->taps.size);
}

INLINE void find_footprint(const warp_args *args, const sampling *samples, const int *sample,
                           footprint *from) {
    tap only = item_tap(args, samples->batch, 1);
    place column = 0, row = 0;
    EACH_SPATIAL_AXIS(axis) {
        const spatial_axis_args *along = &args->axes[axis];
        place window, element;
        only.exists &= solve(along, samples->index[axis], sample[axis], &window, &element);
        column = only.exists ? column * along->size + window : 0;
        row = only.exists ? row * (int)along->taps.size + element : 0;
    }
    only.offset += offsets_along(&args->general.views[1], 2, column);
    from->taps[0] = only;
    from->label = row;
}

/* What the output's channel adds to a tap's offset. */
INLINE place channel_offset(const warp_args *args, const footprint *from, int channel) {
    int first_row = channel;
    EACH_SPATIAL_AXIS(axis) {
        first_row *= args->axes[axis].taps.size;
    }
    return offsets_along(&args->general.views[1], 1, first_row + from->label);
}
