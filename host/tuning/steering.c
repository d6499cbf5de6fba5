/* Chooses the candidate to try next. Untried candidates are offered, each at a cost, and the
 * cheapest is taken. Each variant's default comes first. If the space `is_fully_listed`, all its
 * candidates are known and are offered. Otherwise the search starts from the leaders, the fastest
 * so far, and moves one knob at a time to ever farther values, until they are clearly worse. A
 * candidate's `ratio` is its time over the default's. */
#include <math.h>

#include "tuning/space.h"

/* A search starts from this many leaders, and ends after PATIENCE trials without a gain. */
enum { LEADERS = 3, PATIENCE = 48 };

/* Ratios of times. A gain is a time below `gain` times the best before it. A knob is not turned
 * past a value that is `clearly_worse` than the start. A variant whose best time is
 * `out_of_the_race` times the leader's is given up. */
static const double gain = 0.98, clearly_worse = 1.2, out_of_the_race = 1.6;
/* What a candidate costs, in units of one step along a knob: for needing a compilation, for each
 * place that its start is behind the leader, and for being another problem's winner. */
static const double cost_of_compiling = 2.5, cost_of_rank = 2, cost_of_hint = 0.5;

typedef struct {
    int candidate;
    double cost;
} cheapest_offer;

int weft_space_leaders(const weft_space *space, int most, int *leaders) {
    int count = 0;
    for (int index = 0; index < space->count; index++) {
        double ratio = weft_candidate_ratio(&space->candidates[index]);
        if (!space->candidates[index].is_wanted || isinf(ratio))
            continue;
        int place = count;
        count += count < most;
        for (; place > 0 && ratio < weft_candidate_ratio(&space->candidates[leaders[place - 1]]);
             place--)
            if (place < most)
                leaders[place] = leaders[place - 1];
        if (place < most)
            leaders[place] = index;
    }
    return count;
}

/* Makes the candidate the `best` offer if it is wanted, untried, and cheaper than the best so
 * far. */
static void offer(const weft_space *space, int index, double cost, cheapest_offer *best) {
    if (!weft_space_is_open(space, index))
        return;
    cost += space->candidates[index].sketch.is_built ? 0 : cost_of_compiling;
    if (cost < best->cost)
        *best = (cheapest_offer){index, cost};
}

/* Offers the nearest untried value of the knob in that direction (-1 or 1), unless a nearer one
 * lost clearly. */
static void offer_along(weft_space *space, int from, const weft_knob *knob, int direction,
                        double cost, cheapest_offer *best) {
    int start_value = weft_candidate_value(&space->candidates[from], knob);
    double limit = clearly_worse * weft_candidate_ratio(&space->candidates[from]);
    for (int step = 0; step < knob->value_count; step++) {
        int value = knob->values[direction > 0 ? step : knob->value_count - 1 - step];
        int index = (value - start_value) * direction > 0
                        ? weft_space_find_neighbour(space, from, knob->name, value)
                        : from;
        if (index == from || index == WEFT_NO_CANDIDATE)
            continue;
        const weft_candidate *next = &space->candidates[index];
        offer(space, index, ++cost, best);
        if (weft_space_is_open(space, index) ||
            (next->outcome == WEFT_TIMED && weft_candidate_ratio(next) > limit))
            return;
    }
}

/* Offers a move along each knob of a candidate, in both directions. `rank` is the candidate's place
 * among the leaders, from 0. */
static void offer_around(weft_space *space, int from, int rank, cheapest_offer *best) {
    weft_knobs knobs = space->candidates[from].knobs;
    if (!weft_space_allows(space, space->candidates[from].choice.variant))
        return;
    for (int index = 0; index < knobs.count; index++)
        for (int direction = -1; direction <= 1; direction += 2)
            offer_along(space, from, &knobs.knobs[index], direction, rank * cost_of_rank, best);
}

static int fastest_of(const weft_space *space, const weft_variant *variant) {
    int fastest = WEFT_NO_CANDIDATE;
    double lowest = INFINITY;
    for (int index = 0; index < space->count; index++) {
        const weft_candidate *each = &space->candidates[index];
        if (each->choice.variant == variant && weft_candidate_ratio(each) < lowest) {
            lowest = weft_candidate_ratio(each);
            fastest = index;
        }
    }
    return fastest;
}

/* Whether PATIENCE trials have followed the first that was about as fast as the best. */
static bool has_lost_patience(const weft_space *space, double best_ratio) {
    int last = 0, first_as_good = INT32_MAX;
    for (const weft_candidate *each = space->candidates; each < space->candidates + space->count;
         each++) {
        if (!each->is_wanted)
            continue;
        last = each->order > last ? each->order : last;
        if (gain * weft_candidate_ratio(each) <= best_ratio && each->order < first_as_good)
            first_as_good = each->order;
    }
    return last - first_as_good >= PATIENCE;
}

/* Offers the moves from each leader, and from the fastest candidate of each variant that is still
 * in the race. The latter cost as much as moves from the second leader. */
static void offer_near_leaders(weft_space *space, cheapest_offer *best) {
    int leaders[LEADERS] = {0}, count = weft_space_leaders(space, LEADERS, leaders);
    double best_ratio = weft_candidate_ratio(&space->candidates[leaders[0]]);
    if (count && has_lost_patience(space, best_ratio))
        return;
    for (int rank = 0; rank < count; rank++)
        offer_around(space, leaders[rank], rank, best);
    for (const weft_variant *variant = space->problem->call->op->variants; variant->name;
         variant++) {
        int fastest = fastest_of(space, variant);
        if (fastest != WEFT_NO_CANDIDATE &&
            weft_candidate_ratio(&space->candidates[fastest]) < out_of_the_race * best_ratio)
            offer_around(space, fastest, 1, best);
    }
    /* A default that is too much for the driver, or is wrong, may be fine with other knobs. */
    if (space->candidates[0].outcome != WEFT_TIMED)
        offer_around(space, 0, 1, best);
}

int weft_space_next(weft_space *space, const weft_choice *hints, int hint_count) {
    cheapest_offer best = {WEFT_NO_CANDIDATE, INFINITY};
    for (int index = 0; index < space->count; index++) {
        /* The negative cost cancels that of compiling, so a variant's default is cheaper than any
         * other offer. */
        bool is_variant_default = space->candidates[index].choice.settings.count == 0;
        if (is_variant_default || space->is_fully_listed)
            offer(space, index, is_variant_default ? -cost_of_compiling : 1, &best);
    }
    const weft_variant *variants = space->problem->call->op->variants;
    for (const weft_variant *variant = variants; variant->name; variant++)
        for (int hint = 0; hint < hint_count && !space->is_fully_listed; hint++)
            if (hints[hint].variant == variant)
                offer(space, weft_space_find(space, &hints[hint]), cost_of_hint, &best);
    if (!space->is_fully_listed)
        offer_near_leaders(space, &best);
    return best.candidate;
}
