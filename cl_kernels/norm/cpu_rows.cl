/* softmax and the norms, the `rows` variant. Each lane folds its own terms, and then the lanes of a
 * set merge. */
#include "cl_kernels/norm/cpu_row_groups.cl"

#include "cl_kernels/norm/statistics.cl"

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
INLINE real across_lanes(real shares, bool adds, const row_group *own) {
    const norm_rows_args *rows = &own->args->rows;
    if (rows->extent == 1)
        return shares;
    if (rows->extent == rows->row_group_length) {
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

INLINE real find_largest(const row_group *own, global const void *input) {
    real largest = -INFINITY;
    EACH_VECTOR(at) {
        real x = read_at(X, input, own->args, &at);
        x = at.exists ? x : -INFINITY;
        largest = x > largest ? x : largest;
    }
    return across_lanes(largest, false, own);
}

INLINE real find_mean(const row_group *own, global const void *input) {
    cursor first;
    start_run(own, 0, &first);
    finds_lanes(own, &first);
    real pivot = permuted(read_at(X, input, own->args, &first), own->first_lanes);
    total sum = {partial_of_nothing()};
    EACH_VECTOR(at) {
        add_to(&sum, read_at(X, input, own->args, &at) - pivot, at.exists);
    }
    return mean_from(pivot, across_lanes(value_of(&sum), true, own), &own->args->general.numbers);
}

/* The second reading finds all in the cache, which leaves memory free to bring the output, and the
 * next bundle, which lies `ahead` of this one. */
INLINE statistics measure(const row_group *own, global const void *input, global const void *output,
                          int ahead) {
    real centre = HAS_MOMENTS ? find_mean(own, input) : find_largest(own, input);
    total drift = {partial_of_nothing()}, spread = drift;
    EACH_VECTOR(at) {
        prefetch_at(X, input, own->args, &at, ahead);
        prefetch_at(0, output, own->args, &at, 0);
        real distance = read_at(X, input, own->args, &at) - centre;
        add_to(&drift, distance, at.exists);
        add_to(&spread, spread_term(at.exists ? distance : 0), at.exists);
    }
    real whole_drift = HAS_MOMENTS ? across_lanes(value_of(&drift), true, own) : 0;
    return statistics_of(centre, whole_drift, across_lanes(value_of(&spread), true, own),
                         &own->args->general.numbers);
}

#define READ(operand) x[operand - 1] = read_at(operand, input##operand, own->args, &at);

INLINE void normalize_row_group(global void *output, EACH_INPUT(DECLARE_INPUT) const row_group *own,
                                int ahead, peaks *seen) {
    statistics all = measure(own, input1, output, ahead);
    EACH_VECTOR(at) {
        real x[BIAS];
        EACH_INPUT(READ);
        write_at(output, own->args, &at,
                 normalized(x, all, &own->args->general.numbers, at.exists, seen));
    }
}

/* Moves a corner to the next bundle's, and returns how far that is in the input. */
INLINE int step_on(const norm_args *args, int *corner) {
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
    row_group own = {args};
    own.first_lanes =
        min(LANE_NUMBERS / rows->extent * rows->extent, rows->row_group_length - rows->extent);
    int first = item * rows->row_groups_per_item;
    int next[RANK];
    advance_to(&args->general.order, first, next);
    EACH_AXIS(axis) {
        next[axis] *= args->step[axis];
    }
    ROLLED(int left = min(rows->row_groups_per_item, (int)args->general.order.count - first);
           left > 0; left--) {
        EACH_AXIS(axis) {
            own.corner[axis] = next[axis];
        }
        int start = own.corner[LANE_AXIS];
        own.end = start + min(rows->row_group_length, rows->lane_axis_size - start);
        int ahead = step_on(args, next);
        normalize_row_group(output, EACH_INPUT(PASS_INPUT)(&own), ahead, &seen);
    }
    *found = seen;
}

KERNEL norm_cpu_rows(global void *output, EACH_INPUT(DECLARE_INPUT) norm_args args DECLARE_STATUS) {
    peaks seen;
    normalize_item(get_global_id(0), output, EACH_INPUT(PASS_INPUT)(&args), &seen);
    REPORT_PEAKS(seen);
}
