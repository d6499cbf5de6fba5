/* Two passes that spare a decoder's step its small launches, by the norm and the gate of
 * `fused_linear` and `block_linear`. `gates` runs before `fuse`, which would give each half of a
 * gated layer an epilogue. `prenorms` runs after `merge`, which leaves a norm with one reader. */
#include "base/blocks.h"
#include "base/product_inputs.h"
#include "graph/passes/pass.h"
#include "graph/passes/transformers/join.h"
#include "ops/core/open_sizes.h"

/* The fast kernels take at least this K, and gates whose outputs are a multiple of GATE_OUTPUTS. */
enum { MOST_TERMS = 16384, GATE_OUTPUTS = 16 };
enum { FEW_ROWS = 16 };

/* With open sizes, the rows stand for their class, so that a new size builds no programs. */
static bool has_few_rows(const weft_value *x) {
    int64_t rows = weft_shape_product(weft_shape_of(x), 0, weft_rank(x) - 1);
    return (x->open_axes ? weft_size_class(rows) : rows) <= FEW_ROWS;
}

/* Whether the node is a layer of floats or blocks, by constant weights, with no fourth input. */
static bool is_layer(const weft_node *node) {
    const char *name = node && node->op->family == WEFT_FAMILY_GEMM ? node->op->name : "";
    bool is_linear = strcmp(name, "linear") == 0 || strcmp(name, "fused_linear") == 0 ||
                     strcmp(name, "block_linear") == 0;
    return is_linear && weft_is_float(node->inputs[X]) && node->input_count <= BIAS + 1 &&
           node->inputs[WEIGHTS]->is_constant && !node->inputs[WEIGHTS]->producer &&
           weft_last_size(node->inputs[X]) <= MOST_TERMS;
}

/* Gives a `linear` the parameters of a gate and a norm. */
static weft_status make_fusable(weft_node *layer) {
    if (layer->op->arithmetic != WEFT_MULTIPLIES)
        return WEFT_OK;
    weft_node fused;
    WEFT_TRY(weft_node_describe("fused_linear", BIAS, NULL, NULL, &fused));
    layer->op = fused.op;
    layer->arguments = fused.arguments;
    return WEFT_OK;
}

/* The layer that computes the value for that many readers, if nothing is fused into it. */
static const weft_node *plain_layer_behind(const weft_value *value, int readers) {
    const weft_node *node = value->producer;
    bool is_plain = is_layer(node) && weft_node_is(node, node->op->name) &&
                    !weft_arguments_integer(&node->arguments, "gate");
    return is_plain && value->readers == readers ? node : NULL;
}

/* The value that this one is the first or the second half of, along the last axis. Else NULL. */
static weft_value *halved_from(const weft_value *half, int side) {
    const weft_node *slice = weft_made_only_by(half, "slice");
    weft_call call;
    if (!slice || slice->has_open_arguments || weft_node_bind(slice, &call) != WEFT_OK)
        return NULL;
    weft_view whole = weft_view_dense(weft_shape_of(slice->inputs[0]), WEFT_NCHW), part;
    int last = whole.shape.rank - 1;
    bool is_half = slice->op->as_view(&call, &whole, &part) && part.stride[last] == 1 &&
                   part.offset == side * weft_last_size(half) &&
                   2 * weft_last_size(half) == whole.shape.size[last] &&
                   2 * weft_value_count(half) == weft_value_count(slice->inputs[0]);
    return is_half ? slice->inputs[0] : NULL;
}

static bool can_join_layers(const weft_net *net, const weft_node *a, const weft_node *b) {
    weft_block_format first = weft_block_format_of(&a->arguments),
                      second = weft_block_format_of(&b->arguments);
    bool are_alike = a->op == b->op && a->inputs[X] == b->inputs[X] &&
                     a->input_count == b->input_count && first.bits == second.bits &&
                     first.size == second.size && first.header == second.header;
    for (int input = WEIGHTS; are_alike && input < a->input_count; input++)
        are_alike = a->inputs[input]->readers == 1 && b->inputs[input]->readers == 1 &&
                    weft_can_join(a->inputs[input], b->inputs[input], 0) &&
                    weft_shape_of(a->inputs[input])->size[0] == weft_last_size(a->output) &&
                    weft_same_shape(a->inputs[input], b->inputs[input]);
    /* Joining is optional, so it leaves half of the allowance for what the host must compute. */
    return are_alike && weft_value_count(a->inputs[WEIGHTS]) <= WEFT_MAX_ELEMENTS / 4 &&
           weft_value_count(a->output) <= WEFT_MAX_ELEMENTS / 2 &&
           net->spent + 2 * (double)weft_value_bytes(a->inputs[WEIGHTS]) <= net->allowance / 2;
}

static weft_status join_layers(weft_net *net, const weft_node *gate, const weft_node *up,
                               weft_node *joined) {
    *joined = *gate;
    for (int input = WEIGHTS; input < gate->input_count; input++)
        WEFT_TRY(weft_net_join(net, WEFT_VALUES(gate->inputs[input], up->inputs[input]), 0,
                               &joined->inputs[input]));
    return WEFT_OK;
}

/* Many rows are faster without the gate. They still take the joined weights, which the device then
 * holds once for a prompt and for the steps after it. */
static weft_status slice_joined_layer(weft_net *net, const weft_node *joined, weft_node **layers) {
    weft_value *whole;
    /* The joined layer goes before the earlier of the two, which both precede the current node. */
    for (int seen = 0; seen < 2; seen += net->place == layers[0] || net->place == layers[1])
        net->place = net->place->previous;
    WEFT_TRY(weft_net_add(net, joined, &whole));
    for (int side = 0; side < 2; side++) {
        WEFT_TRY(weft_node_take_name(net, whole->producer, layers[side]));
        WEFT_TRY(
            weft_node_become_slice(net, layers[side], whole, side * weft_last_size(whole) / 2));
    }
    return WEFT_OK;
}

static weft_status take_gate(weft_net *net, weft_node *product, weft_node layer, weft_gate gate) {
    WEFT_TRY(make_fusable(&layer));
    weft_list_of(&layer, "gate")->values[0] = gate;
    return weft_net_replace(net, product, &layer);
}

static weft_gate gate_behind(const weft_value *value) {
    for (weft_gate gate = WEFT_SWIGLU; weft_gates[gate]; gate++)
        if (weft_made_only_by(value, weft_gates[gate]))
            return gate;
    return WEFT_NO_GATE;
}

/* The node is activation(first) * second. Those are two layers of one input, or the halves of one
 * layer. */
static weft_status match_gate(weft_net *net, weft_node *node, weft_gate gate, weft_value *first,
                              weft_value *second) {
    weft_value *whole = halved_from(first, 0);
    const weft_node *both =
        whole && whole == halved_from(second, 1) ? plain_layer_behind(whole, 2) : NULL;
    if (both)
        return has_few_rows(whole) ? take_gate(net, node, *both, gate) : WEFT_OK;
    const weft_node *a = plain_layer_behind(first, 1), *b = plain_layer_behind(second, 1);
    if (!a || !b || !(has_few_rows(first) || first->open_axes) || !can_join_layers(net, a, b))
        return WEFT_OK;
    weft_node joined;
    WEFT_TRY(join_layers(net, a, b, &joined));
    return has_few_rows(first)
               ? take_gate(net, node, joined, gate)
               : slice_joined_layer(net, &joined,
                                    (weft_node *[]){first->producer, second->producer});
}

weft_status weft_pass_gates(weft_net *net, weft_node *node) {
    if (!weft_node_is(node, "mul") || !weft_same_shape(node->inputs[0], node->inputs[1]) ||
        weft_last_size(node->output) % GATE_OUTPUTS != 0)
        return WEFT_OK;
    for (int side = 0; side < 2; side++) {
        weft_gate gate = gate_behind(node->inputs[side]);
        if (gate)
            return match_gate(net, node, gate, node->inputs[side]->producer->inputs[0],
                              node->inputs[1 - side]);
    }
    return WEFT_OK;
}

/* Whether the norm goes along the last axis alone, with no weight or with a vector for one. */
static bool normalizes_rows(const weft_node *norm) {
    int64_t axis = weft_arguments_integer(&norm->arguments, "axis");
    return (axis == -1 || axis == weft_rank(norm->output) - 1) &&
           (norm->input_count == 1 ||
            (weft_rank(norm->inputs[1]) == 1 && weft_is_float(norm->inputs[1])));
}

weft_status weft_pass_prenorms(weft_net *net, weft_node *node) {
    const weft_node *norm = is_layer(node) ? weft_made_only_by(node->inputs[X], "rms_norm") : NULL;
    if (!norm || !normalizes_rows(norm) || !weft_is_float(norm->output) ||
        !has_few_rows(norm->output))
        return WEFT_OK;
    weft_node layer = *node;
    WEFT_TRY(make_fusable(&layer));
    weft_list_of(&layer, "eps")->values[0] = weft_real_of(norm, "eps");
    layer.inputs[X] = norm->inputs[0];
    if (layer.input_count == BIAS)
        WEFT_TRY(weft_net_scalar(net, WEFT_F32, 0, &layer.inputs[layer.input_count++]));
    layer.inputs[layer.input_count] = norm->inputs[1];
    if (norm->input_count == 1)
        WEFT_TRY(weft_net_scalar(net, WEFT_F32, 1, &layer.inputs[layer.input_count]));
    layer.input_count++;
    return weft_net_replace(net, node, &layer);
}
