/* Finds the first entries (common/sort_keys.cl) of each of some rows, in order, by a merge sort
 * that drops all later entries as soon as it can. It takes several passes of a kernel.
 *
 * Pass 0 cuts each row into segments, whose length is a power of two. A work-group loads one or
 * more segments into a tile of local memory, and sorts each with a bitonic network. That gives a
 * run: the segment's first entries, in order.
 *
 * Each later pass merges neighbouring runs. A work-item takes one entry, and finds its place in the
 * merged run by a binary search in each of the others. The passes write the two halves of their
 * memory in turn.
 *
 * Options, besides those of common/sort_keys.cl:
 *   TILE  the slots of a tile: a power of two */
#include "cl_kernels/common/sort_keys.cl"
#include "cl_kernels/gpu/sort_args.h"

#define GROUP_NUMBER ((uint)get_global_id(0) / GROUP_SIZE)
/* Shares the numbers below `count` among a work-group's work-items. */
#define EACH_SHARE(number, count)                                                                  \
    ROLLED(uint number = get_local_id(0); number < (count); number += GROUP_SIZE)

/* The element that belongs in a slot of this work-group's tile. */
typedef struct {
    uint row, position;
    bool exists; /* if not, the slot takes LAST_ENTRY */
} slot_source;

INLINE slot_source source_of(const sort_args *sort, uint slot) {
    uint shift = sort->segment_shift;
    uint row = GROUP_NUMBER * (sort->slots >> shift) + (slot >> shift);
    uint position = (take_index(&row, sort->segments) << shift) + (slot & ((1 << shift) - 1));
    return (slot_source){row, position, row < sort->rows && position < sort->length};
}

/* Where a pass leaves its runs of a row. After the last pass, that is the result. */
INLINE global entry *runs_of(const sort_args *sort, global entry *memory, int pass, uint row) {
    return memory + ((pass & 1) * sort->rows + row) * sort->row_room.size;
}

INLINE void order_pair(local entry *tile, uint first, uint second) {
    entry a = tile[first], b = tile[second];
    if (precedes(b, a)) {
        tile[first] = b;
        tile[second] = a;
    }
}

/* Merges the sorted halves of each block of 2^block_shift slots. The first step compares the halves
 * in opposite directions, and the others are those of a bitonic merge. Once a half has all the
 * wanted entries, the first step leaves the block's in the first half, and the rest is dropped. */
INLINE void merge_blocks(const sort_args *sort, local entry *tile, uint block_shift) {
    uint half_block = 1 << (block_shift - 1), blocks = sort->slots >> block_shift;
    uint live = min(2 * half_block, sort->wanted_slots), compared = min(half_block, live);
    uint shift = 31 - clz(compared);
    EACH_SHARE(pair, blocks << shift) {
        uint start = pair >> shift << block_shift, offset = pair & (compared - 1);
        order_pair(tile, start + offset, start + half_block + compared - 1 - offset);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    shift = 30 - clz(live);
    ROLLED(uint distance = live > half_block ? live / 4 : live / 2; distance > 0; distance /= 2) {
        EACH_SHARE(pair, blocks << shift) {
            uint start = pair >> shift << block_shift, offset = pair & (live / 2 - 1);
            uint first = start + offset + (offset & -distance);
            order_pair(tile, first, first + distance);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/* The rest of pass 0, once the work-group has filled its tile. */
INLINE void sort_tile(const sort_args *sort, local entry *tile, global entry *memory) {
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED(uint block_shift = 1; block_shift <= sort->segment_shift; block_shift++) {
        merge_blocks(sort, tile, block_shift);
    }
    uint run_room = min(sort->wanted, 1U << sort->segment_shift);
    EACH_SHARE(slot, sort->slots) {
        slot_source source = source_of(sort, slot);
        uint run = source.position >> sort->segment_shift;
        uint rank = source.position - (run << sort->segment_shift);
        if (source.exists && rank < run_room)
            runs_of(sort, memory, 0, source.row)[run * run_room + rank] = tile[slot];
    }
}

/* How many entries of a run precede `mine`. */
INLINE uint count_before(global const entry *run, uint length, entry mine) {
    uint low = 0;
    while (low < length) {
        uint middle = (low + length) / 2;
        if (precedes(run[middle], mine))
            low = middle + 1;
        else
            length = middle;
    }
    return low;
}

/* A pass after the first. Each run that it reads stands for 2^shift positions of its row. */
INLINE void merge_runs(const sort_args *sort, global entry *memory, int pass) {
    uint shift = sort->segment_shift + MERGE_SHIFT * (pass - 1);
    uint run_room = min(sort->wanted, 1U << shift), runs = ((sort->length - 1) >> shift) + 1;
    uint row = get_global_id(0), place = take_index(&row, sort->row_room);
    uint run = place / run_room, rank = place - run * run_room;
    if (row >= sort->rows || run >= runs || rank >= sort->length - (run << shift))
        return;
    global const entry *from = runs_of(sort, memory, pass - 1, row);
    entry mine = from[place];
    uint merged = run >> MERGE_SHIFT, end = min((merged + 1) << MERGE_SHIFT, runs);
    ROLLED(uint other = merged << MERGE_SHIFT; other < end && rank < sort->wanted; other++) {
        uint length = other == run ? 0 : min(run_room, sort->length - (other << shift));
        rank += count_before(from + other * run_room, length, mine);
    }
    uint merged_room = min(sort->wanted, run_room << MERGE_SHIFT);
    if (rank < sort->wanted)
        runs_of(sort, memory, pass, row)[merged * merged_room + rank] = mine;
}
