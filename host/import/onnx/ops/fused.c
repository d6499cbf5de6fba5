/* The ops that ONNX Runtime's optimizer makes of several standard ones. Each is lowered to those
 * again, and Weft's own passes then fuse them. */
#include <string.h>

#include "import/onnx/ops/windows.h"

enum { MOST_PARAMETERS = 3 };

/* Applies the activation that the node names, if any. Its parameters, of which there may be fewer
 * than MOST_PARAMETERS, become the attributes that its translation reads. */
static weft_value *activated(weft_builder *b, const weft_onnx_call *call, weft_value *x,
                             weft_onnx_attribute *parameters, int count) {
    const char *name = weft_onnx_string(call, "activation", NULL);
    weft_onnx_node node = *call->node;
    node.attributes = parameters;
    node.attribute_count = count;
    return name ? weft_onnx_translate_as(b, &node, weft_onnx_activations, name, &x, 1) : x;
}

/* The fourth input is added before the activation, whose parameters are a list. */
static weft_value *fused_conv(weft_builder *b, const weft_onnx_call *call) {
    const weft_onnx_attribute *list = weft_onnx_find_attribute(call->node, "activation_params");
    bool is_clip = weft_onnx_string_is(call, "activation", "Clip");
    weft_onnx_attribute parameters[2] = {{.name = is_clip ? "min" : "alpha"},
                                         {.name = is_clip ? "max" : "beta"}};
    int count = list ? (int)weft_min((int64_t)list->n_reals, WEFT_LENGTH(parameters)) : 0;
    for (int index = 0; index < count; index++)
        parameters[index].real = list->reals[index];
    weft_value *y =
        weft_onnx_translate_as(b, call->node, weft_onnx_conv_matmul, "Conv", call->inputs, 3);
    y = call->inputs[3] ? weft_binary(b, "add", y, call->inputs[3]) : y;
    return activated(b, call, y, parameters, count);
}

/* The activation's attributes have their own names, after a prefix. */
static weft_value *fused_gemm(weft_builder *b, const weft_onnx_call *call) {
    static const char *const names[MOST_PARAMETERS] = {"activation_alpha", "activation_beta",
                                                       "activation_gamma"};
    weft_onnx_attribute parameters[MOST_PARAMETERS];
    int count = 0;
    for (int index = 0; index < MOST_PARAMETERS; index++) {
        const weft_onnx_attribute *given = weft_onnx_find_attribute(call->node, names[index]);
        if (given)
            parameters[count++] = (weft_onnx_attribute){.name = given->name + strlen("activation_"),
                                                        .real = given->real};
    }
    weft_value *y =
        weft_onnx_translate_as(b, call->node, weft_onnx_conv_matmul, "Gemm", call->inputs, 3);
    return activated(b, call, y, parameters, count);
}

/* `moves_batch` makes axis 0 that of the rows, behind the batch axes. The rows and the columns are
 * swapped after that. */
static weft_value *matrices(weft_builder *b, weft_value *x, bool moves_batch, bool swaps) {
    weft_list order = {weft_rank(x)};
    int rows = order.count - 2;
    if (rows < 0 || (!moves_batch && !swaps))
        return x;
    for (int axis = 0; axis < rows; axis++)
        order.values[axis] = axis + moves_batch;
    order.values[rows + swaps] = moves_batch ? 0 : rows;
    order.values[rows + !swaps] = rows + 1;
    return WEFT_APPLY(b, "permute", x, {"axes", order});
}

static weft_value *fused_matmul(weft_builder *b, const weft_onnx_call *call) {
    weft_value *left = matrices(b, call->x, weft_onnx_integer(call, "transBatchA", 0),
                                weft_onnx_integer(call, "transA", 0));
    weft_value *right = matrices(b, call->inputs[1], weft_onnx_integer(call, "transBatchB", 0),
                                 weft_onnx_integer(call, "transB", 0));
    return weft_with_scalar(b, "mul", weft_binary(b, "matmul", left, right),
                            weft_onnx_real(call, "alpha", 1));
}

/* x * sigmoid(alpha * x), which with an alpha of 1 is SiLU. */
static weft_value *quick_gelu(weft_builder *b, const weft_onnx_call *call) {
    double alpha = weft_onnx_real(call, "alpha", 1.702F);
    weft_value *gate = weft_unary(b, "sigmoid", weft_with_scalar(b, "mul", call->x, alpha));
    return weft_binary(b, "mul", call->x, gate);
}

/* A second input is a bias, which is added first. */
static weft_value *gelu(weft_builder *b, const weft_onnx_call *call) {
    weft_value *bias = call->inputs[1];
    return weft_unary(b, call->target_op, bias ? weft_binary(b, "add", call->x, bias) : call->x);
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_fused[] = {
    {"com.microsoft.FusedConv", 1, 2, 4, fused_conv, WEFT_ONNX_FLOATS,
     WEFT_ONNX_WINDOWS "kernel_shape:ints group:int activation_params:floats "
                       "activation:Relu|Tanh|Sigmoid|LeakyRelu|Clip|HardSigmoid|HardSwish"},
    {"com.microsoft.FusedGemm", 1, 2, 3, fused_gemm, WEFT_ONNX_FLOATS,
     "alpha:float beta:float transA:int transB:int activation_alpha:float activation_beta:float "
     "activation_gamma:float "
     "activation:Relu|Tanh|Sigmoid|LeakyRelu|HardSigmoid|Elu|Selu|Softplus|Softsign|"
     "ThresholdedRelu"},
    {"com.microsoft.FusedMatMul", 1, 2, 2, fused_matmul, WEFT_ONNX_FLOATS,
     "alpha:float transA:int transB:int transBatchA:int transBatchB:int"},
    {"com.microsoft.QuickGelu", 1, 1, 1, quick_gelu, WEFT_ONNX_WIDENED, "alpha:float"},
    {"com.microsoft.Gelu", 1, 1, 1, gelu, WEFT_ONNX_FLOATS, .target_op = "gelu"},
    {"com.microsoft.BiasGelu", 1, 2, 2, gelu, WEFT_ONNX_FLOATS, .target_op = "gelu"},
    {"com.microsoft.FastGelu", 1, 1, 2, gelu, WEFT_ONNX_FLOATS, .target_op = "gelu_tanh"},
    {NULL},
};
