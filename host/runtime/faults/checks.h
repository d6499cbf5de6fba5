/* A check reads a status buffer (runtime/faults/sites.h) back after the launches that report into
 * it, and makes no one wait. Each buffer that is computed from their results carries the check, so
 * a fault fails the reads of the tensors that it has spoiled, and of no others.
 *
 * Unless they say otherwise, these functions expect the context's lock to be held. */
#ifndef WEFT_RUNTIME_FAULTS_CHECKS_H
#define WEFT_RUNTIME_FAULTS_CHECKS_H

#include <weft/context.h>

#include "runtime/faults/sites.h"

typedef struct weft_buffer weft_buffer;
typedef struct weft_check weft_check;

/* The checks that a buffer's contents depend on, the oldest first. Starts as {0}. */
typedef struct {
    int count;
    weft_check *checks[4];
} weft_check_set;

/* Queues the zeroing of the status buffer, which comes before the launches. */
weft_status weft_check_begin(weft_context *context, weft_sites *sites, weft_buffer *status,
                             weft_check **check);
/* Queues the reading of it and adds the check to `results`, unless the launches' own status is a
 * failure, which it passes on. */
weft_status weft_check_end(weft_context *context, weft_check *check, weft_buffer *status,
                           weft_status launched, weft_check_set *results);

/* Adds those that have neither passed nor had their fault reported. */
void weft_check_set_add(weft_check_set *set, const weft_check_set *more);
/* For a buffer that is being written. A fault that has been reported does not outlast that. */
void weft_check_set_renew(weft_check_set *set);
weft_check_set weft_check_set_copy(const weft_check_set *set);
void weft_check_set_clear(weft_check_set *set);

/* These two take the lock themselves. The first waits for the set's checks, and fails if one has
 * found a fault. The second is for a context whose queues are finished, and fails if any check has
 * found a fault that no call has reported yet. */
weft_status weft_check_set_wait(weft_context *context, const weft_check_set *set);
weft_status weft_checks_conclude(weft_context *context);

/* Judges the checks that the device has finished. */
void weft_checks_poll(weft_context *context);
/* For a context that is being destroyed. */
void weft_checks_release(weft_context *context);

#endif
