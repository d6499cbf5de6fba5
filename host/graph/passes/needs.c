/* Some ops magnify a rounding of their input without limit: a sine of a large angle, a logarithm of
 * a small number, a comparison. Their need flows back to all that the input is computed from, and
 * weakens at each product or norm, so that it does not take in a whole network. */
#include "graph/passes/needs.h"

#include <math.h>

#include "base/integers.h"
#include "graph/passes/edit.h"

static const weft_need of_step = {.depth = 1, .is_exact = true};

static void add_need(weft_need *need, weft_need more) {
    need->depth = (int)weft_max(need->depth, more.depth);
    need->is_exact |= more.is_exact;
}

/* `maker` is the node that computes the operand; it may be NULL. A divisor that a product sums up,
 * as attention's can be, may have rows whose every term is too small for a half. */
static weft_need need_of_operand(const weft_op *op, int operand, const weft_node *maker) {
    if (op->has_steps)
        return of_step;
    if (operand == 1 && strcmp(op->name, "div") == 0 && maker &&
        maker->op->family == WEFT_FAMILY_GEMM)
        return (weft_need){.depth = 2};
    return (weft_need){operand < WEFT_LENGTH(op->f32_depths) ? op->f32_depths[operand] : 0};
}

/* A result that is divided by a function of itself is an activation, and has no maker here. */
static const weft_node *maker_of(const weft_node *node, const weft_epilogue_step *step, int side) {
    weft_epilogue_operand operand = step->operands[side];
    if (operand.source == WEFT_FROM_INPUT)
        return node->inputs[operand.index]->producer;
    return step->operands[0].source == WEFT_FROM_INPUT ? node : NULL;
}

/* Gives the need of the head's result, and adds to those of the inputs that the chain reads. */
static weft_need trace_epilogue(const weft_node *node, weft_need *inputs) {
    const weft_epilogue *epilogue = &node->epilogue;
    weft_need results[1 + WEFT_EPILOGUE_STEPS] = {0};
    add_need(&results[epilogue->step_count], node->output->need);
    if (!weft_is_float(node->output))
        add_need(&results[epilogue->step_count], of_step);
    for (int index = epilogue->step_count - 1; index >= 0; index--) {
        const weft_epilogue_step *step = &epilogue->steps[index];
        for (int side = 0; side < step->op->most_inputs; side++) {
            weft_epilogue_operand operand = step->operands[side];
            if (operand.source == WEFT_FROM_NUMBER)
                continue;
            weft_need *need =
                (operand.source == WEFT_FROM_INPUT ? inputs : results) + operand.index;
            add_need(need, results[index + 1]);
            add_need(need, need_of_operand(step->op, side, maker_of(node, step, side)));
        }
    }
    if (node->then)
        add_need(&results[0], need_of_operand(node->then, 0, NULL));
    return results[0];
}

weft_need weft_node_need(const weft_node *node) {
    weft_need inputs[WEFT_KERNEL_INPUTS] = {0};
    return trace_epilogue(node, inputs);
}

/* A padding value is stored in the input's type. */
static bool pads_past_halves(const weft_node *node) {
    const weft_list *fill = weft_arguments_list(&node->arguments, "pad_value");
    return fill->count && isfinite(fill->values[0]) && fabs(fill->values[0]) > WEFT_LARGEST_HALF;
}

/* Of the first input, beyond what the node's result needs. */
static weft_need own_need(const weft_node *node) {
    if (node->op->family == WEFT_FAMILY_NORM && node->lacked_digits)
        return (weft_need){.depth = 2};
    return (weft_need){.depth = pads_past_halves(node)};
}

/* Halves must be free to widen where only a part of them is an output. */
static bool is_passed_to_output(const weft_node *node, const weft_value *input) {
    return node->output->need.is_output && weft_node_only_moves(node) &&
           (weft_value_type(input) == WEFT_F32 ||
            weft_value_count(input) <= weft_value_count(node->output));
}

static void pass_back(const weft_node *node) {
    weft_need inputs[WEFT_KERNEL_INPUTS] = {0}, result = trace_epilogue(node, inputs);
    if (node->op->family == WEFT_FAMILY_GEMM || node->op->family == WEFT_FAMILY_NORM)
        result = (weft_need){(int)weft_max(result.depth - 1, 0)};
    add_need(&inputs[0], own_need(node));
    for (int index = 0; index < node->input_count; index++) {
        weft_need *need = &node->inputs[index]->need;
        add_need(need, inputs[index]);
        need->is_output |= is_passed_to_output(node, node->inputs[index]);
        if (index >= node->input_count - node->epilogue.input_count)
            continue;
        add_need(need, result);
        if (node->amplifies)
            add_need(need, (weft_need){.depth = 2});
        add_need(need, need_of_operand(node->op, index, node->inputs[index]->producer));
    }
}

void weft_net_find_needs(weft_net *net) {
    for (const weft_node *node = net->first; node; node = node->next) {
        node->output->need = (weft_need){0};
        for (int index = 0; index < node->input_count; index++)
            node->inputs[index]->need = (weft_need){0};
    }
    for (int index = 0; index < net->output_count; index++)
        net->outputs[index]->need.is_output = true;
    for (const weft_node *node = net->last; node; node = node->previous)
        pass_back(node);
}
