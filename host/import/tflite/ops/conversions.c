/* Changes of type. Most add no op themselves, since translate.c converts every result to its
 * declared type. A tensor's `held` is the net's value for it, whose axis k is the model's axis
 * `order.axes[k]`. */
#include "import/tflite/op.h"

static weft_permuted pass_on(weft_builder *b, const weft_tflite_call *call) {
    (void)b;
    return call->x;
}

/* An input that is quantized already must be converted to the result's scale here. translate.c
 * would keep its bytes if the type is the same. */
static weft_permuted quantize(weft_builder *b, const weft_tflite_call *call) {
    if (!weft_has_scale(call->x.held))
        return call->x;
    return weft_permuted_like(call->x,
                              weft_tflite_last_op(b, call, "convert", &call->x.held, 1, NULL));
}

/* CAST converts the stored numbers as C does, and ignores any scale. */
static weft_permuted cast(weft_builder *b, const weft_tflite_call *call) {
    weft_value *x = weft_relabelled(b, call->x.held, (weft_quantization){0});
    return weft_permuted_like(call->x, weft_cast(b, x, call->result->type));
}

/* Name, fewest and most inputs, translation, target_op, options as {their table's number in the
 * schema's BuiltinOptions, its fields}, and which inputs are dequantized first. */
const weft_tflite_op weft_tflite_conversions[] = {
    {"CAST", 1, 1, cast, .options = {37, "in_data_type:byte out_data_type:byte"}},
    {"DENSIFY", 1, 1, pass_on, .input_mode = WEFT_TFLITE_KEEP_QUANTIZED},
    {"DEQUANTIZE", 1, 1, pass_on, .input_mode = WEFT_TFLITE_DEQUANTIZE},
    {"QUANTIZE", 1, 1, quantize},
    {NULL},
};
