/* Orders the commands on a buffer across queues: each waits for the event of the one before. This
 * file also lists the shared buffers, whose cl_mem the caller has too and may use on the compute
 * queue. */
#include "runtime/memory/buffer.h"

#include <stdlib.h>

#include "runtime/devices/status.h"
#include "runtime/memory/aliases.h"

weft_status weft_buffer_before_use(weft_context *context, weft_buffer *buffer, weft_queue queue,
                                   weft_waits *waits) {
    if (buffer->is_mapped)
        return WEFT_REFUSE("the tensor's buffer is mapped; call weft_tensor_unmap() first");
    /* The last use of these bytes may have been through another cl_mem, which has its own event. */
    if (context->is_out_of_order && buffer->is_shared && weft_buffer_has_alias(context, buffer))
        WEFT_TRY(weft_opencl_status(
            clEnqueueBarrierWithWaitList(context->queues[WEFT_COMPUTE], 0, NULL, NULL),
            "queue a barrier"));
    if (buffer->awaited)
        waits->events[waits->count++] = buffer->awaited;
    bool is_same_queue = buffer->last_queue == queue;
    if (!buffer->last_use || (is_same_queue && !context->is_out_of_order))
        return WEFT_OK;
    waits->events[waits->count++] = buffer->last_use;
    /* One queue may wait for ever on another that was never flushed. */
    return is_same_queue
               ? WEFT_OK
               : weft_opencl_status(clFlush(context->queues[buffer->last_queue]), "flush a queue");
}

static void forget_events(weft_buffer *buffer) {
    if (buffer->last_use)
        clReleaseEvent(buffer->last_use);
    if (buffer->awaited)
        clReleaseEvent(buffer->awaited);
    buffer->last_use = buffer->awaited = NULL;
}

void weft_buffer_after_use(weft_buffer *buffer, weft_queue queue, cl_event event) {
    clRetainEvent(event);
    forget_events(buffer);
    buffer->last_use = event;
    buffer->last_queue = queue;
}

weft_status weft_buffer_queue_marker(weft_context *context, weft_buffer *buffer) {
    weft_waits waits = {0};
    cl_event event;
    WEFT_TRY(weft_buffer_before_use(context, buffer, WEFT_COMPUTE, &waits));
    WEFT_TRY(weft_opencl_status(
        clEnqueueMarkerWithWaitList(context->queues[WEFT_COMPUTE], WEFT_WAIT_LIST(waits), &event),
        "queue a marker"));
    weft_buffer_after_use(buffer, WEFT_COMPUTE, event);
    clReleaseEvent(event);
    return WEFT_OK;
}

void weft_buffer_share(weft_context *context, weft_buffer *buffer) {
    if (buffer->is_shared)
        return;
    if (!buffer->is_callers)
        buffer->extent = (weft_extent){buffer->memory};
    buffer->is_shared = context->may_await_caller = true;
    buffer->next = context->shared_buffers;
    context->shared_buffers = buffer;
}

void weft_buffer_unshare(weft_context *context, weft_buffer *buffer) {
    weft_buffer **link = &context->shared_buffers;
    while (*link && *link != buffer)
        link = &(*link)->next;
    if (*link)
        *link = buffer->next;
    buffer->is_shared = false;
}

weft_buffer *weft_buffer_find_shared(const weft_context *context, cl_mem memory) {
    weft_buffer *buffer = context->shared_buffers;
    while (buffer && buffer->memory != memory)
        buffer = buffer->next;
    return buffer;
}

static void take_memory(weft_buffer *buffer, const weft_buffer *from) {
    buffer->memory = from->memory;
    buffer->serial = from->serial;
    buffer->last_use = from->last_use;
    buffer->last_queue = from->last_queue;
    buffer->awaited = from->awaited;
    buffer->checks = from->checks;
}

void weft_buffer_swap(weft_buffer *a, weft_buffer *b) {
    weft_buffer saved = *a;
    take_memory(a, b);
    take_memory(b, &saved);
}

void weft_buffer_destroy(weft_buffer *buffer) {
    forget_events(buffer);
    clReleaseMemObject(buffer->memory);
    free(buffer);
}
