#include "tuning/search.h"

#include <stdio.h>
#include <stdlib.h>

#include "ops/dispatch/choice.h"
#include "tuning/paired_timing.h"

enum { FINALISTS = WEFT_MOST_CONTENDERS - 2 }; /* beside the default and the last winner */

/* One run of a search. It has no rig until something must be timed. */
typedef struct {
    weft_search *search;
    weft_fixture fixture;
    weft_kernel_sequence default_sequence;
} bench;

static weft_candidate *candidate_at(const weft_search *search, int index) {
    return &search->space.candidates[index];
}

static int find_by_text(weft_search *search, const char *text) {
    weft_choice choice;
    if (!text || !weft_choice_parse(search->subject.problem.call->op, text, &choice))
        return WEFT_NO_CANDIDATE;
    return weft_space_find(&search->space, &choice);
}

/* The default is what runs anyway, so it is never skipped. */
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

static weft_status prepare(bench *at, int index, weft_kernel_sequence *sequence) {
    weft_context *context = at->fixture.context;
    weft_context_lock(context);
    weft_status status = weft_choice_prepare(context, &candidate_at(at->search, index)->choice,
                                             &at->fixture.problem, sequence);
    weft_context_unlock(context);
    return status == WEFT_UNSUPPORTED
               ? WEFT_FAIL(status, "its kernel can't run in groups of the size that it needs")
               : status;
}

/* WEFT_TIMED if it may be. */
static weft_trial_outcome examine(bench *at, int index, weft_kernel_sequence *sequence) {
    bool is_right;
    if (prepare(at, index, sequence) || weft_fixture_check(&at->fixture, sequence, &is_right))
        return WEFT_FAILED;
    return is_right ? WEFT_TIMED : WEFT_WRONG;
}

static weft_paired_timing paired_timing_at(bench *at) {
    return (weft_paired_timing){
        at->fixture.context, weft_fixture_queue, &at->fixture, 1, {{&at->default_sequence}}};
}

static weft_status record(weft_search *search, int index, weft_trial_outcome outcome) {
    weft_candidate *candidate = candidate_at(search, index);
    if (!candidate->order)
        candidate->order = ++search->trials;
    return weft_sweep_record(search->sweep, search->name, candidate, outcome);
}

/* What ordinary runs have where the default fails is then the one to beat. */
static weft_status fall_back(bench *at) {
    weft_context *context = at->fixture.context;
    at->default_sequence.variant = candidate_at(at->search, 0)->choice.variant;
    weft_context_lock(context);
    weft_status status = weft_choose_fallback(context, &at->fixture.problem, WEFT_DEVICE_ERROR,
                                              &at->default_sequence);
    weft_context_unlock(context);
    WEFT_TRY(status);
    return weft_fixture_check(&at->fixture, &at->default_sequence, &(bool){0});
}

static weft_status set_up(bench *at) {
    if (at->fixture.context)
        return WEFT_OK;
    WEFT_TRY(weft_fixture_create(&at->search->subject, &at->fixture));
    weft_trial_outcome outcome = examine(at, 0, &at->default_sequence);
    weft_candidate *usual = candidate_at(at->search, 0);
    if (outcome == WEFT_TIMED && usual->outcome != outcome) {
        weft_paired_timing paired_timing = paired_timing_at(at);
        WEFT_TRY(weft_paired_timing_decide(&paired_timing, &(int){0}));
        usual->ms = usual->default_ms = paired_timing.contenders[0].ms;
    }
    if (usual->outcome != outcome)
        WEFT_TRY(record(at->search, 0, outcome));
    return outcome == WEFT_FAILED ? fall_back(at) : WEFT_OK;
}

static weft_trial_outcome screen(bench *at, int index) {
    weft_kernel_sequence sequence;
    weft_trial_outcome outcome = examine(at, index, &sequence);
    if (outcome != WEFT_TIMED)
        return outcome;
    int leader = 0;
    weft_space_leaders(&at->search->space, 1, &leader);
    weft_paired_timing paired_timing = paired_timing_at(at);
    paired_timing.contenders[paired_timing.count++].entrant = &sequence;
    if (weft_paired_timing_screen(&paired_timing,
                                  weft_candidate_ratio(candidate_at(at->search, leader))))
        return WEFT_FAILED;
    candidate_at(at->search, index)->default_ms = paired_timing.contenders[0].ms;
    candidate_at(at->search, index)->ms = paired_timing.contenders[1].ms;
    return WEFT_TIMED;
}

static weft_status try_candidate(bench *at, int index) {
    weft_search *search = at->search;
    WEFT_TRY(set_up(at));
    if (index == 0)
        return WEFT_OK;
    bool is_claimed;
    WEFT_TRY(weft_store_claim(search->sweep->store, search->name,
                              candidate_at(search, index)->name.text, &is_claimed));
    if (!is_claimed) {
        candidate_at(search, index)->outcome = WEFT_RUNNING;
        return WEFT_OK;
    }
    weft_trial_outcome outcome = screen(at, index);
    /* A candidate that took the device down with it keeps its mark, as if it had crashed. */
    weft_text reason = {0};
    weft_text_add(&reason, "%s", weft_last_error());
    weft_fixture_tidy(&at->fixture);
    if (outcome == WEFT_FAILED &&
        weft_fixture_check(&at->fixture, &at->default_sequence, &(bool){0}))
        return WEFT_FAIL(WEFT_DEVICE_ERROR, "the device fails since '%s' was tried: %s",
                         candidate_at(search, index)->name.text, reason.text);
    weft_error_set("%s", reason.text);
    return record(search, index, outcome);
}

static weft_choice_name last_choice(const weft_search *search) {
    weft_context *context = search->sweep->context;
    weft_choice_name last;
    weft_context_lock(context);
    const char *text = weft_tunings_find(context, search->name);
    snprintf(last.text, sizeof last.text, "%s", text ? text : "");
    weft_context_unlock(context);
    return last;
}

/* The last winner takes part whatever the space, so that a narrow sweep can't lose it. */
static int list_finalists(weft_search *search, int *finalists) {
    int last_winner = find_by_text(search, last_choice(search).text), leaders[1 + FINALISTS];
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

static int fastest_rival(const weft_paired_timing *paired_timing) {
    int fastest = paired_timing->count > 1;
    for (int who = 2; who < paired_timing->count; who++)
        if (paired_timing->contenders[who].ratio < paired_timing->contenders[fastest].ratio)
            fastest = who;
    return fastest;
}

static weft_status hold_final(bench *at, weft_hints *hints) {
    weft_search *search = at->search;
    WEFT_TRY(set_up(at));
    int finalists[WEFT_MOST_CONTENDERS] = {0}, count = list_finalists(search, finalists), winner;
    weft_kernel_sequence works[WEFT_MOST_CONTENDERS];
    weft_paired_timing paired_timing = paired_timing_at(at);
    for (int place = 1; place < count; place++) {
        weft_trial_outcome outcome = examine(at, finalists[place], &works[place]);
        if (outcome == WEFT_TIMED) {
            finalists[paired_timing.count] = finalists[place];
            paired_timing.contenders[paired_timing.count++].entrant = &works[place];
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

/* A decision stands until there are trials that it did not know of. */
static weft_status decide(bench *at, weft_hints *hints) {
    weft_search *search = at->search;
    weft_sweep *sweep = search->sweep;
    bool is_by_hand = weft_sweep_is_by_hand(sweep);
    WEFT_TRY(weft_store_read_trials(sweep->store, search->name, recall, search));
    search->winner = last_choice(search);
    weft_decision last = {search->name, search->winner.text};
    WEFT_TRY(weft_store_read_decision(sweep->store, &last));
    if (!is_by_hand && last.trials > 0 && last.trials == count_timed(search)) {
        search->finding.gain = (weft_tuning_gain){last.default_ms, last.ms};
        search->finding.choice = search->winner.text;
        return WEFT_OK;
    }
    WEFT_TRY(hold_final(at, hints));
    search->finding.choice = search->winner.text;
    return weft_sweep_decide(sweep, &search->finding, is_by_hand ? 0 : count_timed(search));
}

/* The candidate that won before the driver or the kernels changed, if it is still to be tried. */
static int open_stale_winner(weft_search *search) {
    weft_choice choice;
    if (!weft_choice_parse(search->subject.problem.call->op,
                           weft_sweep_stale_choice(search->sweep, search->name).text, &choice))
        return WEFT_NO_CANDIDATE;
    int index = weft_space_find_exact(&search->space, &choice);
    return index > 0 && weft_space_is_open(&search->space, index) ? index : WEFT_NO_CANDIDATE;
}

static weft_status run(bench *at, double end_ms, weft_hints *hints) {
    weft_search *search = at->search;
    int hint_count = hints->count < WEFT_MOST_HINTS ? hints->count : WEFT_MOST_HINTS, next;
    WEFT_TRY(weft_store_read_trials(search->sweep->store, search->name, recall, search));
    /* The stale winner is tried even if the time is up. A decision is made in any case, and one
     * that had not seen that winner would put the default in its place. */
    int stale_winner = open_stale_winner(search);
    if (stale_winner != WEFT_NO_CANDIDATE && weft_sweep_announce(search->sweep, search->name))
        WEFT_TRY(try_candidate(at, stale_winner));
    while ((next = weft_space_next(&search->space, hints->choices, hint_count)) !=
               WEFT_NO_CANDIDATE &&
           weft_sweep_goes_on(search->sweep, search->name, end_ms))
        WEFT_TRY(try_candidate(at, next));
    search->finding.is_complete = next == WEFT_NO_CANDIDATE;
    return search->space.lacks_memory ? WEFT_NO_HOST_MEMORY() : decide(at, hints);
}

weft_status weft_search_run(weft_search *search, double end_ms, weft_hints *hints) {
    bench at = {search};
    weft_status status = run(&at, end_ms, hints);
    weft_fixture_release(&at.fixture);
    return status;
}

weft_status weft_search_recover(weft_search *search, double end_ms, weft_hints *hints) {
    WEFT_TRY(weft_store_read_trials(search->sweep->store, search->name, recall, search));
    if (open_stale_winner(search) == WEFT_NO_CANDIDATE ||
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
