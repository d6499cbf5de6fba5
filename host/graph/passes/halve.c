/* The `halve` pass stores activations and weights as halves. It runs after `fuse`, so that only
 * what goes to memory is rounded. widening.c then turns back to f32 the activations that halves
 * don't suit. */
#include <math.h>

#include "graph/passes/needs.h"
#include "graph/passes/pass.h"
#include "graph/passes/widening.h"

/* The largest magnitude in a constant. */
static double peak_of(const weft_value *constant) {
    double peak = 0;
    for (int64_t at = 0, count = weft_value_count(constant); at < count; at++)
        peak = fmax(peak, fabs(weft_element_of(constant, at)));
    return peak;
}

static bool fits_halves(const weft_value *weights) {
    const double least_peak = 0x1p-8; /* 64 times the least normal half */
    double peak = peak_of(weights);
    return peak >= least_peak && peak <= WEFT_LARGEST_HALF;
}

/* Whether the factor is a constant with an element over 1024 in magnitude. */
static bool is_large_gain(const weft_node *node, weft_epilogue_operand factor) {
    const float large_gain = 1024;
    if (factor.source == WEFT_FROM_NUMBER)
        return fabsf(node->epilogue.numbers[factor.index]) > large_gain;
    return factor.source == WEFT_FROM_INPUT && weft_is_known_float(node->inputs[factor.index]) &&
           peak_of(node->inputs[factor.index]) > large_gain;
}

/* Whether the node or its epilogue multiplies by a large constant. The kernels measure only the
 * peak of a whole tensor, so they would miss a few channels that underflow. Such channels matter
 * only if a large factor scales them up again. */
static bool amplifies(const weft_node *node) {
    const weft_epilogue *epilogue = &node->epilogue;
    bool is_large = false;
    for (int side = 0;
         side < 2 && (node->op->family == WEFT_FAMILY_GEMM || strcmp(node->op->name, "mul") == 0);
         side++)
        is_large |= is_large_gain(node, (weft_epilogue_operand){WEFT_FROM_INPUT, side});
    for (const weft_epilogue_step *step = epilogue->steps;
         step < epilogue->steps + epilogue->step_count; step++)
        if (strcmp(step->op->name, "mul") == 0)
            is_large |=
                is_large_gain(node, step->operands[0]) || is_large_gain(node, step->operands[1]);
    return is_large;
}

/* Halving few weights saves no memory to speak of. It still pays where the device multiplies in
 * half: the layer runs faster, and shares its programs with the others. */
static bool is_worth_halving(const weft_net *net, const weft_value *weights) {
    return weft_value_count(weights) >= WEFT_FEWEST_HALVES || net->multiplies_halves;
}

/* Gives the layer a copy of its weights in halves, if they are an f32 constant that fits
 * halves and whose readers need no more precision (a `depth` of 0). */
static weft_status halve_weights(weft_net *net, weft_node *node) {
    const weft_value *weights = node->inputs[1];
    if (!weft_is_known_float(weights) || weights->producer || weights->need.depth > 0 ||
        weights->description.type != WEFT_F32 || !is_worth_halving(net, weights) ||
        !fits_halves(weights))
        return WEFT_OK;
    weft_node replacement = *node;
    void *halves;
    WEFT_TRY(
        weft_net_zeros(net, WEFT_F16, *weft_shape_of(weights), &halves, &replacement.inputs[1]));
    for (int64_t at = 0, count = weft_value_count(weights); at < count; at++)
        weft_element_store(WEFT_F16, halves, at, weft_element_of(weights, at));
    return weft_net_replace(net, node, &replacement);
}

weft_status weft_pass_halve(weft_net *net) {
    for (weft_node *node = net->first; node; node = node->next)
        node->amplifies = amplifies(node);
    weft_net_find_needs(net);
    for (weft_node *node = net->first; node; node = node->next) {
        weft_description *output = &node->output->description;
        /* The net's outputs and explicit conversions keep the type that was asked for. */
        if (output->type == WEFT_F32 && !node->output->need.is_output &&
            !weft_node_ends_in(node, "convert"))
            output->type = WEFT_F16;
        if (weft_is_float(node->output))
            node->asked_type = output->type;
        if (node->op->has_weights)
            WEFT_TRY(halve_weights(net, node));
    }
    return WEFT_OK;
}
