#include "graph/memory/interval_index.h"

#include <stdlib.h>

#include "base/integers.h"

enum { PERIOD = 32, CROWD = 256 };

typedef struct weft_period {
    int count; /* past CROWD, they are not listed */
    int64_t top;
    weft_block *blocks[CROWD];
} period;

weft_status weft_interval_index_create(weft_net *net, int end, int block_count,
                                       weft_interval_index *interval_index) {
    interval_index->period_count = end / PERIOD + 1;
    interval_index->periods =
        weft_net_allocate(net, sizeof(period) * (size_t)interval_index->period_count);
    interval_index->found = weft_net_allocate(net, sizeof(weft_block *) * (size_t)block_count);
    return interval_index->periods && interval_index->found ? WEFT_OK : WEFT_OUT_OF_MEMORY;
}

void weft_interval_index_clear(weft_interval_index *interval_index) {
    for (int index = 0; index < interval_index->period_count; index++)
        interval_index->periods[index].top = interval_index->periods[index].count = 0;
}

void weft_interval_index_add(weft_interval_index *interval_index, weft_block *block) {
    for (int index = block->first / PERIOD; index <= block->last / PERIOD; index++) {
        period *own = &interval_index->periods[index];
        if (own->count < CROWD)
            own->blocks[own->count] = block;
        own->count++;
        own->top = weft_max(own->top, weft_block_start(block) + (int64_t)block->bytes);
    }
}

static int lowest_first(const void *left, const void *right) {
    int64_t a = weft_block_start(*(weft_block *const *)left);
    int64_t b = weft_block_start(*(weft_block *const *)right);
    return (a > b) - (a < b);
}

/* Only in the first period that they share, so that it is listed once. */
static bool first_meet_in(const weft_block *a, const weft_block *b, int index) {
    return a->first <= b->last && b->first <= a->last &&
           weft_max(a->first, b->first) / PERIOD == index;
}

weft_neighbours weft_interval_index_search(weft_interval_index *interval_index,
                                           const weft_block *block) {
    weft_neighbours found = {.blocks = interval_index->found};
    for (int index = block->first / PERIOD; index <= block->last / PERIOD; index++) {
        const period *own = &interval_index->periods[index];
        if (own->count > CROWD)
            found.floor = weft_max(found.floor, own->top);
        for (int place = 0; own->count <= CROWD && place < own->count; place++)
            if (first_meet_in(block, own->blocks[place], index))
                found.blocks[found.count++] = own->blocks[place];
    }
    qsort((void *)found.blocks, (size_t)found.count, sizeof(weft_block *), lowest_first);
    return found;
}
