/* Builds movements, and turns one into a loop nest. A movement reshapes a window of the source to a
 * few axes, its parts, permutes them, and reshapes them to a window of the target. Each part
 * becomes a loop, which is then split until it lies within one axis of both windows. */
#include "layouts/movement.h"

weft_movement weft_movement_between(const weft_shape *source, const weft_shape *target) {
    return (weft_movement){.source = weft_window_over(source),
                           .target = weft_window_over(target),
                           .part_count = 1,
                           .size = {weft_shape_count(target)}};
}

void weft_movement_reorder(weft_movement *movement, int count, const int64_t *size,
                           const int *order) {
    movement->part_count = count;
    for (int part = 0; part < count; part++) {
        movement->size[part] = size[part];
        movement->order[part] = order[part];
    }
}

weft_movement weft_movement_inverse(const weft_movement *movement) {
    weft_movement inverse = {movement->target, movement->source, movement->part_count, {0}, {0}};
    for (int part = 0; part < movement->part_count; part++) {
        inverse.size[part] = movement->size[movement->order[part]];
        inverse.order[movement->order[part]] = part;
    }
    return inverse;
}

int64_t weft_movement_source_stride(const weft_movement *movement, int part) {
    int64_t stride = 1;
    while (++part < movement->part_count)
        stride *= movement->size[part];
    return stride;
}

enum { TARGET, SOURCE, SIDES }; /* in the order of a nest's operands */

/* The source or the target of a movement. */
typedef struct {
    weft_view view;
    weft_window window;
    /* How far one step of each loop moves an element's row-major number in the window. */
    int64_t stride[WEFT_NEST_LOOPS];
} side;

/* Whether the axis is not blocked, and the window covers exactly all of it. */
static bool is_whole_axis(const side *one_side, int axis) {
    return axis != one_side->view.block_axis && one_side->window.start[axis] == 0 &&
           one_side->window.step[axis] == 1 &&
           one_side->window.shape.size[axis] == one_side->view.shape.size[axis];
}

/* Merges an axis into the next one wherever the two are evenly spaced in memory, so that no loop
 * has to be split between them. */
static void merge_even_axes(side *one_side) {
    int64_t *size = one_side->view.shape.size, *stride = one_side->view.stride;
    for (int inner = 1; inner < one_side->view.shape.rank; inner++) {
        int outer = inner - 1;
        if (!is_whole_axis(one_side, outer) || !is_whole_axis(one_side, inner))
            continue;
        if (size[inner] == 1)
            stride[inner] = stride[outer];
        else if (stride[outer] != stride[inner] * size[inner])
            continue;
        one_side->window.shape.size[inner] = size[inner] *= size[outer];
        one_side->window.shape.size[outer] = size[outer] = 1;
    }
}

/* How far one step along an axis moves the row-major number in the window. */
static int64_t axis_stride(const side *one_side, int axis) {
    return weft_shape_product(&one_side->window.shape, axis + 1, one_side->window.shape.rank);
}

/* Splits any loop that runs across `boundary`, which is the row-major stride of one of the side's
 * axes, so that each loop lies within one axis. Fails if the loop does not divide evenly there. */
static bool cut_at(weft_nest *nest, side *sides, const side *one_side, int64_t boundary) {
    for (int loop = 0; loop < nest->loop_count; loop++) {
        int64_t stride = one_side->stride[loop], end = stride * nest->size[loop];
        if (boundary <= stride || boundary >= end)
            continue;
        if (boundary % stride != 0 || end % boundary != 0)
            return false;
        int outer = weft_nest_split(nest, loop, boundary / stride);
        for (int index = 0; index < SIDES; index++)
            sides[index].stride[outer] = sides[index].stride[loop] * nest->size[loop];
    }
    return !nest->overflowed;
}

/* Assigns each loop to the axis that it lies within. */
static weft_index_map index_map_of(const weft_nest *nest, const side *one_side) {
    weft_index_map index_map = weft_index_map_identity(0);
    for (int axis = 0; axis < one_side->window.shape.rank; axis++) {
        int64_t stride = axis_stride(one_side, axis),
                end = stride * one_side->window.shape.size[axis];
        index_map.start[axis] = one_side->window.start[axis];
        for (int loop = 0; loop < nest->loop_count; loop++) {
            if (nest->size[loop] > 1 && one_side->stride[loop] >= stride &&
                one_side->stride[loop] < end) {
                index_map.axis[loop] = axis;
                index_map.step[loop] =
                    one_side->stride[loop] / stride * one_side->window.step[axis];
            }
        }
    }
    return index_map;
}

bool weft_movement_nest(const weft_movement *movement, const weft_view *source,
                        const weft_view *target, weft_nest *nest) {
    side sides[SIDES] = {{*target, movement->target, {0}}, {*source, movement->source, {0}}};
    /* Loop 0 has size 1. If the output has a single channel in a block, this is the loop that grows
     * to cover the padding lanes. */
    *nest = (weft_nest){.loop_count = 1, .size = {1}};
    int64_t target_stride = 1;
    for (int place = movement->part_count - 1; place >= 0; place--) {
        int part = movement->order[place], loop = nest->loop_count++;
        nest->size[loop] = movement->size[part];
        sides[SOURCE].stride[loop] = weft_movement_source_stride(movement, part);
        sides[TARGET].stride[loop] = target_stride;
        target_stride *= movement->size[part];
    }
    for (side *one_side = sides; one_side < sides + SIDES; one_side++) {
        merge_even_axes(one_side);
        for (int axis = 0; axis < one_side->window.shape.rank; axis++)
            if (!cut_at(nest, sides, one_side, axis_stride(one_side, axis)))
                return false;
    }
    weft_view views[SIDES] = {sides[TARGET].view, sides[SOURCE].view};
    weft_index_map index_maps[SIDES] = {index_map_of(nest, &sides[TARGET]),
                                        index_map_of(nest, &sides[SOURCE])};
    if (target->block_axis >= 0 && movement->target.shape.size[target->block_axis] == 1)
        index_maps[TARGET].axis[0] = target->block_axis;
    weft_nest_place(nest, views, index_maps, SIDES);
    return true;
}
