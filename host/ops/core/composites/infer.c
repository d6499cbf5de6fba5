/* weft_infer() and weft_infer_outputs(), which describe an op's outputs without a device. */
#include "ops/core/composites/composition.h"

static weft_status infer_composite(const weft_op *op, const weft_description *inputs,
                                   int input_count, const weft_argument *arguments,
                                   const weft_result *const *results, weft_description *outputs,
                                   int output_count) {
    static const weft_result defaults = {sizeof defaults};
    const weft_result *wanted[WEFT_MAX_OUTPUTS];
    for (int index = 0; index < output_count; index++)
        wanted[index] = results && results[index] ? results[index] : &defaults;
    weft_composition composition;
    weft_status status = weft_composition_make(op, inputs, inputs ? input_count : 0, arguments,
                                               wanted, output_count, &composition);
    for (int index = 0; !status && outputs && index < output_count; index++)
        outputs[index] = composition.outputs[index]->description;
    weft_composition_free(&composition);
    return status;
}

weft_status weft_infer_outputs(const char *op, const weft_description *inputs, int input_count,
                               const weft_argument *arguments, const weft_result *const *results,
                               weft_description *outputs, int output_count) {
    const weft_op *row;
    WEFT_TRY(weft_op_find(op, &row));
    WEFT_TRY(weft_error_about(op, weft_op_check_output_count(row, output_count)));
    if (row->compose)
        return infer_composite(row, inputs, input_count, arguments, results, outputs, output_count);
    weft_call call;
    WEFT_TRY(weft_call_bind(op, inputs, input_count, arguments, results ? *results : NULL, &call));
    if (outputs)
        *outputs = call.output;
    return WEFT_OK;
}

weft_status weft_infer(const char *op, const weft_description *inputs, int input_count,
                       const weft_argument *arguments, const weft_result *result,
                       weft_description *y) {
    return weft_infer_outputs(op, inputs, input_count, arguments, &result, y, 1);
}
