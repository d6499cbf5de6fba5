/* A dense tensor's own bytes, to and from the host. */
#ifndef WEFT_RUNTIME_MEMORY_HOST_ACCESS_H
#define WEFT_RUNTIME_MEMORY_HOST_ACCESS_H

#include "runtime/memory/tensor.h"

/* `direction` is WEFT_UPLOAD or WEFT_DOWNLOAD. The event is the caller's, and NULL for an empty
 * tensor. It takes the context's lock. */
weft_status weft_host_copy(weft_tensor *tensor, weft_queue direction, void *data, cl_event *event);
/* Waits for an event, which may be NULL, and releases it. Any command that has failed by then
 * fails this too. It takes the context's lock. */
weft_status weft_host_wait(weft_context *context, cl_event event);
/* What a read that has just been queued depends on. It takes the context's lock. */
weft_check_set weft_host_checks_of(const weft_tensor *tensor);
/* As weft_host_wait(), and then fails if those checks have found a fault. It clears them. */
weft_status weft_host_await_read(weft_context *context, cl_event event, weft_check_set *checks);
/* Ends a mapping that no one will try again to end. If that fails, the buffer is never reused. */
void weft_host_abandon(weft_tensor *tensor);

#endif
