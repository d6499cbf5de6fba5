/* Pools, the general variant: one work-item for each element of the output. */
#include "cl_kernels/reducers.cl"
#include "cl_kernels/window.cl"
#include "layouts/accessors.cl"

enum { ROW = RANK - 2, COLUMN };

static result_bits pool_at(const pool_plan *plan, global const void *input, const int *index) {
    const view_plan *view = &plan->map.views[1];
    const numbers_plan *numbers = &plan->map.numbers;
    window rows = window_at(&plan->rows, index[ROW]);
    window columns = window_at(&plan->columns, index[COLUMN]);
    int plane = view->offset;
    UNROLLED(int axis = 0; axis < ROW; axis++) {
        plane += offset_along(view, axis, index[axis]);
    }
    partial all = partial_of_nothing();
    for (int row = rows.first; row < rows.end; row += plan->rows.dilation) {
        for (int column = columns.first; column < columns.end; column += plan->columns.dilation) {
            int address = plane + offset_along(view, ROW, row) + offset_along(view, COLUMN, column);
            all = merge(all, partial_of(load_number(1, input, address, numbers), 0));
        }
    }
    return conclude(all, (float)rows.counted * columns.counted, numbers);
}

KERNEL pool(global void *output, global const void *input, pool_plan plan) {
    if (get_global_id(0) >= plan.map.walk.count)
        return;
    int index[RANK];
    bool is_element = walk_to(&plan.map.walk, get_global_id(0), index);
    store_one(output, address_of(&plan.map.views[0], index),
              is_element ? pool_at(&plan, input, index) : 0);
}
