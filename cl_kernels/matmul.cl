/* y[..., m, n] = bias[..., m, n] + the sum over k of a[..., m, k] * b[..., k, n], with broadcasts
 * as strides of 0. The general variant: one team for each element of the output. */
#include "cl_kernels/product_results.cl"
#include "cl_kernels/team.cl"

enum { ROW = RANK - 2, COLUMN };

INLINE int address_at_start_of(const view_plan *view, const int *index, int skipped) {
    int address = view->offset;
    EACH_AXIS(axis) {
        address += axis == skipped ? 0 : offset_along(view, axis, index[axis]);
    }
    return address;
}

INLINE partial fold_share(const matmul_plan *plan, INPUT(OPERAND_X) a, INPUT(OPERAND_WEIGHTS) b,
                          const int *index) {
    const view_plan *left = &plan->map.views[OPERAND_X], *right = &plan->map.views[OPERAND_WEIGHTS];
    const numbers_plan *numbers = &plan->map.numbers;
    int row = address_at_start_of(left, index, COLUMN);
    int column = address_at_start_of(right, index, ROW);
    partial own = partial_of_nothing();
    for (uint k = TEAM_MEMBER; k < plan->depth; k += TEAM_SIZE) {
        number x = LOAD_NUMBER(OPERAND_X, a, row + offset_along(left, COLUMN, k), numbers);
        number w = LOAD_NUMBER(OPERAND_WEIGHTS, b, column + offset_along(right, ROW, k), numbers);
        own = merge(own, partial_of(x * w, 0));
    }
    return own;
}

KERNEL matmul(OUTPUT output, EACH_INPUT(DECLARE_INPUT) matmul_plan plan DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    TEAM_MEMORY(shared);
    EACH_RESULT(here, &plan.map) {
        partial own =
            here.is_element ? fold_share(&plan, input1, input2, here.index) : partial_of_nothing();
        total sum = merge_team(own, shared).value;
        put_sum(output, EACH_INPUT(PASS_INPUT)(&plan.map), &here, sum, &seen);
    }
    REPORT_PEAKS(seen);
}
