/* The `fuse` pass merges an elementwise node, the follower, into the epilogue of the head: a node
 * that computes one of the follower's inputs for no other reader. The follower's `then` (its
 * activation) and its own epilogue come along. An epilogue's result 0 is the head's, and result k
 * is that of its k-th step. Where the head's result was quantized, a step rounds it as storing it
 * did. ops/core/fusion.h says which ops can be heads and followers. */
#include "graph/passes/pass.h"
#include "ops/core/fusion.h"

/* A fused node while it is being built. */
typedef struct {
    weft_node node;     /* a copy of the head, whose epilogue grows */
    weft_value *result; /* the head's output before this fusion */
    int result_index;   /* that output's index among the epilogue's results */
    int first_readable; /* the first of the node's inputs that the epilogue may read */
    int room;           /* how many inputs the epilogue may add to the node */
    bool fits;          /* false once a limit on steps, numbers or inputs has been passed */
} fusion_draft;

/* Appends a constant to the epilogue's numbers, and returns its index. */
static int add_number(fusion_draft *draft, double number) {
    weft_epilogue *epilogue = &draft->node.epilogue;
    draft->fits &= epilogue->number_count < WEFT_EPILOGUE_NUMBERS;
    if (draft->fits)
        epilogue->numbers[epilogue->number_count++] = (float)number;
    return epilogue->number_count - 1;
}

/* How the epilogue reads one of the follower's inputs: as the head's result, as a number, or as an
 * input of the fused node, which is added if it is new. */
static weft_epilogue_operand operand_for(fusion_draft *draft, weft_value *value) {
    weft_node *node = &draft->node;
    double number;
    if (value == draft->result)
        return (weft_epilogue_operand){WEFT_FROM_RESULT, draft->result_index};
    if (weft_is_number(value, &number))
        return (weft_epilogue_operand){WEFT_FROM_NUMBER, add_number(draft, number)};
    for (int index = draft->first_readable; index < node->input_count; index++)
        if (node->inputs[index] == value)
            return (weft_epilogue_operand){WEFT_FROM_INPUT, index};
    draft->fits &= node->epilogue.input_count < draft->room &&
                   (weft_is_float(value) || node->op->family == WEFT_FAMILY_ELEMENTWISE);
    if (draft->fits) {
        node->inputs[node->input_count++] = value;
        node->epilogue.input_count++;
    }
    return (weft_epilogue_operand){WEFT_FROM_INPUT, node->input_count - 1};
}

static void add_step(fusion_draft *draft, weft_epilogue_step step) {
    weft_epilogue *epilogue = &draft->node.epilogue;
    draft->fits &= epilogue->step_count < WEFT_EPILOGUE_STEPS;
    if (draft->fits)
        epilogue->steps[epilogue->step_count++] = step;
}

static bool has_parameter(const weft_op *op, int index) {
    return op->parameters && op->parameters[index].name;
}

/* Appends a step, and puts its op's real parameters among the epilogue's numbers. */
static void add_op(fusion_draft *draft, weft_epilogue_step step, const weft_arguments *arguments) {
    step.first_parameter = draft->node.epilogue.number_count;
    for (int index = 0; has_parameter(step.op, index); index++)
        if (step.op->parameters[index].kind == WEFT_REAL)
            add_number(draft, arguments->lists[index].values[0]);
    add_step(draft, step);
}

/* Appends a step of the follower's own epilogue, with its operands renumbered. `shift` is the
 * index, in the new epilogue, of the result that was number 0 in the follower's. */
static void add_old_step(fusion_draft *draft, const weft_node *follower, weft_epilogue_step step,
                         int shift) {
    const float *numbers = follower->epilogue.numbers;
    for (weft_epilogue_operand *operand = step.operands;
         operand < step.operands + step.op->most_inputs; operand++) {
        if (operand->source == WEFT_FROM_RESULT)
            operand->index += shift;
        else if (operand->source == WEFT_FROM_NUMBER)
            operand->index = add_number(draft, numbers[operand->index]);
        else
            *operand = operand_for(draft, follower->inputs[operand->index]);
    }
    numbers += step.first_parameter;
    step.first_parameter = draft->node.epilogue.number_count;
    for (int index = 0; has_parameter(step.op, index); index++)
        if (step.op->parameters[index].kind == WEFT_REAL)
            add_number(draft, *numbers++);
    add_step(draft, step);
}

static void add_follower(fusion_draft *draft, const weft_node *follower) {
    const weft_epilogue *epilogue = &draft->node.epilogue;
    weft_epilogue_step step = {follower->op};
    for (int index = 0; index < follower->op->most_inputs; index++)
        step.operands[index] = operand_for(draft, follower->inputs[index]);
    add_op(draft, step, &follower->arguments);
    if (follower->then)
        add_op(draft,
               (weft_epilogue_step){follower->then, {{WEFT_FROM_RESULT, epilogue->step_count}}},
               &follower->then_arguments);
    int shift = epilogue->step_count;
    for (int index = 0; index < follower->epilogue.step_count; index++)
        add_old_step(draft, follower, follower->epilogue.steps[index], shift);
}

/* Makes the head compute its quantized result in f32, and appends the step that rounds it. */
static void add_rounding(fusion_draft *draft) {
    const weft_type_info *type = weft_type_of(weft_value_type(draft->result));
    weft_quantization quantization = draft->result->description.quantization;
    weft_epilogue_step step = {NULL, {{WEFT_FROM_RESULT, draft->result_index++}}};
    draft->fits &= weft_op_find("fake_quantize", &step.op) == WEFT_OK;
    step.operands[1] =
        (weft_epilogue_operand){WEFT_FROM_NUMBER, add_number(draft, quantization.scale)};
    step.first_parameter = add_number(draft, (double)(type->lowest - quantization.zero_point));
    add_number(draft, (double)(type->highest - quantization.zero_point));
    add_step(draft, step);
    /* An op that can only quantize gives way to the plain op that it computes by. */
    const weft_op *op = draft->node.op;
    if (op->arithmetic == WEFT_QUANTIZES)
        draft->fits &= weft_op_find(op->most_inputs == 1 ? "convert" : op->function,
                                    &draft->node.op) == WEFT_OK;
    draft->node.asked_type = WEFT_F32;
    draft->node.asked_quantization = (weft_quantization){0};
}

static bool can_follow(const weft_node *node) {
    weft_call call;
    return !node->shuffle && weft_node_bind(node, &call) == WEFT_OK &&
           weft_fusion_can_follow(&call);
}

/* Builds the fused node in `draft`. False if the two can't be fused. */
static bool combine(const weft_node *head, const weft_node *follower, fusion_draft *draft) {
    weft_call call;
    if (weft_node_bind(head, &call) != WEFT_OK || !weft_fusion_can_head(&call))
        return false;
    *draft = (fusion_draft){.node = *head,
                            .result = head->output,
                            .result_index = head->epilogue.step_count,
                            .first_readable = weft_fusion_can_follow(&call) ? 0 : call.input_count,
                            .room = weft_fusion_room(&call),
                            .fits = true};
    if (weft_has_scale(head->output))
        add_rounding(draft);
    add_follower(draft, follower);
    return draft->fits;
}

/* Whether the value's producer may be the follower's head: only the follower reads the value, and
 * does not broadcast it. A producer that rounds to halves on purpose is excluded, since an epilogue
 * computes in floats and would skip that rounding. */
static bool is_only_for(const weft_value *value, const weft_node *follower) {
    int reads = 0;
    for (int index = 0; index < follower->input_count; index++)
        reads += follower->inputs[index] == value;
    return value->producer && value->readers == reads && weft_same_shape(value, follower->output) &&
           !value->producer->shuffle && !weft_node_rounds_to_halves(value->producer);
}

/* A GEMM's kernel takes an epilogue's input only after a bias, so a layer with no bias gets one of
 * zeros. */
static weft_status add_zero_bias(weft_net *net, weft_node *product) {
    const weft_shape *shape = weft_shape_of(product->output);
    int64_t channels = weft_shape_size_from_end(shape, weft_op_channels_from_end(product->op));
    void *zeros;
    return weft_net_zeros(net, WEFT_F32, WEFT_SHAPE(channels), &zeros,
                          &product->inputs[product->input_count++]);
}

/* Replaces the node by its fusion with `head`, if they can be fused. A float layer with only x and
 * weights is tried again with a bias. */
static weft_status try_head(weft_net *net, weft_node *node, weft_node head, bool *is_fused) {
    fusion_draft draft;
    *is_fused = combine(&head, node, &draft);
    if (!*is_fused && head.op->has_weights && head.input_count == 2 &&
        weft_is_float(head.inputs[0])) {
        WEFT_TRY(add_zero_bias(net, &head));
        *is_fused = combine(&head, node, &draft);
    }
    return *is_fused ? weft_net_replace(net, node, &draft.node) : WEFT_OK;
}

/* Tries the producers of the node's inputs as its head, until one is fused. It tries only those
 * that could be followers themselves, or only the others, as `are_followers` says. */
static weft_status try_heads(weft_net *net, weft_node *node, bool are_followers, bool *is_fused) {
    for (int index = node->input_count - 1; index >= 0 && !*is_fused; index--) {
        const weft_value *value = node->inputs[index];
        if (is_only_for(value, node) && can_follow(value->producer) == are_followers)
            WEFT_TRY(try_head(net, node, *value->producer, is_fused));
    }
    return WEFT_OK;
}

/* Heads that can be followers are tried first, because the fused node can then be fused again. Any
 * other head ends the loop. */
weft_status weft_pass_fuse(weft_net *net, weft_node *node) {
    for (bool is_fused = true; is_fused && can_follow(node);) {
        is_fused = false;
        WEFT_TRY(try_heads(net, node, true, &is_fused));
        WEFT_TRY(try_heads(net, node, false, &is_fused));
    }
    return WEFT_OK;
}
