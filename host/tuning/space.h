/* A job's space: the ways to launch it that have come up so far, each once. Nothing here compiles.
 */
#ifndef WEFT_TUNING_SPACE_H
#define WEFT_TUNING_SPACE_H

#include "tuning/sweep.h"

enum { WEFT_NO_CANDIDATE = -1 };

typedef struct {
    const weft_sweep *sweep;
    const weft_problem *problem;
    int count, capacity;
    weft_candidate *candidates; /* the default first; adding one may move them */
    bool is_listed;             /* all that are to be tried are among them */
    bool lacks_memory;          /* so one was not added */
} weft_space;

/* Starts with the default, and with all the others if they are few or were given by hand. It is
 * WEFT_INVALID_ARGUMENT if the job has no such variant or knobs. Release it either way. */
weft_status weft_space_create(const weft_sweep *sweep, const weft_problem *problem,
                              weft_space *space);
void weft_space_release(weft_space *space);

/* The candidate that launches as the choice does, which is added if it is new. WEFT_NO_CANDIDATE if
 * the variant declines, as it does what would break a limit of the device's. */
int weft_space_find(weft_space *space, const weft_choice *choice);
/* The same, but WEFT_NO_CANDIDATE too if the choice sets a knob or a value that the variant does
 * not offer for this problem. weft_space_find() ignores such a setting. */
int weft_space_find_exact(weft_space *space, const weft_choice *choice);
/* The same as weft_space_find(), for the candidate `from` with one knob changed. */
int weft_space_turn(weft_space *space, int from, const char *knob, int value);
/* Whether a search may try the variant. */
bool weft_space_allows(const weft_space *space, const weft_variant *variant);

/* Whether the candidate is wanted and untried. `index` may be WEFT_NO_CANDIDATE. */
static inline bool weft_space_is_open(const weft_space *space, int index) {
    return index != WEFT_NO_CANDIDATE && space->candidates[index].is_wanted &&
           space->candidates[index].outcome == WEFT_UNTRIED;
}

/* The next to try, or WEFT_NO_CANDIDATE at the end. `hints` are what won for other jobs. */
int weft_space_next(weft_space *space, const weft_choice *hints, int hint_count);
/* The fastest wanted candidates, up to `most`, in order. Returns their number. */
int weft_space_leaders(const weft_space *space, int most, int *leaders);

#endif
