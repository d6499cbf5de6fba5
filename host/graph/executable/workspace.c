/* Matches an executable's chunks with the buffers that a workspace holds, and replaces those that
 * are too small. */
#include "graph/executable/workspace.h"

#include <stdlib.h>

#include "base/integers.h"
#include "runtime/memory/pool.h"

typedef struct weft_held_chunk {
    weft_buffer *buffer; /* NULL if there is none yet */
    weft_type type;      /* as in a weft_chunk */
    size_t most_needed;  /* the bytes of the largest chunk that it has served */
    bool is_taken;       /* by a chunk of the executable that is being provided for */
} held_chunk;

/* One huge input must not keep its memory for good. Smaller excesses stay, since allocating again
 * would take a large part of a run's time. */
static bool is_wasteful(const weft_buffer *buffer, weft_storage needed) {
    const size_t negligible_bytes = 256 << 20;
    return buffer->bytes > 4 * needed.bytes && buffer->bytes > negligible_bytes;
}

static bool holds(const weft_buffer *buffer, weft_storage needed) {
    return buffer->bytes >= needed.bytes && buffer->sides.width >= needed.sides.width &&
           buffer->sides.height >= needed.sides.height;
}

/* An image that grows keeps its old sides too, so that landscape and portrait pictures in turn
 * settle. It does not if it would then be more than twice as large as any chunk has needed, as
 * after a long, thin input. */
static weft_storage replacement_for(const held_chunk *held, const weft_chunk *chunk, bool may_grow,
                                    const weft_context *context) {
    const weft_buffer *old = held->buffer;
    weft_storage needed = chunk->storage;
    if (!chunk->type)
        return (weft_storage){may_grow && old ? weft_pool_roomy_bytes(context, needed.bytes)
                                              : needed.bytes};
    if (!old || is_wasteful(old, needed))
        return needed;
    weft_sides sides = {weft_max(old->sides.width, needed.sides.width),
                        weft_max(old->sides.height, needed.sides.height)};
    weft_storage both = weft_image_storage(sides, weft_type_of(chunk->type)->bytes);
    bool is_modest =
        both.bytes <= 2 * held->most_needed && both.bytes <= context->device.largest_allocation;
    return is_modest ? both : needed;
}

static void let_go(weft_context *context, held_chunk *held) {
    if (held->buffer && --held->buffer->references == 0)
        weft_pool_return(context, held->buffer);
    held->buffer = NULL;
}

static weft_status fit(weft_context *context, held_chunk *held, const weft_chunk *chunk,
                       bool may_grow) {
    const weft_buffer *old = held->buffer;
    held->most_needed = (size_t)weft_max((int64_t)held->most_needed, (int64_t)chunk->storage.bytes);
    if (old && holds(old, chunk->storage) && !is_wasteful(old, chunk->storage))
        return WEFT_OK;
    weft_storage storage = replacement_for(held, chunk, may_grow, context);
    let_go(context, held);
    weft_buffer *buffer;
    WEFT_TRY(weft_pool_take_lasting(context, storage, &buffer));
    buffer->references++;
    held->buffer = buffer;
    return WEFT_OK;
}

/* Takes the first free entry of that type, which may be a new one. */
static weft_status take_entry(weft_workspace *workspace, weft_type type, held_chunk **held) {
    int index = 0;
    while (index < workspace->count &&
           (workspace->held[index].is_taken || workspace->held[index].type != type))
        index++;
    if (index == workspace->count) {
        held_chunk *longer = realloc(workspace->held, (size_t)(index + 1) * sizeof *longer);
        if (!longer)
            return WEFT_NO_HOST_MEMORY();
        longer[workspace->count++] = (held_chunk){.type = type};
        workspace->held = longer;
    }
    *held = &workspace->held[index];
    (*held)->is_taken = true;
    return WEFT_OK;
}

weft_status weft_workspace_provide(weft_context *context, weft_workspace *workspace,
                                   const weft_chunk *chunks, int count, bool may_grow,
                                   weft_buffer **buffers) {
    for (int index = 0; index < workspace->count; index++)
        workspace->held[index].is_taken = false;
    /* Scratch memory and the status buffer are the last chunks. Going backwards gives them the same
     * entries whatever the number of chunks before them. */
    for (int index = count - 1; index >= 0; index--) {
        held_chunk *held;
        WEFT_TRY(take_entry(workspace, chunks[index].type, &held));
        if (chunks[index].storage.bytes)
            WEFT_TRY(fit(context, held, &chunks[index], may_grow));
        buffers[index] = chunks[index].storage.bytes ? held->buffer : NULL;
    }
    for (held_chunk *held = workspace->held; held < workspace->held + workspace->count; held++)
        if (!held->is_taken && held->buffer && is_wasteful(held->buffer, (weft_storage){0}))
            let_go(context, held);
    return WEFT_OK;
}

void weft_workspace_release(weft_context *context, weft_workspace *workspace) {
    for (int index = 0; index < workspace->count; index++)
        let_go(context, &workspace->held[index]);
    free(workspace->held);
    *workspace = (weft_workspace){0};
}
