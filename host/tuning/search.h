/* The search for one job's fastest candidate. */
#ifndef WEFT_TUNING_SEARCH_H
#define WEFT_TUNING_SEARCH_H

#include "tuning/fixture.h"
#include "tuning/space.h"

enum { WEFT_MOST_HINTS = 6 };

/* The last winners of a sweep's searches, since like jobs like the same. Starts as {0}. */
typedef struct {
    int count;
    weft_choice choices[WEFT_MOST_HINTS];
} weft_hints;

typedef struct {
    weft_sweep *sweep;
    weft_subject subject;
    char *name;
    weft_space space;
    int trials; /* this sweep's and those of earlier ones */
    weft_finding finding;
    weft_choice_name winner;
} weft_search;

/* Plans, and runs nothing. The search must stay where it is, and must be released either way. */
weft_status weft_search_create(weft_sweep *sweep, const weft_subject *subject, weft_search *search);
void weft_search_release(weft_search *search);
/* Tries candidates until `end_ms`, and decides among all that are known. It may be run again. */
weft_status weft_search_run(weft_search *search, double end_ms, weft_hints *hints);
/* If the problem has a stale winner that is untried, and `end_ms` has not come, this tries only
 * that candidate and decides. */
weft_status weft_search_recover(weft_search *search, double end_ms, weft_hints *hints);
weft_status weft_search_conclude(weft_search *search);

#endif
