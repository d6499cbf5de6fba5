/* softmax and the norms on a processor: the `rows` variant. norm/statistics.cl has the formulas.
 *
 * A normalization group is the elements that share their statistics. A row group is one such group,
 * or as many whole ones as fit side by side in a vector of 16 lanes. A work-item takes a range of
 * row groups, and reads each three times: for the centre (the mean, or a softmax's largest
 * element), for the spread (the sum of (x - centre)^2, or of exp(x - centre)), and to write the
 * results. In the first two passes each lane combines its own elements, and then the lanes of each
 * normalization group merge.
 *
 * Options: those of norm/cpu_row_groups.cl, norm/statistics.cl and cpu/vectors.cl. HAS_MOMENTS is 1
 * for a norm, and 0 for a softmax. */
#include "cl_kernels/norm/cpu_row_groups.cl"

#include "cl_kernels/norm/statistics.cl"

enum { SHORT_RUN = 32 };

/* A long sum. Up to SHORT_RUN terms are added plainly in `recent`, which is then merged into
 * `merged` with compensation. */
typedef struct {
    partial merged;
    real recent;
    int count;
} total;

INLINE void add_to(total *sum, real term, mask exists) {
    sum->recent += exists ? term : 0;
    if (++sum->count < SHORT_RUN)
        return;
    /* This also resets `recent` and `count` to 0. */
    *sum = (total){merge(sum->merged, partial_of(sum->recent, 0))};
}

INLINE real value_of(const total *sum) {
    return sum->merged.value + sum->recent;
}

/* The sum of two if the caller's `adds` is true, and else the larger. Taking the larger may lose a
 * NaN. That does no harm: the NaN still enters the spread, which makes all the group's results
 * NaN. */
#define JOINED(a, b) (adds ? (a) + (b) : (a) > (b) ? (a) : (b))

/* Gives each lane the sum if `adds`, and else the largest value, over the lanes of its
 * normalization group. */
INLINE real across_lanes(real per_lane, bool adds, const row_group *groups) {
    const norm_rows_args *rows = &groups->args->rows;
    if (rows->group_length == 1)
        return per_lane;
    /* If all lanes are one group, they merge by swapping halves, quarters, pairs and neighbours. */
    if (rows->group_length == rows->row_group_length) {
        per_lane = JOINED(per_lane, per_lane.s89abcdef01234567);
        per_lane = JOINED(per_lane, per_lane.s45670123cdef89ab);
        per_lane = JOINED(per_lane, per_lane.s23016745ab89efcd);
        return JOINED(per_lane, per_lane.s1032547698badcfe);
    }
    real joined = permuted(per_lane, groups->first_lanes);
    ROLLED(int lane = 1; lane < rows->group_length; lane++) {
        real next = permuted(per_lane, groups->first_lanes + lane);
        joined = JOINED(joined, next);
    }
    return joined;
}

INLINE real find_largest(const row_group *groups, global const void *input) {
    real largest = -INFINITY;
    EACH_VECTOR(at) {
        real x = read_at(X, input, groups->args, &at);
        x = at.exists ? x : -INFINITY;
        largest = x > largest ? x : largest;
    }
    return across_lanes(largest, false, groups);
}

#define READ(operand) x[operand - 1] = read_at(operand, input##operand, groups->args, at);

INLINE real read_element(EACH_ADDEND(DECLARE_INPUT) const row_group *groups, const cursor *at) {
    real x[ADDENDS];
    EACH_ADDEND(READ);
    return element_of(x);
}

/* Gives each lane the mean of its normalization group. It sums the distances from the pivot, the
 * group's first element, which lose less to rounding than large elements would. */
INLINE real find_mean(EACH_ADDEND(DECLARE_INPUT) const row_group *groups) {
    cursor first;
    start_run(groups, 0, &first);
    update_exists(groups, &first);
    real pivot =
        permuted(read_element(EACH_ADDEND(PASS_INPUT) groups, &first), groups->first_lanes);
    total sum = {partial_of_nothing()};
    EACH_VECTOR(at) {
        add_to(&sum, read_element(EACH_ADDEND(PASS_INPUT) groups, &at) - pivot, at.exists);
    }
    return mean_from(pivot, across_lanes(value_of(&sum), true, groups),
                     &groups->args->general.numbers);
}

/* Makes the first two passes. The drift is the sum of x - centre, which tells how much the mean was
 * rounded. The second pass finds its input in the cache, so it uses the idle memory bus to prefetch
 * the output, and the next row group, which lies `ahead` elements further on. */
INLINE statistics measure(EACH_ADDEND(DECLARE_INPUT) const row_group *groups,
                          global const void *output, int ahead) {
    real centre = HAS_MEAN     ? find_mean(EACH_ADDEND(PASS_INPUT) groups)
                  : HAS_CENTRE ? find_largest(groups, input1)
                               : 0;
    total drift = {partial_of_nothing()}, spread = drift;
    EACH_VECTOR(at) {
        prefetch_at(X, input1, groups->args, &at, ahead);
        prefetch_at(0, output, groups->args, &at, 0);
        real distance = read_element(EACH_ADDEND(PASS_INPUT) groups, &at) - centre;
        add_to(&drift, distance, at.exists);
        add_to(&spread, spread_term(at.exists ? distance : 0), at.exists);
    }
    real whole_drift = HAS_MEAN ? across_lanes(value_of(&drift), true, groups) : 0;
    return statistics_of(centre, whole_drift, across_lanes(value_of(&spread), true, groups),
                         &groups->args->general.numbers);
}

INLINE void normalize_row_group(global void *output,
                                EACH_INPUT(DECLARE_INPUT) const row_group *groups, int ahead,
                                peaks *seen) {
    statistics stats = measure(EACH_ADDEND(PASS_INPUT) groups, output, ahead);
    EACH_VECTOR(vector) {
        const cursor *at = &vector;
        real x[MOST_INPUTS];
        EACH_INPUT(READ);
        write_at(output, groups->args, at,
                 normalized(x, stats, &groups->args->general.numbers, at->exists, seen));
    }
}

/* Moves `corner`, the index of a row group's first element, to the next row group, and returns how
 * far that is in the input. The axes carry like an odometer's wheels, the last one first. */
INLINE int next_row_group(const norm_args *args, int *corner) {
    int distance = 0;
    bool wraps = true;
    UNROLLED(int axis = RANK - 1; axis >= 0; axis--) {
        if (!wraps)
            continue;
        wraps = corner[axis] == ((int)args->general.order.steps[axis].size - 1) * args->step[axis];
        distance -= offset_in(args, X, axis, corner[axis]);
        corner[axis] = wraps ? 0 : corner[axis] + args->step[axis];
        distance += offset_in(args, X, axis, corner[axis]);
    }
    return distance;
}

OUT_OF_LINE void normalize_item(int item, global void *output,
                                EACH_INPUT(DECLARE_INPUT) const norm_args *restrict args,
                                peaks *found) {
    peaks seen = NO_PEAKS;
    const norm_rows_args *rows = &args->rows;
    row_group groups = {args};
    /* Lanes past the row group's end are counted to its last normalization group. */
    groups.first_lanes = min(LANE_NUMBERS / rows->group_length * rows->group_length,
                             (int16)(rows->row_group_length - rows->group_length));
    int first = item * rows->row_groups_per_item;
    int next[RANK];
    index_of_number(&args->general.order, first, next);
    EACH_AXIS(axis) {
        next[axis] *= args->step[axis];
    }
    ROLLED(int left = min(rows->row_groups_per_item, (int)args->general.order.count - first);
           left > 0; left--) {
        EACH_AXIS(axis) {
            groups.corner[axis] = next[axis];
        }
        int start = groups.corner[LANE_AXIS];
        groups.end = start + min(rows->row_group_length, rows->lane_axis_size - start);
        int ahead = next_row_group(args, next);
        normalize_row_group(output, EACH_INPUT(PASS_INPUT)(&groups), ahead, &seen);
    }
    *found = seen;
}

KERNEL norm_cpu_rows(global void *output, EACH_INPUT(DECLARE_INPUT) norm_args args DECLARE_STATUS) {
    peaks seen;
    normalize_item(get_global_id(0), output, EACH_INPUT(PASS_INPUT)(&args), &seen);
    REPORT_PEAKS(seen);
}
