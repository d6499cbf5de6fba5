/* The tuning file, which processes share; docs/tuning.md has its tables. It is no cache: one that
 * is damaged, or of a later format, is refused by name and left as it is. */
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
    WEFT_RUNNING,     /* in a tuner that is alive */
    WEFT_INTERRUPTED, /* a tuner died on it, once */
    WEFT_CRASHED,     /* and again */
    WEFT_OUTCOME_COUNT
} weft_trial_outcome;

static inline const char *weft_trial_outcome_name(weft_trial_outcome outcome) {
    static const char *const names[] = {"untried", "timed",       "wrong",  "failed",
                                        "running", "interrupted", "crashed"};
    return names[outcome];
}

typedef struct {
    const char *name; /* of the case */
    const char *choice;
    weft_trial_outcome outcome;
    double ms, default_ms; /* the two were timed in turns */
    const char *reason;    /* why it was not timed, or "" */
} weft_trial;

typedef struct {
    const char *name, *choice;
    double ms, default_ms;
    int trials; /* the timed ones that it was chosen among; 0 if it was imported */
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

/* Makes the file if there is none. With no path the store is NULL, which the calls below take as
 * one that keeps nothing. */
weft_status weft_store_open(const char *path, const weft_setup *setup, weft_store **store);
void weft_store_close(weft_store *store);

/* In the order that they began. One that a dead tuner left running gets a strike first. Those
 * that failed are left out, to be tried again: memory or a compiler may fail just once. */
weft_status weft_store_read_trials(weft_store *store, const char *name, weft_trial_reader *read,
                                   void *data);
/* Makes the case's interrupted trials untried, since their tuner may only have been killed. They
 * keep their strike. */
weft_status weft_store_pardon(weft_store *store, const char *name);
/* Marks the candidate as running, on the disk, unless another tuner has come to it first. */
weft_status weft_store_claim(weft_store *store, const char *name, const char *choice,
                             bool *is_claimed);
/* As WEFT_UNTRIED, it takes the claim back. */
weft_status weft_store_write_trial(weft_store *store, const weft_trial *trial);

/* Fills in the numbers of the case's decision, if that is the one for `choice`. */
weft_status weft_store_read_decision(weft_store *store, weft_decision *decision);
weft_status weft_store_write_decision(weft_store *store, const weft_decision *decision);

/* What is written between these two appears at once, or not at all if `status` is a failure, which
 * is passed on. */
weft_status weft_store_begin(weft_store *store);
weft_status weft_store_end(weft_store *store, weft_status status);
/* From here on, it reads and writes what holds for that setup. */
weft_status weft_store_turn_to(weft_store *store, const weft_setup *setup);

#endif
