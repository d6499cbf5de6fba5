/* Notices commands that fail after they were queued. A watch keeps each command's event until the
 * command has ended, and remembers the first failure. */
#include "runtime/faults/watch.h"

#include <stdlib.h>

#include "runtime/devices/loader.h"
#include "runtime/devices/status.h"

/* Drops the events of the commands that have ended, and keeps the first failure among them. An
 * event whose status can't be had stays for the next time, and the query's error is returned. */
static cl_int drop_finished(weft_watch *watch) {
    cl_int query_error = CL_SUCCESS;
    size_t kept = 0;
    for (size_t index = 0; index < watch->count; index++) {
        cl_int state, code = clGetEventInfo(watch->events[index], CL_EVENT_COMMAND_EXECUTION_STATUS,
                                            sizeof state, &state, NULL);
        query_error = code ? code : query_error;
        if (code || state > CL_COMPLETE) {
            watch->events[kept++] = watch->events[index];
            continue;
        }
        watch->failure = watch->failure ? watch->failure : state;
        clReleaseEvent(watch->events[index]);
    }
    watch->count = kept;
    return query_error;
}

weft_status weft_watch_reserve(weft_watch *watch) {
    enum { FIRST_CAPACITY = 512 };
    if (watch->count < watch->capacity)
        return WEFT_OK;
    drop_finished(watch);
    /* The list grows unless that has freed more than half of it, so that such scans stay rare. */
    if (2 * watch->count < watch->capacity)
        return WEFT_OK;
    size_t capacity = watch->capacity ? 2 * watch->capacity : FIRST_CAPACITY;
    cl_event *events = realloc((void *)watch->events, capacity * sizeof(cl_event));
    if (!events)
        return WEFT_NO_HOST_MEMORY();
    watch->events = events;
    watch->capacity = capacity;
    return WEFT_OK;
}

void weft_watch_add(weft_watch *watch, cl_event event) {
    clRetainEvent(event);
    watch->events[watch->count++] = event;
}

weft_status weft_watch_check(weft_watch *watch) {
    cl_int query_error = drop_finished(watch);
    if (!watch->failure)
        return weft_opencl_status(query_error, "ask how the queued work went");
    weft_opencl_error_set(watch->failure, "run a command that was queued earlier");
    return WEFT_FAIL(WEFT_DEVICE_ERROR, "%s; the context is lost, so create another",
                     weft_last_error());
}

void weft_watch_release(weft_watch *watch) {
    for (size_t index = 0; index < watch->count; index++)
        clReleaseEvent(watch->events[index]);
    free((void *)watch->events);
}
