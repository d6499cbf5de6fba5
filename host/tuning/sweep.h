/* A sweep is one call of the tuner: its budget, its tuning file, and the callbacks that hear of
 * what it finds. A sweep by hand is one whose options name a variant or knobs. The times
 * `start_ms` or `end_ms` are on the clock of weft_now_ms(). */
#ifndef WEFT_TUNING_SWEEP_H
#define WEFT_TUNING_SWEEP_H

#include <weft/tuning.h>

#include "ops/dispatch/kernel_sequence.h"
#include "ops/dispatch/naming.h"
#include "runtime/stores/store.h"

enum { WEFT_DEFAULT_BUDGET = 300 }; /* seconds */

/* One way to run a case, with what is known of it: a variant with some knobs set, or a graph's
 * layout. */
typedef struct {
    weft_choice_name name;
    weft_choice choice; /* it has no variant if it is a graph's layout */
    weft_knobs knobs;   /* the knobs that its planner asked for */
    weft_sketch sketch;
    weft_trial_outcome outcome;
    double ms, default_ms; /* its time and the default's, measured in turns */
    char reason[256];      /* why it was not timed, or empty */
    int order;             /* its place among the case's trials, from 1; 0 if it has had none */
    bool is_new;           /* this sweep tried it */
    bool is_wanted;        /* it is in the space that was asked for */
} weft_candidate;

/* What is known of one case. The first candidate is the default. */
typedef struct {
    const char *name;
    int uses; /* how many steps are this case: 1 for an op, 0 for a graph as a whole */
    int count;
    weft_candidate *candidates;
    const char *choice; /* NULL while nothing is decided */
    weft_tuning_gain gain;
    bool is_complete; /* the search had nothing more to try */
} weft_finding;

/* Hears of each finding. That of a graph as a whole comes after those of its steps. */
typedef void weft_finding_reader(const weft_finding *finding, void *user_data);

typedef struct {
    weft_context *context;
    weft_tuning_options options;
    weft_finding_reader *on_finding;
    weft_store *store;
    int knob_count; /* the knobs and values that the options ask for */
    weft_knob knobs[WEFT_MAX_KNOBS];
    char knob_names[WEFT_MAX_KNOBS][WEFT_KNOB_NAME_BYTES];
    double start_ms, end_ms;
    int trials;      /* made by this sweep so far */
    bool is_stopped; /* on_progress has returned false */
} weft_sweep;

/* These are weft_tune() and weft_graph_tune(), for a caller who wants every trial. `on_finding` may
 * be NULL. */
weft_status weft_sweep_op(const char *op, weft_tensor *const *inputs, int input_count,
                          const weft_argument *arguments, const weft_result *result,
                          const weft_tuning_options *options, weft_finding_reader *on_finding,
                          weft_tuning_gain *gain);
weft_status weft_sweep_graph(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                             weft_tensor *const *outputs, int output_count,
                             const weft_tuning_options *options, weft_finding_reader *on_finding,
                             weft_tuning_gain *gain);

/* Whether or not this succeeds, the sweep must be ended. */
weft_status weft_sweep_start(weft_context *context, const weft_tuning_options *options,
                             weft_finding_reader *on_finding, weft_sweep *sweep);
void weft_sweep_end(weft_sweep *sweep);
/* Reads the knobs of a sweep by hand. `text` may be NULL. */
weft_status weft_sweep_parse_knobs(const char *text, weft_sweep *sweep);

static inline bool weft_sweep_is_by_hand(const weft_sweep *sweep) {
    return sweep->options.variant || sweep->knob_count;
}

/* The choice that won for the case before the driver or the kernels changed; empty if none did. */
weft_choice_name weft_sweep_stale_choice(const weft_sweep *sweep, const char *name);
/* Tells on_progress that a trial of `task` is next, and returns false if the caller has stopped the
 * sweep. It ignores the budget, as the trial of a stale winner does. */
bool weft_sweep_announce(weft_sweep *sweep, const char *task);
/* The same for any other trial, which must also start before `end_ms` and within the budget. */
bool weft_sweep_goes_on(weft_sweep *sweep, const char *task, double end_ms);
/* Gives the candidate the outcome of a trial that was read from the tuning file. */
void weft_candidate_recall(weft_candidate *candidate, const weft_trial *trial);
/* Writes the outcome to the candidate and to the tuning file. Unless it is WEFT_TIMED, the last
 * error message is the reason. */
weft_status weft_sweep_record(weft_sweep *sweep, const char *name, weft_candidate *candidate,
                              weft_trial_outcome outcome);
/* Makes the finding's choice the case's tuning, in the context and in the file. `trials` is as in
 * weft_decision. */
weft_status weft_sweep_decide(weft_sweep *sweep, const weft_finding *finding, int trials);
/* Gives a note for each candidate that was left out, and calls `on_finding`. If the case was
 * decided, the candidates that were skipped as interrupted get another chance in the next sweep. */
weft_status weft_sweep_conclude(weft_sweep *sweep, const weft_finding *finding);

/* The candidate's time over the default's, or infinity if it was not timed. */
double weft_candidate_ratio(const weft_candidate *candidate);
/* The value that the knob has when the candidate is planned. */
int weft_candidate_value(const weft_candidate *candidate, const weft_knob *knob);

#endif
