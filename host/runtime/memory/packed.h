/* Packed copies of constant weights. Each is listed in the buffer that it was made from, and goes
 * back to the pool when that buffer is written or released. */
#ifndef WEFT_RUNTIME_MEMORY_PACKED_H
#define WEFT_RUNTIME_MEMORY_PACKED_H

#include "runtime/memory/buffer.h"

/* `recipe` is a digest of which elements were packed, and in what order. Returns NULL if there is
 * no such copy. */
weft_buffer *weft_packed_find(const weft_buffer *source, weft_digest recipe);
/* Lists `copy`, a buffer from the pool, with its source, which then owns it. */
void weft_packed_keep(weft_buffer *source, weft_digest recipe, weft_buffer *copy);
/* Returns the packed copies of the buffer, and those of its aliases, to the pool. */
void weft_packed_drop(weft_context *context, weft_buffer *source);

#endif
