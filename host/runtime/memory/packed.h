/* Packed copies of constant tensors. They hang on the buffer that they were made from, and go back
 * to the pool when that is written or released. */
#ifndef WEFT_RUNTIME_MEMORY_PACKED_H
#define WEFT_RUNTIME_MEMORY_PACKED_H

#include "runtime/memory/buffer.h"

/* `recipe` stands for the elements that were packed and the order they were put in. NULL if there
 * is no such copy. */
weft_buffer *weft_packed_find(const weft_buffer *source, weft_digest recipe);
/* Takes over a buffer from the pool. */
void weft_packed_keep(weft_buffer *source, weft_digest recipe, weft_buffer *copy);
void weft_packed_drop(weft_context *context, weft_buffer *source);

#endif
