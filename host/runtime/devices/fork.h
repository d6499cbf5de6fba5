/* The child of a fork() has a copy of the driver's state but none of its threads, so a call to the
 * driver would wait for ever. There, every call that needs a device fails, and releasing a handle
 * does nothing. */
#ifndef WEFT_RUNTIME_DEVICES_FORK_H
#define WEFT_RUNTIME_DEVICES_FORK_H

#include "base/error.h"

/* Whether this process was forked from one that had used OpenCL. It is set before the child has a
 * second thread, so reading it needs no lock. */
extern bool weft_is_forked;

/* Arranges for weft_is_forked to be set in children. Call it before the first use of OpenCL. */
void weft_fork_watch(void);

static inline weft_status weft_fork_check(void) {
    if (!weft_is_forked)
        return WEFT_OK;
    return WEFT_FAIL(WEFT_DEVICE_ERROR,
                     "OpenCL does not work in a process that was forked after its parent used it; "
                     "start workers with spawn (posix_spawn() in C, "
                     "multiprocessing.get_context(\"spawn\") in Python), or fork before the first "
                     "context is created");
}

#endif
