/* Changes of type. Most need no step of their own, since every result gets its declared type. */
#include "import/tflite/op.h"

static weft_arranged pass_on(weft_builder *b, const weft_tflite_call *call) {
    (void)b;
    return call->x;
}

static weft_arranged quantize(weft_builder *b, const weft_tflite_call *call) {
    if (!weft_has_scale(call->x.held))
        return call->x;
    return weft_arranged_like(call->x,
                              weft_tflite_finish(b, call, "convert", &call->x.held, 1, NULL));
}

static weft_value *wrapped(weft_builder *b, weft_value *x, weft_type type) {
    double lowest = (double)weft_type_of(type)->lowest;
    weft_value *shifted = weft_by_number(b, "add", weft_as_type(b, x, WEFT_I32), -lowest);
    return weft_by_number(b, "add", weft_by_number(b, "remainder", shifted, 256), lowest);
}

/* As in C, it knows of no scales, and an integer wraps into a byte. */
static weft_arranged cast(weft_builder *b, const weft_tflite_call *call) {
    weft_value *x = weft_relabelled(b, call->x.held, (weft_quantization){0});
    weft_type type = call->result->type;
    if ((type == WEFT_I8 || type == WEFT_U8) && !weft_is_float(x) && weft_value_type(x) != type)
        x = wrapped(b, x, type);
    return weft_arranged_like(call->x, weft_as_type(b, x, type));
}

const weft_tflite_op weft_tflite_conversions[] = {
    {"CAST", 1, 1, cast, .options = {37, "in_data_type:byte out_data_type:byte"}},
    {"DENSIFY", 1, 1, pass_on, .feed = WEFT_TFLITE_WEIGHTS},
    {"DEQUANTIZE", 1, 1, pass_on, .feed = WEFT_TFLITE_REALS},
    {"QUANTIZE", 1, 1, quantize},
    {NULL},
};
