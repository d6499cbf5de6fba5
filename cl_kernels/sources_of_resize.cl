/* resize. The host sets one of RESIZE_nearest, RESIZE_nearest_in_floats and RESIZE_bilinear. */
#include "cl_kernels/sources.cl"

#if defined(RESIZE_nearest) || defined(RESIZE_nearest_in_floats)
/* The way to round is part of the ratio. */
INLINE place nearest(const scaling_plan *axis, place index) {
#ifdef RESIZE_nearest_in_floats
    place source = CONVERT(int, CONVERT(float, index) * axis->source.slope);
#else
    place source = divided(&axis->source, index).down;
#endif
    return source < 0 ? 0 : source >= axis->size ? axis->size - 1 : source;
}

GATHERED {
    const view_plan *view = &plan->map.views[1];
    place address = addresses_of(view, index, ROW) +
                    offsets_along(view, ROW, nearest(&plan->height, index[ROW])) +
                    offsets_along(view, COLUMN, nearest(&plan->width, index[COLUMN]));
    return fetch_number(1, input1, plan, address, wanted);
}

#elif defined(RESIZE_bilinear)
/* The two elements along an axis that a place lies between. */
typedef struct {
    place offset[2];
    real weight[2];
} neighbours;

INLINE neighbours neighbours_of(const view_plan *view, int axis, const scaling_plan *scaling,
                                place index) {
    quotient source = divided(&scaling->source, index);
    place low = source.down < 0 ? 0 : source.down, past = source.down < 0 ? 0 : source.left_over;
    place high = low + scaling->reach < scaling->size ? low + scaling->reach : low;
    float unit = 1.0f / scaling->source.over;
    neighbours pair = {
        {offsets_along(view, axis, low), offsets_along(view, axis, high)},
        {CONVERT(float, scaling->source.over - past) * unit, CONVERT(float, past) * unit}};
    return pair;
}

INLINE real across(global const void *input, const gather_plan *plan, place row,
                   const neighbours *columns, mask wanted) {
    return columns->weight[0] * fetch_number(1, input, plan, row + columns->offset[0], wanted) +
           columns->weight[1] * fetch_number(1, input, plan, row + columns->offset[1], wanted);
}

GATHERED {
    const view_plan *view = &plan->map.views[1];
    neighbours rows = neighbours_of(view, ROW, &plan->height, index[ROW]);
    neighbours columns = neighbours_of(view, COLUMN, &plan->width, index[COLUMN]);
    place plane = addresses_of(view, index, ROW);
    return rows.weight[0] * across(input1, plan, plane + rows.offset[0], &columns, wanted) +
           rows.weight[1] * across(input1, plan, plane + rows.offset[1], &columns, wanted);
}
#endif
