/* The blocks that are placed so far, by when they are alive, so that placing one more looks only at
 * its neighbours in time. A period with very many remembers just where the highest ends. */
#ifndef WEFT_GRAPH_MEMORY_INTERVAL_INDEX_H
#define WEFT_GRAPH_MEMORY_INTERVAL_INDEX_H

#include "graph/memory/plan.h"

/* Its arrays are the net's. */
typedef struct {
    int period_count;
    struct weft_period *periods;
    weft_block **found;
} weft_interval_index;

/* Places in all the pieces as one line, with each piece far from the next. */
#define WEFT_PIECE_SPACING ((int64_t)1 << 40)

static inline int64_t weft_block_start(const weft_block *block) {
    return block->index * WEFT_PIECE_SPACING + (int64_t)block->offset;
}

typedef struct {
    int count;
    weft_block **blocks; /* by their starts; valid until the next search */
    int64_t floor;       /* those that are not listed end below it */
} weft_neighbours;

/* For times below `end`. */
weft_status weft_interval_index_create(weft_net *net, int end, int block_count,
                                       weft_interval_index *interval_index);
void weft_interval_index_clear(weft_interval_index *interval_index);
void weft_interval_index_add(weft_interval_index *interval_index, weft_block *block);
/* Those that are alive at some time when the block is. */
weft_neighbours weft_interval_index_search(weft_interval_index *interval_index,
                                           const weft_block *block);

#endif
