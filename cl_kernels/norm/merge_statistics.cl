/* How a team measures a set, in the two passes of norm/statistics.cl. Every item of the group must
 * call the functions that settle a pass. */
#include "cl_kernels/common/merge_items.cl"
#include "cl_kernels/norm/statistics.cl"

#ifndef IS_A_PART
#define IS_A_PART 0
#endif

typedef struct {
    real centre; /* during the first pass, the pivot */
    partial total, spread;
    real count; /* of the terms, where only a part of them is measured */
} measures;

INLINE partial larger_partial(partial a, partial b) {
    return partial_of(fmax(a.value, b.value), 0);
}

DEFINE_ITEM_MERGE(largest_of_items, larger_partial)

INLINE measures measures_about(real pivot) {
    measures none = {pivot, partial_of(HAS_MOMENTS ? 0 : -INFINITY, 0), partial_of_nothing()};
    return none;
}

INLINE void add_to_centre(measures *own, real x) {
    own->count++;
    own->total = HAS_MOMENTS ? merge(own->total, partial_of(x - own->centre, 0))
                             : larger_partial(own->total, partial_of(x, 0));
}

/* A part of a softmax may be nothing but minus infinity, and must then add 0 and not NaN. */
INLINE void settle_centre(measures *own, const numbers_args *numbers, local partial *shared) {
    own->count = IS_A_PART && HAS_MOMENTS ? merge_items(partial_of(own->count, 0), shared).value
                                          : numbers->terms;
    own->centre = HAS_MOMENTS
                      ? own->centre + merge_items(own->total, shared).value / fmax(own->count, 1)
                      : fmax(largest_of_items(own->total, shared).value, -FLT_MAX);
    own->total = partial_of_nothing();
}

INLINE void add_to_spread(measures *own, real x) {
    own->total = merge(own->total, partial_of(x - own->centre, 0));
    own->spread = merge(own->spread, partial_of(spread_term(x - own->centre), 0));
}

typedef struct {
    real centre, drift, spread, count;
} summary;

INLINE summary settle_spread(const measures *own, local partial *shared) {
    real drift = HAS_MOMENTS ? merge_items(own->total, shared).value : 0;
    summary all = {own->centre, drift, merge_items(own->spread, shared).value, own->count};
    return all;
}

INLINE statistics statistics_from(summary all, const numbers_args *numbers) {
    return statistics_of(all.centre, all.drift, all.spread, numbers);
}

/* Finds the centre of a set's parts, which lie `step` apart, and moves each part's sums to it. */
INLINE summary join_parts(global const summary *parts, uint count, uint step,
                          const numbers_args *numbers) {
    real pivot = parts->centre, total = 0, largest = pivot;
    for (uint part = 0; part < count; part++) {
        total += parts[part * step].count * (parts[part * step].centre - pivot);
        largest = fmax(largest, parts[part * step].centre);
    }
    summary all = {HAS_MOMENTS ? mean_from(pivot, total, numbers) : largest};
    for (uint part = 0; part < count; part++) {
        summary one = parts[part * step];
        real apart = one.centre - all.centre;
        all.drift += one.drift + one.count * apart;
        all.spread += HAS_MOMENTS ? one.spread + apart * (2 * one.drift + one.count * apart)
                                  : one.spread * decay(apart);
    }
    return all;
}
