/* Pools, the `general` variant, which suits every layout. y[..., i, j] is the average or the
 * largest value of x[..., rows, columns], over the rows of window i and the columns of window j.
 * A 3-D pool has a window of planes too.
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

enum { PLANE = RANK - 3, ROW, COLUMN };

/* Folds the window's elements in the plane that starts at `start`. `fold` is the sum or the largest
 * so far. */
INLINE partial fold_plane(const pool_args *args, INPUT(1) input, int start, window rows,
                          window columns, partial fold) {
    const view_args *view = &args->general.views[1];
    for (int row = rows.first; row < rows.end; row += args->rows.dilation) {
        for (int column = columns.first; column < columns.end; column += args->columns.dilation) {
            int address = start + offset_along(view, ROW, row) + offset_along(view, COLUMN, column);
            fold =
                merge(fold, partial_of(LOAD_NUMBER(1, input, address, &args->general.numbers), 0));
        }
    }
    return fold;
}

/* The result at the output's `index`, ready to store. */
INLINE result_bits pool_at(const pool_args *args, INPUT(1) input, const int *index) {
    const view_args *view = &args->general.views[1];
    window planes = planes_at(&args->planes, index[PLANE]);
    window rows = window_at(&args->rows, index[ROW]);
    window columns = window_at(&args->columns, index[COLUMN]);
    int start = view->offset;
    UNROLLED(int axis = 0; axis < ROW - IS_3D; axis++) {
        start += offset_along(view, axis, index[axis]);
    }
    partial fold = partial_of_nothing();
#if IS_3D
    for (int plane = planes.first; plane < planes.end; plane += args->planes.dilation)
        fold =
            fold_plane(args, input, start + offset_along(view, PLANE, plane), rows, columns, fold);
#else
    fold = fold_plane(args, input, start, rows, columns, fold);
#endif
    return conclude(fold, (float)planes.counted * rows.counted * columns.counted,
                    &args->general.numbers);
}

KERNEL pool_general(OUTPUT output, INPUT(1) input, pool_args args) {
    EACH_RESULT(out, &args.general) {
        put_result(output, &args.general, &out,
                   out.is_element ? pool_at(&args, input, out.index) : 0);
    }
}
