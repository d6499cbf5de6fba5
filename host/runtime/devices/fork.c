/* Sets weft_is_forked in the child of a fork(), where the OpenCL driver has lost its threads and
 * must not be called. */
#include "runtime/devices/fork.h"

#include <pthread.h>

#include "base/system/system.h"

bool weft_is_forked;

static void mark_child(void) {
    weft_is_forked = true;
}

static void start_watching(void) {
    weft_process_on_fork(mark_child);
}

void weft_fork_watch(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_watching);
}
