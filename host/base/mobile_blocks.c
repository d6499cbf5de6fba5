/* Reads the parameters of separable_conv2d and squeeze_excite. */
#include "base/mobile_blocks.h"

#include "base/type.h"

const char *const weft_inner_choices[] = {"none", "relu",    "relu6",       "hardswish",
                                          "silu", "sigmoid", "hardsigmoid", NULL};

weft_inner_activation weft_inner_activation_for(weft_inner_choice choice) {
    switch (choice) {
    case WEFT_INNER_NONE: return (weft_inner_activation){NULL};
    case WEFT_INNER_RELU6: return (weft_inner_activation){"clip", {0, 6}};
    case WEFT_INNER_HARDSIGMOID: return (weft_inner_activation){"hardsigmoid", {1.0F / 6, 0.5F}};
    default: return (weft_inner_activation){weft_inner_choices[choice]};
    }
}

weft_inner_activation weft_inner_activation_of(const weft_call *call) {
    return weft_inner_activation_for(
        (weft_inner_choice)weft_arguments_integer(&call->arguments, "activation"));
}

weft_inner_activation weft_excite_gate_of(const weft_call *call) {
    weft_inner_choice choice = (weft_inner_choice)weft_arguments_integer(&call->arguments, "gate");
    weft_inner_activation gate = weft_inner_activation_for(choice);
    if (choice == WEFT_INNER_HARDSIGMOID) {
        gate.parameters[0] = (float)weft_arguments_list(&call->arguments, "slope")->values[0];
        gate.parameters[1] = (float)weft_arguments_list(&call->arguments, "offset")->values[0];
    }
    return gate;
}

weft_description weft_separable_middle(const weft_call *call) {
    const weft_description *x = &call->inputs[SEPARABLE_X];
    const weft_list *given = weft_arguments_list(&call->arguments, "quantization");
    weft_description middle = {x->type, call->output.shape, WEFT_NHWC};
    middle.shape.size[1] = x->shape.size[1];
    if (given->count == 2)
        middle.quantization = (weft_quantization){(float)given->values[0], (int)given->values[1]};
    else
        middle.type = WEFT_F32;
    return middle;
}
