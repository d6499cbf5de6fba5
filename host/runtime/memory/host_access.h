/* Moving a dense tensor's bytes to and from the host, with no change of layout. host_access.c also
 * has weft_tensor_map() and weft_tensor_unmap(). */
#ifndef WEFT_RUNTIME_MEMORY_HOST_ACCESS_H
#define WEFT_RUNTIME_MEMORY_HOST_ACCESS_H

#include "runtime/memory/tensor.h"

/* Queues a write (`direction` is WEFT_UPLOAD) or a read (WEFT_DOWNLOAD). The caller releases the
 * event, which is NULL for an empty tensor. It takes the context's lock. */
weft_status weft_host_copy(weft_tensor *tensor, weft_queue direction, void *data, cl_event *event);
/* Waits for an event, which may be NULL, and releases it. Any command that has failed by then
 * fails this too. It takes the context's lock. */
weft_status weft_host_wait(weft_context *context, cl_event event);
/* Returns the checks that a read of the tensor, just queued, depends on. It takes the context's
 * lock. */
weft_check_set weft_host_checks_of(const weft_tensor *tensor);
/* Waits as weft_host_wait() does, and then fails if one of those checks has found a fault. It
 * clears the set. */
weft_status weft_host_await_read(weft_context *context, cl_event event, weft_check_set *checks);
/* Unmaps a tensor when there will be no second try, as at its release. If that fails, the buffer
 * stays marked as mapped, and the pool never reuses it. */
void weft_host_abandon(weft_tensor *tensor);
/* Does the work of weft_tensor_map(), for a real tensor that is not growing. */
weft_status weft_host_map(weft_tensor *tensor, void **data);

#endif
