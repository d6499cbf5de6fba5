/* Finds the arena's blocks that are alive at the same time as another, without looking at them all.
 * Time, which counts nodes, is cut into periods, and each period lists the blocks that are alive in
 * it. For a period with too many to list, a search gives only a `floor` above them all. */
#include "graph/memory/interval_index.h"

#include <stdlib.h>

#include "base/integers.h"

/* A period spans PERIOD_LENGTH nodes, and lists at most MOST_LISTED blocks. */
enum { PERIOD_LENGTH = 32, MOST_LISTED = 256 };

typedef struct weft_period {
    int count;   /* how many blocks are alive in the period; past MOST_LISTED, the list is unused */
    int64_t top; /* the highest position at which one of them ends */
    weft_block *blocks[MOST_LISTED];
} period;

weft_status weft_interval_index_create(weft_net *net, int end, int block_count,
                                       weft_interval_index *interval_index) {
    interval_index->period_count = end / PERIOD_LENGTH + 1;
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
    for (int index = block->first / PERIOD_LENGTH; index <= block->last / PERIOD_LENGTH; index++) {
        period *current = &interval_index->periods[index];
        if (current->count < MOST_LISTED)
            current->blocks[current->count] = block;
        current->count++;
        current->top = weft_max(current->top, weft_block_start(block) + (int64_t)block->bytes);
    }
}

static int lowest_first(const void *left, const void *right) {
    int64_t a = weft_block_start(*(weft_block *const *)left);
    int64_t b = weft_block_start(*(weft_block *const *)right);
    return (a > b) - (a < b);
}

/* Whether the two lifetimes overlap, and the overlap starts in the period of that index. Testing
 * the start keeps a block that spans several periods from being found twice. */
static bool first_meet_in(const weft_block *a, const weft_block *b, int index) {
    return a->first <= b->last && b->first <= a->last &&
           weft_max(a->first, b->first) / PERIOD_LENGTH == index;
}

weft_neighbours weft_interval_index_search(weft_interval_index *interval_index,
                                           const weft_block *block) {
    weft_neighbours found = {.blocks = interval_index->found};
    for (int index = block->first / PERIOD_LENGTH; index <= block->last / PERIOD_LENGTH; index++) {
        const period *current = &interval_index->periods[index];
        if (current->count > MOST_LISTED)
            found.floor = weft_max(found.floor, current->top);
        for (int place = 0; current->count <= MOST_LISTED && place < current->count; place++)
            if (first_meet_in(block, current->blocks[place], index))
                found.blocks[found.count++] = current->blocks[place];
    }
    qsort((void *)found.blocks, (size_t)found.count, sizeof(weft_block *), lowest_first);
    return found;
}
