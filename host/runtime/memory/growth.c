/* Extends and detaches growing tensors. Between buffers of different capacities, elements move as a
 * rectangle with a row for each index of the axes before the growing one. The driver copies that,
 * so no length ever needs a new program. */
#include "runtime/memory/growth.h"

#include "base/integers.h"
#include "base/type.h"
#include "runtime/devices/status.h"
#include "runtime/memory/pool.h"

weft_view weft_view_with_capacity(const weft_shape *shape, int axis, int64_t capacity) {
    weft_shape whole = *shape;
    whole.size[axis] = capacity;
    weft_view view = weft_view_dense(&whole, WEFT_NCHW);
    view.shape = *shape;
    return view;
}

/* Capacities are multiples of this, so that a short cache does not move at every step. It is less
 * where each place along the axis is large, as a picture in a batch is. */
static int64_t capacity_step(const weft_description *tensor, int axis) {
    const size_t most_bytes = 1 << 20;
    weft_shape part = tensor->shape;
    part.size[axis] = 1;
    size_t place_bytes = weft_dense_bytes(tensor->type, part, WEFT_NCHW), step = 32;
    while (step > 1 && step * place_bytes > most_bytes)
        step /= 2;
    return (int64_t)step;
}

/* With a quarter to spare, an element is moved four times on average however long the tensor gets.
 * A cache may take most of a device's memory, so doubling would waste too much. */
int64_t weft_growth_capacity(const weft_context *context, const weft_description *tensor,
                             int axis) {
    int64_t length = tensor->shape.size[axis];
    weft_shape whole = tensor->shape;
    whole.size[axis] = weft_round_up(length + length / 4, capacity_step(tensor, axis));
    bool fits =
        weft_shape_check(&whole) == WEFT_OK &&
        weft_dense_bytes(tensor->type, whole, WEFT_NCHW) <= context->device.largest_allocation;
    return fits ? whole.size[axis] : length;
}

/* The bytes from one row to the next, or 0 if there is only one. */
static size_t pitch_of(const weft_tensor *tensor, int axis) {
    while (--axis >= 0)
        if (tensor->view.shape.size[axis] > 1)
            return (size_t)(tensor->view.stride[axis] * weft_type_of(tensor->type)->bytes);
    return 0;
}

static cl_int enqueue_rows(const weft_tensor *source, const weft_tensor *target, int axis,
                           weft_waits waits, cl_event *event) {
    const weft_shape *shape = &source->view.shape;
    int64_t bytes = weft_type_of(source->type)->bytes;
    const size_t from[3] = {(size_t)(source->view.offset * bytes)}, to[3] = {0};
    const size_t region[] = {(size_t)(weft_shape_product(shape, axis, shape->rank) * bytes),
                             (size_t)weft_shape_product(shape, 0, axis), 1};
    return clEnqueueCopyBufferRect(source->context->queues[WEFT_COMPUTE], source->buffer->memory,
                                   target->buffer->memory, from, to, region, pitch_of(source, axis),
                                   0, pitch_of(target, axis), 0, WEFT_WAIT_LIST(waits), event);
}

/* Copies the source into the first places of the target, which is new. It needs the lock. */
static weft_status copy_rows(const weft_tensor *source, const weft_tensor *target, int axis) {
    weft_context *context = source->context;
    if (weft_shape_count(&source->view.shape) == 0)
        return WEFT_OK;
    weft_waits waits = {0};
    cl_event event;
    WEFT_TRY(weft_buffer_before_use(context, source->buffer, WEFT_COMPUTE, &waits));
    WEFT_TRY(weft_buffer_before_use(context, target->buffer, WEFT_COMPUTE, &waits));
    WEFT_TRY(weft_watch_reserve(&context->watch));
    cl_int code = enqueue_rows(source, target, axis, waits, &event);
    if (weft_pool_frees_for_retry(context, code))
        code = enqueue_rows(source, target, axis, waits, &event);
    WEFT_TRY(weft_opencl_status(code, "copy a tensor"));
    weft_watch_add(&context->watch, event);
    weft_buffer_after_use(source->buffer, WEFT_COMPUTE, event);
    weft_buffer_after_use(target->buffer, WEFT_COMPUTE, event);
    clReleaseEvent(event);
    weft_check_set_add(&target->buffer->checks, &source->buffer->checks);
    return WEFT_OK;
}

/* Makes a dense tensor of that shape, which starts with the source along the axis. */
static weft_status copy_into_new(const weft_tensor *source, int axis, const weft_shape *shape,
                                 weft_tensor **copy) {
    weft_description description = {source->type, *shape, WEFT_NCHW, source->quantization};
    weft_tensor *made;
    WEFT_TRY(weft_tensor_allocate(source->context, &description, &made));
    weft_context_lock(source->context);
    weft_status status = copy_rows(source, made, axis);
    weft_context_unlock(source->context);
    if (status)
        weft_tensor_release(made);
    else
        *copy = made;
    return status;
}

/* Leaves `*longer` NULL if the tensor can't grow in its buffer. The places after it are free if it
 * is the longest that was made there, or the only one that is left. */
static weft_status extend_in_place(const weft_tensor *start, int axis, const weft_view *view,
                                   int64_t capacity, weft_tensor **longer) {
    weft_growth *growth = &start->buffer->growth;
    weft_tensor prototype = {start->context, start->buffer,       *view,
                             start->type,    start->quantization, WEFT_NCHW};
    weft_status status = WEFT_OK;
    *longer = NULL;
    weft_context_lock(start->context);
    bool is_free = growth->length == start->view.shape.size[axis] || start->buffer->references == 1;
    if (growth->capacity == capacity && growth->axis == axis && is_free) {
        growth->length = view->shape.size[axis];
        status = weft_tensor_from_prototype(&prototype, longer);
    } else if (growth->capacity > 0 && growth->capacity < capacity) {
        growth->is_outgrown = true;
    }
    weft_context_unlock(start->context);
    return status;
}

weft_status weft_tensor_extend(const weft_tensor *start, int axis, int64_t length, int64_t capacity,
                               weft_tensor **longer) {
    weft_shape shape = start->view.shape;
    shape.size[axis] = length;
    weft_view view = weft_view_with_capacity(&shape, axis, capacity);
    WEFT_TRY(extend_in_place(start, axis, &view, capacity, longer));
    if (*longer)
        return WEFT_OK;
    shape.size[axis] = capacity;
    WEFT_TRY(copy_into_new(start, axis, &shape, longer));
    (*longer)->view = view;
    (*longer)->buffer->growth = (weft_growth){axis, length, capacity};
    return WEFT_OK;
}

weft_status weft_tensor_duplicate(const weft_tensor *tensor, weft_tensor **copy) {
    return copy_into_new(tensor, tensor->buffer->growth.axis, &tensor->view.shape, copy);
}

weft_status weft_tensor_detach(weft_tensor *tensor) {
    if (!weft_tensor_capacity(tensor))
        return WEFT_OK;
    weft_tensor *copy;
    WEFT_TRY(weft_tensor_duplicate(tensor, &copy));
    weft_context_lock(tensor->context);
    /* Another thread that takes a view of the same tensor may have come first. */
    if (weft_tensor_capacity(tensor)) {
        weft_buffer *growing = tensor->buffer;
        tensor->view = copy->view;
        tensor->buffer = copy->buffer;
        copy->buffer = growing;
    }
    weft_context_unlock(tensor->context);
    weft_tensor_release(copy);
    return WEFT_OK;
}
