/* adaptive_avg_pool2d_backward. Each element sums its shares of the windows that cover it, so no
 * two work-items write the same place. */
#include "cl_kernels/sources.cl"

#ifdef GATHER_pool_gradient
#include "cl_kernels/reducers.cl"

typedef struct {
    place first, end;
} range;

/* From floor(index * ratio) up to ceil((index + 1) * ratio). One way round it is a window's
 * elements, and the other way the windows that have an element. */
INLINE range range_of(const ratio_plan *ratio, place index) {
    quotient next = divided(ratio, index + 1);
    range all = {divided(ratio, index).down, next.left_over > 0 ? next.down + 1 : next.down};
    return all;
}

INLINE real window_length(const scaling_plan *axis, place window) {
    range elements = range_of(&axis->inverse, window);
    return CONVERT(float, elements.end - elements.first);
}

GATHERED {
    const view_plan *view = &plan->map.views[1];
    range rows = range_of(&plan->height.source, index[ROW]);
    range columns = range_of(&plan->width.source, index[COLUMN]);
    place plane = addresses_of(view, index, ROW);
    partial all = partial_of_nothing();
    ROLLED(int down = 0; down <= plan->height.reach; down++) {
        place row = rows.first + down, line = plane + offsets_along(view, ROW, row);
        real height = window_length(&plan->height, row);
        ROLLED(int right = 0; right <= plan->width.reach; right++) {
            place column = columns.first + right;
            mask covers = wanted & (row < rows.end) & (column < columns.end);
            if (!any_lane(covers))
                break;
            place address = line + offsets_along(view, COLUMN, column);
            real share = fetch_number(1, input1, plan, address, covers) /
                         (height * window_length(&plan->width, column));
            all = merge(all, partial_of(covers ? share : 0, 0));
        }
    }
    return all.value;
}
#endif
