/* The tuning file, an SQLite database that processes share. A trial is the outcome of one candidate
 * for a case, and a decision is a case's winner; docs/tuning.md has the tables. The file is not a
 * cache that can be rebuilt cheaply, so one that is damaged, or of a later format, is refused and
 * left as it is. */
#ifndef WEFT_RUNTIME_STORES_STORE_H
#define WEFT_RUNTIME_STORES_STORE_H

#include "base/text/text.h"
#include "runtime/stores/tunings.h"

typedef struct weft_store weft_store;

typedef enum {
    WEFT_UNTRIED,
    WEFT_TIMED,
    WEFT_WRONG,       /* its result failed the check */
    WEFT_FAILED,      /* it did not build, or did not launch */
    WEFT_RUNNING,     /* a live tuner has claimed it */
    WEFT_INTERRUPTED, /* a tuner died on it, once */
    WEFT_CRASHED,     /* tuners died on it twice */
    WEFT_OUTCOME_COUNT
} weft_trial_outcome;

static inline const char *weft_trial_outcome_name(weft_trial_outcome outcome) {
    static const char *const names[] = {"untried", "timed",       "wrong",  "failed",
                                        "running", "interrupted", "crashed"};
    return names[outcome];
}

typedef struct {
    const char *name; /* the case */
    const char *choice;
    weft_trial_outcome outcome;
    double ms, default_ms; /* the candidate's time and the default's, measured in turns */
    const char *reason;    /* why it was not timed, or "" */
} weft_trial;

typedef struct {
    const char *name, *choice;
    double ms, default_ms;
    /* How many timed trials the winner was chosen among. It is 0 for a decision that was imported,
     * made by hand, or made for a graph as a whole. */
    int trials;
} weft_decision;

/* A decision as an ordinary run reads it. It is stale if either flag is set. */
typedef struct {
    const char *name, *choice;
    bool has_other_driver, has_other_kernels;
} weft_stored_choice;

typedef weft_status weft_choice_reader(void *data, const weft_stored_choice *stored);
typedef weft_status weft_trial_reader(void *data, const weft_trial *trial);

/* The file to use when the caller names none; empty if there is no such place. */
weft_text weft_store_home(void);
/* Calls `read` for each decision that was made for the setup's device and profile, with whatever
 * driver and kernels, the oldest first. An ordinary run needs no more, and this changes nothing. */
weft_status weft_store_read_choices(const char *path, const weft_setup *setup,
                                    weft_choice_reader *read, void *data);

/* Opens the file for a tuner, and creates it if there is none. If `path` is NULL so is the store,
 * which the calls below take as one that keeps nothing. */
weft_status weft_store_open(const char *path, const weft_setup *setup, weft_store **store);
void weft_store_close(weft_store *store);

/* Calls `read` for each of the case's trials, in the order that they began. A trial that a dead
 * tuner left running first gets a strike, which makes it interrupted or crashed. Failed trials are
 * left out, so that they are tried again: memory or a compiler may fail just once. */
weft_status weft_store_read_trials(weft_store *store, const char *name, weft_trial_reader *read,
                                   void *data);
/* Makes the case's interrupted trials untried, since their tuner may only have been killed. They
 * keep their strike. */
weft_status weft_store_retry_interrupted(weft_store *store, const char *name);
/* Marks the candidate as running in the file, unless another tuner has come to it first. If this
 * process then dies, the mark tells later sweeps which candidate it was on. */
weft_status weft_store_claim(weft_store *store, const char *name, const char *choice,
                             bool *is_claimed);
/* Writes a trial's outcome. WEFT_UNTRIED gives up the claim. */
weft_status weft_store_write_trial(weft_store *store, const weft_trial *trial);

/* Fills in the times and `trials` of the stored decision with that `name` and `choice`, or zeros if
 * there is none. */
weft_status weft_store_read_decision(weft_store *store, weft_decision *decision);
weft_status weft_store_write_decision(weft_store *store, const weft_decision *decision);

/* A transaction. weft_store_end() commits it, or rolls it back if `status` is a failure, which it
 * returns. */
weft_status weft_store_begin(weft_store *store);
weft_status weft_store_end(weft_store *store, weft_status status);
/* Makes later reads and writes apply to that setup, which is added to the file if it is new. */
weft_status weft_store_select_setup(weft_store *store, const weft_setup *setup);

#endif
