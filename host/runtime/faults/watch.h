/* The commands that are queued and not yet known to have succeeded. OpenCL reports a late failure
 * only in that command's event, and may go on to run the commands after it on what it left. */
#ifndef WEFT_RUNTIME_FAULTS_WATCH_H
#define WEFT_RUNTIME_FAULTS_WATCH_H

#include <weft/opencl.h>

/* Starts as {0}. */
typedef struct {
    size_t count, capacity;
    cl_event *events;
    cl_int failure; /* the first, which stands for good: there is no telling what it has spoiled */
} weft_watch;

/* Makes room for one more, before that is queued. */
weft_status weft_watch_reserve(weft_watch *watch);
/* Retains the event. */
void weft_watch_add(weft_watch *watch, cl_event event);
/* WEFT_DEVICE_ERROR if any command has failed by now. */
weft_status weft_watch_check(weft_watch *watch);
void weft_watch_release(weft_watch *watch);

#endif
