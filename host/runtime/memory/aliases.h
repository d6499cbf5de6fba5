/* Buffers that stand for the same elements as other buffers. An alias is a caller's cl_mem, such as
 * a sub-buffer, that shares bytes with another. A view copy is what a view op returns when its
 * input's layout can't express the view.
 *
 * These functions need the context's lock, unless their comments say otherwise. */
#ifndef WEFT_RUNTIME_MEMORY_ALIASES_H
#define WEFT_RUNTIME_MEMORY_ALIASES_H

#include "runtime/memory/tensor.h"

/* Whether two different cl_mem objects have bytes in common. */
bool weft_buffers_alias(const weft_buffer *a, const weft_buffer *b);
/* Whether any other shared buffer is such an alias. */
bool weft_buffer_has_alias(const weft_context *context, const weft_buffer *buffer);
/* Whether two tensors may have bytes in common, in one cl_mem or through aliases. It can err only
 * towards true, and takes the lock itself. */
bool weft_tensors_may_overlap(const weft_tensor *a, const weft_tensor *b);

/* Marks the result of a view op as a copy of its input. It takes the lock itself. */
void weft_view_copy_mark(weft_tensor *copy, const weft_tensor *input);
/* Refuses a write into such a copy while the input, or another copy of it, is alive and would not
 * show the write. It takes the lock itself. */
weft_status weft_view_copy_check_write(const weft_tensor *tensor);
/* Unlinks a buffer from its input and its view copies, if it has any. Call it once no tensor refers
 * to the buffer. */
void weft_view_copy_forget(weft_buffer *buffer);

#endif
