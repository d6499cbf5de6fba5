/* A watch holds the events of the queued commands that are not yet known to have succeeded. OpenCL
 * reports a late failure only in that command's event, and may go on to run later commands on the
 * data that the failed one left. */
#ifndef WEFT_RUNTIME_FAULTS_WATCH_H
#define WEFT_RUNTIME_FAULTS_WATCH_H

#include <weft/opencl.h>

/* A watch starts as {0}. */
typedef struct {
    size_t count, capacity;
    cl_event *events;
    /* The first failed command's error. It is never cleared, since any buffer may be spoiled. */
    cl_int failure;
} weft_watch;

/* Makes room for one more event. Call it before queueing the command, so that weft_watch_add()
 * can't fail. */
weft_status weft_watch_reserve(weft_watch *watch);
/* Retains the event. */
void weft_watch_add(weft_watch *watch, cl_event event);
/* Returns WEFT_DEVICE_ERROR if any command has failed so far. */
weft_status weft_watch_check(weft_watch *watch);
void weft_watch_release(weft_watch *watch);

#endif
