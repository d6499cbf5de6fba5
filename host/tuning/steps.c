/* Tuning a graph's steps. Steps that are the same problem share one search, and the searches share
 * the time in proportion to what their steps cost. */
#include <math.h>
#include <stdlib.h>

#include "base/system/timing.h"
#include "tuning/graph_tuner.h"
#include "tuning/search.h"

/* How many runs each step's cost is measured in. */
enum { TIMED_RUNS = 5 };

/* The shortest turn that a search gets. A shorter one would be spent on computing the reference and
 * on the final timing of the fastest candidates. */
static const double least_turn_ms = 4000;

/* The search for all the steps that are one problem. */
typedef struct {
    weft_search search;
    double cost_ms; /* the time of those steps together */
} step_search;

typedef struct {
    weft_graph_tuner *graph_tuner;
    weft_executable *executable;
    double *step_ms;
    int count;
    step_search **searches;
    weft_text refusal; /* the error of the first step that lacks what a sweep by hand asks for */
} step_list;

/* Finds each step's least time in a few runs. The steps go in their usual order, so that each finds
 * its inputs in the caches as it would in a whole run. */
static weft_status time_steps(step_list *list) {
    weft_executable *executable = list->executable;
    WEFT_TRY(weft_executable_acquire_memory(executable, list->graph_tuner->call->inputs,
                                            list->graph_tuner->call->outputs));
    for (int run = 0; run < TIMED_RUNS; run++) {
        for (int step = 0; step < executable->report.step_count; step++) {
            double start = weft_now_ms();
            weft_context_lock(executable->context);
            weft_status status = weft_executable_run_step(executable, step);
            weft_context_unlock(executable->context);
            WEFT_TRY(status);
            WEFT_TRY(weft_context_finish(executable->context));
            list->step_ms[step] = fmin(run ? list->step_ms[step] : INFINITY, weft_now_ms() - start);
        }
    }
    return WEFT_OK;
}

static void release_search(step_search *each) {
    weft_search_release(&each->search);
    free(each);
}

/* Adds the step to the search for its problem, which is created if it is new. A step that lacks the
 * variant or the knobs that the sweep names is left out. */
static weft_status add_step(step_list *list, int step) {
    weft_subject subject = weft_subject_of_step(list->executable, step);
    weft_text name = weft_problem_name(&subject.problem);
    for (int index = 0; index < list->count; index++) {
        if (strcmp(list->searches[index]->search.name, name.text) == 0) {
            list->searches[index]->search.finding.uses++;
            list->searches[index]->cost_ms += list->step_ms[step];
            return WEFT_OK;
        }
    }
    step_search *made = malloc(sizeof *made);
    if (!made)
        return WEFT_NO_HOST_MEMORY();
    made->cost_ms = list->step_ms[step];
    weft_status status = weft_search_create(list->graph_tuner->sweep, &subject, &made->search);
    if (status)
        release_search(made);
    else
        list->searches[list->count++] = made;
    if (status == WEFT_INVALID_ARGUMENT && !list->refusal.length)
        weft_text_add(&list->refusal, "%s: %s", name.text, weft_last_error());
    return status == WEFT_INVALID_ARGUMENT ? WEFT_OK : status;
}

static int compare_costs(const void *a, const void *b) {
    double first = (*(step_search *const *)a)->cost_ms,
           second = (*(step_search *const *)b)->cost_ms;
    return (first < second) - (first > second);
}

/* The cost of the searches, from `first` on, that have more to try. */
static double unfinished_cost_from(const step_list *list, int first) {
    double cost = 0;
    for (int index = first; index < list->count; index++)
        cost +=
            list->searches[index]->search.finding.is_complete ? 0 : list->searches[index]->cost_ms;
    return cost;
}

/* Gives each unfinished search a turn, with its cost's share of the time that is left. `has_more`
 * says whether to go round again, with the time that finished searches did not use. */
static weft_status give_turns(step_list *list, double end_ms, weft_hints *hints, bool *has_more) {
    for (int index = 0; index < list->count; index++) {
        step_search *each = list->searches[index];
        if (each->search.finding.is_complete)
            continue;
        *has_more = weft_sweep_goes_on(list->graph_tuner->sweep, each->search.name, end_ms);
        if (!*has_more)
            return WEFT_OK;
        double now = weft_now_ms();
        double turn_ms = (end_ms - now) * each->cost_ms / unfinished_cost_from(list, index);
        WEFT_TRY(weft_error_about(each->search.name,
                                  weft_search_run(&each->search,
                                                  fmin(now + fmax(turn_ms, least_turn_ms), end_ms),
                                                  hints)));
    }
    *has_more = unfinished_cost_from(list, 0) > 0;
    return WEFT_OK;
}

static weft_status search_all(step_list *list, double end_ms) {
    WEFT_TRY(time_steps(list));
    for (int step = 0; step < list->executable->report.step_count; step++)
        WEFT_TRY(add_step(list, step));
    if (list->count == 0)
        return WEFT_REFUSE("no step has what is asked for. The first is %s", list->refusal.text);
    qsort((void *)list->searches, (size_t)list->count, sizeof(step_search *), compare_costs);
    weft_hints hints = {0};
    /* Every step's stale winner, which won before the driver or the kernels changed, comes before
     * any step's other candidates. */
    for (int index = 0; index < list->count; index++) {
        weft_search *search = &list->searches[index]->search;
        WEFT_TRY(weft_error_about(search->name, weft_search_recover(search, end_ms, &hints)));
    }
    for (bool has_more = true; has_more;)
        WEFT_TRY(give_turns(list, end_ms, &hints, &has_more));
    list->graph_tuner->finding.is_complete =
        unfinished_cost_from(list, 0) == 0 && !list->graph_tuner->has_layouts_left;
    for (int index = 0; index < list->count; index++) {
        weft_search *search = &list->searches[index]->search;
        WEFT_TRY(weft_search_conclude(search));
        list->graph_tuner->has_wrong_default |= search->space.candidates[0].outcome == WEFT_WRONG;
    }
    return WEFT_OK;
}

weft_status weft_graph_tuner_tune_steps(weft_graph_tuner *graph_tuner, weft_executable *executable,
                                        double end_ms) {
    size_t steps = (size_t)executable->report.step_count + 1;
    step_list list = {graph_tuner, executable, calloc(steps, sizeof(double)),
                      .searches = calloc(steps, sizeof(step_search *))};
    weft_status status =
        list.step_ms && list.searches ? search_all(&list, end_ms) : WEFT_NO_HOST_MEMORY();
    for (int index = 0; index < list.count; index++)
        release_search(list.searches[index]);
    free((void *)list.searches);
    free(list.step_ms);
    return status;
}
