/* How the work-items that share a normalization group measure it together, in the first
 * two passes that norm/statistics.cl describes. norm/general.cl and norm/gpu_tree.cl include it.
 *
 * The first pass finds the centre. For a layer norm, where HAS_MEAN is 1, that is the mean, summed
 * as distances from a pivot, the group's first element. For a softmax it is the largest element. An
 * RMS norm has no first pass, and its centre stays 0. With d = x - centre, the second pass finds
 * the drift, which is the sum of d, and the spread, which is the sum of d * d for a norm and of
 * exp(d) for a softmax.
 *
 * A work-item calls add_to_centre() for each of its elements and then settle_centre(), and next
 * add_to_spread() for each and then settle_spread(). The two settle functions have barriers, so
 * every work-item of the work-group must call them. */
#include "cl_kernels/common/merge_items.cl"
#include "cl_kernels/norm/statistics.cl"

/* The including file defines IS_SPLIT as 1 if the work-items measure only one split, or range, of a
 * normalization group's elements. */
#ifndef IS_SPLIT
#define IS_SPLIT 0
#endif

/* A work-item's running sums. */
typedef struct {
    real centre;   /* during the first pass, the pivot */
    partial total; /* in the first pass the sum of x - pivot, or the largest x; then the drift */
    partial spread;
    real count; /* how many elements were measured */
} measures;

INLINE partial larger_partial(partial a, partial b) {
    return partial_of(fmax(a.value, b.value), 0);
}

DEFINE_ITEM_MERGE(largest_of_items, larger_partial)

/* The sums before any element is added. */
INLINE measures measures_about(real pivot) {
    measures none = {pivot, partial_of(HAS_MOMENTS ? 0 : -INFINITY, 0), partial_of_nothing()};
    return none;
}

INLINE void add_to_centre(measures *sums, real x) {
    sums->count++;
    sums->total = HAS_MOMENTS ? merge(sums->total, partial_of(x - sums->centre, 0))
                              : larger_partial(sums->total, partial_of(x, 0));
}

/* Ends the first pass. A split of a softmax may hold nothing but minus infinity. Its centre is then
 * -FLT_MAX, so that its elements add 0 to the spread and not NaN. */
INLINE void settle_centre(measures *sums, const numbers_args *numbers, item_merge items) {
    sums->count = IS_SPLIT && HAS_MOMENTS ? merge_items(partial_of(sums->count, 0), items).value
                                          : numbers->terms;
    sums->centre = HAS_MOMENTS
                       ? sums->centre + merge_items(sums->total, items).value / fmax(sums->count, 1)
                       : fmax(largest_of_items(sums->total, items).value, -FLT_MAX);
    sums->total = partial_of_nothing();
}

INLINE void add_to_spread(measures *sums, real x) {
    sums->total = merge(sums->total, partial_of(x - sums->centre, 0));
    sums->spread = merge(sums->spread, partial_of(spread_term(x - sums->centre), 0));
}

/* What the two passes found in a normalization group, or in one split of it. */
typedef struct {
    real centre, drift, spread, count;
} summary;

/* Ends the second pass. */
INLINE summary settle_spread(const measures *sums, item_merge items) {
    real drift = HAS_MEAN ? merge_items(sums->total, items).value : 0;
    summary joined = {sums->centre, drift, merge_items(sums->spread, items).value, sums->count};
    return joined;
}

INLINE statistics statistics_from(summary joined, const numbers_args *numbers) {
    return statistics_of(joined.centre, joined.drift, joined.spread, numbers);
}

/* Joins the summaries of a normalization group's splits, which lie `step` apart. It finds the
 * common centre, and moves each split's sums from its own centre to that one: each distance d
 * becomes d + apart. */
INLINE summary join_splits(global const summary *splits, uint count, uint step,
                           const numbers_args *numbers) {
    real pivot = splits->centre, total = 0, largest = pivot;
    for (uint split = 0; split < count; split++) {
        total += splits[split * step].count * (splits[split * step].centre - pivot);
        largest = fmax(largest, splits[split * step].centre);
    }
    summary joined = {HAS_MEAN ? mean_from(pivot, total, numbers) : largest};
    for (uint split = 0; split < count; split++) {
        summary one = splits[split * step];
        real apart = one.centre - joined.centre;
        joined.drift += one.drift + one.count * apart;
        joined.spread += HAS_MOMENTS ? one.spread + apart * (2 * one.drift + one.count * apart)
                                     : one.spread * exp_nonpositive(apart);
    }
    return joined;
}
