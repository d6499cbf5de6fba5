/* The buffer pool. It keeps released buffers idle for later tensors, so that a steady loop
 * allocates nothing. */
#ifndef WEFT_RUNTIME_MEMORY_POOL_H
#define WEFT_RUNTIME_MEMORY_POOL_H

#include "runtime/memory/buffer.h"

/* Gives a buffer of at least that size, or an image of exactly that size, with no references
 * yet. */
weft_status weft_pool_take(weft_context *context, weft_storage storage, weft_buffer **buffer);
/* As weft_pool_take(), for memory that is held for long, such as weights. It has the exact size,
 * does not raise the pool's allowance for idle buffers, and is freed when it is returned. */
weft_status weft_pool_take_lasting(weft_context *context, weft_storage storage,
                                   weft_buffer **buffer);
/* A size to ask for when later requests will be a little larger. It is at most an eighth more, and
 * is the same for neighbouring sizes. Under a memory limit it is `bytes` itself. */
size_t weft_pool_roomy_bytes(const weft_context *context, size_t bytes);
/* Takes back a buffer that no tensor refers to. */
void weft_pool_return(weft_context *context, weft_buffer *buffer);
/* Frees the oldest idle buffers until no more than `idle_bytes` are left. */
void weft_pool_trim(weft_context *context, size_t idle_bytes);
/* Many drivers find memory for a buffer only when a command first uses it. If `code` says that a
 * command was refused for lack of memory, this frees the idle buffers and returns true, and the
 * caller should try again. */
bool weft_pool_frees_for_retry(weft_context *context, cl_int code);

#endif
