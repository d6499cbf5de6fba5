/* Chooses the op's taps for the warp family's kernels, and combines what they read into results.
 * Each op's file defines the struct `sampling`, which is what one pixel's samples share, and
 *
 *   locate()          fills in a pixel's `sampling`, and reads its coordinates
 *   count_samples()   how many samples the pixel has along an axis
 *   find_footprint()  the taps of one sample
 *
 * Options, besides those of the op's file:
 *   WARP_grid_sample and so on  the op
 *   BLENDS_sum or BLENDS_mean   a result is the sum of its weighted taps, or
 *   BLENDS_largest              the largest of them, or
 *   BLENDS_label                the label of the first tap that reads the largest element */
#include "cl_kernels/warp/footprint.cl"

#if defined(WARP_grid_sample)
#include "cl_kernels/warp/grid_taps.cl"
#elif defined(WARP_roi_align)
#include "cl_kernels/warp/box_taps.cl"
#elif defined(WARP_deform_sample)
#include "cl_kernels/warp/offset_taps.cl"
#elif defined(WARP_col2im)
#include "cl_kernels/warp/column_taps.cl"
#else
#include "cl_kernels/warp/window_taps.cl"
#endif

#ifndef CHECK_BATCH_INDEX
#define CHECK_BATCH_INDEX(args, box)
#endif

#ifndef WARP_col2im
/* What the output's channel adds to a tap's offset. */
INLINE place channel_offset(const warp_args *args, const footprint *from, int channel) {
    return offset_along(&args->general.views[1], 1, channel);
}
#endif

/* Steps `sample` on in row-major order, and returns false after the last. */
INLINE bool next_sample(const warp_args *args, const sampling *samples, int *sample) {
    bool carries = true;
    EACH_SPATIAL_AXIS(inner) {
        int axis = COLUMN - inner;
        sample[axis] += carries;
        carries = carries && sample[axis] >= count_samples(args, samples, axis);
        sample[axis] = carries ? 0 : sample[axis];
    }
    return !carries;
}

/* Runs the statement that follows for each of a pixel's samples, of which there is at least one. */
#define EACH_SAMPLE(sample, args, samples)                                                         \
    int sample[AXES];                                                                              \
    EACH_SPATIAL_AXIS(axis) {                                                                      \
        sample[axis] = 0;                                                                          \
    }                                                                                              \
    ROLLED(bool is_due = true; is_due; is_due = next_sample(args, samples, sample))

/* The channel after the group's last. The last group also has the output's padding lanes. */
INLINE int end_of_group(const warp_args *args, int group) {
    int end = (group + 1) * args->group_channels.size;
    return end < args->channels ? end : args->padded_channels;
}

/* A result so far. */
typedef struct {
    number value;
#ifdef BLENDS_label
    place label; /* -1 until a tap exists */
#endif
} blend;

INLINE blend empty_blend(void) {
    blend empty;
#if defined(BLENDS_label)
    empty.label = -1;
#endif
#if defined(BLENDS_largest)
    empty.value = -INFINITY;
#else
    empty.value = 0;
#endif
    return empty;
}

/* Takes in the element that a tap has read. NaN is larger than any number. */
INLINE void blend_in(blend *result, number element, real weight, mask exists, place label) {
    number value = result->value;
#if defined(BLENDS_label)
#ifdef HAS_WIDE_NUMBERS
    mask is_larger = wide_less(value, element);
#else
    mask is_larger = (element > value) | ((element != element) & (value == value));
#endif
    mask wins = exists & (is_larger | (result->label < 0));
    result->value = wins ? element : value;
    result->label = wins ? label : result->label;
#elif defined(BLENDS_largest)
    real term = exists ? weight * element : 0;
    result->value = (term > value) | (term != term) ? term : value;
#else
    result->value = exists ? value + weight * element : value;
#endif
}

/* The 32 bits of a complete blend that make its result. */
INLINE word outcome_of(blend result) {
#ifdef BLENDS_label
    return AS(uint, result.label);
#else
    return AS(uint, result.value);
#endif
}

/* Turns an outcome into the bits to store. `is_element` says which lanes count towards `seen`. */
INLINE result_bits finish_outcome(word outcome, const numbers_args *numbers, mask is_element,
                                  peaks *seen) {
#ifdef BLENDS_label
    return encode_whole(AS(int, outcome), numbers);
#else
    return finish_with(AS(float, outcome), 0, numbers, is_element, seen);
#endif
}
