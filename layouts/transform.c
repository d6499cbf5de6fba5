/* Makes new views of the same memory, by changing only the shape, the strides and the offset. A
 * window is a start, a step and a size along each axis. A slice or a reshape fails where no strides
 * can express it. */
#include "layouts/transform.h"

weft_window weft_window_over(const weft_shape *shape) {
    weft_window window = {.shape = *shape};
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        window.step[axis] = 1;
    return window;
}

weft_view weft_view_permute(const weft_view *view, const int *order) {
    weft_view result = *view;
    for (int axis = 0; axis < view->shape.rank; axis++) {
        result.shape.size[axis] = view->shape.size[order[axis]];
        result.stride[axis] = view->stride[order[axis]];
        if (order[axis] == view->block_axis)
            result.block_axis = axis;
    }
    return result;
}

/* Whether the window takes only whole blocks of the blocked axis. A write to the slice zeroes the
 * padding lanes of its last block, so those must not be elements of the parent. */
static bool keeps_whole_blocks(const weft_view *view, const weft_window *window) {
    int axis = view->block_axis;
    int64_t start = window->start[axis], stop = start + window->shape.size[axis];
    return window->step[axis] == 1 && start % view->block == 0 &&
           (stop % view->block == 0 || stop == view->shape.size[axis]);
}

bool weft_view_slice(const weft_view *view, const weft_window *window, weft_view *result) {
    *result = *view;
    result->shape = window->shape;
    if (weft_shape_count(&window->shape) == 0)
        return true;
    if (view->block_axis >= 0 && !keeps_whole_blocks(view, window))
        return false;
    result->offset = weft_view_address(view, window->start);
    for (int axis = 0; axis < view->shape.rank; axis++)
        result->stride[axis] *= window->step[axis];
    return true;
}

typedef struct {
    int first, end;
} axis_range;

/* Finds strides for a range of new axes that holds the same elements as a range of old ones.
 * From the innermost axis out, new axes are cut from a run of evenly spaced elements, and an old
 * axis may join the run only if it carries on at the same spacing. */
static bool restride(const weft_view *view, axis_range old, weft_view *result, axis_range new) {
    /* `run` elements, `spacing` apart, have been taken from old axes and not yet given to new
     * ones. */
    int64_t run = 1, spacing = 1;
    int source = old.end - 1;
    for (int axis = new.end - 1; axis >= new.first; axis--) {
        int64_t size = result->shape.size[axis];
        for (; run % size != 0 && source >= old.first; source--) {
            if (view->shape.size[source] == 1)
                continue;
            if (run == 1)
                spacing = view->stride[source];
            else if (view->stride[source] != run * spacing)
                return false;
            run *= view->shape.size[source];
        }
        result->stride[axis] = spacing;
        spacing *= size;
        run /= size;
    }
    return true;
}

/* The axis of `shape` that has the same elements as the view's blocked one, or -1. Several axes of
 * size 1 may qualify, and then the blocked axis's own position is preferred. */
static int find_blocked_axis(const weft_view *view, const weft_shape *shape) {
    int64_t before = weft_shape_product(&view->shape, 0, view->block_axis);
    int found = -1;
    for (int axis = 0; axis < shape->rank && found != view->block_axis; axis++)
        if (shape->size[axis] == view->shape.size[view->block_axis] &&
            weft_shape_product(shape, 0, axis) == before)
            found = axis;
    return found;
}

/* Reshapes the axes before the blocked one and those after it separately, and keeps the blocks. */
static bool reshape_blocked(const weft_view *view, weft_view *result) {
    int old = view->block_axis, new = find_blocked_axis(view, &result->shape);
    if (new < 0)
        return false;
    result->block = view->block;
    result->block_axis = new;
    result->stride[new] = view->stride[old];
    return restride(view, (axis_range){0, old}, result, (axis_range){0, new}) &&
           restride(view, (axis_range){old + 1, view->shape.rank}, result,
                    (axis_range){new + 1, result->shape.rank});
}

/* Reshapes to a view without blocks. A blocked axis can be treated as an ordinary one if it has a
 * single block, or if its blocks follow each other directly. */
static bool reshape_plain(const weft_view *view, weft_view *result) {
    weft_view plain = *view;
    int axis = view->block_axis;
    if (axis >= 0 && weft_view_steps(view, axis) > 1 && view->stride[axis] != view->block)
        return false;
    if (axis >= 0)
        plain.stride[axis] = 1;
    return restride(&plain, (axis_range){0, plain.shape.rank}, result,
                    (axis_range){0, result->shape.rank});
}

bool weft_view_reshape(const weft_view *view, const weft_shape *shape, weft_view *result) {
    *result = weft_view_dense(shape, WEFT_NCHW);
    result->offset = view->offset;
    if (weft_shape_count(shape) == 0)
        return true;
    weft_view blocked = *result;
    bool keeps_blocks = view->block_axis >= 0 && reshape_blocked(view, &blocked);
    /* No named layout has blocks on an axis other than 1, so there plain strides are preferred if
     * they can express the result. */
    bool is_a_layout =
        keeps_blocks && (blocked.block_axis == 1 || weft_shape_equal(shape, &view->shape));
    if (!is_a_layout && reshape_plain(view, result))
        return true;
    *result = blocked;
    return keeps_blocks;
}

weft_view weft_view_insert_axis(const weft_view *view, int axis) {
    weft_view result = *view;
    for (int moved = result.shape.rank++; moved > axis; moved--) {
        result.shape.size[moved] = view->shape.size[moved - 1];
        result.stride[moved] = view->stride[moved - 1];
    }
    result.shape.size[axis] = 1;
    result.stride[axis] = 0;
    result.block_axis += view->block_axis >= axis;
    return result;
}

weft_view weft_view_raise_rank(const weft_view *view, int rank) {
    weft_view result = *view;
    while (result.shape.rank < rank)
        result = weft_view_insert_axis(&result, 0);
    return result;
}

weft_view weft_view_broadcast(const weft_view *view, const weft_shape *shape) {
    weft_view result = weft_view_raise_rank(view, shape->rank);
    for (int axis = 0; axis < shape->rank; axis++) {
        if (result.shape.size[axis] == shape->size[axis])
            continue;
        result.shape.size[axis] = shape->size[axis];
        result.stride[axis] = 0;
        if (axis == result.block_axis) {
            result.block = 1;
            result.block_axis = -1;
        }
    }
    return result;
}

weft_view weft_view_collapse(const weft_view *view, int first, int end, int count) {
    weft_view rest = {.offset = view->offset, .block = 1, .block_axis = -1};
    for (int axis = 0; axis <= view->shape.rank; axis++) {
        for (int added = 0; axis == first && added < count; added++)
            weft_shape_append(&rest.shape, 1);
        if (axis == view->shape.rank || (axis >= first && axis < end))
            continue;
        if (axis == view->block_axis) {
            rest.block = view->block;
            rest.block_axis = rest.shape.rank;
        }
        rest.stride[rest.shape.rank] = view->stride[axis];
        weft_shape_append(&rest.shape, view->shape.size[axis]);
    }
    return rest;
}
