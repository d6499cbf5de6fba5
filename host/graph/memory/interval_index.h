/* An index of the blocks that are in the arena so far, by their lifetimes, so that adding a block
 * looks only at the blocks that are alive with it. Time is cut into periods, each with a list of
 * its blocks. A period with very many blocks keeps only the highest end among them, which bounds
 * the search's cost but may waste memory. */
#ifndef WEFT_GRAPH_MEMORY_INTERVAL_INDEX_H
#define WEFT_GRAPH_MEMORY_INTERVAL_INDEX_H

#include "graph/memory/plan.h"

/* The arrays are allocated from the net, and are freed with the net. */
typedef struct {
    int period_count;
    struct weft_period *periods;
    weft_block **found; /* room for the results of a search */
} weft_interval_index;

/* Positions in all chunks are numbered along one line, on which each chunk starts this far after
 * the one before. No chunk is that long. */
#define WEFT_CHUNK_SPACING ((int64_t)1 << 40)

/* The block's position on that line. */
static inline int64_t weft_block_start(const weft_block *block) {
    return block->index * WEFT_CHUNK_SPACING + (int64_t)block->offset;
}

/* The result of a search. */
typedef struct {
    int count;
    weft_block **blocks; /* sorted by their starts; valid until the next search */
    int64_t floor;       /* the neighbours that are not listed all end at or below this position */
} weft_neighbours;

/* Makes an empty index, for up to `block_count` blocks that are alive at times below `end`. */
weft_status weft_interval_index_create(weft_net *net, int end, int block_count,
                                       weft_interval_index *interval_index);
void weft_interval_index_clear(weft_interval_index *interval_index);
void weft_interval_index_add(weft_interval_index *interval_index, weft_block *block);
/* Finds the blocks whose lifetimes overlap this block's. */
weft_neighbours weft_interval_index_search(weft_interval_index *interval_index,
                                           const weft_block *block);

#endif
