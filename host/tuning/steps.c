/* A graph's steps: which are alike, what each costs, and how they share the time. */
#include <math.h>
#include <stdlib.h>

#include "base/system/timing.h"
#include "tuning/graph_tuner.h"
#include "tuning/search.h"

enum { TIMED_RUNS = 5 };

/* Less would go on the reference and the final alone. */
static const double least_turn_ms = 4000;

/* The steps that are one job. */
typedef struct {
    weft_search search;
    double cost_ms; /* of them all */
} item;

typedef struct {
    weft_graph_tuner *graph_tuner;
    weft_executable *executable;
    double *step_ms;
    int count;
    item **items;
    weft_text refusal; /* of the first step that a sweep by hand has nothing for */
} agenda;

/* In the order of a run, so that each finds its inputs as it would. */
static weft_status time_steps(agenda *list) {
    weft_executable *executable = list->executable;
    WEFT_TRY(weft_executable_acquire_memory(executable, list->graph_tuner->inputs,
                                            list->graph_tuner->outputs));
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

static void release_item(item *each) {
    weft_search_release(&each->search);
    free(each);
}

static weft_status add_step(agenda *list, int step) {
    weft_subject subject = weft_subject_of_step(list->executable, step);
    weft_text name = weft_problem_name(&subject.problem);
    for (int index = 0; index < list->count; index++) {
        if (strcmp(list->items[index]->search.name, name.text) == 0) {
            list->items[index]->search.finding.uses++;
            list->items[index]->cost_ms += list->step_ms[step];
            return WEFT_OK;
        }
    }
    item *made = malloc(sizeof *made);
    if (!made)
        return WEFT_NO_HOST_MEMORY();
    made->cost_ms = list->step_ms[step];
    weft_status status = weft_search_create(list->graph_tuner->sweep, &subject, &made->search);
    if (status)
        release_item(made);
    else
        list->items[list->count++] = made;
    if (status == WEFT_INVALID_ARGUMENT && !list->refusal.length)
        weft_text_add(&list->refusal, "%s: %s", name.text, weft_last_error());
    return status == WEFT_INVALID_ARGUMENT ? WEFT_OK : status;
}

static int compare_costs(const void *a, const void *b) {
    double first = (*(item *const *)a)->cost_ms, second = (*(item *const *)b)->cost_ms;
    return (first < second) - (first > second);
}

static double open_cost_from(const agenda *list, int first) {
    double cost = 0;
    for (int index = first; index < list->count; index++)
        cost += list->items[index]->search.finding.is_complete ? 0 : list->items[index]->cost_ms;
    return cost;
}

/* Each gets its cost's share of the time that is left. What the others leave over goes round again.
 */
static weft_status go_round(agenda *list, double end_ms, weft_hints *hints, bool *has_more) {
    for (int index = 0; index < list->count; index++) {
        item *each = list->items[index];
        if (each->search.finding.is_complete)
            continue;
        *has_more = weft_sweep_goes_on(list->graph_tuner->sweep, each->search.name, end_ms);
        if (!*has_more)
            return WEFT_OK;
        double now = weft_now_ms();
        double turn_ms = (end_ms - now) * each->cost_ms / open_cost_from(list, index);
        WEFT_TRY(weft_error_about(each->search.name,
                                  weft_search_run(&each->search,
                                                  fmin(now + fmax(turn_ms, least_turn_ms), end_ms),
                                                  hints)));
    }
    *has_more = open_cost_from(list, 0) > 0;
    return WEFT_OK;
}

static weft_status work_through(agenda *list, double end_ms) {
    WEFT_TRY(time_steps(list));
    for (int step = 0; step < list->executable->report.step_count; step++)
        WEFT_TRY(add_step(list, step));
    if (list->count == 0)
        return WEFT_REFUSE("no step has what is asked for. The first is %s", list->refusal.text);
    qsort((void *)list->items, (size_t)list->count, sizeof(item *), compare_costs);
    weft_hints hints = {0};
    /* Every step's stale winner comes before any step's other candidates. */
    for (int index = 0; index < list->count; index++) {
        weft_search *search = &list->items[index]->search;
        WEFT_TRY(weft_error_about(search->name, weft_search_recover(search, end_ms, &hints)));
    }
    for (bool has_more = true; has_more;)
        WEFT_TRY(go_round(list, end_ms, &hints, &has_more));
    list->graph_tuner->finding.is_complete =
        open_cost_from(list, 0) == 0 && !list->graph_tuner->has_layouts_left;
    for (int index = 0; index < list->count; index++) {
        weft_search *search = &list->items[index]->search;
        WEFT_TRY(weft_search_conclude(search));
        list->graph_tuner->has_wrong_default |= search->space.candidates[0].outcome == WEFT_WRONG;
    }
    return WEFT_OK;
}

weft_status weft_graph_tuner_tune_steps(weft_graph_tuner *graph_tuner, weft_executable *executable,
                                        double end_ms) {
    size_t steps = (size_t)executable->report.step_count + 1;
    agenda list = {graph_tuner, executable, calloc(steps, sizeof(double)),
                   .items = calloc(steps, sizeof(item *))};
    weft_status status =
        list.step_ms && list.items ? work_through(&list, end_ms) : WEFT_NO_HOST_MEMORY();
    for (int index = 0; index < list.count; index++)
        release_item(list.items[index]);
    free((void *)list.items);
    free(list.step_ms);
    return status;
}
