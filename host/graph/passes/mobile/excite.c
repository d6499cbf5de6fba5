/* The `excite` pass recognises a squeeze-and-excitation block: x times the result of two small
 * layers on the means of x's own channels. As a squeeze_excite it takes two launches for four. */
#include "base/product_inputs.h"
#include "cl_kernels/excite/args.h"
#include "graph/passes/mobile/layers.h"
#include "runtime/devices/profile.h"

enum { N, C, H, W };

/* The node that makes the value's elements, before any reshapes. NULL unless they go to no other
 * reader. */
static const weft_node *only_source(const weft_value *value) {
    while (weft_made_only_by(value, "reshape") || weft_made_only_by(value, "flatten"))
        value = value->producer->inputs[0];
    return value->readers == 1 ? value->producer : NULL;
}

/* Whether the node is a layer of floats that multiplies one row for each image by a matrix. */
static bool is_small_layer(const weft_node *node, int64_t images) {
    bool is_conv = weft_is_pointwise_layer(node);
    return node && (is_conv || weft_is_constant_layer(node, "linear")) &&
           weft_is_float(node->inputs[X]) && weft_is_float(node->output) &&
           (!is_conv || weft_shape_of(node->output)->size[N] == images) &&
           weft_value_count(node->output) == images * weft_shape_of(node->inputs[WEIGHTS])->size[0];
}

/* Whether the node gives the means of x's channels, in row-major order. */
static bool takes_means(const weft_node *node, const weft_value *x) {
    const int64_t *sizes = weft_shape_of(x)->size;
    if (!node || node->inputs[0] != x || node->then || node->epilogue.step_count > 0 ||
        !weft_is_float(node->output) || weft_value_count(node->output) != sizes[N] * sizes[C])
        return false;
    const char *op = node->op->name;
    if (strcmp(op, "mean") == 0) {
        const weft_list *axes = weft_arguments_list(&node->arguments, "axes");
        int first = ((int)axes->values[0] + 4) % 4, second = ((int)axes->values[1] + 4) % 4;
        return axes->count == 2 && first + second == H + W;
    }
    if (strcmp(op, "avg_pool2d") != 0)
        return strcmp(op, "adaptive_avg_pool2d") == 0;
    const weft_list *kernel = weft_arguments_list(&node->arguments, "kernel");
    return kernel->values[0] == (double)sizes[H] && kernel->values[1] == (double)sizes[W] &&
           weft_numbers_are_all(node, "padding", 0) && weft_numbers_are_all(node, "dilation", 1);
}

/* The fused kernels read the weights once for each image, where the two layers read them once for
 * all. They are fast for the layouts of feature maps. */
static bool pays(const weft_net *net, const weft_value *x, const weft_value *y, int64_t units) {
    const int64_t *sizes = weft_shape_of(x)->size, fewest_elements = 1024;
    int64_t pixels = sizes[H] * sizes[W];
    if (!weft_keeps_feature_layout(x) || !weft_keeps_feature_layout(y) ||
        units > MOST_EXCITE_UNITS || pixels == 1 ||
        (!x->open_axes && weft_value_count(x) < fewest_elements) ||
        (sizes[N] > 1 && (x->open_axes || pixels < 2 * units)))
        return false;
    return weft_net_has_variant(net, "tile") ||
           (weft_net_has_variant(net, "tree") && !net->profile->limits.local_bytes &&
            sizes[C] % TEXEL_LANES == 0);
}

/* The layer's weights as inputs x outputs, and its bias. */
static weft_status take_layer(weft_net *net, const weft_node *layer, weft_value **inputs) {
    const int64_t *sizes = weft_shape_of(layer->inputs[WEIGHTS])->size;
    WEFT_TRY(weft_net_reshape(net, layer->inputs[WEIGHTS], WEFT_SHAPE(sizes[0], sizes[1]), inputs));
    WEFT_TRY(weft_net_transpose(net, *inputs, inputs));
    return weft_layer_bias(net, layer, WEFT_F32, inputs + 1);
}

static weft_status fuse_block(weft_net *net, weft_node *node, weft_value *x,
                              const weft_value *gates) {
    const int64_t *sizes = weft_shape_of(x)->size;
    if (weft_rank(x) != 4 || !weft_is_float(x) || weft_value_count(x) == 0 ||
        !weft_shape_equal(weft_shape_of(gates), &WEFT_SHAPE(sizes[N], sizes[C], 1, 1)))
        return WEFT_OK;
    const weft_node *second = only_source(gates);
    const weft_node *first =
        is_small_layer(second, sizes[N]) ? only_source(second->inputs[X]) : NULL;
    weft_inner_choice activation, gate;
    weft_inner_activation found;
    if (!is_small_layer(first, sizes[N]) || !takes_means(only_source(first->inputs[X]), x) ||
        !weft_find_inner_activation(first, &activation, &found) ||
        activation == WEFT_INNER_HARDSIGMOID ||
        !weft_find_inner_activation(second, &gate, &found) ||
        !pays(net, x, node->output, weft_shape_of(first->inputs[WEIGHTS])->size[0]))
        return WEFT_OK;
    weft_node fused = *node;
    WEFT_TRY(weft_op_find("squeeze_excite", &fused.op));
    fused.arguments = (weft_arguments){0};
    WEFT_TRY(weft_arguments_bind(fused.op->parameters, NULL, &fused.arguments));
    *weft_list_of(&fused, "activation") = WEFT_LIST(activation);
    *weft_list_of(&fused, "gate") = WEFT_LIST(gate);
    if (gate == WEFT_INNER_HARDSIGMOID) {
        *weft_list_of(&fused, "slope") = WEFT_LIST(found.parameters[0]);
        *weft_list_of(&fused, "offset") = WEFT_LIST(found.parameters[1]);
    }
    fused.input_count = EXCITE_B2 + 1;
    fused.inputs[EXCITE_X] = x;
    WEFT_TRY(take_layer(net, first, &fused.inputs[EXCITE_W1]));
    WEFT_TRY(take_layer(net, second, &fused.inputs[EXCITE_W2]));
    return weft_net_replace(net, node, &fused);
}

/* A mul's epilogue may read the mul's own inputs, which are gone from the fused node. */
weft_status weft_pass_excite(weft_net *net, weft_node *node) {
    if (strcmp(node->op->name, "mul") != 0 || node->epilogue.step_count > 0)
        return WEFT_OK;
    int larger = weft_value_count(node->inputs[1]) > weft_value_count(node->inputs[0]);
    return fuse_block(net, node, node->inputs[larger], node->inputs[!larger]);
}
