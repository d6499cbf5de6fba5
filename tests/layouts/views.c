#include "layouts/views.h"

weft_view draw_view(weft_random *random, const weft_shape *shape) {
    int64_t layout = weft_random_between(random, WEFT_FIRST_LAYOUT, WEFT_LAST_LAYOUT);
    weft_view dense = weft_view_dense(shape, (weft_layout)layout), view;
    weft_shape larger = *shape;
    weft_window window = weft_window_over(shape);
    for (int axis = 0; axis < shape->rank; axis++) {
        if (axis == dense.block_axis || !weft_random_one_in(random, 5))
            continue;
        window.start[axis] = weft_random_between(random, 0, 1);
        window.step[axis] = weft_random_between(random, 1, 2);
        larger.size[axis] = window.start[axis] + shape->size[axis] * window.step[axis];
    }
    weft_view parent = weft_view_dense(&larger, (weft_layout)layout);
    return weft_view_slice(&parent, &window, &view) ? view : dense;
}

weft_window draw_window(weft_random *random, const weft_shape *shape) {
    weft_window window = weft_window_over(shape);
    for (int axis = 0; axis < shape->rank; axis++) {
        if (weft_random_one_in(random, 2))
            continue;
        int64_t start = weft_random_between(random, 0, shape->size[axis] - 1);
        window.start[axis] = weft_random_one_in(random, 2) ? start : start - start % 4;
        window.step[axis] = weft_random_one_in(random, 4) ? 2 : 1;
        int64_t most = weft_divide_up(shape->size[axis] - window.start[axis], window.step[axis]);
        window.shape.size[axis] =
            weft_random_one_in(random, 2) ? most : weft_random_between(random, 1, most);
    }
    return window;
}

weft_shape draw_reshaping(weft_random *random, int64_t count) {
    weft_shape shape = {0};
    for (int64_t cuts = weft_random_between(random, 0, 4); cuts > 0; cuts--) {
        int64_t size = weft_random_between(random, 1, weft_min(count, 17));
        while (count % size != 0)
            size--;
        weft_shape_append(&shape, size);
        count /= size;
    }
    weft_shape_append(&shape, count);
    return shape;
}

void index_at(const weft_shape *shape, int64_t place, int64_t *index) {
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        index[axis] = place % shape->size[axis];
        place /= shape->size[axis];
    }
}

int64_t address_at(const weft_view *view, int64_t place) {
    int64_t index[WEFT_MAX_RANK] = {0};
    index_at(&view->shape, place, index);
    return weft_view_address(view, index);
}
