/* Carries the faults that kernels find back to the caller, without making the host wait. A fault is
 * an index outside its axis, or a number that halves can't hold. A site is a launch that can report
 * one, in its slot of a status buffer on the device. A check is one zeroing and reading back of
 * that buffer. Each data buffer has a small set of the checks that its contents depend on, and
 * reading it waits for those. */
#include "runtime/faults/checks.h"

#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "runtime/devices/status.h"
#include "runtime/memory/buffer.h"

/* A check is in the context's list from weft_check_end() until it has passed or its fault has been
 * reported. The list's reference keeps `reports` alive while queued commands use that memory. */
struct weft_check {
    int references; /* one for the context's list, and one for each weft_check_set */
    weft_sites *sites;
    cl_event event; /* that of the check's last transfer; NULL once that has ended */
    bool is_read;   /* the read of the reports is queued; it never is if a launch failed */
    int fault;      /* the first site whose report shows a fault, or -1 */
    bool is_reported;
    /* A weft_check_set had no room for it. It is no longer known which buffers depend on it, so its
     * fault fails the next read of any tensor. */
    bool is_untracked;
    weft_check *next;
    fault_report reports[];
};

static void release(weft_check *check) {
    if (--check->references > 0)
        return;
    if (check->event)
        clReleaseEvent(check->event);
    weft_sites_release(check->sites);
    free(check);
}

/* A check is open while it is in flight, or has a fault that no call has reported. */
static bool is_open(const weft_check *check) {
    return check->event || (check->fault >= 0 && !check->is_reported);
}

/* Looks for a fault in the reports, if they have arrived. If the transfer itself has failed, the
 * context's weft_watch reports that. */
static void examine_if_arrived(weft_check *check) {
    cl_int state;
    if (!check->event ||
        clGetEventInfo(check->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                       NULL) != CL_SUCCESS ||
        state > CL_COMPLETE)
        return;
    clReleaseEvent(check->event);
    check->event = NULL;
    if (!check->is_read || state != CL_COMPLETE)
        return;
    weft_sites_mark(check->sites, check->reports);
    check->fault = weft_sites_find_fault(check->sites, check->reports);
}

/* Examines the reports that have arrived, and takes the checks that are no longer open out of the
 * context's list. The loop stops at the first check that is in flight, so that it is quick however
 * far the host is ahead of the device. An orphan is a check with a fault that no buffer refers to
 * any longer. Only the first orphan is kept, since one is enough to fail the next
 * weft_context_finish(). */
void weft_checks_poll(weft_context *context) {
    bool has_orphan = false;
    weft_check **link = &context->first_check;
    for (weft_check *check; (check = *link);) {
        examine_if_arrived(check);
        if (check->event)
            return;
        bool is_orphan = is_open(check) && check->references == 1 && !check->is_untracked;
        if (is_open(check) && !(is_orphan && has_orphan)) {
            link = &check->next;
        } else {
            *link = check->next;
            release(check);
        }
        has_orphan |= is_orphan;
    }
    context->end_of_checks = link;
}

/* Queues a read of the status buffer into the check's reports, or else a write of the reports,
 * which are still zeros, into the status buffer. */
static weft_status transfer(weft_context *context, weft_check *check, weft_buffer *status_buffer,
                            bool reads) {
    cl_command_queue queue = context->queues[WEFT_COMPUTE];
    size_t bytes = weft_sites_bytes(check->sites);
    weft_waits waits = {0};
    cl_event event;
    WEFT_TRY(weft_buffer_before_use(context, status_buffer, WEFT_COMPUTE, &waits));
    WEFT_TRY(weft_watch_reserve(&context->watch));
    cl_int code = reads ? clEnqueueReadBuffer(queue, status_buffer->memory, CL_FALSE, 0, bytes,
                                              check->reports, WEFT_WAIT_LIST(waits), &event)
                        : clEnqueueWriteBuffer(queue, status_buffer->memory, CL_FALSE, 0, bytes,
                                               check->reports, WEFT_WAIT_LIST(waits), &event);
    WEFT_TRY(weft_opencl_status(code, "queue a transfer of the kernels' status"));
    weft_watch_add(&context->watch, event);
    weft_buffer_after_use(status_buffer, WEFT_COMPUTE, event);
    if (check->event)
        clReleaseEvent(check->event);
    check->event = event;
    check->is_read = reads;
    return WEFT_OK;
}

weft_status weft_check_begin(weft_context *context, weft_sites *sites, weft_buffer *status_buffer,
                             weft_check **check) {
    weft_check *made = calloc(1, sizeof *made + weft_sites_bytes(sites));
    if (!made)
        return WEFT_NO_HOST_MEMORY();
    made->references = 1;
    made->sites = sites;
    made->fault = -1;
    sites->references++;
    weft_status status = transfer(context, made, status_buffer, false);
    if (status)
        release(made);
    else
        *check = made;
    return status;
}

weft_status weft_check_end(weft_context *context, weft_check *check, weft_buffer *status_buffer,
                           weft_status launch_status, weft_check_set *results) {
    weft_status status =
        launch_status ? launch_status : transfer(context, check, status_buffer, true);
    weft_checks_poll(context);
    /* The check is listed even after a failure, since the queued zeroing still reads its memory. */
    *context->end_of_checks = check;
    context->end_of_checks = &check->next;
    if (!status)
        weft_check_set_add(results, &(weft_check_set){1, {check}});
    return status;
}

void weft_check_set_renew(weft_check_set *set) {
    int kept = 0;
    for (int index = 0; index < set->count; index++) {
        if (is_open(set->checks[index]))
            set->checks[kept++] = set->checks[index];
        else
            release(set->checks[index]);
    }
    set->count = kept;
}

/* Adds a check that the set does not have yet. A full set drops its oldest check, which becomes
 * untracked so that its fault is not lost. */
static void add(weft_check_set *set, weft_check *check) {
    for (int index = 0; index < set->count; index++)
        if (set->checks[index] == check)
            return;
    if (set->count == WEFT_LENGTH(set->checks)) {
        set->checks[0]->is_untracked = true;
        release(set->checks[0]);
        set->count--;
        memmove((void *)set->checks, (void *)(set->checks + 1), set->count * sizeof(weft_check *));
    }
    check->references++;
    set->checks[set->count++] = check;
}

void weft_check_set_add(weft_check_set *set, const weft_check_set *more) {
    for (int index = 0; index < more->count; index++)
        if (is_open(more->checks[index]))
            add(set, more->checks[index]);
}

weft_check_set weft_check_set_copy(const weft_check_set *set) {
    for (int index = 0; index < set->count; index++)
        set->checks[index]->references++;
    return *set;
}

void weft_check_set_clear(weft_check_set *set) {
    while (set->count > 0)
        release(set->checks[--set->count]);
}

/* Returns the check's fault as a failure, with its error message, and marks it as reported. */
static weft_status report(weft_check *check) {
    check->is_reported = true;
    return weft_site_fail(&check->sites->sites[check->fault], &check->reports[check->fault]);
}

/* Reports the first unreported fault in the context's list, unless `status` is a failure already.
 * The other faults count as reported too, so that the next call succeeds. */
static weft_status report_listed(weft_context *context, bool only_untracked, weft_status status) {
    for (weft_check *check = context->first_check; check; check = check->next) {
        if (only_untracked && !check->is_untracked)
            continue;
        examine_if_arrived(check);
        if (check->fault >= 0 && !check->is_reported && !status)
            status = report(check);
        check->is_reported |= check->fault >= 0;
    }
    weft_checks_poll(context);
    return status;
}

/* Waits for the check's reports, and releases the context's lock meanwhile. */
static weft_status await(weft_context *context, weft_check *check) {
    cl_event event = check->event;
    if (!event)
        return WEFT_OK;
    clRetainEvent(event);
    clFlush(context->queues[WEFT_COMPUTE]);
    weft_context_unlock(context);
    cl_int code = clWaitForEvents(1, &event);
    clReleaseEvent(event);
    weft_context_lock(context);
    examine_if_arrived(check);
    WEFT_TRY(weft_watch_check(&context->watch));
    if (!code && check->event)
        return WEFT_FAIL(WEFT_DEVICE_ERROR, "the driver can't say how the queued work went");
    return weft_opencl_status(code, "wait for the kernels' status");
}

/* Waits for the set's checks, and fails if one of them, or an untracked check, has found a
 * fault. */
static weft_status wait_locked(weft_context *context, const weft_check_set *set) {
    weft_status status = WEFT_OK;
    for (int index = 0; index < set->count; index++)
        WEFT_TRY(await(context, set->checks[index]));
    /* Each report replaces the error message, so this goes from the newest check to the oldest,
     * whose message is then the one that the caller sees. */
    for (int index = set->count - 1; index >= 0; index--)
        if (set->checks[index]->fault >= 0)
            status = report(set->checks[index]);
    return report_listed(context, true, status);
}

weft_status weft_check_set_wait(weft_context *context, const weft_check_set *set) {
    weft_context_lock(context);
    weft_status status = wait_locked(context, set);
    weft_context_unlock(context);
    return status;
}

weft_status weft_checks_conclude(weft_context *context) {
    weft_context_lock(context);
    weft_status status = report_listed(context, false, WEFT_OK);
    weft_context_unlock(context);
    return status;
}

void weft_checks_release(weft_context *context) {
    while (context->first_check) {
        weft_check *check = context->first_check;
        context->first_check = check->next;
        release(check);
    }
}
