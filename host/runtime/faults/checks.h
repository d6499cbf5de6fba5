/* A check reads a status buffer (runtime/faults/sites.h) back after the launches that report into
 * it, without waiting. Each buffer that is computed from those launches' results refers to the
 * check, so a fault fails the reads of the tensors that it has spoiled, and of no others.
 *
 * Unless their comments say otherwise, these functions expect the context's lock to be held. */
#ifndef WEFT_RUNTIME_FAULTS_CHECKS_H
#define WEFT_RUNTIME_FAULTS_CHECKS_H

#include <weft/context.h>

#include "runtime/faults/sites.h"

typedef struct weft_buffer weft_buffer;
typedef struct weft_check weft_check;

/* The checks that a buffer's contents depend on, the oldest first. A set starts as {0}. */
typedef struct {
    int count;
    weft_check *checks[4];
} weft_check_set;

/* Call this before the launches. It creates a check and queues the zeroing of the status buffer. */
weft_status weft_check_begin(weft_context *context, weft_sites *sites, weft_buffer *status_buffer,
                             weft_check **check);
/* Call this after the launches, with what queueing them returned. If they were queued, it queues
 * the read of the status buffer and adds the check to `results`. Otherwise it returns their
 * failure. */
weft_status weft_check_end(weft_context *context, weft_check *check, weft_buffer *status_buffer,
                           weft_status launch_status, weft_check_set *results);

/* Adds each check of `more` that has neither passed nor had its fault reported. */
void weft_check_set_add(weft_check_set *set, const weft_check_set *more);
/* Call this when a buffer is written. It drops the checks that have passed or been reported, so a
 * reported fault does not fail the reads of the new contents. */
void weft_check_set_renew(weft_check_set *set);
/* Returns a set with references of its own, for the caller to clear. */
weft_check_set weft_check_set_copy(const weft_check_set *set);
/* Releases the set's references, and leaves it empty. */
void weft_check_set_clear(weft_check_set *set);

/* These two take the lock themselves. The first waits for the set's checks, and fails if one has
 * found a fault. The second is for a context whose queues are finished, and fails if any check has
 * found a fault that no call has reported yet. */
weft_status weft_check_set_wait(weft_context *context, const weft_check_set *set);
weft_status weft_checks_conclude(weft_context *context);

/* Examines the reports that have arrived, and drops the checks that have nothing left to report. */
void weft_checks_poll(weft_context *context);
/* Releases all checks of a context that is being destroyed. */
void weft_checks_release(weft_context *context);

#endif
