/* Device memory, and the order of the commands that use it.
 *
 * Each command on a buffer waits for the one before, so one event stands for all its past. The
 * event stays with the buffer in the pool, which is what makes reuse safe across queues. */
#ifndef WEFT_RUNTIME_MEMORY_BUFFER_H
#define WEFT_RUNTIME_MEMORY_BUFFER_H

#include "base/call.h"
#include "layouts/image.h"
#include "runtime/context.h"

/* What a buffer is made as: plain bytes, or an image if it has sides. */
typedef struct {
    size_t bytes;
    weft_sides sides;
} weft_storage;

static inline weft_storage weft_image_storage(weft_sides sides, int element_bytes) {
    return (weft_storage){(size_t)(sides.width * sides.height * TEXEL_LANES * element_bytes),
                          sides};
}

/* Where a cl_mem lies, for telling whether two different ones are the same bytes. */
typedef struct {
    cl_mem root;    /* what a sub-buffer or an image was made from; else the cl_mem itself */
    size_t origin;  /* in the root */
    uintptr_t host; /* its address, if it lies in the caller's own memory */
} weft_extent;

struct weft_buffer {
    cl_mem memory;
    uint64_t serial; /* of that memory, from 1: a driver may give the same handle out again */
    size_t bytes;
    size_t needed_bytes; /* what was asked of the pool, which may be less */
    weft_sides sides;    /* of an image */
    int references;      /* tensors */
    cl_event last_use;
    weft_queue last_queue;
    cl_event awaited; /* a caller's event that the next use waits for too */
    bool is_callers;  /* it did not come from the pool */
    bool is_shared;   /* the caller may use it on the compute queue, so all uses go there */
    bool is_mapped;
    bool may_be_misaligned; /* it lies in memory that the caller allocated */
    bool is_read_only;      /* to kernels */
    bool is_view_copy;      /* it holds a view that its input's layout could not express */
    weft_buffer *ring[2];   /* its neighbours in the ring of a buffer and its view copies, if any */
    weft_extent extent;     /* of a shared buffer */
    weft_buffer *packed;    /* the first of the packed copies that are kept of its constants */
    weft_digest recipe;     /* of a packed copy */
    weft_check_set checks;  /* that its contents depend on */
    weft_buffer *next;      /* among the idle buffers, the shared ones, or a buffer's copies */
};

static inline bool weft_buffer_is_image(const weft_buffer *buffer) {
    return buffer->sides.width > 0;
}

/* A kernel's operands, a packed copy, scratch memory and the status buffer. */
enum { WEFT_KERNEL_BUFFERS = 1 + WEFT_KERNEL_INPUTS + 3 };

/* The events that a command waits for. Starts as {0}. */
typedef struct {
    cl_uint count;
    cl_event events[2 * WEFT_KERNEL_BUFFERS];
} weft_waits;

/* As the two arguments of an OpenCL call. */
#define WEFT_WAIT_LIST(waits) (waits).count, (waits).count ? (waits).events : NULL

/* Adds what a command on that queue must wait for before it uses the buffer. */
weft_status weft_buffer_before_use(weft_context *context, weft_buffer *buffer, weft_queue queue,
                                   weft_waits *waits);
/* Records the command, and retains its event. */
void weft_buffer_after_use(weft_buffer *buffer, weft_queue queue, cl_event event);
/* Queues a marker on the compute queue as the buffer's next use. */
weft_status weft_buffer_mark(weft_context *context, weft_buffer *buffer);
/* A shared buffer is listed, so that a cl_mem that comes back is known and keeps one order. */
void weft_buffer_share(weft_context *context, weft_buffer *buffer);
void weft_buffer_unshare(weft_context *context, weft_buffer *buffer);
/* NULL if no tensor lies in it. */
weft_buffer *weft_buffer_find_shared(const weft_context *context, cl_mem memory);
/* Exchanges the memory of two buffers of one size, with the commands that are queued on it. */
void weft_buffer_swap(weft_buffer *a, weft_buffer *b);
void weft_buffer_destroy(weft_buffer *buffer);

#endif
