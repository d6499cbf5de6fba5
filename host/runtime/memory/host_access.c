/* Reads, writes, maps and unmaps a dense tensor's bytes. A read or a map also waits for the
 * buffer's checks (runtime/faults/checks.h), and fails if a kernel that computed the contents
 * reported a fault. */
#include "runtime/memory/host_access.h"

#include <stdlib.h>

#include "base/type.h"
#include "runtime/devices/status.h"
#include "runtime/memory/aliases.h"
#include "runtime/memory/packed.h"
#include "runtime/memory/pool.h"

typedef enum { WRITE, READ, MAP, UNMAP } command;

/* A driver may pad the rows of an image that it maps, so an image is never really mapped: MAP reads
 * it into a copy on the host, and UNMAP writes that copy back. */
static cl_int enqueue_on_image(const weft_buffer *image, cl_command_queue queue, command what,
                               void *data, weft_waits waits, cl_event *event) {
    const size_t origin[3] = {0},
                 region[] = {(size_t)image->sides.width, (size_t)image->sides.height, 1};
    if (what == READ || what == MAP)
        return clEnqueueReadImage(queue, image->memory, CL_FALSE, origin, region, 0, 0, data,
                                  WEFT_WAIT_LIST(waits), event);
    return clEnqueueWriteImage(queue, image->memory, CL_FALSE, origin, region, 0, 0, data,
                               WEFT_WAIT_LIST(waits), event);
}

static cl_int enqueue(const weft_tensor *tensor, cl_command_queue queue, command what, void **data,
                      weft_waits waits, cl_event *event) {
    if (weft_buffer_is_image(tensor->buffer))
        return enqueue_on_image(tensor->buffer, queue, what, *data, waits, event);
    cl_mem memory = tensor->buffer->memory;
    int element_bytes = weft_type_of(tensor->type)->bytes;
    size_t offset = (size_t)(tensor->view.offset * element_bytes);
    size_t bytes = (size_t)(weft_view_end(&tensor->view) * element_bytes) - offset;
    cl_int code;
    switch (what) {
    case WRITE:
        return clEnqueueWriteBuffer(queue, memory, CL_FALSE, offset, bytes, *data,
                                    WEFT_WAIT_LIST(waits), event);
    case READ:
        return clEnqueueReadBuffer(queue, memory, CL_FALSE, offset, bytes, *data,
                                   WEFT_WAIT_LIST(waits), event);
    case MAP:
        *data = clEnqueueMapBuffer(queue, memory, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, offset,
                                   bytes, WEFT_WAIT_LIST(waits), event, &code);
        return code;
    default: return clEnqueueUnmapMemObject(queue, memory, *data, WEFT_WAIT_LIST(waits), event);
    }
}

/* Queues the command after the buffer's last use. One that may change the contents also drops the
 * packed copies that were made of them. */
static weft_status start_locked(weft_tensor *tensor, command what, void **data, cl_event *event) {
    weft_context *context = tensor->context;
    weft_buffer *buffer = tensor->buffer;
    weft_queue queue = buffer->is_shared                ? WEFT_COMPUTE
                       : what == WRITE || what == UNMAP ? WEFT_UPLOAD
                                                        : WEFT_DOWNLOAD;
    weft_waits waits = {0};
    /* weft_buffer_before_use() refuses a mapped buffer, but an unmap must get through. */
    bool was_mapped = buffer->is_mapped;
    buffer->is_mapped &= what != UNMAP;
    weft_status status = weft_buffer_before_use(context, buffer, queue, &waits);
    buffer->is_mapped = was_mapped;
    WEFT_TRY(status);
    WEFT_TRY(weft_watch_reserve(&context->watch));
    cl_int code = enqueue(tensor, context->queues[queue], what, data, waits, event);
    if (weft_pool_frees_for_retry(context, code))
        code = enqueue(tensor, context->queues[queue], what, data, waits, event);
    WEFT_TRY(weft_opencl_status(code, "queue a transfer"));
    weft_watch_add(&context->watch, *event);
    weft_buffer_after_use(buffer, queue, *event);
    buffer->is_mapped = what == MAP;
    if (what == WRITE)
        context->statistics.uploaded_bytes +=
            weft_dense_bytes(tensor->type, tensor->view.shape, tensor->layout);
    if (what == WRITE || what == UNMAP)
        weft_check_set_renew(&buffer->checks);
    if (what != READ)
        weft_packed_drop(context, buffer);
    clFlush(context->queues[queue]);
    return WEFT_OK;
}

static weft_status start(weft_tensor *tensor, command what, void **data, cl_event *event) {
    *event = NULL;
    if (weft_shape_count(&tensor->view.shape) == 0)
        return WEFT_OK;
    weft_context_lock(tensor->context);
    weft_status status = start_locked(tensor, what, data, event);
    weft_context_unlock(tensor->context);
    return status;
}

weft_status weft_host_copy(weft_tensor *tensor, weft_queue direction, void *data, cl_event *event) {
    return start(tensor, direction == WEFT_UPLOAD ? WRITE : READ, &data, event);
}

weft_status weft_host_wait(weft_context *context, cl_event event) {
    WEFT_TRY(weft_fork_check());
    if (!event)
        return WEFT_OK;
    cl_int code = clWaitForEvents(1, &event);
    clReleaseEvent(event);
    /* If only the wait has failed, the transfer is still using the caller's memory. */
    WEFT_TRY(code ? weft_context_drain(context) : weft_context_check(context));
    return weft_opencl_status(code, "finish a transfer or the work before it");
}

weft_check_set weft_host_checks_of(const weft_tensor *tensor) {
    weft_context_lock(tensor->context);
    weft_check_set checks = weft_check_set_copy(&tensor->buffer->checks);
    weft_context_unlock(tensor->context);
    return checks;
}

weft_status weft_host_await_read(weft_context *context, cl_event event, weft_check_set *checks) {
    WEFT_TRY(weft_fork_check());
    weft_status status = weft_host_wait(context, event);
    if (!status)
        status = weft_check_set_wait(context, checks);
    weft_context_lock(context);
    weft_check_set_clear(checks);
    weft_context_unlock(context);
    return status;
}

/* The size of the host memory that a mapping lends in place of the device's, or 0 if the buffer
 * itself is mapped. An empty tensor gets a byte, so that it has an address. */
static size_t bytes_of_copy(const weft_tensor *tensor) {
    if (weft_shape_count(&tensor->view.shape) == 0)
        return 1;
    return weft_buffer_is_image(tensor->buffer) ? tensor->buffer->bytes : 0;
}

/* A view copy (aliases.h) may be mapped for reading only. Its digests before and after tell whether
 * the caller has written it. */
static weft_digest digest_of_view_copy(const weft_tensor *tensor) {
    if (!tensor->buffer->is_view_copy)
        return (weft_digest){0};
    return weft_digest_of(tensor->mapping,
                          weft_dense_bytes(tensor->type, tensor->view.shape, tensor->layout));
}

weft_status weft_host_map(weft_tensor *tensor, void **data) {
    if (!weft_tensor_lies_as(tensor, tensor->layout))
        return WEFT_REFUSE("a strided view can't be mapped; map its parent, or read it");
    void *copy = NULL;
    size_t bytes = bytes_of_copy(tensor);
    if (bytes && !(copy = malloc(bytes)))
        return WEFT_NO_HOST_MEMORY();
    cl_event event;
    void *mapping = copy;
    weft_status status = start(tensor, MAP, &mapping, &event);
    if (status) {
        free(copy);
        return status;
    }
    tensor->mapping = copy ? copy : mapping;
    weft_check_set checks = weft_host_checks_of(tensor);
    status = weft_host_await_read(tensor->context, event, &checks);
    if (status)
        weft_host_abandon(tensor);
    else
        tensor->mapped_digest = digest_of_view_copy(tensor);
    *data = tensor->mapping;
    return status;
}

static weft_status unmap(weft_tensor *tensor) {
    cl_event event;
    WEFT_TRY(start(tensor, UNMAP, &tensor->mapping, &event));
    weft_status status = WEFT_OK;
    if (bytes_of_copy(tensor)) {
        status = weft_host_wait(tensor->context, event);
        free(tensor->mapping);
    } else if (event) {
        clReleaseEvent(event);
    }
    tensor->mapping = NULL;
    return status;
}

void weft_host_abandon(weft_tensor *tensor) {
    if (unmap(tensor) != WEFT_OK && bytes_of_copy(tensor))
        free(tensor->mapping);
    tensor->mapping = NULL;
}

weft_status weft_tensor_unmap(weft_tensor *tensor) {
    if (!tensor || !tensor->mapping)
        return WEFT_REFUSE("the tensor is not mapped");
    WEFT_TRY(weft_fork_check());
    bool is_written = digest_of_view_copy(tensor).low != tensor->mapped_digest.low;
    WEFT_TRY(unmap(tensor));
    return is_written ? weft_view_copy_check_write(tensor) : WEFT_OK;
}
