/* The op squeeze_excite, which scales each channel of an image by a gate that two small layers
 * compute from the channels' means: its shape rule, its row of the op table, and its typed call. */
#include "base/mobile_blocks.h"
#include "base/type.h"
#include "ops/core/families.h"
#include "ops/excite/planners.h"

static weft_status infer(weft_call *call) {
    static const char *const names[] = {"x", "w1", "b1", "w2", "b2"};
    const weft_shape *x = &call->inputs[EXCITE_X].shape, *b1 = &call->inputs[EXCITE_B1].shape;
    if (x->rank != 4)
        return WEFT_REFUSE("x is %s, and must be N,C,H,W", weft_shape_text(x).text);
    if (b1->rank != 1 || b1->size[0] == 0)
        return WEFT_REFUSE("b1 is %s, and must be a vector with a value for each hidden unit",
                           weft_shape_text(b1).text);
    int64_t channels = x->size[1], units = b1->size[0];
    const weft_shape wanted[] = {*x, WEFT_SHAPE(channels, units), *b1, WEFT_SHAPE(units, channels),
                                 WEFT_SHAPE(channels)};
    for (int input = EXCITE_W1; input <= EXCITE_B2; input++)
        if (!weft_shape_equal(&call->inputs[input].shape, &wanted[input]))
            return WEFT_REFUSE("%s is %s, and must be %s, since x is %s and b1 is %s", names[input],
                               weft_shape_text(&call->inputs[input].shape).text,
                               weft_shape_text(&wanted[input]).text, weft_shape_text(x).text,
                               weft_shape_text(b1).text);
    call->output.shape = *x;
    return WEFT_OK;
}

const weft_op weft_excite_ops[] = {
    {.name = "squeeze_excite",
     .summary = "x times gate(activation(means @ w1 + b1) @ w2 + b2), with the means over H and W",
     .family = WEFT_FAMILY_EXCITE,
     .input_names = "x w1 b1 w2 b2",
     .fewest_inputs = 5,
     .most_inputs = 5,
     .parameters = WEFT_PARAMETERS(
         {"activation", "after the first layer", WEFT_CHOICE, .choices = weft_inner_choices,
          .fallback = WEFT_INNER_RELU},
         {"gate", "the activation after the second", WEFT_CHOICE, .choices = weft_inner_choices,
          .fallback = WEFT_INNER_SIGMOID},
         {"slope", "of a gate that is a hardsigmoid", WEFT_REAL, .fallback = 1.0 / 6},
         {"offset", "that gate's height at 0", WEFT_REAL, .fallback = 0.5}),
     .arithmetic = WEFT_FLOATS_ONLY,
     .channels_first = true,
     .may_run_in_place = true,
     .infer = infer,
     .variants = weft_excite_variants},
    {NULL},
};

weft_status weft_squeeze_excite(weft_tensor *x, weft_tensor *w1, weft_tensor *b1, weft_tensor *w2,
                                weft_tensor *b2, const char *activation, const char *gate,
                                const weft_result *result, weft_tensor **y) {
    return weft_run("squeeze_excite", (weft_tensor *[]){x, w1, b1, w2, b2}, 5,
                    WEFT_ARGUMENTS(WEFT_WORD("activation", activation ? activation : "relu"),
                                   WEFT_WORD("gate", gate ? gate : "sigmoid")),
                    result, y);
}
