/* A problem's search space: the distinct ways to launch it that have come up so far. It grows as a
 * search goes on, since which knobs a planner asks for depends on the values of others. space.c
 * lists the candidates, and steering.c chooses the next. Neither compiles anything. */
#ifndef WEFT_TUNING_SPACE_H
#define WEFT_TUNING_SPACE_H

#include "tuning/sweep.h"

enum { WEFT_NO_CANDIDATE = -1 };

typedef struct {
    const weft_sweep *sweep;
    const weft_problem *problem;
    int count, capacity;
    weft_candidate *candidates; /* the default first; adding one may move them */
    bool is_fully_listed;       /* every candidate that is to be tried is in the list already */
    bool lacks_memory;          /* a candidate could not be added */
} weft_space;

/* Lists the default, and all other candidates too if they are few or were given by hand. It returns
 * WEFT_INVALID_ARGUMENT if the problem has no such variant or knobs as the sweep asks for. The
 * space must be released even then. */
weft_status weft_space_create(const weft_sweep *sweep, const weft_problem *problem,
                              weft_space *space);
void weft_space_release(weft_space *space);

/* Returns the index of the candidate that launches as the choice does, which is added if it is new.
 * It is WEFT_NO_CANDIDATE if the variant declines, as it does whatever would break a limit of the
 * device. */
int weft_space_find(weft_space *space, const weft_choice *choice);
/* The same, but WEFT_NO_CANDIDATE too if the choice sets a knob or a value that the variant does
 * not offer for this problem. weft_space_find() ignores such a setting. */
int weft_space_find_exact(weft_space *space, const weft_choice *choice);
/* The same as weft_space_find(), for the candidate `from` with one knob changed. */
int weft_space_find_neighbour(weft_space *space, int from, const char *knob, int value);
/* Whether a search may try the variant. */
bool weft_space_allows(const weft_space *space, const weft_variant *variant);

/* Whether the candidate is wanted and untried. `index` may be WEFT_NO_CANDIDATE. */
static inline bool weft_space_is_open(const weft_space *space, int index) {
    return index != WEFT_NO_CANDIDATE && space->candidates[index].is_wanted &&
           space->candidates[index].outcome == WEFT_UNTRIED;
}

/* Returns the candidate to try next, or WEFT_NO_CANDIDATE at the end. `hints` are the choices that
 * won for other problems. */
int weft_space_next(weft_space *space, const weft_choice *hints, int hint_count);
/* Lists up to `most` of the timed and wanted candidates, the fastest first, and returns their
 * number. */
int weft_space_leaders(const weft_space *space, int most, int *leaders);

#endif
