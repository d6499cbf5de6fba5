/* weft_run() and weft_run_outputs(), which every op call goes through. A composite goes on to
 * composite.c, and any other op to run.c. */
#include "ops/core/composites/composition.h"
#include "ops/dispatch/composite.h"
#include "ops/dispatch/run.h"

weft_status weft_run_outputs(const char *op, weft_tensor *const *inputs, int input_count,
                             const weft_argument *arguments, const weft_output_request *outputs,
                             int output_count) {
    const weft_op *row;
    WEFT_TRY(weft_op_find(op, &row));
    WEFT_TRY(weft_error_about(op, weft_op_check_output_count(row, outputs ? output_count : 0)));
    if (row->compose)
        return weft_composite_run(row, inputs, input_count, arguments, outputs, output_count, NULL);
    return weft_run_call(op, inputs, input_count, arguments, outputs->result, outputs->y);
}

weft_status weft_run(const char *op, weft_tensor *const *inputs, int input_count,
                     const weft_argument *arguments, const weft_result *result, weft_tensor **y) {
    return weft_run_outputs(op, inputs, input_count, arguments, &(weft_output_request){result, y},
                            1);
}
