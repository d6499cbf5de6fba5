/* y[..., m, n] = bias[..., m, n] + the sum over k of a[..., m, k] * b[..., k, n], with broadcasts
 * as strides of 0. The general variant: one team for each element of the output. */
#include "cl_kernels/common/merge_items.cl"
#include "cl_kernels/gemm/general_epilogue.cl"

enum { ROW = RANK - 2, COLUMN };

INLINE int address_at_start_of(const view_args *view, const int *index, int skipped) {
    int address = view->offset;
    EACH_AXIS(axis) {
        address += axis == skipped ? 0 : offset_along(view, axis, index[axis]);
    }
    return address;
}

INLINE partial fold_share(const matmul_args *args, INPUT(OPERAND_X) a, INPUT(OPERAND_WEIGHTS) b,
                          const int *index) {
    const view_args *left = &args->general.views[OPERAND_X],
                    *right = &args->general.views[OPERAND_WEIGHTS];
    const numbers_args *numbers = &args->general.numbers;
    int row = address_at_start_of(left, index, COLUMN);
    int column = address_at_start_of(right, index, ROW);
    partial own = partial_of_nothing();
    for (uint k = TEAM_MEMBER; k < args->depth; k += ITEMS_PER_OUTPUT) {
        number x = LOAD_NUMBER(OPERAND_X, a, row + offset_along(left, COLUMN, k), numbers);
        number w = LOAD_NUMBER(OPERAND_WEIGHTS, b, column + offset_along(right, ROW, k), numbers);
        own = merge(own, partial_of(x * w, 0));
    }
    return own;
}

KERNEL gemm_general_matmul(OUTPUT output,
                           EACH_INPUT(DECLARE_INPUT) matmul_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    MERGE_MEMORY(shared);
    EACH_RESULT(here, &args.general) {
        partial own =
            here.is_element ? fold_share(&args, input1, input2, here.index) : partial_of_nothing();
        total sum = merge_items(own, shared).value;
        put_sum(output, EACH_INPUT(PASS_INPUT)(&args.general), &here, sum, &seen);
    }
    REPORT_PEAKS(seen);
}
