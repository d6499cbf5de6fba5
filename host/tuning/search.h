/* The search for one problem's fastest candidate. Each candidate is checked on a fixture, and then
 * screened: timed briefly against the default. The leaders meet the default in a longer final,
 * whose winner is the decision. */
#ifndef WEFT_TUNING_SEARCH_H
#define WEFT_TUNING_SEARCH_H

#include "tuning/fixture.h"
#include "tuning/space.h"

enum { WEFT_MOST_HINTS = 6 };

/* The latest winners of a sweep's searches, as a ring. They are tried early on later problems,
 * since similar problems often have the same winner. It starts as {0}. */
typedef struct {
    int count; /* of all that were added, which may be more than are kept */
    weft_choice choices[WEFT_MOST_HINTS];
} weft_hints;

typedef struct {
    weft_sweep *sweep;
    weft_subject subject;
    char *name; /* the problem's, as a case */
    weft_space space;
    int trials; /* how many have been made, in this sweep and in earlier ones */
    weft_finding finding;
    weft_choice_name winner;
} weft_search;

/* Lists the first candidates, and runs nothing. The search must not be moved afterwards, and must
 * be released even if this fails. */
weft_status weft_search_create(weft_sweep *sweep, const weft_subject *subject, weft_search *search);
void weft_search_release(weft_search *search);
/* Tries the stale winner, if there is one, then other candidates until `end_ms`, and decides among
 * all that are known. It may be called again to go on. */
weft_status weft_search_run(weft_search *search, double end_ms, weft_hints *hints);
/* If the problem has a stale winner that is untried, and `end_ms` has not come, this tries only
 * that candidate and decides. */
weft_status weft_search_recover(weft_search *search, double end_ms, weft_hints *hints);
/* Hands what the search has found to the sweep, even if it never ran. */
weft_status weft_search_conclude(weft_search *search);

#endif
