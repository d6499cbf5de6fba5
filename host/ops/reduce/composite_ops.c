/* max_with_index, a composite of argmax and gather_elements. */
#include "ops/core/compose.h"
#include "ops/core/families.h"

static weft_status compose_max_with_index(weft_composer *c, const weft_arguments *arguments,
                                          weft_variable *const *inputs, weft_variable **outputs) {
    weft_argument axis = weft_passed_on(arguments, "axis");
    outputs[1] = WEFT_COMPOSE_ON(c, "argmax", inputs[0], axis, WEFT_NUMBERS("keepdims", 1));
    outputs[0] = weft_compose(c, "gather_elements", WEFT_VARIABLES(inputs[0], outputs[1]),
                              WEFT_ARGUMENTS(axis, WEFT_WORD("outside", "zero")), NULL);
    return WEFT_OK;
}

const weft_op weft_reduce_composite_ops[] = {
    {.name = "max_with_index",
     .summary = "the largest value along an axis and where it first is, as torch.max with keepdim",
     .family = WEFT_FAMILY_REDUCE,
     WEFT_ONE_INPUT,
     .parameters = WEFT_PARAMETERS({"axis", "to search along", WEFT_INTEGER, .fallback = -1}),
     .types = "floats, quantized or plain integers, which it keeps; the indices are i64",
     WEFT_COMPOSITE(compose_max_with_index, "values indices")},
    {NULL},
};

weft_status weft_max_with_index(weft_tensor *x, int axis, const weft_result *result,
                                weft_tensor **values, weft_tensor **indices) {
    return weft_run_outputs("max_with_index", &x, 1, WEFT_ARGUMENTS(WEFT_GIVEN(axis)),
                            (weft_output_request[]){{result, values}, {NULL, indices}}, 2);
}
