/* Lays the own blocks into pieces of memory, the largest first. Blocks that are never alive at once
 * may overlap. */
#include <stdlib.h>

#include "base/integers.h"
#include "graph/placing.h"

/* A piece of bytes is short enough for the 32-bit addresses of any type. */
enum { ALIGNMENT = 256, LARGEST_PIECE = 1 << 30 };

static bool meet_in_time(const weft_block *a, const weft_block *b) {
    return a->first <= b->last && b->first <= a->last;
}

static void insert(weft_plan *plan, int index, weft_block *block) {
    weft_block **link = &plan->pieces[index].lowest;
    while (*link && (*link)->offset < block->offset)
        link = &(*link)->above;
    block->above = *link;
    block->index = index;
    *link = block;
    plan->piece_count += index == plan->piece_count;
}

static size_t lowest_gap(const weft_piece *piece, const weft_block *block) {
    int64_t start = 0;
    for (const weft_block *other = piece->lowest; other && other->offset < start + block->bytes;
         other = other->above)
        if (meet_in_time(block, other))
            start =
                weft_max(start, weft_round_up((int64_t)(other->offset + other->bytes), ALIGNMENT));
    return (size_t)start;
}

static void lay_in_buffer(weft_plan *plan, weft_block *block) {
    size_t limit = (size_t)weft_min((int64_t)plan->device->largest_allocation, LARGEST_PIECE);
    for (int index = 0;; index++) {
        weft_piece *piece = &plan->pieces[index];
        block->offset = lowest_gap(piece, block);
        size_t end = block->offset + block->bytes;
        if (piece->storage.sides.width || (block->offset > 0 && end > limit))
            continue;
        piece->storage.bytes = end > piece->storage.bytes ? end : piece->storage.bytes;
        insert(plan, index, block);
        return;
    }
}

/* Each block starts at the image's corner, so that a kernel never reads the image that it writes.
 */
static bool is_vacant_for(const weft_piece *piece, const weft_block *block) {
    for (const weft_block *other = piece->lowest; other; other = other->above)
        if (!other->is_image || meet_in_time(block, other) ||
            other->value->description.type != block->value->description.type)
            return false;
    return true;
}

static weft_storage grown(const weft_piece *piece, weft_sides sides, weft_type type) {
    weft_sides old = piece->storage.sides;
    return weft_image_storage(
        (weft_sides){weft_max(old.width, sides.width), weft_max(old.height, sides.height)},
        weft_type_of(type)->bytes);
}

/* In the image that has to grow least, which may be a new one, if `budget` allows that. */
static void lay_in_image(weft_plan *plan, weft_block *block, size_t *budget) {
    const weft_description *tensor = &block->value->description;
    weft_sides sides = weft_image_sides(tensor->type, &tensor->shape, plan->device->image_side);
    size_t least = SIZE_MAX;
    int best = 0;
    for (int index = 0; sides.width && index <= plan->piece_count; index++) {
        const weft_piece *piece = &plan->pieces[index];
        size_t growth = grown(piece, sides, tensor->type).bytes - piece->storage.bytes;
        if (is_vacant_for(piece, block) && growth < least) {
            least = growth;
            best = index;
        }
    }
    if (least > *budget)
        return;
    *budget -= least;
    block->is_image = true;
    plan->pieces[best].storage = grown(&plan->pieces[best], sides, tensor->type);
    insert(plan, best, block);
}

static void lay_all(weft_plan *plan, weft_block **blocks, int count, size_t image_budget) {
    memset(plan->pieces, 0, sizeof(weft_piece) * (size_t)plan->piece_count);
    plan->piece_count = 0;
    for (weft_block **block = blocks; block < blocks + count; block++) {
        (*block)->is_image = false;
        (*block)->offset = 0;
        if ((*block)->prefers_image && (*block)->value_count == 1)
            lay_in_image(plan, *block, &image_budget);
        if (!(*block)->is_image)
            lay_in_buffer(plan, *block);
    }
}

static weft_status measure_lives(weft_plan *plan, weft_block *const *blocks, int count) {
    int end = plan->net->last ? weft_lodging_of(plan, plan->net->last->output)->made + 2 : 0;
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

weft_status weft_plan_arena(weft_plan *plan) {
    /* Images share less well than bytes do, so fewer are used until the whole is this small. */
    const int most_percent = 125, step = 10;
    size_t room = (size_t)plan->block_count + 1;
    weft_block **blocks = weft_net_allocate(plan->net, sizeof(weft_block *) * room);
    plan->pieces = weft_net_allocate(plan->net, sizeof(weft_piece) * room);
    if (!blocks || !plan->pieces)
        return WEFT_OUT_OF_MEMORY;
    int count = 0;
    for (weft_block *block = plan->blocks; block < plan->blocks + plan->block_count; block++)
        if (block->kind == WEFT_OWN_BLOCK)
            blocks[count++] = block;
    qsort((void *)blocks, (size_t)count, sizeof(weft_block *), largest_first);
    WEFT_TRY(measure_lives(plan, blocks, count));
    int percent = plan->profile->feature_layout == WEFT_IMAGE ? most_percent : 0;
    for (; percent > 0; percent -= step) {
        lay_all(plan, blocks, count, plan->live_bytes * percent / 100);
        if (weft_plan_bytes(plan) <= plan->live_bytes * most_percent / 100)
            return WEFT_OK;
    }
    lay_all(plan, blocks, count, 0);
    return WEFT_OK;
}

size_t weft_plan_bytes(const weft_plan *plan) {
    size_t bytes = 0;
    for (int index = 0; index < plan->piece_count; index++)
        bytes += plan->pieces[index].storage.bytes;
    return bytes;
}

weft_view weft_place_in_memory(const weft_place *place, weft_type type) {
    if (place->block->kind == WEFT_OWN_BLOCK && place->block->is_image)
        return weft_image_view(&place->view.shape);
    weft_view view = place->view;
    view.offset += (int64_t)place->block->offset / weft_type_of(type)->bytes;
    return view;
}
