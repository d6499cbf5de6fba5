/* The taps of roi_align. The output's batch item is a box, and its pixel is one of the box's bins.
 * A bin has evenly spaced samples, each a linear interpolation. A sample more than one element
 * outside x is zero, so a bin that reaches far outside skips those, and its cost stays bounded.
 *
 * Options, besides those of warp/footprint.cl:
 *   BLENDS_mean or BLENDS_largest  how the samples are combined
 *   REPORTS                        defined if a batch index outside x is reported */
#include "cl_kernels/warp/footprint.cl"

/* A bin's samples along one axis. Sample k lies at start + (k + 0.5) * step. */
typedef struct {
    real start;
    float step, weight;
    bool has_samples;
    real first;  /* the first sample that is visited */
    place count; /* how many are visited, which is at least 1 */
} bin_side;

typedef struct {
    int batch; /* of x */
    bool is_in_batch;
    bin_side sides[AXES];
} sampling;

INLINE void find_side(const warp_args *args, int axis, float start, float end, place bin,
                      bin_side *side) {
    int size = args->axes[axis].size;
    float extent = fmax(end - start, args->least_extent);
    float length = first_lane(divide((real)extent, (real)args->axes[axis].bins));
    float count = args->sampling_ratio ? args->sampling_ratio : ceil(length);
    side->has_samples = count > 0;
    count = fmax(count, 1.0f);
    side->start = start + CONVERT(float, bin) * length;
    side->step = length / count;
    side->weight = 1 / count;
    side->first = 0;
    side->count = (int)count;
    if (!args->sampling_ratio && count > 1) {
        /* The range keeps a sample beyond each edge, whose zero counts towards a maximum. Samples
         * are more than half an element apart, which limits how many can be needed. */
        real last = fmin(ceil((size - side->start) / side->step), count - 1);
        side->first = clamp(floor((-1 - side->start) / side->step) - 1, 0.0f, count - 1);
        side->count = CONVERT(int, clamp(last - side->first + 1, 1.0f, 2.0f * size + 8));
    }
}

INLINE float corner_of(INPUT(2) input2, const warp_args *args, int box, int number) {
    const view_args *boxes = &args->general.views[2];
    place address = item_address(boxes, box) + offset_along(boxes, 1, number);
    return first_lane(limited(COORDINATES_AT(2, args, address) * args->spatial_scale)) +
           args->box_shift;
}

/* The box's batch index, as the two words of a 64-bit integer, the low one first. */
INLINE uint2 batch_index_of(global const void *indices, const warp_args *args, int box) {
    int address = item_address(&args->general.views[3], box);
    if (bytes_of(3) == 8)
        return ((global const uint2 *)indices)[address];
    int index = ((global const int *)indices)[address];
    return (uint2)(index, index >> 31);
}

INLINE bool is_in_batch(const warp_args *args, uint2 index) {
    return index.y == 0 && index.x < args->batch_size;
}

INLINE void locate(EACH_INPUT(DECLARE_INPUT) const warp_args *args, const pixel *at,
                   sampling *samples) {
    uint2 index = batch_index_of(input3, args, at->batch);
    samples->is_in_batch = is_in_batch(args, index);
    samples->batch = samples->is_in_batch ? index.x : 0;
    EACH_SPATIAL_AXIS(axis) {
        /* A box is x1, y1, x2, y2. */
        find_side(args, axis, corner_of(input2, args, at->batch, COLUMN - axis),
                  corner_of(input2, args, at->batch, AXES + COLUMN - axis), at->index[axis],
                  &samples->sides[axis]);
    }
}

INLINE int count_samples(const warp_args *args, const sampling *samples, int axis) {
    return largest_lane(AS(uint, samples->sides[axis].count));
}

/* The two taps of a sample along one axis. A lane that has run out of samples repeats its last,
 * which changes no maximum, and is left out of a mean. */
INLINE void bin_taps(const warp_args *args, const sampling *samples, int axis, int sample,
                     tap *taps) {
    const bin_side *side = &samples->sides[axis];
    int size = args->axes[axis].size;
    real number = side->first + CONVERT(float, min((place)sample, side->count - 1));
    real position = side->start + (number + 0.5f) * side->step;
    mask exists = (position >= -1) & (position <= size);
    exists = side->has_samples && samples->is_in_batch ? exists : (mask)0;
    position = clamp(position, 0.0f, size - 1.0f);
    real element = floor(position);
    EACH_INDEX(next, SIDE) {
        taps[next] =
            tap_along(args, axis, min(CONVERT(int, element) + (int)next, (place)(size - 1)),
                      linear_weight(position - element, next));
        taps[next].exists = exists;
#ifdef BLENDS_mean
        taps[next].exists &= sample < side->count;
        taps[next].weight *= side->weight;
#endif
    }
}

INLINE void find_footprint(const warp_args *args, const sampling *samples, const int *sample,
                           footprint *from) {
    tap rows[SIDE], columns[SIDE];
    bin_taps(args, samples, ROW, sample[ROW], rows);
    bin_taps(args, samples, COLUMN, sample[COLUMN], columns);
    cross_taps(item_tap(args, samples->batch, 1), rows, columns, from);
}

#ifdef REPORTS
INLINE void check_batch_index(global const void *indices, const warp_args *args, int box,
                              global fault_report *report) {
    uint2 index = batch_index_of(indices, args, box);
    if (is_in_batch(args, index) || atomic_xchg(&report->has_bad_index, 1))
        return;
    report->index[0] = index.x;
    report->index[1] = index.y;
}

#define CHECK_BATCH_INDEX(args, box) check_batch_index(input3, args, box, status + faults.report)
#endif
