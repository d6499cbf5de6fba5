/* A sweep is one call of the tuner. This file reads its options, keeps its time budget, and writes
 * to the tuning file (the store) its trials, each the outcome of one candidate, and its decisions,
 * each a case's winner. A stale choice is one that won before the driver or the kernels changed. */
#include "tuning/sweep.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/integers.h"
#include "base/sized.h"
#include "base/system/timing.h"

/* Reads one word such as NAME=1,2,4 into the sweep's next knob. */
static weft_status parse_knob(const char *word, int length, weft_sweep *sweep) {
    int name_length = (int)strcspn(word, "= ");
    if (sweep->knob_count == WEFT_MAX_KNOBS)
        return WEFT_REFUSE("a sweep has at most %d knobs", WEFT_MAX_KNOBS);
    char *name = sweep->knob_names[sweep->knob_count], *end = (char *)word + name_length;
    snprintf(name, WEFT_KNOB_NAME_BYTES, "%.*s", name_length, word);
    for (int index = 0; index < sweep->knob_count; index++)
        if (strcmp(sweep->knob_names[index], name) == 0)
            return WEFT_REFUSE("the knob %s is given twice; list its values once", name);
    weft_knob *knob = &sweep->knobs[sweep->knob_count++];
    *knob = (weft_knob){name};
    while (*end == (knob->value_count ? ',' : '=') && isdigit((unsigned char)end[1]) &&
           knob->value_count < WEFT_KNOB_VALUES)
        knob->values[knob->value_count++] = (int)weft_min(strtoll(end + 1, &end, 10), INT32_MAX);
    if (name_length == 0 || knob->value_count == 0 || end != word + length)
        return WEFT_REFUSE("a knob takes 1 to %d whole numbers, as in rows=4,8, not '%.*s'",
                           WEFT_KNOB_VALUES, length, word);
    return WEFT_OK;
}

weft_status weft_sweep_parse_knobs(const char *text, weft_sweep *sweep) {
    while (text && *(text += strspn(text, " "))) {
        int length = (int)strcspn(text, " ");
        WEFT_TRY(parse_knob(text, length, sweep));
        text += length;
    }
    return WEFT_OK;
}

weft_status weft_sweep_start(weft_context *context, const weft_tuning_options *options,
                             weft_finding_reader *on_finding, weft_sweep *sweep) {
    *sweep = (weft_sweep){context, .on_finding = on_finding, .start_ms = weft_now_ms()};
    WEFT_TRY(weft_sized_read(options, &sweep->options, sizeof *options, "WEFT_TUNING_OPTIONS()"));
    double budget = sweep->options.budget_seconds;
    if (!(budget >= 0))
        return WEFT_REFUSE("the budget is %g, and must be a number of seconds", budget);
    if (*context->variant)
        return WEFT_REFUSE("the context forces the variant '%s', and so uses no tunings; name the "
                           "variant in the tuning's options",
                           context->variant);
    sweep->end_ms = sweep->start_ms + 1e3 * (budget > 0 ? budget : WEFT_DEFAULT_BUDGET);
    WEFT_TRY(weft_sweep_parse_knobs(sweep->options.knobs, sweep));
    /* The note on stale tunings would ask for the very sweep that is starting. */
    weft_context_lock(context);
    context->tunings.skips_stale_note = true;
    weft_context_unlock(context);
    weft_setup setup;
    WEFT_TRY(weft_setup_find(context, &setup));
    return weft_store_open(context->tunings.file, &setup, &sweep->store);
}

void weft_sweep_end(weft_sweep *sweep) {
    weft_store_close(sweep->store);
}

weft_choice_name weft_sweep_stale_choice(const weft_sweep *sweep, const char *name) {
    weft_choice_name choice;
    weft_context_lock(sweep->context);
    const char *text = weft_tunings_find_stale(sweep->context, name);
    snprintf(choice.text, sizeof choice.text, "%s", text ? text : "");
    weft_context_unlock(sweep->context);
    return choice;
}

bool weft_sweep_announce(weft_sweep *sweep, const char *task) {
    double now = weft_now_ms();
    weft_tuning_progress progress = {task, (now - sweep->start_ms) * 1e-3,
                                     fmax(sweep->end_ms - now, 0) * 1e-3, sweep->trials};
    if (!sweep->is_stopped && sweep->options.on_progress &&
        !sweep->options.on_progress(&progress, sweep->options.user_data)) {
        sweep->is_stopped = true;
        sweep->end_ms = now;
    }
    return !sweep->is_stopped;
}

bool weft_sweep_goes_on(weft_sweep *sweep, const char *task, double end_ms) {
    return weft_now_ms() < fmin(end_ms, sweep->end_ms) && weft_sweep_announce(sweep, task);
}

static void set_reason(weft_candidate *candidate, const char *reason) {
    snprintf(candidate->reason, sizeof candidate->reason, "%s", reason);
}

void weft_candidate_recall(weft_candidate *candidate, const weft_trial *trial) {
    static const char *const reasons[WEFT_OUTCOME_COUNT] = {
        [WEFT_RUNNING] = "another tuner is trying it",
        [WEFT_INTERRUPTED] =
            "a sweep crashed, hung or was killed on it; a later one tries it again",
        [WEFT_CRASHED] = "two sweeps crashed, hung or were killed on it"};
    /* A timed trial without times can only come from a damaged or an edited file. */
    bool is_sound = trial->outcome != WEFT_TIMED || (trial->ms > 0 && trial->default_ms > 0);
    candidate->outcome = is_sound ? trial->outcome : WEFT_FAILED;
    candidate->ms = trial->ms;
    candidate->default_ms = trial->default_ms;
    set_reason(candidate, reasons[trial->outcome] ? reasons[trial->outcome] : trial->reason);
}

weft_status weft_sweep_record(weft_sweep *sweep, const char *name, weft_candidate *candidate,
                              weft_trial_outcome outcome) {
    candidate->outcome = outcome;
    candidate->is_new = outcome != WEFT_UNTRIED;
    sweep->trials += candidate->is_new;
    set_reason(candidate, outcome == WEFT_TIMED ? "" : weft_last_error());
    return weft_store_write_trial(sweep->store,
                                  &(weft_trial){name, candidate->name.text, outcome, candidate->ms,
                                                candidate->default_ms, candidate->reason});
}

weft_status weft_sweep_decide(weft_sweep *sweep, const weft_finding *finding, int trials) {
    WEFT_TRY(weft_store_write_decision(
        sweep->store, &(weft_decision){finding->name, finding->choice, finding->gain.tuned_ms,
                                       finding->gain.untuned_ms, trials}));
    weft_context_lock(sweep->context);
    weft_status status = weft_tunings_put(sweep->context, finding->name, finding->choice);
    weft_context_unlock(sweep->context);
    return status;
}

weft_status weft_sweep_conclude(weft_sweep *sweep, const weft_finding *finding) {
    for (int index = 0; index < finding->count; index++) {
        const weft_candidate *candidate = &finding->candidates[index];
        if (!candidate->is_wanted || !*candidate->reason || candidate->outcome == WEFT_RUNNING ||
            candidate->outcome == WEFT_UNTRIED)
            continue;
        weft_error_set("%s: '%s' is left out as %s: %s", finding->name, candidate->name.text,
                       weft_trial_outcome_name(candidate->outcome), candidate->reason);
        weft_context_note(sweep->context);
    }
    if (sweep->on_finding)
        sweep->on_finding(finding, sweep->options.user_data);
    /* Once the case is decided, the candidates that a sweep was interrupted on may be tried
     * again. */
    return finding->choice ? weft_store_retry_interrupted(sweep->store, finding->name) : WEFT_OK;
}

double weft_candidate_ratio(const weft_candidate *candidate) {
    return candidate->outcome == WEFT_TIMED ? candidate->ms / candidate->default_ms : INFINITY;
}

int weft_candidate_value(const weft_candidate *candidate, const weft_knob *knob) {
    return weft_knob_value(&(weft_knobs){candidate->choice.settings}, knob);
}
