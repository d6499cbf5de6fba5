/* Tensors that grow in place along one axis, as a decoder's cache does. Their buffer is row-major,
 * with spare capacity along that axis. A longer tensor is a longer view of the same buffer, so the
 * two share their first elements.
 *
 * Callers see each of them as a dense tensor of its own. So before one is written, mapped, viewed
 * or given to other OpenCL code, it is detached: moved to a dense buffer that nothing else uses.
 * A growing buffer therefore holds no other views, and what has been written in it never changes.
 *
 * These functions take the context's lock themselves. */
#ifndef WEFT_RUNTIME_MEMORY_GROWTH_H
#define WEFT_RUNTIME_MEMORY_GROWTH_H

#include "runtime/memory/tensor.h"

/* How long the tensor can grow in place, or 0 if it is an ordinary one. */
static inline int64_t weft_tensor_capacity(const weft_tensor *tensor) {
    return tensor->buffer->growth.capacity;
}

/* The view of a row-major tensor that has room for `capacity` places along that axis. */
weft_view weft_view_with_capacity(const weft_shape *shape, int axis, int64_t capacity);
/* The capacity for a tensor of that description that is expected to keep growing. */
int64_t weft_growth_capacity(const weft_context *context, const weft_description *tensor, int axis);

/* Makes a tensor of `length` places along the axis, whose first places hold `start` and whose
 * others are undefined. It lies in the buffer of `start` if that has this capacity and no tensor
 * has those other places. Otherwise `start` is copied. `start` must be row-major, apart from any
 * spare capacity along that axis. */
weft_status weft_tensor_extend(const weft_tensor *start, int axis, int64_t length, int64_t capacity,
                               weft_tensor **longer);
/* Copies a tensor that is dense and row-major, or growing, into a new dense one. */
weft_status weft_tensor_duplicate(const weft_tensor *tensor, weft_tensor **copy);
/* Moves a growing tensor to a dense buffer of its own, and does nothing to any other. */
weft_status weft_tensor_detach(weft_tensor *tensor);

/* Call this before a kernel writes a caller's tensor. */
static inline weft_status weft_tensor_make_writable(weft_tensor *tensor) {
    weft_status status = weft_tensor_check_writable(tensor);
    return status ? status : weft_tensor_detach(tensor);
}

#endif
