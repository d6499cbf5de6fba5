/* Stores large activations and weights as halves. It comes after fusion, so that only what goes to
 * memory is rounded. */
#include <math.h>

#include "graph/edit.h"

/* Below this a tensor is no burden on the memory, and is often a sum or a scale. */
enum { FEWEST_ELEMENTS = 1024 };

static const weft_op *last_op(const weft_node *node) {
    int steps = node->chain.step_count;
    return steps ? node->chain.steps[steps - 1].op : node->then ? node->then : node->op;
}

static bool ends_in_square(const weft_node *node) {
    int steps = node->chain.step_count;
    if (strcmp(last_op(node)->name, "mul") != 0)
        return false;
    if (steps == 0)
        return node->inputs[0] == node->inputs[1];
    const weft_chain_operand *sides = node->chain.steps[steps - 1].operands;
    return sides[0].source == sides[1].source && sides[0].index == sides[1].index;
}

static bool may_overflow(const weft_node *node) {
    static const char *const ops[] = {"sum", "prod", "pow", "exp", "expm1", NULL};
    for (const char *const *op = ops; *op; op++)
        if (strcmp(last_op(node)->name, *op) == 0)
            return true;
    return ends_in_square(node);
}

static bool only_moves(const weft_node *node) {
    return node->op->arithmetic == WEFT_MOVES && !node->op->is_elementwise && !node->then &&
           node->chain.step_count == 0;
}

/* Outputs keep their types, and a rounding must not become a step. What only moves a value passes
 * the need on. */
static void mark_exact(const weft_net *net, bool *is_exact) {
    for (int index = 0; index < net->output_count; index++)
        is_exact[net->outputs[index]->number] = true;
    for (const weft_node *node = net->last; node; node = node->previous) {
        bool needs = node->op->has_steps || !weft_is_float(node->output) ||
                     (only_moves(node) && is_exact[node->output->number]);
        for (int index = 0; index < node->input_count; index++)
            is_exact[node->inputs[index]->number] |= needs;
    }
}

/* What only moves floats takes their type, so that a view stays one. */
static bool suits_halves(const weft_node *node) {
    if (!only_moves(node))
        return weft_value_count(node->output) >= FEWEST_ELEMENTS && !may_overflow(node);
    for (int index = 0; index < node->input_count; index++)
        if (node->inputs[index]->description.type != WEFT_F16)
            return false;
    return true;
}

static bool fits_halves(const weft_value *weights) {
    const double largest_half = 65504, least_peak = 0x1p-8; /* 64 times the least normal half */
    double peak = 0;
    for (int64_t at = 0, count = weft_value_count(weights); at < count; at++)
        peak = fmax(peak, fabs(weft_element_of(weights, at)));
    return peak >= least_peak && peak <= largest_half;
}

static weft_status halve_weights(weft_net *net, weft_node *node) {
    const weft_value *weights = node->inputs[1];
    if (!weft_is_known_float(weights) || weights->producer ||
        weights->description.type != WEFT_F32 || weft_value_count(weights) < FEWEST_ELEMENTS ||
        !fits_halves(weights))
        return WEFT_OK;
    weft_node model = *node;
    void *halves;
    WEFT_TRY(weft_net_blank(net, WEFT_F16, *weft_shape_of(weights), &halves, &model.inputs[1]));
    for (int64_t at = 0, count = weft_value_count(weights); at < count; at++)
        weft_element_store(WEFT_F16, halves, at, weft_element_of(weights, at));
    return weft_net_replace(net, node, &model);
}

weft_status weft_pass_halve(weft_net *net) {
    bool *is_exact = weft_net_allocate(net, sizeof(bool) * (size_t)net->value_count);
    if (!is_exact)
        return WEFT_OUT_OF_MEMORY;
    mark_exact(net, is_exact);
    for (weft_node *node = net->first; node; node = node->next) {
        weft_description *output = &node->output->description;
        if (output->type == WEFT_F32 && !is_exact[node->output->number] && suits_halves(node))
            output->type = WEFT_F16;
        if (weft_is_float(node->output))
            node->asked_type = output->type;
        if (node->op->has_weights)
            WEFT_TRY(halve_weights(net, node));
    }
    return WEFT_OK;
}
