/* Lists a problem's search space: its candidates, each a variant with some knobs set. Candidates
 * are sketched, which is to plan them without compiling, and those that give the same launches
 * count as one. Candidate 0 is the default. A sweep by hand names the variant or the knobs to
 * try. */
#include "tuning/space.h"

#include <stdlib.h>

#include "ops/dispatch/choice.h"

/* A space of up to MOST_TO_LIST candidates is tried whole. In a larger one, steering.c searches
 * near the fastest so far. */
enum { MOST_TO_LIST = 32, MOST_BY_HAND = 100000, MOST_KNOBS = 2 * WEFT_MAX_KNOBS };

/* Plans the candidate without compiling, which fills in its knobs and its sketch. Returns false if
 * the variant declines. `is_forced` plans it as a tuning would, and not as the profile would. */
static bool sketch(const weft_space *space, bool is_forced, weft_candidate *candidate) {
    weft_context *context = space->sweep->context;
    weft_problem problem = *space->problem;
    candidate->knobs = (weft_knobs){candidate->choice.settings};
    problem.knobs = &candidate->knobs;
    problem.is_forced = is_forced;
    weft_context_lock(context);
    bool suits =
        weft_sequence_sketch(context, candidate->choice.variant, &problem, &candidate->sketch);
    weft_context_unlock(context);
    return suits;
}

static bool launch_alike(const weft_candidate *a, const weft_candidate *b) {
    return a->choice.variant == b->choice.variant &&
           a->sketch.launches.low == b->sketch.launches.low &&
           a->sketch.launches.high == b->sketch.launches.high;
}

/* Gives the candidate its shortest name, by keeping only the settings that differ from the usual
 * values, in the order of their knobs. A planner may ask for one knob twice with two usual values,
 * so the shorter choice is taken only if it launches alike. */
static void shorten(const weft_space *space, weft_candidate *candidate) {
    weft_candidate shorter = {.choice.variant = candidate->choice.variant};
    for (const weft_knob *knob = candidate->knobs.knobs;
         knob < candidate->knobs.knobs + candidate->knobs.count; knob++)
        if (weft_candidate_value(candidate, knob) != knob->usual)
            weft_settings_set(&shorter.choice.settings, knob->name,
                              weft_candidate_value(candidate, knob));
    if (sketch(space, true, &shorter) && launch_alike(&shorter, candidate))
        *candidate = shorter;
}

static int add(weft_space *space, const weft_candidate *candidate) {
    if (space->count == space->capacity) {
        int capacity = 2 * space->capacity + MOST_TO_LIST;
        weft_candidate *larger = realloc(space->candidates, (size_t)capacity * sizeof *larger);
        space->lacks_memory |= !larger;
        if (!larger)
            return WEFT_NO_CANDIDATE;
        space->candidates = larger;
        space->capacity = capacity;
    }
    space->candidates[space->count] = *candidate;
    return space->count++;
}

int weft_space_find(weft_space *space, const weft_choice *choice) {
    weft_candidate made = {.choice = *choice};
    if (!sketch(space, true, &made))
        return WEFT_NO_CANDIDATE;
    for (int index = 0; index < space->count; index++) {
        if (launch_alike(&space->candidates[index], &made)) {
            /* Its programs may have been built since it was added. */
            space->candidates[index].sketch = made.sketch;
            return index;
        }
    }
    shorten(space, &made);
    made.name = weft_choice_text(&made.choice);
    for (int index = 0; index < space->count; index++)
        if (strcmp(space->candidates[index].name.text, made.name.text) == 0)
            return index;
    /* The default is always wanted. If the sweep names knobs, add_combinations() marks the
     * others. */
    made.is_wanted = space->count == 0 ||
                     (!space->sweep->knob_count && weft_space_allows(space, choice->variant));
    return add(space, &made);
}

static bool has_value(const weft_knob *knob, int value) {
    for (int place = 0; knob && place < knob->value_count; place++)
        if (knob->values[place] == value)
            return true;
    return false;
}

static bool offers_setting(const weft_knobs *knobs, const weft_setting *setting) {
    for (const weft_knob *knob = knobs->knobs; knob < knobs->knobs + knobs->count; knob++)
        if (strcmp(knob->name, setting->name) == 0 && has_value(knob, setting->value))
            return true;
    return false;
}

int weft_space_find_exact(weft_space *space, const weft_choice *choice) {
    weft_candidate planned = {.choice = *choice};
    if (!sketch(space, true, &planned))
        return WEFT_NO_CANDIDATE;
    for (int index = 0; index < choice->settings.count; index++)
        if (!offers_setting(&planned.knobs, &choice->settings.settings[index]))
            return WEFT_NO_CANDIDATE;
    return weft_space_find(space, choice);
}

int weft_space_find_neighbour(weft_space *space, int from, const char *knob, int value) {
    weft_choice choice = space->candidates[from].choice;
    weft_settings_set(&choice.settings, knob, value);
    return weft_space_find(space, &choice);
}

static bool is_in_profile(const weft_profile *profile, const weft_variant *variant) {
    for (const char *const *name = profile->variants; *name; name++)
        if (strcmp(*name, variant->name) == 0)
            return true;
    return false;
}

/* Unless they are the default or are asked for, these are left out: the general variant of a GEMM,
 * which takes long to run; a variant that calls another library and is not in the profile, which
 * takes long to compile; and an avoided variant. */
bool weft_space_allows(const weft_space *space, const weft_variant *variant) {
    const weft_sweep *sweep = space->sweep;
    if (sweep->options.variant)
        return strcmp(variant->name, sweep->options.variant) == 0;
    if (variant == space->candidates[0].choice.variant)
        return true;
    if (strcmp(variant->name, "general") == 0)
        return space->problem->call->op->family != WEFT_FAMILY_GEMM;
    return !weft_context_avoids(sweep->context, variant->name) &&
           (!variant->call_library || is_in_profile(space->problem->profile, variant));
}

static const weft_variant *default_variant(const weft_space *space) {
    const weft_op *op = space->problem->call->op;
    for (const char *const *name = space->problem->profile->variants; *name; name++) {
        weft_candidate candidate = {.choice.variant = weft_variant_find(op, *name)};
        if (candidate.choice.variant && sketch(space, false, &candidate))
            return candidate.choice.variant;
    }
    return weft_variant_find(op, "general");
}

/* Adds every candidate that differs from `from` in one knob. */
static void add_neighbours(weft_space *space, int from) {
    weft_knobs knobs = space->candidates[from].knobs;
    for (const weft_knob *knob = knobs.knobs; knob < knobs.knobs + knobs.count; knob++)
        for (int place = 0; place < knob->value_count; place++)
            weft_space_find_neighbour(space, from, knob->name, knob->values[place]);
}

/* Adds each variant's default and its neighbours, and then their neighbours, until there are no
 * more or too many to try them all. */
static void explore(weft_space *space) {
    for (const weft_variant *variant = space->problem->call->op->variants; variant->name; variant++)
        if (weft_space_allows(space, variant))
            weft_space_find(space, &(weft_choice){variant});
    int variants = space->count, next = 0;
    for (; next < space->count && (next < variants || space->count <= MOST_TO_LIST); next++)
        if (weft_space_allows(space, space->candidates[next].choice.variant))
            add_neighbours(space, next);
    space->is_fully_listed = next == space->count && space->count <= MOST_TO_LIST;
}

/* The knobs that a variant's planner has asked for, in any candidate. */
typedef struct {
    int count;
    weft_knob knobs[MOST_KNOBS];
} knob_list;

static const weft_knob *look_up(const knob_list *known, const char *name) {
    for (int index = 0; index < known->count; index++)
        if (strcmp(known->knobs[index].name, name) == 0)
            return &known->knobs[index];
    return NULL;
}

/* Lists in `known` the knobs of the variant's candidates. Returns false if the variant is not in
 * the space, or may not be tried. */
static bool list_knobs(const weft_space *space, const weft_variant *variant, knob_list *known) {
    bool is_there = false;
    known->count = 0;
    for (const weft_candidate *each = space->candidates; each < space->candidates + space->count;
         each++) {
        is_there |= each->choice.variant == variant;
        for (int index = 0; each->choice.variant == variant && index < each->knobs.count; index++)
            if (known->count < MOST_KNOBS && !look_up(known, each->knobs.knobs[index].name))
                known->knobs[known->count++] = each->knobs.knobs[index];
    }
    return is_there && weft_space_allows(space, variant);
}

/* Whether the variant offers every knob and value that the sweep asks for. */
static bool has_all(const knob_list *known, const weft_sweep *sweep) {
    for (const weft_knob *asked = sweep->knobs; asked < sweep->knobs + sweep->knob_count; asked++)
        for (int place = 0; place < asked->value_count; place++)
            if (!has_value(look_up(known, asked->name), asked->values[place]))
                return false;
    return true;
}

static void describe(const weft_variant *variant, const knob_list *known, weft_text *text) {
    weft_text_add(text, "\n  %s:%s", variant->name, known->count ? "" : " none");
    for (const weft_knob *knob = known->knobs; knob < known->knobs + known->count; knob++) {
        weft_text_add(text, " %s", knob->name);
        for (int place = 0; place < knob->value_count; place++)
            weft_text_add(text, "%c%d", place ? ',' : '=', knob->values[place]);
    }
}

/* Adds the variant with each of the `count` combinations of the sweep's knob values, as wanted. */
static void add_combinations(weft_space *space, const weft_variant *variant, int64_t count) {
    const weft_sweep *sweep = space->sweep;
    for (int64_t combination = 0; combination < count; combination++) {
        weft_choice choice = {variant};
        int64_t rest = combination;
        for (const weft_knob *knob = sweep->knobs; knob < sweep->knobs + sweep->knob_count;
             knob++) {
            weft_settings_set(&choice.settings, knob->name, knob->values[rest % knob->value_count]);
            rest /= knob->value_count;
        }
        int index = weft_space_find(space, &choice);
        if (index != WEFT_NO_CANDIDATE)
            space->candidates[index].is_wanted = true;
    }
}

/* Adds every combination of the sweep's knobs, for each variant that offers them all. If none does,
 * the error lists what each offers. */
static weft_status list_by_hand(weft_space *space) {
    const weft_sweep *sweep = space->sweep;
    const weft_op *op = space->problem->call->op;
    int64_t count = 1;
    for (int index = 0; index < sweep->knob_count; index++)
        count *= sweep->knobs[index].value_count;
    if (count > MOST_BY_HAND)
        return WEFT_REFUSE("a sweep by hand has at most %d combinations", MOST_BY_HAND);
    weft_text offer = {0};
    bool is_met = false;
    for (const weft_variant *variant = op->variants; variant->name; variant++) {
        knob_list known;
        if (!list_knobs(space, variant, &known))
            continue;
        describe(variant, &known, &offer);
        if (has_all(&known, sweep) && sweep->knob_count)
            add_combinations(space, variant, count);
        is_met |= has_all(&known, sweep);
    }
    space->is_fully_listed |= sweep->knob_count > 0;
    if (!offer.length)
        return WEFT_REFUSE("%s has no variant '%s' that suits this case", op->name,
                           sweep->options.variant);
    return is_met ? WEFT_OK
                  : WEFT_REFUSE("no variant of %s takes %s in this case; the knobs are%s", op->name,
                                sweep->options.knobs, offer.text);
}

weft_status weft_space_create(const weft_sweep *sweep, const weft_problem *problem,
                              weft_space *space) {
    *space = (weft_space){sweep, problem};
    if (weft_space_find(space, &(weft_choice){default_variant(space)}) == WEFT_NO_CANDIDATE)
        return WEFT_NO_HOST_MEMORY();
    explore(space);
    if (weft_sweep_is_by_hand(sweep))
        WEFT_TRY(list_by_hand(space));
    return space->lacks_memory ? WEFT_NO_HOST_MEMORY() : WEFT_OK;
}

void weft_space_release(weft_space *space) {
    free(space->candidates);
}
