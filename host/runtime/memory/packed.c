/* Keeps the packed copies of constant weights, which are the weights reordered for a kernel, in a
 * list on the buffer that they came from. A copy's recipe is a digest of what was packed and
 * how. */
#include "runtime/memory/packed.h"

#include "runtime/memory/aliases.h"
#include "runtime/memory/pool.h"

weft_buffer *weft_packed_find(const weft_buffer *source, weft_digest recipe) {
    weft_buffer *copy = source->packed;
    while (copy && (copy->recipe.low != recipe.low || copy->recipe.high != recipe.high))
        copy = copy->next;
    return copy;
}

void weft_packed_keep(weft_buffer *source, weft_digest recipe, weft_buffer *copy) {
    copy->recipe = recipe;
    copy->next = source->packed;
    source->packed = copy;
}

static void drop_copies(weft_context *context, weft_buffer *source) {
    while (source->packed) {
        weft_buffer *copy = source->packed;
        source->packed = copy->next;
        weft_pool_return(context, copy);
    }
}

void weft_packed_drop(weft_context *context, weft_buffer *source) {
    drop_copies(context, source);
    for (weft_buffer *other = source->is_shared ? context->shared_buffers : NULL; other;
         other = other->next)
        if (other->packed && weft_buffers_alias(source, other))
            drop_copies(context, other);
}
