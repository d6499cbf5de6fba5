/* Places a value in a block, a stretch of memory that one or more values share. A block is alive
 * from when its first value is made until its last is read. */
#include "graph/memory/plan.h"

#include "base/integers.h"

void weft_place_note_open_axes(weft_place place, const weft_value *value) {
    int64_t *run = &place.block->fixed_run;
    for (int axis = 0; axis < place.view.shape.rank; axis++) {
        int64_t stride = axis == place.view.block_axis ? 1 : place.view.stride[axis];
        if (value->open_axes >> axis & 1 && place.view.shape.size[axis] > 1 && stride > 0)
            *run = *run ? weft_min(*run, stride) : stride;
    }
}

void weft_place_at(weft_memory_plan *plan, const weft_value *value, weft_place place) {
    weft_placement *placement = weft_placement_of(plan, value);
    weft_block *block = place.block;
    placement->place = place;
    weft_place_note_open_axes(place, value);
    block->first =
        block->value_count++ ? (int)weft_min(block->first, placement->made) : placement->made;
    block->last = (int)weft_max(block->last, placement->last_read);
}

void weft_place_alone(weft_memory_plan *plan, const weft_value *value, weft_layout layout) {
    const weft_description *tensor = &value->description;
    weft_block *block = &plan->blocks[plan->block_count++];
    *block = (weft_block){value->producer ? WEFT_ARENA_BLOCK : WEFT_CONSTANT_BLOCK, value,
                          .bytes = weft_dense_bytes(tensor->type, tensor->shape, layout),
                          .prefers_image = layout == WEFT_IMAGE};
    weft_place_at(plan, value, (weft_place){block, weft_view_dense(&tensor->shape, layout)});
}

size_t weft_memory_plan_bytes(const weft_memory_plan *plan) {
    size_t bytes = 0;
    for (int index = 0; index < plan->chunk_count; index++)
        bytes += plan->chunks[index].storage.bytes;
    return bytes;
}

weft_view weft_place_in_memory(const weft_place *place, weft_type type) {
    if (place->block->kind == WEFT_ARENA_BLOCK && place->block->is_image)
        return weft_image_view(&place->view.shape);
    weft_view view = place->view;
    view.offset += (int64_t)place->block->offset / weft_type_of(type)->bytes;
    return view;
}
