/* Pools, the `general` variant, which suits every layout. y[..., i, j] is the average or the
 * largest value of x[..., rows, columns], over the rows of window i and the columns of window j.
 *
 * A work-item makes one element of the output, or one texel of an image, and loops over each
 * window's positions. The pools' variant for GPUs is in reduce/gpu_tree.cl.
 *
 * Options: those of common/general_output.cl and common/pool_window.cl, and REDUCE_mean or
 * REDUCE_amax, for common/reducers.cl. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/common/pool_window.cl"
#include "cl_kernels/common/reducers.cl"
#include "cl_kernels/pool/args.h"

enum { ROW = RANK - 2, COLUMN };

/* The result at the output's `index`, ready to store. `fold` is the sum or the largest so far. */
INLINE result_bits pool_at(const pool_args *args, INPUT(1) input, const int *index) {
    const view_args *view = &args->general.views[1];
    const numbers_args *numbers = &args->general.numbers;
    window rows = window_at(&args->rows, index[ROW]);
    window columns = window_at(&args->columns, index[COLUMN]);
    int plane = view->offset;
    UNROLLED(int axis = 0; axis < ROW; axis++) {
        plane += offset_along(view, axis, index[axis]);
    }
    partial fold = partial_of_nothing();
    for (int row = rows.first; row < rows.end; row += args->rows.dilation) {
        for (int column = columns.first; column < columns.end; column += args->columns.dilation) {
            int address = plane + offset_along(view, ROW, row) + offset_along(view, COLUMN, column);
            fold = merge(fold, partial_of(LOAD_NUMBER(1, input, address, numbers), 0));
        }
    }
    return conclude(fold, (float)rows.counted * columns.counted, numbers);
}

KERNEL pool_general(OUTPUT output, INPUT(1) input, pool_args args) {
    EACH_RESULT(out, &args.general) {
        put_result(output, &args.general, &out,
                   out.is_element ? pool_at(&args, input, out.index) : 0);
    }
}
