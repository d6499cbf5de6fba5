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

/* One end of the movement, and how far each digit moves its window's row-major index. */
typedef struct {
    weft_view view;
    weft_window window;
    int64_t stride[WEFT_NEST_LOOPS];
} side;

static bool is_plain(const side *end, int axis) {
    return axis != end->view.block_axis && end->window.start[axis] == 0 &&
           end->window.step[axis] == 1 &&
           end->window.shape.size[axis] == end->view.shape.size[axis];
}

/* Folds an axis into the next where memory runs on evenly, so that no digit is cut there. */
static void join_even_axes(side *end) {
    int64_t *size = end->view.shape.size, *stride = end->view.stride;
    for (int inner = 1; inner < end->view.shape.rank; inner++) {
        int outer = inner - 1;
        if (!is_plain(end, outer) || !is_plain(end, inner))
            continue;
        if (size[inner] == 1)
            stride[inner] = stride[outer];
        else if (stride[outer] != stride[inner] * size[inner])
            continue;
        end->window.shape.size[inner] = size[inner] *= size[outer];
        end->window.shape.size[outer] = size[outer] = 1;
    }
}

static int64_t axis_stride(const side *end, int axis) {
    return weft_shape_product(&end->window.shape, axis + 1, end->window.shape.rank);
}

/* Cuts the digit that runs across the start of an axis, if there is one. */
static bool cut_at(weft_nest *nest, side *sides, const side *end, int64_t boundary) {
    for (int loop = 0; loop < nest->loop_count; loop++) {
        int64_t stride = end->stride[loop], reach = stride * nest->size[loop];
        if (boundary <= stride || boundary >= reach)
            continue;
        if (boundary % stride != 0 || reach % boundary != 0)
            return false;
        int outer = weft_nest_split(nest, loop, boundary / stride);
        for (int index = 0; index < SIDES; index++)
            sides[index].stride[outer] = sides[index].stride[loop] * nest->size[loop];
    }
    return !nest->overflowed;
}

static weft_spelling spell(const weft_nest *nest, const side *end) {
    weft_spelling spelling = weft_spelling_plain(0);
    for (int axis = 0; axis < end->window.shape.rank; axis++) {
        int64_t stride = axis_stride(end, axis), reach = stride * end->window.shape.size[axis];
        spelling.start[axis] = end->window.start[axis];
        for (int loop = 0; loop < nest->loop_count; loop++) {
            if (nest->size[loop] > 1 && end->stride[loop] >= stride && end->stride[loop] < reach) {
                spelling.axis[loop] = axis;
                spelling.step[loop] = end->stride[loop] / stride * end->window.step[axis];
            }
        }
    }
    return spelling;
}

bool weft_movement_nest(const weft_movement *movement, const weft_view *source,
                        const weft_view *target, weft_nest *nest) {
    side sides[SIDES] = {{*target, movement->target, {0}}, {*source, movement->source, {0}}};
    /* Digit 0 has size 1: the padding lanes of a lone channel need a digit to grow. */
    *nest = (weft_nest){.loop_count = 1, .size = {1}};
    int64_t target_stride = 1;
    for (int place = movement->part_count - 1; place >= 0; place--) {
        int part = movement->order[place], loop = nest->loop_count++;
        nest->size[loop] = movement->size[part];
        sides[SOURCE].stride[loop] = weft_movement_source_stride(movement, part);
        sides[TARGET].stride[loop] = target_stride;
        target_stride *= movement->size[part];
    }
    for (side *end = sides; end < sides + SIDES; end++) {
        join_even_axes(end);
        for (int axis = 0; axis < end->window.shape.rank; axis++)
            if (!cut_at(nest, sides, end, axis_stride(end, axis)))
                return false;
    }
    weft_view views[SIDES] = {sides[TARGET].view, sides[SOURCE].view};
    weft_spelling spellings[SIDES] = {spell(nest, &sides[TARGET]), spell(nest, &sides[SOURCE])};
    if (target->block_axis >= 0 && movement->target.shape.size[target->block_axis] == 1)
        spellings[TARGET].axis[0] = target->block_axis;
    weft_nest_place(nest, views, spellings, SIDES);
    return true;
}
