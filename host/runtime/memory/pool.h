/* The buffer pool. */
#ifndef WEFT_RUNTIME_MEMORY_POOL_H
#define WEFT_RUNTIME_MEMORY_POOL_H

#include "runtime/memory/buffer.h"

/* A buffer of at least that size, or an image of just that one, with no references yet. */
weft_status weft_pool_take(weft_context *context, weft_storage storage, weft_buffer **buffer);
/* Takes back a buffer that no tensor refers to. */
void weft_pool_return(weft_context *context, weft_buffer *buffer);
/* Frees the oldest idle buffers until no more than `idle_bytes` are left. */
void weft_pool_trim(weft_context *context, size_t idle_bytes);
/* Many drivers find memory for a buffer only when a command first uses it. If that is why one was
 * not queued, this frees the idle buffers, and it is worth a second try. */
bool weft_pool_relieves(weft_context *context, cl_int code);

#endif
