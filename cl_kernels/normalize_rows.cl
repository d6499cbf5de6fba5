/* softmax and the norms, the `rows` variant. Each lane folds its own terms, and then the lanes of a
 * set merge. */
#include "cl_kernels/bundles.cl"

#include "cl_kernels/statistics.cl"

enum { SHORT_RUN = 32 };

/* Short plain sums, merged with compensation. */
typedef struct {
    partial all;
    real recent;
    int count;
} total;

INLINE void add_to(total *sum, real term, mask exists) {
    sum->recent += exists ? term : 0;
    if (++sum->count < SHORT_RUN)
        return;
    *sum = (total){merge(sum->all, partial_of(sum->recent, 0))};
}

INLINE real value_of(const total *sum) {
    return sum->all.value + sum->recent;
}

/* A NaN may be passed over, since it spoils the second reading by itself. */
#define JOINED(a, b) (adds ? (a) + (b) : (a) > (b) ? (a) : (b))

/* Gives each lane the sum or the largest over the lanes of its set. */
INLINE real across_lanes(real shares, bool adds, const bundle *own) {
    const normalize_rows_plan *rows = &own->plan->rows;
    if (rows->extent == 1)
        return shares;
    if (rows->extent == rows->bundle_length) {
        shares = JOINED(shares, shares.s89abcdef01234567);
        shares = JOINED(shares, shares.s45670123cdef89ab);
        shares = JOINED(shares, shares.s23016745ab89efcd);
        return JOINED(shares, shares.s1032547698badcfe);
    }
    real all = permuted(shares, own->first_lanes);
    ROLLED(int lane = 1; lane < rows->extent; lane++) {
        real next = permuted(shares, own->first_lanes + lane);
        all = JOINED(all, next);
    }
    return all;
}

INLINE real find_largest(const bundle *own, global const void *input) {
    real largest = -INFINITY;
    EACH_VECTOR(at) {
        real x = read_at(X, input, own->plan, &at);
        x = at.exists ? x : -INFINITY;
        largest = x > largest ? x : largest;
    }
    return across_lanes(largest, false, own);
}

INLINE real find_mean(const bundle *own, global const void *input) {
    cursor first;
    start_run(own, 0, &first);
    finds_lanes(own, &first);
    real pivot = permuted(read_at(X, input, own->plan, &first), own->first_lanes);
    total sum = {partial_of_nothing()};
    EACH_VECTOR(at) {
        add_to(&sum, read_at(X, input, own->plan, &at) - pivot, at.exists);
    }
    return mean_from(pivot, across_lanes(value_of(&sum), true, own), &own->plan->map.numbers);
}

/* The second reading finds all in the cache, which leaves memory free to bring the output, and the
 * next bundle, which lies `ahead` of this one. */
INLINE statistics measure(const bundle *own, global const void *input, global const void *output,
                          int ahead) {
    real centre = HAS_MOMENTS ? find_mean(own, input) : find_largest(own, input);
    total drift = {partial_of_nothing()}, spread = drift;
    EACH_VECTOR(at) {
        prefetch_at(X, input, own->plan, &at, ahead);
        prefetch_at(0, output, own->plan, &at, 0);
        real distance = read_at(X, input, own->plan, &at) - centre;
        add_to(&drift, distance, at.exists);
        add_to(&spread, spread_term(at.exists ? distance : 0), at.exists);
    }
    real whole_drift = HAS_MOMENTS ? across_lanes(value_of(&drift), true, own) : 0;
    return statistics_of(centre, whole_drift, across_lanes(value_of(&spread), true, own),
                         &own->plan->map.numbers);
}

#define READ(operand) x[operand - 1] = read_at(operand, input##operand, own->plan, &at);

INLINE void normalize_bundle(global void *output, EACH_INPUT(DECLARE_INPUT) const bundle *own,
                             int ahead, peaks *seen) {
    statistics all = measure(own, input1, output, ahead);
    EACH_VECTOR(at) {
        real x[BIAS];
        EACH_INPUT(READ);
        write_at(output, own->plan, &at,
                 normalized(x, all, &own->plan->map.numbers, at.exists, seen));
    }
}

/* Moves a corner to the next bundle's, and returns how far that is in the input. */
INLINE int step_on(const normalize_plan *plan, int *corner) {
    int distance = 0;
    bool wraps = true;
    UNROLLED(int axis = RANK - 1; axis >= 0; axis--) {
        if (!wraps)
            continue;
        wraps = corner[axis] == ((int)plan->map.walk.steps[axis].size - 1) * plan->step[axis];
        distance -= offset_in(plan, X, axis, corner[axis]);
        corner[axis] = wraps ? 0 : corner[axis] + plan->step[axis];
        distance += offset_in(plan, X, axis, corner[axis]);
    }
    return distance;
}

OUT_OF_LINE void normalize_item(int item, global void *output,
                                EACH_INPUT(DECLARE_INPUT) const normalize_plan *restrict plan,
                                peaks *found) {
    peaks seen = NO_PEAKS;
    const normalize_rows_plan *rows = &plan->rows;
    bundle own = {plan};
    own.first_lanes =
        min(LANE_NUMBERS / rows->extent * rows->extent, rows->bundle_length - rows->extent);
    int first = item * rows->bundles_per_item;
    int next[RANK];
    walk_to(&plan->map.walk, first, next);
    EACH_AXIS(axis) {
        next[axis] *= plan->step[axis];
    }
    ROLLED(int left = min(rows->bundles_per_item, (int)plan->map.walk.count - first); left > 0;
           left--) {
        EACH_AXIS(axis) {
            own.corner[axis] = next[axis];
        }
        int start = own.corner[LANE_AXIS];
        own.end = start + min(rows->bundle_length, rows->lane_axis_size - start);
        int ahead = step_on(plan, next);
        normalize_bundle(output, EACH_INPUT(PASS_INPUT)(&own), ahead, &seen);
    }
    *found = seen;
}

KERNEL normalize_rows(global void *output,
                      EACH_INPUT(DECLARE_INPUT) normalize_plan plan DECLARE_STATUS) {
    peaks seen;
    normalize_item(get_global_id(0), output, EACH_INPUT(PASS_INPUT)(&plan), &seen);
    REPORT_PEAKS(seen);
}
