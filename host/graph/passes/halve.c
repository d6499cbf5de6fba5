/* The `halve` pass stores activations and weights as halves. It runs after `fuse`, so that only
 * what goes to memory is rounded. widening.c then turns back to f32 the activations that halves
 * don't suit. */
#include <math.h>
#include <stdlib.h>

#include "base/integers.h"
#include "graph/passes/needs.h"
#include "graph/passes/pass.h"
#include "graph/passes/widening.h"

static weft_status raise_peak(weft_net *net, const weft_value *constant, int64_t first,
                              int64_t count, float *peak) {
    void *part;
    weft_status status = weft_constant_copy(net, constant, first, count, &part);
    for (int64_t at = 0; !status && at < count; at++) {
        float magnitude = fabsf((float)weft_element_load(weft_value_type(constant), part, at));
        *peak = magnitude > *peak ? magnitude : *peak;
    }
    free(part);
    return status;
}

static weft_status read_peak(weft_net *net, const weft_recipe *recipe, int64_t first, int64_t count,
                             void *peak) {
    const weft_value *constant = recipe->inputs[0];
    int64_t end = weft_value_count(constant);
    *(float *)peak = 0;
    for (first = 0; first < end; first += count) {
        count = weft_min(weft_constant_part_length(constant), end - first);
        WEFT_TRY(raise_peak(net, constant, first, count, peak));
    }
    return WEFT_OK;
}

/* The largest magnitude in a constant. */
static weft_status find_peak(weft_net *net, weft_value *constant, double *peak) {
    weft_value *original = weft_transposed_from(constant), *fact;
    WEFT_TRY(weft_net_derive(net, &(weft_recipe){read_peak, {original ? original : constant}},
                             &(weft_description){WEFT_F32}, &fact));
    *peak = weft_element_of(fact, 0);
    return WEFT_OK;
}

/* Sets the node's `amplifies` if the factor is a constant with an element over 1024 in
 * magnitude. */
static weft_status note_gain(weft_net *net, weft_node *node, weft_epilogue_operand factor) {
    const double large_gain = 1024;
    double peak = 0;
    if (factor.source == WEFT_FROM_NUMBER)
        peak = fabsf(node->epilogue.numbers[factor.index]);
    if (factor.source == WEFT_FROM_INPUT && weft_is_known_float(node->inputs[factor.index]))
        WEFT_TRY(find_peak(net, node->inputs[factor.index], &peak));
    node->amplifies |= peak > large_gain;
    return WEFT_OK;
}

/* Finds whether the node or its epilogue multiplies by a large constant. The kernels measure only
 * the peak of a whole tensor, so they would miss a few channels that underflow. Such channels
 * matter only if a large factor scales them up again. */
static weft_status note_gains(weft_net *net, weft_node *node) {
    const weft_epilogue *epilogue = &node->epilogue;
    for (int side = 0; side < 2; side++) {
        if (node->op->family == WEFT_FAMILY_GEMM || strcmp(node->op->name, "mul") == 0)
            WEFT_TRY(note_gain(net, node, (weft_epilogue_operand){WEFT_FROM_INPUT, side}));
        for (int step = 0; step < epilogue->step_count; step++)
            if (strcmp(epilogue->steps[step].op->name, "mul") == 0)
                WEFT_TRY(note_gain(net, node, epilogue->steps[step].operands[side]));
    }
    return WEFT_OK;
}

static weft_status read_halves(weft_net *net, const weft_recipe *recipe, int64_t first,
                               int64_t count, void *halves) {
    void *floats;
    weft_status status = weft_constant_copy(net, recipe->inputs[0], first, count, &floats);
    for (int64_t at = 0; !status && at < count; at++)
        weft_element_store(WEFT_F16, halves, at, ((const float *)floats)[at]);
    free(floats);
    return status;
}

/* Halving few weights saves no memory to speak of. It still pays where the device multiplies in
 * half: the layer runs faster, and shares its programs with the others. */
static bool is_worth_halving(const weft_net *net, const weft_value *weights) {
    return weft_value_count(weights) >= WEFT_FEWEST_HALVES || net->multiplies_halves;
}

/* Gives the layer a copy of its weights in halves, if they are an f32 constant that fits
 * halves and whose readers need no more precision (a `depth` of 0). */
static weft_status halve_weights(weft_net *net, weft_node *node) {
    const double least_peak = 0x1p-8; /* 64 times the least normal half */
    weft_value *weights = node->inputs[1];
    if (!weft_is_known_float(weights) || weights->producer || weights->need.depth > 0 ||
        weights->description.type != WEFT_F32 || !is_worth_halving(net, weights))
        return WEFT_OK;
    double peak;
    WEFT_TRY(find_peak(net, weights, &peak));
    if (peak < least_peak || peak > WEFT_LARGEST_HALF)
        return WEFT_OK;
    weft_node replacement = *node;
    WEFT_TRY(weft_net_derive_weights(net, (weft_recipe){read_halves, {weights}, true}, WEFT_F16,
                                     &replacement.inputs[1]));
    return weft_net_replace(net, node, &replacement);
}

weft_status weft_pass_halve(weft_net *net) {
    for (weft_node *node = net->first; node; node = node->next)
        WEFT_TRY(note_gains(net, node));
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
