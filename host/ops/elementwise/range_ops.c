/* The ops that quantize by a scale which is a tensor: fake_quantize, and dynamic_quantize, which is
 * ONNX's DynamicQuantizeLinear, with the two elementwise ops that it is composed of. Their
 * arithmetic is in cl_kernels/common/byte_range.cl. */
#include "ops/core/compose.h"
#include "ops/elementwise/ops.h"

/* x's lowest and highest element, or zeros if it has none. The reductions keep their axes, so that
 * a graph can write both straight into the concat's result. */
static weft_variable *range_of(weft_composer *c, weft_variable *x) {
    static const char *const reductions[] = {"amin", "amax"};
    weft_shape shape = weft_variable_shape(x);
    weft_variable *limits[2];
    if (weft_shape_count(&shape) == 0) {
        weft_compose_constant(c, WEFT_F32, WEFT_SHAPE(2), limits);
        return limits[0];
    }
    x = shape.rank == 0 ? weft_compose_as_shape(c, x, WEFT_SHAPE(1)) : x;
    for (int end = 0; end < 2; end++)
        limits[end] = weft_compose(c, reductions[end], WEFT_VARIABLES(x),
                                   WEFT_ARGUMENTS(WEFT_NUMBERS("keepdims", 1)),
                                   WEFT_RESULT(.type = WEFT_F32, .layout = WEFT_NCHW));
    weft_variable *both =
        weft_compose(c, "concat", limits, 2, WEFT_ARGUMENTS(WEFT_NUMBERS("axis", 0)), NULL);
    return weft_compose_as_shape(c, both, WEFT_SHAPE(2));
}

/* The limits are views of the range, by which graph/ir/ranges.h finds that again. */
static weft_status compose_dynamic_quantize(weft_composer *c, const weft_arguments *arguments,
                                            weft_variable *const *inputs, weft_variable **outputs) {
    (void)arguments;
    weft_variable *range = range_of(c, inputs[0]);
    weft_variable *lowest =
        weft_compose_as_shape(c, weft_compose_slice(c, range, 0, 0, 1), WEFT_SCALAR);
    weft_variable *highest =
        weft_compose_as_shape(c, weft_compose_slice(c, range, 0, 1, 2), WEFT_SCALAR);
    weft_variable *zero = weft_compose_scalar(c, WEFT_F32, 0);
    outputs[0] =
        weft_compose(c, "quantize_between", WEFT_VARIABLES(inputs[0], lowest, highest), NULL, NULL);
    outputs[1] = weft_compose_binary(c, "scale_between", lowest, highest);
    outputs[2] =
        weft_compose(c, "quantize_between", WEFT_VARIABLES(zero, lowest, highest), NULL, NULL);
    outputs[3] = range;
    return WEFT_OK;
}

const weft_op weft_range_ops[] = {
    {WEFT_ELEMENTWISE_OP(scale_between, "the scale at which 256 steps span lowest, 0 and highest"),
     .input_names = "lowest highest", .fewest_inputs = 2, .most_inputs = 2,
     .arithmetic = WEFT_FLOATS_ONLY, .is_discontinuous = true, .broadcasts = true,
     .infer = weft_infer_broadcast},
    {WEFT_ELEMENTWISE_OP(quantize_between, "x as one of 256 steps that span lowest, 0 and highest"),
     .input_names = "x lowest highest", .fewest_inputs = 3, .most_inputs = 3,
     .arithmetic = WEFT_MAKES_BYTES, .is_discontinuous = true, .broadcasts = true,
     .infer = weft_infer_broadcast},
    {WEFT_ELEMENTWISE_OP(fake_quantize, "clip(round(x / step), min, max) * step; NaN gives 0"),
     .input_names = "x step", .fewest_inputs = 2, .most_inputs = 2, .positive_inputs = 1 << 1,
     .parameters = WEFT_PARAMETERS({"min", "the fewest steps", WEFT_REAL, .fallback = INT8_MIN},
                                   {"max", "the most steps", WEFT_REAL, .fallback = INT8_MAX}),
     .arithmetic = WEFT_FLOATS_ONLY, .is_discontinuous = true, .broadcasts = true,
     .infer = weft_infer_broadcast},
    {.name = "dynamic_quantize",
     .summary = "x as plain u8, in 256 steps that span its values and 0",
     .family = WEFT_FAMILY_ELEMENTWISE,
     WEFT_ONE_INPUT,
     WEFT_COMPOSITE(compose_dynamic_quantize, "y scale zero_point range")},
    {NULL},
};

weft_status weft_scale_between(weft_tensor *lowest, weft_tensor *highest, const weft_result *result,
                               weft_tensor **y) {
    return weft_run("scale_between", (weft_tensor *[]){lowest, highest}, 2, NULL, result, y);
}

weft_status weft_dynamic_quantize(weft_tensor *x, const weft_result *result, weft_tensor **y,
                                  weft_tensor **scale, weft_tensor **zero_point,
                                  weft_tensor **range) {
    const weft_output_request outputs[] = {
        {result, y}, {.y = scale}, {.y = zero_point}, {.y = range}};
    return weft_run_outputs("dynamic_quantize", &x, 1, NULL, outputs, WEFT_LENGTH(outputs));
}

weft_status weft_quantize_between(weft_tensor *x, weft_tensor *lowest, weft_tensor *highest,
                                  const weft_result *result, weft_tensor **y) {
    return weft_run("quantize_between", (weft_tensor *[]){x, lowest, highest}, 3, NULL, result, y);
}

weft_status weft_fake_quantize(weft_tensor *x, weft_tensor *step, double min, double max,
                               const weft_result *result, weft_tensor **y) {
    return weft_run("fake_quantize", (weft_tensor *[]){x, step}, 2,
                    WEFT_ARGUMENTS(WEFT_GIVEN(min), WEFT_GIVEN(max)), result, y);
}
