/* Searches for one problem's fastest candidate; candidate 0 is the default. In a trial, a candidate
 * is checked on a fixture (a copy of the operands, with the expected result) and screened: timed
 * briefly against the default. The leaders, the fastest of those, then meet the default in a longer
 * final. A candidate is first claimed in the tuning file, so that other tuners skip it and a crash
 * can be traced to it. */
#include "tuning/search.h"

#include <stdio.h>
#include <stdlib.h>

#include "ops/dispatch/choice.h"
#include "tuning/paired_timing.h"

enum { FINALISTS = WEFT_MOST_CONTENDERS - 2 }; /* besides the default and the last winner */

/* The state of one weft_search_run(). The fixture is created only when something must be timed. */
typedef struct {
    weft_search *search;
    weft_fixture fixture;
    weft_kernel_sequence default_sequence;
} search_run;

static weft_candidate *candidate_at(const weft_search *search, int index) {
    return &search->space.candidates[index];
}

static int find_by_text(weft_search *search, const char *text) {
    weft_choice choice;
    if (!text || !weft_choice_parse(search->subject.problem.call->op, text, &choice))
        return WEFT_NO_CANDIDATE;
    return weft_space_find(&search->space, &choice);
}

/* Takes over a trial from the tuning file. The default runs anyway, so it is not skipped for being
 * claimed, interrupted or crashed. */
static weft_status recall(void *data, const weft_trial *trial) {
    weft_search *search = data;
    int index = find_by_text(search, trial->choice);
    if (index == WEFT_NO_CANDIDATE || trial->outcome == WEFT_UNTRIED ||
        (index == 0 && trial->outcome > WEFT_FAILED))
        return WEFT_OK;
    weft_candidate *candidate = candidate_at(search, index);
    if (candidate->outcome == WEFT_UNTRIED || candidate->outcome == WEFT_RUNNING)
        weft_candidate_recall(candidate, trial);
    if (!candidate->order)
        candidate->order = ++search->trials;
    return WEFT_OK;
}

static weft_status prepare(search_run *run, int index, weft_kernel_sequence *sequence) {
    weft_context *context = run->fixture.context;
    weft_context_lock(context);
    weft_status status = weft_choice_prepare(context, &candidate_at(run->search, index)->choice,
                                             &run->fixture.problem, sequence);
    weft_context_unlock(context);
    return status == WEFT_UNSUPPORTED
               ? WEFT_FAIL(status, "its kernel can't run in groups of the size that it needs")
               : status;
}

/* Returns WEFT_TIMED if the candidate builds and is right, and so may be timed. */
static weft_trial_outcome build_and_check(search_run *run, int index,
                                          weft_kernel_sequence *sequence) {
    bool is_right;
    if (prepare(run, index, sequence) || weft_fixture_check(&run->fixture, sequence, &is_right))
        return WEFT_FAILED;
    return is_right ? WEFT_TIMED : WEFT_WRONG;
}

static weft_paired_timing start_paired_timing(search_run *run) {
    return (weft_paired_timing){
        run->fixture.context, weft_fixture_queue, &run->fixture, 1, {{&run->default_sequence}}};
}

static weft_status record(weft_search *search, int index, weft_trial_outcome outcome) {
    weft_candidate *candidate = candidate_at(search, index);
    if (!candidate->order)
        candidate->order = ++search->trials;
    return weft_sweep_record(search->sweep, search->name, candidate, outcome);
}

/* Where the default fails, the baseline is the general variant, which ordinary runs fall back
 * to. */
static weft_status fall_back(search_run *run) {
    weft_context *context = run->fixture.context;
    run->default_sequence.variant = candidate_at(run->search, 0)->choice.variant;
    weft_context_lock(context);
    weft_status status = weft_choose_fallback(context, &run->fixture.problem, WEFT_DEVICE_ERROR,
                                              &run->default_sequence);
    weft_context_unlock(context);
    WEFT_TRY(status);
    return weft_fixture_check(&run->fixture, &run->default_sequence, &(bool){0});
}

/* The first call creates the fixture, and checks and times the default. */
static weft_status set_up(search_run *run) {
    if (run->fixture.context)
        return WEFT_OK;
    WEFT_TRY(weft_fixture_create(&run->search->subject, &run->fixture));
    weft_trial_outcome outcome = build_and_check(run, 0, &run->default_sequence);
    weft_candidate *baseline = candidate_at(run->search, 0);
    if (outcome == WEFT_TIMED && baseline->outcome != outcome) {
        weft_paired_timing paired_timing = start_paired_timing(run);
        WEFT_TRY(weft_paired_timing_decide(&paired_timing, &(int){0}));
        baseline->ms = baseline->default_ms = paired_timing.contenders[0].ms;
    }
    if (baseline->outcome != outcome)
        WEFT_TRY(record(run->search, 0, outcome));
    return outcome == WEFT_FAILED ? fall_back(run) : WEFT_OK;
}

/* Checks a candidate and times it briefly against the default. */
static weft_trial_outcome screen(search_run *run, int index) {
    weft_kernel_sequence sequence;
    weft_trial_outcome outcome = build_and_check(run, index, &sequence);
    if (outcome != WEFT_TIMED)
        return outcome;
    int leader = 0;
    weft_space_leaders(&run->search->space, 1, &leader);
    weft_paired_timing paired_timing = start_paired_timing(run);
    paired_timing.contenders[paired_timing.count++].runnable = &sequence;
    if (weft_paired_timing_screen(&paired_timing,
                                  weft_candidate_ratio(candidate_at(run->search, leader))))
        return WEFT_FAILED;
    candidate_at(run->search, index)->default_ms = paired_timing.contenders[0].ms;
    candidate_at(run->search, index)->ms = paired_timing.contenders[1].ms;
    return WEFT_TIMED;
}

/* Makes and records the candidate's trial, unless another tuner has claimed it. set_up() makes the
 * default's. */
static weft_status try_candidate(search_run *run, int index) {
    weft_search *search = run->search;
    WEFT_TRY(set_up(run));
    if (index == 0)
        return WEFT_OK;
    bool is_claimed;
    WEFT_TRY(weft_store_claim(search->sweep->store, search->name,
                              candidate_at(search, index)->name.text, &is_claimed));
    if (!is_claimed) {
        candidate_at(search, index)->outcome = WEFT_RUNNING;
        return WEFT_OK;
    }
    weft_trial_outcome outcome = screen(run, index);
    /* If the default fails too after a candidate has failed, that candidate has taken the device
     * down. It then keeps its claim in the file, and later sweeps treat it as a crash. */
    weft_text reason = {0};
    weft_text_add(&reason, "%s", weft_last_error());
    weft_fixture_drop_packed_weights(&run->fixture);
    if (outcome == WEFT_FAILED &&
        weft_fixture_check(&run->fixture, &run->default_sequence, &(bool){0}))
        return WEFT_FAIL(WEFT_DEVICE_ERROR, "the device fails since '%s' was tried: %s",
                         candidate_at(search, index)->name.text, reason.text);
    weft_error_set("%s", reason.text);
    return record(search, index, outcome);
}

static weft_choice_name current_choice(const weft_search *search) {
    weft_context *context = search->sweep->context;
    weft_choice_name last;
    weft_context_lock(context);
    const char *text = weft_tunings_find(context, search->name);
    snprintf(last.text, sizeof last.text, "%s", text ? text : "");
    weft_context_unlock(context);
    return last;
}

/* Lists the default, the last winner and the leaders, and returns their number. The last winner
 * takes part even if this sweep does not ask for it, so that a narrow sweep can't lose it. A leader
 * that screened 5% slower than the default is left out, unless the default is wrong. */
static int list_finalists(weft_search *search, int *finalists) {
    int last_winner = find_by_text(search, current_choice(search).text), leaders[1 + FINALISTS];
    int leader_count = weft_space_leaders(&search->space, 1 + FINALISTS, leaders), count = 1;
    bool is_default_right = candidate_at(search, 0)->outcome != WEFT_WRONG;
    finalists[0] = 0;
    if (last_winner > 0)
        finalists[count++] = last_winner;
    for (int rank = 0, taken = 0; rank < leader_count && taken < FINALISTS; rank++) {
        bool has_hope = weft_candidate_ratio(candidate_at(search, leaders[rank])) < 1.05;
        if (leaders[rank] != 0 && leaders[rank] != last_winner && (has_hope || !is_default_right)) {
            finalists[count++] = leaders[rank];
            taken++;
        }
    }
    return count;
}

/* The fastest contender other than the default, or 0 if there is no other. */
static int fastest_rival(const weft_paired_timing *paired_timing) {
    int fastest = paired_timing->count > 1;
    for (int who = 2; who < paired_timing->count; who++)
        if (paired_timing->contenders[who].ratio < paired_timing->contenders[fastest].ratio)
            fastest = who;
    return fastest;
}

/* Checks the finalists again, times them together, and sets the search's winner and gain. A winner
 * that sets knobs is added to `hints`, for other problems to try early. */
static weft_status hold_final(search_run *run, weft_hints *hints) {
    weft_search *search = run->search;
    WEFT_TRY(set_up(run));
    int finalists[WEFT_MOST_CONTENDERS] = {0}, count = list_finalists(search, finalists), winner;
    weft_kernel_sequence sequences[WEFT_MOST_CONTENDERS];
    weft_paired_timing paired_timing = start_paired_timing(run);
    for (int place = 1; place < count; place++) {
        weft_trial_outcome outcome = build_and_check(run, finalists[place], &sequences[place]);
        if (outcome == WEFT_TIMED) {
            finalists[paired_timing.count] = finalists[place];
            paired_timing.contenders[paired_timing.count++].runnable = &sequences[place];
        } else {
            WEFT_TRY(record(search, finalists[place], outcome));
        }
    }
    WEFT_TRY(weft_paired_timing_decide(&paired_timing, &winner));
    if (candidate_at(search, 0)->outcome == WEFT_WRONG)
        winner = fastest_rival(&paired_timing);
    const weft_candidate *chosen = candidate_at(search, finalists[winner]);
    search->winner = winner ? chosen->name : (weft_choice_name){WEFT_DEFAULT_CHOICE};
    search->finding.gain =
        (weft_tuning_gain){paired_timing.contenders[0].ms, paired_timing.contenders[winner].ms};
    if (winner && chosen->choice.settings.count)
        hints->choices[hints->count++ % WEFT_MOST_HINTS] = chosen->choice;
    return WEFT_OK;
}

static int count_timed(const weft_search *search) {
    int count = 0;
    for (int index = 0; index < search->space.count; index++)
        count += candidate_at(search, index)->outcome == WEFT_TIMED;
    return count;
}

/* Holds a final and stores its winner. An earlier decision stands if no trial has been timed since,
 * unless the sweep is by hand. */
static weft_status decide(search_run *run, weft_hints *hints) {
    weft_search *search = run->search;
    weft_sweep *sweep = search->sweep;
    bool is_by_hand = weft_sweep_is_by_hand(sweep);
    WEFT_TRY(weft_store_read_trials(sweep->store, search->name, recall, search));
    search->winner = current_choice(search);
    weft_decision last = {search->name, search->winner.text};
    WEFT_TRY(weft_store_read_decision(sweep->store, &last));
    if (!is_by_hand && last.trials > 0 && last.trials == count_timed(search)) {
        search->finding.gain = (weft_tuning_gain){last.default_ms, last.ms};
        search->finding.choice = search->winner.text;
        return WEFT_OK;
    }
    WEFT_TRY(hold_final(run, hints));
    search->finding.choice = search->winner.text;
    return weft_sweep_decide(sweep, &search->finding, is_by_hand ? 0 : count_timed(search));
}

/* The stale winner is the candidate that won before the driver or the kernels changed. Returns it
 * if it is still to be tried. */
static int untried_stale_winner(weft_search *search) {
    weft_choice choice;
    if (!weft_choice_parse(search->subject.problem.call->op,
                           weft_sweep_stale_choice(search->sweep, search->name).text, &choice))
        return WEFT_NO_CANDIDATE;
    int index = weft_space_find_exact(&search->space, &choice);
    return index > 0 && weft_space_is_open(&search->space, index) ? index : WEFT_NO_CANDIDATE;
}

static weft_status try_and_decide(search_run *run, double end_ms, weft_hints *hints) {
    weft_search *search = run->search;
    int hint_count = hints->count < WEFT_MOST_HINTS ? hints->count : WEFT_MOST_HINTS, next;
    WEFT_TRY(weft_store_read_trials(search->sweep->store, search->name, recall, search));
    /* The stale winner is tried even if the time is up. A decision is made in any case, and one
     * that had not seen that winner would put the default in its place. */
    int stale_winner = untried_stale_winner(search);
    if (stale_winner != WEFT_NO_CANDIDATE && weft_sweep_announce(search->sweep, search->name))
        WEFT_TRY(try_candidate(run, stale_winner));
    while ((next = weft_space_next(&search->space, hints->choices, hint_count)) !=
               WEFT_NO_CANDIDATE &&
           weft_sweep_goes_on(search->sweep, search->name, end_ms))
        WEFT_TRY(try_candidate(run, next));
    search->finding.is_complete = next == WEFT_NO_CANDIDATE;
    return search->space.lacks_memory ? WEFT_NO_HOST_MEMORY() : decide(run, hints);
}

weft_status weft_search_run(weft_search *search, double end_ms, weft_hints *hints) {
    search_run run = {search};
    weft_status status = try_and_decide(&run, end_ms, hints);
    weft_fixture_release(&run.fixture);
    return status;
}

weft_status weft_search_recover(weft_search *search, double end_ms, weft_hints *hints) {
    WEFT_TRY(weft_store_read_trials(search->sweep->store, search->name, recall, search));
    if (untried_stale_winner(search) == WEFT_NO_CANDIDATE ||
        !weft_sweep_goes_on(search->sweep, search->name, end_ms))
        return WEFT_OK;
    return weft_search_run(search, 0, hints); /* an end in the past allows no other trial */
}

weft_status weft_search_create(weft_sweep *sweep, const weft_subject *subject,
                               weft_search *search) {
    *search = (weft_search){sweep, *subject, strdup(weft_problem_name(&subject->problem).text)};
    search->finding = (weft_finding){search->name, 1};
    return search->name ? weft_space_create(sweep, &search->subject.problem, &search->space)
                        : WEFT_NO_HOST_MEMORY();
}

weft_status weft_search_conclude(weft_search *search) {
    if (!search->finding.choice) /* its turn never came */
        WEFT_TRY(weft_store_read_trials(search->sweep->store, search->name, recall, search));
    search->finding.count = search->space.count;
    search->finding.candidates = search->space.candidates;
    return weft_sweep_conclude(search->sweep, &search->finding);
}

void weft_search_release(weft_search *search) {
    weft_space_release(&search->space);
    free(search->name);
}
