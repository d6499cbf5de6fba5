/* Lays out the arena, the memory of a graph's intermediate values. Each block (the memory of one
 * value, or of several that share it) gets a chunk, which is an OpenCL buffer or image, and an
 * offset in it. The largest blocks go first, and blocks that are never alive together may
 * overlap. */
#include "graph/memory/arena.h"

#include <stdlib.h>

#include "base/integers.h"
#include "graph/memory/interval_index.h"

/* In bytes, a block starts at a multiple of ALIGNMENT, and a buffer holds at most LARGEST_CHUNK, so
 * that 32-bit addresses reach elements of any type. A larger block gets a buffer to itself. */
enum { ALIGNMENT = 256, LARGEST_CHUNK = 1 << 30, MOST_IMAGES = 256 };

/* Records that the block lies in the chunk of that index, which may be the next new chunk. */
static void insert(weft_memory_plan *plan, weft_interval_index *interval_index, int index,
                   weft_block *block) {
    block->index = index;
    plan->chunk_count += index == plan->chunk_count;
    weft_interval_index_add(interval_index, block);
}

/* The first aligned position from `start` on where the block stays within one chunk, or else the
 * start of a chunk. A position is chunk * WEFT_CHUNK_SPACING + offset. */
static int64_t fitting_from(const weft_memory_plan *plan, const weft_block *block, int64_t start) {
    int64_t limit = weft_min((int64_t)plan->device->largest_allocation, LARGEST_CHUNK);
    start = weft_round_up(start, ALIGNMENT);
    return start % WEFT_CHUNK_SPACING + (int64_t)block->bytes > limit
               ? weft_round_up(start, WEFT_CHUNK_SPACING)
               : start;
}

/* First fit: puts the block in the lowest gap between the blocks that are alive at the same time.
 * The chunks before `first_chunk` are images. */
static void lay_in_buffer(weft_memory_plan *plan, weft_interval_index *interval_index,
                          int first_chunk, weft_block *block) {
    weft_neighbours others = weft_interval_index_search(interval_index, block);
    int64_t bytes = (int64_t)block->bytes;
    int64_t start =
        fitting_from(plan, block, weft_max(others.floor, first_chunk * WEFT_CHUNK_SPACING));
    for (weft_block **other = others.blocks; other < others.blocks + others.count; other++) {
        int64_t end = weft_block_start(*other) + (int64_t)(*other)->bytes;
        if (weft_block_start(*other) < start + bytes && end > start)
            start = fitting_from(plan, block, end);
    }
    int index = (int)(start / WEFT_CHUNK_SPACING);
    size_t *size = &plan->chunks[index].storage.bytes;
    block->offset = (size_t)(start % WEFT_CHUNK_SPACING);
    *size = (size_t)weft_max((int64_t)*size, (int64_t)block->offset + bytes);
    insert(plan, interval_index, index, block);
}

/* Marks the images that hold another block during this block's life. An image holds one block at a
 * time, at its corner, so that a kernel never reads the image that it writes. */
static void find_taken_images(weft_interval_index *interval_index, const weft_block *block,
                              bool *is_taken) {
    weft_neighbours others = weft_interval_index_search(interval_index, block);
    for (int index = 0; index < MOST_IMAGES; index++)
        is_taken[index] = index * WEFT_CHUNK_SPACING < others.floor;
    for (int index = 0; index < others.count; index++)
        is_taken[others.blocks[index]->index] = true;
}

/* The storage that the image would need in order to hold a block with those sides too. */
static weft_storage grown(const weft_chunk *chunk, weft_sides sides, weft_type type) {
    weft_sides old = chunk->storage.sides;
    return weft_image_storage(
        (weft_sides){weft_max(old.width, sides.width), weft_max(old.height, sides.height)},
        weft_type_of(type)->bytes);
}

/* Puts the block in the free image that has to grow least, which may be a new one, and takes the
 * growth from `budget`. If no image can take the block within the budget, it is left for a
 * buffer. */
static void lay_in_image(weft_memory_plan *plan, weft_interval_index *interval_index,
                         weft_block *block, size_t *budget) {
    const weft_description *tensor = &block->value->description;
    weft_sides sides = weft_image_sides(tensor->type, &tensor->shape, plan->device->image_side);
    bool is_taken[MOST_IMAGES];
    find_taken_images(interval_index, block, is_taken);
    size_t least = SIZE_MAX; /* it stays so if the tensor fits no image, and so has sides of 0 */
    int best = 0;
    for (int index = 0; sides.width && index <= plan->chunk_count && index < MOST_IMAGES; index++) {
        const weft_chunk *chunk = &plan->chunks[index];
        size_t growth = grown(chunk, sides, tensor->type).bytes - chunk->storage.bytes;
        if (!is_taken[index] && (!chunk->type || chunk->type == tensor->type) && growth < least) {
            least = growth;
            best = index;
        }
    }
    if (least > *budget)
        return;
    *budget -= least;
    block->is_image = true;
    plan->chunks[best] =
        (weft_chunk){grown(&plan->chunks[best], sides, tensor->type), tensor->type};
    insert(plan, interval_index, best, block);
}

/* Lays out the whole arena afresh: first images, up to `image_budget` bytes, and then buffers. Only
 * a block that holds a single value can be an image. */
static void lay_out_blocks(weft_memory_plan *plan, weft_interval_index *interval_index,
                           weft_block **blocks, int count, size_t image_budget) {
    memset(plan->chunks, 0, sizeof(weft_chunk) * (size_t)plan->chunk_count);
    plan->chunk_count = 0;
    weft_interval_index_clear(interval_index);
    for (weft_block **block = blocks; block < blocks + count; block++) {
        (*block)->is_image = false;
        (*block)->offset = 0;
        if ((*block)->prefers_image && (*block)->value_count == 1)
            lay_in_image(plan, interval_index, *block, &image_budget);
    }
    int image_count = plan->chunk_count;
    weft_interval_index_clear(interval_index);
    for (weft_block **block = blocks; block < blocks + count; block++)
        if (!(*block)->is_image)
            lay_in_buffer(plan, interval_index, image_count, *block);
}

/* A time after every block's life. Outputs are read one step after the last node. */
static int end_of_time(const weft_memory_plan *plan) {
    return plan->net->last ? weft_placement_of(plan, plan->net->last->output)->made + 2 : 0;
}

/* Sets `live_bytes`, the most that the blocks hold at one time. */
static weft_status measure_live_bytes(weft_memory_plan *plan, weft_block *const *blocks,
                                      int count) {
    int end = end_of_time(plan);
    int64_t *changes = weft_net_allocate(plan->net, sizeof *changes * (size_t)(end + 1));
    if (!changes)
        return WEFT_OUT_OF_MEMORY;
    for (int index = 0; index < count; index++) {
        changes[blocks[index]->first] += (int64_t)weft_value_bytes(blocks[index]->value);
        changes[blocks[index]->last + 1] -= (int64_t)weft_value_bytes(blocks[index]->value);
    }
    for (int64_t time = 0, alive = 0; time < end; time++) {
        alive += changes[time];
        plan->live_bytes = (size_t)weft_max((int64_t)plan->live_bytes, alive);
    }
    return WEFT_OK;
}

static int largest_first(const void *left, const void *right) {
    const weft_block *a = *(weft_block *const *)left, *b = *(weft_block *const *)right;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return a->value->number - b->value->number;
}

weft_status weft_plan_arena(weft_memory_plan *plan) {
    /* Blocks share images less well than buffers. So the budget for images is lowered, by `step`
     * percent at a time, until the arena is at most `most_percent` of the live bytes. A small net
     * may take `spare_bytes` more instead: images are faster, and a net that mixes them with
     * buffers needs more programs. */
    const int most_percent = 125, step = 10;
    const size_t spare_bytes = 8 << 20;
    size_t room = (size_t)plan->block_count + 1;
    weft_block **blocks = weft_net_allocate(plan->net, sizeof(weft_block *) * room);
    plan->chunks = weft_net_allocate(plan->net, sizeof(weft_chunk) * room);
    if (!blocks || !plan->chunks)
        return WEFT_OUT_OF_MEMORY;
    int count = 0;
    for (weft_block *block = plan->blocks; block < plan->blocks + plan->block_count; block++)
        if (block->kind == WEFT_ARENA_BLOCK)
            blocks[count++] = block;
    qsort((void *)blocks, (size_t)count, sizeof(weft_block *), largest_first);
    WEFT_TRY(measure_live_bytes(plan, blocks, count));
    weft_interval_index interval_index;
    WEFT_TRY(weft_interval_index_create(plan->net, end_of_time(plan), count, &interval_index));
    int percent = plan->profile->feature_layout == WEFT_IMAGE ? most_percent : 0;
    size_t most = (size_t)weft_max((int64_t)(plan->live_bytes * most_percent / 100),
                                   (int64_t)(plan->live_bytes + spare_bytes));
    for (; percent > 0; percent -= step) {
        lay_out_blocks(plan, &interval_index, blocks, count, most * percent / most_percent);
        if (weft_memory_plan_bytes(plan) <= most)
            return WEFT_OK;
    }
    lay_out_blocks(plan, &interval_index, blocks, count, 0);
    return WEFT_OK;
}
