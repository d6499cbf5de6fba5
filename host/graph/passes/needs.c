/* Works out, from the last node to the first, the precision that each value's readers need of it.
 * At a `depth` of 0 the value may be stored as halves, and at 1 it must stay f32. A need flows back
 * to a node's inputs, and loses 1 at each GEMM, norm or attention, so a depth of 2 also keeps one
 * such op's inputs in f32. */
#include "graph/passes/needs.h"

#include <math.h>

#include "base/attention.h"
#include "base/integers.h"
#include "graph/passes/edit.h"

/* The need of a value that is rounded or compared. */
static const weft_need exact_need = {.depth = 1, .is_exact = true};

static void add_need(weft_need *need, weft_need more) {
    need->depth = (int)weft_max(need->depth, more.depth);
    need->is_exact |= more.is_exact;
}

/* What the op needs of its input number `operand`, whose `producer` may be NULL. A divisor that a
 * GEMM sums up, as attention's can be, may have rows whose every term is too small for a half, so
 * that GEMM's inputs stay f32 too. */
static weft_need need_of_operand(const weft_op *op, int operand, const weft_node *producer) {
    if (op->is_discontinuous)
        return exact_need;
    if (operand == 1 && strcmp(op->name, "div") == 0 && producer &&
        producer->op->family == WEFT_FAMILY_GEMM)
        return (weft_need){.depth = 2};
    return (weft_need){operand < WEFT_LENGTH(op->f32_depths) ? op->f32_depths[operand] : 0};
}

/* The node that counts as the producer of a step's operand, for need_of_operand(). If the step's
 * first operand is not an input of the node, as in x / (1 + exp(-x)), the step is a part of an
 * activation, and the node's own results count as having no producer. */
static const weft_node *producer_of(const weft_node *node, const weft_epilogue_step *step,
                                    int side) {
    weft_epilogue_operand operand = step->operands[side];
    if (operand.source == WEFT_FROM_INPUT)
        return node->inputs[operand.index]->producer;
    return step->operands[0].source == WEFT_FROM_INPUT ? node : NULL;
}

/* Follows the output's need back through the epilogue and the `then`. Returns the need of the op's
 * own result, and adds to `inputs` the needs of the inputs that the epilogue reads. */
static weft_need trace_epilogue(const weft_node *node, weft_need *inputs) {
    const weft_epilogue *epilogue = &node->epilogue;
    weft_need results[1 + WEFT_EPILOGUE_STEPS] = {0};
    add_need(&results[epilogue->step_count], node->output->need);
    if (!weft_is_float(node->output))
        add_need(&results[epilogue->step_count], exact_need);
    for (int index = epilogue->step_count - 1; index >= 0; index--) {
        const weft_epilogue_step *step = &epilogue->steps[index];
        for (int side = 0; side < step->op->most_inputs; side++) {
            weft_epilogue_operand operand = step->operands[side];
            if (operand.source == WEFT_FROM_NUMBER)
                continue;
            weft_need *need =
                (operand.source == WEFT_FROM_INPUT ? inputs : results) + operand.index;
            add_need(need, results[index + 1]);
            add_need(need, need_of_operand(step->op, side, producer_of(node, step, side)));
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

/* Whether the node's padding value, which is stored in the input's type, is too large for a
 * half. */
static bool pads_past_halves(const weft_node *node) {
    const weft_list *fill = weft_arguments_list(&node->arguments, "pad_value");
    return fill->count && isfinite(fill->values[0]) && fabs(fill->values[0]) > WEFT_LARGEST_HALF;
}

/* What the node needs of its first input, and of a residual, whatever its result needs. A run may
 * have shown that a norm magnifies the rounding of halves too much. */
static weft_need first_input_need(const weft_node *node) {
    if (node->op->family == WEFT_FAMILY_NORM && node->lacked_precision)
        return (weft_need){.depth = 2};
    return (weft_need){.depth = pads_past_halves(node)};
}

/* Whether the input must keep its type because it is moved into an output. That does not hold for
 * halves of which only a part goes to the output: they must stay free to be widened. */
static bool is_passed_to_output(const weft_node *node, const weft_value *input) {
    return node->output->need.is_output && weft_node_only_moves(node) &&
           (weft_value_type(input) == WEFT_F32 ||
            weft_value_count(input) <= weft_value_count(node->output));
}

/* Adds to the needs of the node's inputs. The need of its output must be complete. */
static void pass_back(const weft_node *node) {
    weft_need inputs[WEFT_KERNEL_INPUTS] = {0}, result = trace_epilogue(node, inputs);
    bool is_attention = node->op->family == WEFT_FAMILY_ATTENTION;
    if (node->op->family == WEFT_FAMILY_GEMM || node->op->family == WEFT_FAMILY_NORM ||
        is_attention)
        result = (weft_need){(int)weft_max(result.depth - 1, 0)};
    for (int index = 0; index <= node->op->adds_residual; index++)
        add_need(&inputs[index], first_input_need(node));
    /* A run has shown scores so large that the queries, the keys and the mask need all their
     * digits. ALiBi's mask, for one, grows with the position. */
    for (int index = 0; index <= WEFT_MASK && is_attention && node->lacked_precision; index++)
        add_need(&inputs[index], (weft_need){.depth = index != WEFT_VALUES});
    for (int index = 0; index < node->input_count; index++) {
        weft_need *need = &node->inputs[index]->need;
        add_need(need, inputs[index]);
        need->is_output |= is_passed_to_output(node, node->inputs[index]);
        /* The rest applies only to the op's own inputs, and not to the epilogue's. */
        if (index >= node->input_count - node->epilogue.input_count)
            continue;
        add_need(need, result);
        /* The node multiplies by a constant so large that an underflow in its inputs would show. */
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
    for (int index = 0; index < net->output_count; index++) {
        /* A later segment may compare or round whatever is handed over to it. */
        net->outputs[index]->need = net->handover ? exact_need : (weft_need){0};
        net->outputs[index]->need.is_output = true;
    }
    for (const weft_node *node = net->last; node; node = node->previous)
        pass_back(node);
}
