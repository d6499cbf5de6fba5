/* A workspace is the device memory that a graph's runs work in: the arena's chunks, scratch memory
 * and the status buffer. Runs don't overlap, so all of a graph's executables share one, and it is
 * as large as the largest of them has needed. */
#ifndef WEFT_GRAPH_EXECUTABLE_WORKSPACE_H
#define WEFT_GRAPH_EXECUTABLE_WORKSPACE_H

#include "graph/memory/plan.h"

/* Starts as {0}. */
typedef struct {
    int count;
    struct weft_held_chunk *held;
} weft_workspace;

/* Gives a buffer for each chunk, except for those of 0 bytes. The buffers are valid until the next
 * call. If `may_grow`, a new buffer has some room to spare, for sizes that rise a little at a time.
 * The caller of this function and the next holds the context's lock. */
weft_status weft_workspace_provide(weft_context *context, weft_workspace *workspace,
                                   const weft_chunk *chunks, int count, bool may_grow,
                                   weft_buffer **buffers);
void weft_workspace_release(weft_context *context, weft_workspace *workspace);

#endif
