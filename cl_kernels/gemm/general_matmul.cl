/* matmul and linear, the `general` variant, which suits every layout and type.
 *
 *     output[..., m, n] = bias[..., m, n] + the sum over k of a[..., m, k] * b[..., k, n]
 *
 * A broadcast axis has a stride of 0. ITEMS_PER_OUTPUT work-items compute one element of the
 * output, or one texel of an image: each sums every ITEMS_PER_OUTPUT-th term, and they merge their
 * sums through local memory. The options are those of the two included files. */
#include "cl_kernels/common/merge_items.cl"
#include "cl_kernels/gemm/general_epilogue.cl"

enum { ROW = RANK - 2, COLUMN };

/* The address of `index`, with the index along the axis `skipped` taken as 0. */
INLINE int address_without(const view_args *view, const int *index, int skipped) {
    int address = view->offset;
    EACH_AXIS(axis) {
        address += axis == skipped ? 0 : offset_along(view, axis, index[axis]);
    }
    return address;
}

/* This work-item's part of the sum over K, as a compensated sum (common/reducers.cl). */
INLINE partial partial_dot(const matmul_args *args, INPUT(OPERAND_X) a, INPUT(OPERAND_WEIGHTS) b,
                           const int *index) {
    const view_args *left = &args->general.views[OPERAND_X],
                    *right = &args->general.views[OPERAND_WEIGHTS];
    const numbers_args *numbers = &args->general.numbers;
    int row = address_without(left, index, COLUMN);
    int column = address_without(right, index, ROW);
    partial sum = partial_of_nothing();
    for (uint k = ITEM_IN_OUTPUT; k < args->depth; k += ITEMS_PER_OUTPUT) {
        number x = LOAD_NUMBER(OPERAND_X, a, row + offset_along(left, COLUMN, k), numbers);
        number w = LOAD_NUMBER(OPERAND_WEIGHTS, b, column + offset_along(right, ROW, k), numbers);
        sum = merge(sum, partial_of(x * w, 0));
    }
    return sum;
}

KERNEL gemm_general_matmul(OUTPUT output,
                           EACH_INPUT(DECLARE_INPUT) matmul_args args DECLARE_STATUS) {
    TAKE_RANGE_IN_GENERAL(args.general);
    peaks seen = NO_PEAKS;
    MERGE_MEMORY(shared);
    EACH_RESULT(out, &args.general) {
        partial partial_sum =
            out.is_element ? partial_dot(&args, input1, input2, out.index) : partial_of_nothing();
        total sum = merge_items(partial_sum, shared).value;
        put_sum(output, EACH_INPUT(PASS_INPUT)(&args.general), &out, sum, &seen);
    }
    REPORT_PEAKS(seen);
}
