/* What a context is made of. Unless they say otherwise, the runtime's functions that take a
 * context expect its lock to be held. */
#ifndef WEFT_RUNTIME_CONTEXT_H
#define WEFT_RUNTIME_CONTEXT_H

#include <pthread.h>

#include "runtime/devices/fork.h"
#include "runtime/faults/checks.h"
#include "runtime/faults/watch.h"
#include "runtime/hash_table.h"
#include "runtime/memory/allowance.h"
#include "runtime/probe.h"
#include "runtime/stores/tunings.h"

typedef enum { WEFT_COMPUTE, WEFT_UPLOAD, WEFT_DOWNLOAD, WEFT_QUEUE_COUNT } weft_queue;

typedef struct weft_buffer weft_buffer;

struct weft_context {
    pthread_mutex_t lock;
    int references; /* the caller's, and one for each tensor */
    weft_device device;
    weft_profile profile;

    cl_context opencl;
    cl_command_queue queues[WEFT_QUEUE_COUNT];
    bool is_out_of_order;  /* the compute queue, which only a caller's can be */
    bool may_await_caller; /* queued work may wait for an event that only the caller can set */
    cl_event op_events[2]; /* the last op's first command and, if it had more, its last */
    weft_watch watch;
    weft_check *first_check, **end_of_checks; /* that are in flight, or have a fault to report */

    weft_buffer *idle_buffers; /* the newest first */
    weft_buffer *shared_buffers;
    size_t memory_limit, idle_limit;
    bool follows_peak; /* the caller set neither limit, so the allowance caps idle bytes too */
    weft_allowance allowance;
    int idle_count;
    uint64_t last_serial; /* of a buffer */

    weft_hash_table kernels;        /* of kernels with their programs, by name and options */
    weft_hash_table dispatch_cache; /* of weft_kernel_sequence, by job */
    size_t most_kernels;
    int kernel_holders; /* who keep those of the table while the lock is open */
    char *cache_directory, *kernel_directory, *dump_directory; /* each may be NULL */
    bool has_noted_cache;
    weft_tunings tunings;

    char variant[32]; /* empty unless one is forced */
    char *avoided;    /* the variants that are, as they were given; may be NULL */
    bool is_strict;
    bool multiplies_halves; /* the caller asked for it, and the device can */
    void (*on_note)(const char *note, void *user_data);
    void *user_data;
    weft_statistics statistics;
};

/* In a forked child, the lock may be held for ever by a thread that only the parent has. Nothing
 * changes a context there, so it is read without the lock. */
static inline void weft_context_lock(weft_context *context) {
    if (!weft_is_forked)
        pthread_mutex_lock(&context->lock);
}

static inline void weft_context_unlock(weft_context *context) {
    if (!weft_is_forked)
        pthread_mutex_unlock(&context->lock);
}

/* Waits for all the queues, and leaves the kernels' faults for a read to report. It takes the lock.
 */
weft_status weft_context_drain(weft_context *context);
/* After a wait: whether any command has failed. It takes the lock. */
weft_status weft_context_check(weft_context *context);
bool weft_context_avoids(const weft_context *context, const char *variant);
/* Passes this thread's last error on as a note. */
void weft_context_note(const weft_context *context);

#endif
