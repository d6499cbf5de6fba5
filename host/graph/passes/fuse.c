/* Fuses an elementwise op, with the chain that it has so far, into the node that makes one of its
 * inputs, where nothing else reads that. */
#include "graph/passes/pass.h"
#include "ops/core/fusion.h"

typedef struct {
    weft_node node;     /* the head, with the chain as it grows */
    weft_value *result; /* what the head made before */
    int result_index;   /* and its place among the chain's results */
    int first_readable; /* of the node's inputs, by the chain */
    int room;           /* for more of them */
    bool fits;
} fusion;

static int add_number(fusion *own, double number) {
    weft_epilogue *epilogue = &own->node.epilogue;
    own->fits &= epilogue->number_count < WEFT_EPILOGUE_NUMBERS;
    if (own->fits)
        epilogue->numbers[epilogue->number_count++] = (float)number;
    return epilogue->number_count - 1;
}

static weft_epilogue_operand operand_for(fusion *own, weft_value *value) {
    weft_node *node = &own->node;
    double number;
    if (value == own->result)
        return (weft_epilogue_operand){WEFT_FROM_RESULT, own->result_index};
    if (weft_is_number(value, &number))
        return (weft_epilogue_operand){WEFT_FROM_NUMBER, add_number(own, number)};
    for (int index = own->first_readable; index < node->input_count; index++)
        if (node->inputs[index] == value)
            return (weft_epilogue_operand){WEFT_FROM_INPUT, index};
    own->fits &= node->epilogue.input_count < own->room;
    if (own->fits) {
        node->inputs[node->input_count++] = value;
        node->epilogue.input_count++;
    }
    return (weft_epilogue_operand){WEFT_FROM_INPUT, node->input_count - 1};
}

static void add_step(fusion *own, weft_epilogue_step step) {
    weft_epilogue *epilogue = &own->node.epilogue;
    own->fits &= epilogue->step_count < WEFT_EPILOGUE_STEPS && !step.op->has_steps;
    if (own->fits)
        epilogue->steps[epilogue->step_count++] = step;
}

static bool has_parameter(const weft_op *op, int index) {
    return op->parameters && op->parameters[index].name;
}

static void add_op(fusion *own, weft_epilogue_step step, const weft_arguments *arguments) {
    step.first_parameter = own->node.epilogue.number_count;
    for (int index = 0; has_parameter(step.op, index); index++)
        if (step.op->parameters[index].kind == WEFT_REAL)
            add_number(own, arguments->lists[index].values[0]);
    add_step(own, step);
}

/* `shift` is the place that the follower's own result now has. */
static void add_old_step(fusion *own, const weft_node *follower, weft_epilogue_step step,
                         int shift) {
    const float *numbers = follower->epilogue.numbers;
    for (weft_epilogue_operand *operand = step.operands;
         operand < step.operands + step.op->most_inputs; operand++) {
        if (operand->source == WEFT_FROM_RESULT)
            operand->index += shift;
        else if (operand->source == WEFT_FROM_NUMBER)
            operand->index = add_number(own, numbers[operand->index]);
        else
            *operand = operand_for(own, follower->inputs[operand->index]);
    }
    numbers += step.first_parameter;
    step.first_parameter = own->node.epilogue.number_count;
    for (int index = 0; has_parameter(step.op, index); index++)
        if (step.op->parameters[index].kind == WEFT_REAL)
            add_number(own, *numbers++);
    add_step(own, step);
}

static void add_follower(fusion *own, const weft_node *follower) {
    const weft_epilogue *epilogue = &own->node.epilogue;
    weft_epilogue_step step = {follower->op};
    for (int index = 0; index < follower->op->most_inputs; index++)
        step.operands[index] = operand_for(own, follower->inputs[index]);
    add_op(own, step, &follower->arguments);
    if (follower->then)
        add_op(own,
               (weft_epilogue_step){follower->then, {{WEFT_FROM_RESULT, epilogue->step_count}}},
               &follower->then_arguments);
    int shift = epilogue->step_count;
    for (int index = 0; index < follower->epilogue.step_count; index++)
        add_old_step(own, follower, follower->epilogue.steps[index], shift);
}

static bool can_follow(const weft_node *node) {
    weft_call call;
    return !node->shuffle && weft_node_bind(node, &call) == WEFT_OK &&
           weft_fusion_can_follow(&call);
}

static bool combine(const weft_node *head, const weft_node *follower, fusion *own) {
    weft_call call;
    if (weft_node_bind(head, &call) != WEFT_OK || !weft_fusion_can_head(&call))
        return false;
    *own = (fusion){.node = *head,
                    .result = head->output,
                    .result_index = head->epilogue.step_count,
                    .first_readable = weft_fusion_can_follow(&call) ? 0 : call.input_count,
                    .room = weft_fusion_room(&call),
                    .fits = true};
    add_follower(own, follower);
    return own->fits;
}

/* A chain would leave out a rounding to halves. */
static bool is_only_for(const weft_value *value, const weft_node *follower) {
    int reads = 0;
    for (int index = 0; index < follower->input_count; index++)
        reads += follower->inputs[index] == value;
    return value->producer && value->readers == reads && weft_same_shape(value, follower->output) &&
           !value->producer->shuffle && !weft_node_rounds_to_halves(value->producer);
}

/* A product has room for an input only after a bias. */
static weft_status add_zero_bias(weft_net *net, weft_node *product) {
    const weft_shape *shape = weft_shape_of(product->output);
    int64_t channels = weft_shape_size_from_end(shape, product->op->channels_first ? 3 : 1);
    void *zeros;
    return weft_net_blank(net, WEFT_F32, WEFT_SHAPE(channels), &zeros,
                          &product->inputs[product->input_count++]);
}

static weft_status try_head(weft_net *net, weft_node *node, weft_node head, bool *is_fused) {
    fusion own;
    *is_fused = combine(&head, node, &own);
    if (!*is_fused && head.op->has_weights && head.input_count == 2 &&
        weft_is_float(head.inputs[0])) {
        WEFT_TRY(add_zero_bias(net, &head));
        *is_fused = combine(&head, node, &own);
    }
    return *is_fused ? weft_net_replace(net, node, &own.node) : WEFT_OK;
}

/* Of the heads that can follow in their turn, or of the others. */
static weft_status try_heads(weft_net *net, weft_node *node, bool are_followers, bool *is_fused) {
    for (int index = node->input_count - 1; index >= 0 && !*is_fused; index--) {
        const weft_value *value = node->inputs[index];
        if (is_only_for(value, node) && can_follow(value->producer) == are_followers)
            WEFT_TRY(try_head(net, node, *value->producer, is_fused));
    }
    return WEFT_OK;
}

/* The elementwise heads come first, since any other ends the search. */
weft_status weft_pass_fuse(weft_net *net, weft_node *node) {
    for (bool is_fused = true; is_fused && can_follow(node);) {
        is_fused = false;
        WEFT_TRY(try_heads(net, node, true, &is_fused));
        WEFT_TRY(try_heads(net, node, false, &is_fused));
    }
    return WEFT_OK;
}
