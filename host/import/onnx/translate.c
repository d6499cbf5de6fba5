/* Translates a parsed ONNX model into a net. A node is translated after the producers of its
 * inputs, so the order of the file does not matter, and an If translates only the branch that it
 * takes. The search is depth-first, with the `waiter` links in place of a call stack.
 *
 * A node that needs numbers from the device is left for the next segment, with all that depends on
 * it. The other nodes are translated, and the net hands over what is live. */
#include "import/onnx/translator.h"

/* Calls the translation in the op's row. As the row's `types` ask, it first refuses a first input
 * that is not a float, or converts one of halves to f32 and the result back. */
static void call_translation(weft_builder *b, weft_onnx_call *call) {
    const weft_onnx_op *op = call->node->op;
    weft_onnx_types types = call->x ? op->types : WEFT_ONNX_ANY;
    if (types != WEFT_ONNX_ANY && !weft_is_float(call->x)) {
        WEFT_LACKING(b, "an input of %s", weft_type_of(weft_value_type(call->x))->name);
        return;
    }
    bool widens = types == WEFT_ONNX_WIDENED && weft_value_type(call->x) == WEFT_F16;
    if (widens)
        call->x = call->inputs[0] = weft_as_type(b, call->x, WEFT_F32);
    if (b->status)
        return;
    weft_value *y = op->translate(b, call);
    call->outputs[0] = widens ? weft_as_result_type(b, y, WEFT_F16) : y;
    for (int index = 1; index < call->node->output_count; index++)
        if (weft_onnx_output_is_read(call, index) && !call->outputs[index])
            WEFT_LACKING(b, "its output %d", index + 1);
}

/* Whether the node has given only constants, and has read only weights and static nodes. */
static bool is_static(const weft_onnx_translator *t, const weft_onnx_node *node) {
    for (int index = 0; index < node->input_count; index++) {
        const weft_onnx_tensor *input = node->inputs[index];
        if (input && !input->constant.type &&
            !(input->producer && t->nodes[input->producer->number].is_static))
            return false;
    }
    for (int index = 0; index < node->output_count; index++) {
        const weft_value *output =
            node->outputs[index] ? t->values[node->outputs[index]->number] : NULL;
        if (output && !output->is_constant)
            return false;
    }
    return true;
}

/* Translates an ordinary node. If an input has no value, the outputs get none either. */
static void translate_op(weft_onnx_translator *t, weft_builder *b, const weft_onnx_node *node) {
    int64_t input_slots = weft_max(node->input_count, WEFT_ONNX_MOST_NAMED_INPUTS);
    weft_value **inputs =
        weft_build_memory(b, input_slots + node->output_count, sizeof(weft_value *));
    if (!inputs)
        return;
    for (int index = 0; index < node->input_count; index++) {
        inputs[index] = weft_onnx_value_of(t, b, node->inputs[index]);
        if (node->inputs[index] && !inputs[index])
            return;
    }
    weft_onnx_call call = {node,   node->input_count,    inputs[0],
                           inputs, inputs + input_slots, node->op->target_op};
    b->net->source = node->name;
    call_translation(b, &call);
    if (b->status) {
        /* The translation may have replaced its inputs with values of its own. */
        for (int index = 0; index < node->input_count; index++)
            inputs[index] = weft_onnx_value_of(t, b, node->inputs[index]);
        weft_build_await(b, inputs, node->input_count);
        return;
    }
    for (int index = 0; index < node->output_count; index++)
        if (node->outputs[index])
            t->values[node->outputs[index]->number] = call.outputs[index];
    t->nodes[node->number].is_static = is_static(t, node);
}

/* Makes the node's inputs from `first` on its outputs. An output that an earlier segment has handed
 * over keeps its value, since its input may be gone. */
static void pass_on(weft_onnx_translator *t, weft_builder *b, const weft_onnx_node *node,
                    int first) {
    for (int index = 0; first >= 0 && index < node->output_count; index++)
        if (node->outputs[index] && !t->values[node->outputs[index]->number])
            t->values[node->outputs[index]->number] =
                weft_onnx_value_of(t, b, node->inputs[first + index]);
}

/* Returns the If's input at which the results of the chosen branch start, or -1 if the condition
 * has no value on the host. */
static int choose_branch(weft_onnx_translator *t, weft_builder *b, const weft_onnx_node *node) {
    weft_value *condition = weft_onnx_value_of(t, b, node->inputs[0]);
    bool holds = condition && weft_build_evaluate_number(b, condition, "a condition") != 0;
    if (!condition || weft_build_await(b, &condition, 1) || b->status)
        return -1;
    return holds ? 1 : 1 + node->output_count;
}

/* Translates the node and returns NULL, or returns a node that must be translated first. */
static const weft_onnx_node *advance(weft_onnx_translator *t, weft_builder *b,
                                     const weft_onnx_node *node) {
    weft_onnx_progress *progress = &t->nodes[node->number];
    /* An If waits first for its condition, and then only for the results of the chosen branch. */
    bool is_if = node->role == WEFT_ONNX_IF;
    const weft_onnx_node *needed = weft_onnx_first_needed(t, node->inputs, &progress->next_input,
                                                          is_if ? 1 : node->input_count);
    if (is_if && !needed && progress->first_passed == 0)
        progress->next_input = progress->first_passed = choose_branch(t, b, node);
    if (is_if && !needed && progress->first_passed > 0)
        needed = weft_onnx_first_needed(t, node->inputs, &progress->next_input,
                                        progress->first_passed + node->output_count);
    if (needed)
        return needed;
    if (node->role == WEFT_ONNX_LOOP)
        return weft_onnx_advance_loop(t, b, node);
    if (node->role == WEFT_ONNX_OP)
        translate_op(t, b, node);
    else if (node->role != WEFT_ONNX_UNSUPPORTED)
        pass_on(t, b, node, progress->first_passed);
    return NULL;
}

/* Translates the node and every node that it depends on. */
static weft_status translate_from(weft_onnx_translator *t, weft_translation *translation,
                                  const weft_onnx_node *node) {
    while (node && t->nodes[node->number].state != WEFT_ONNX_DONE) {
        weft_onnx_progress *progress = &t->nodes[node->number];
        progress->state = WEFT_ONNX_WAITING;
        weft_builder b = weft_builder_on(t->net);
        const weft_onnx_node *needed = advance(t, &b, node);
        WEFT_TRY(weft_translation_note(translation, node->op_name, node->name, b.status));
        if (needed && t->nodes[needed->number].state == WEFT_ONNX_WAITING)
            return WEFT_REFUSE("node %s depends on its own output", needed->name);
        if (needed)
            t->nodes[needed->number].waiter = node;
        else
            progress->state = WEFT_ONNX_DONE;
        node = needed ? needed : progress->waiter;
    }
    return WEFT_OK;
}

weft_status weft_onnx_translate(const weft_model *model, weft_translation *translation) {
    const weft_onnx_parsed_model *parsed = model->content;
    weft_net *net = translation->net;
    weft_builder b = weft_builder_on(net);
    weft_onnx_translator t = {model, parsed, net};
    t.values = weft_build_memory(&b, parsed->tensor_count, sizeof(weft_value *));
    t.nodes = weft_build_memory(&b, parsed->node_count, sizeof(weft_onnx_progress));
    WEFT_TRY(b.status);
    for (int index = 0; index < model->input_count; index++)
        t.values[index] = translation->inputs[index];
    weft_onnx_remainder remainder = {0};
    if (net->takeover) {
        WEFT_TRY(weft_net_take_over(net, t.values));
        WEFT_TRY(weft_onnx_find_remainder(&t, &remainder));
    }
    for (const weft_onnx_node *node = parsed->first; node && !node->is_nested; node = node->next)
        if (!remainder.is_needed || remainder.is_needed[node->number])
            WEFT_TRY(translate_from(&t, translation, node));
    bool is_complete = true;
    for (int index = 0; index < model->output_count; index++)
        if (!(translation->outputs[index] = weft_onnx_value_of(&t, &b, parsed->outputs[index])))
            is_complete = false;
    if (b.status || is_complete || !net->fetch || translation->unsupported->first)
        return b.status;
    WEFT_TRY(weft_onnx_find_remainder(&t, &remainder));
    return weft_net_hand_over(net, remainder.live, remainder.live_count);
}
