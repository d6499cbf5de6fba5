/* Translates a parsed ONNX model into a net. A node is translated after the producers of its
 * inputs, so the order of the file does not matter, and an If translates only the branch that it
 * takes. The search is depth-first, with the `waiter` links in place of a call stack. */
#include "import/onnx/op.h"

/* How far the translation of one node has come. */
typedef struct {
    enum { UNSEEN, WAITING, DONE } state;
    const weft_onnx_node *waiter; /* the node to return to once this one is done */
    int next_input;               /* the inputs before this one need no more waiting */
    /* The input that an If or a call passes on as its first output. For an If it is 0 until the
     * branch is chosen, and -1 if none can be. */
    int first_passed;
} progress;

typedef struct {
    weft_translation *translation;
    weft_value **values; /* by the tensors' numbers */
    progress *nodes;     /* by the nodes' numbers */
} translator;

/* A tensor's value in the net, or NULL if it has none. A weight joins the net at its first use. */
static weft_value *value_of(translator *t, weft_builder *b, const weft_onnx_tensor *tensor) {
    if (!tensor)
        return NULL;
    const weft_onnx_constant *constant = &tensor->constant;
    weft_value **value = &t->values[tensor->number];
    if (!*value && constant->type) {
        weft_value *created = weft_stored(b, constant->type, constant->shape, &constant->elements);
        *value = b->status ? NULL : created;
    }
    return *value;
}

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

/* Translates an ordinary node. If an input has no value, the outputs get none either. */
static void translate_op(translator *t, weft_builder *b, const weft_onnx_node *node) {
    int64_t input_slots = weft_max(node->input_count, WEFT_ONNX_MOST_NAMED_INPUTS);
    weft_value **inputs =
        weft_build_memory(b, input_slots + node->output_count, sizeof(weft_value *));
    if (!inputs)
        return;
    for (int index = 0; index < node->input_count; index++) {
        inputs[index] = value_of(t, b, node->inputs[index]);
        if (node->inputs[index] && !inputs[index])
            return;
    }
    weft_onnx_call call = {node,   node->input_count,    inputs[0],
                           inputs, inputs + input_slots, node->op->target_op};
    b->net->source = node->name;
    call_translation(b, &call);
    for (int index = 0; !b->status && index < node->output_count; index++)
        if (node->outputs[index])
            t->values[node->outputs[index]->number] = call.outputs[index];
}

/* Makes the node's inputs from `first` on its outputs. */
static void pass_on(translator *t, weft_builder *b, const weft_onnx_node *node, int first) {
    for (int index = 0; first >= 0 && index < node->output_count; index++)
        if (node->outputs[index])
            t->values[node->outputs[index]->number] = value_of(t, b, node->inputs[first + index]);
}

/* Returns the If's input at which the results of the chosen branch start, or -1 if the condition
 * has no value on the host. */
static int choose_branch(translator *t, weft_builder *b, const weft_onnx_node *node) {
    weft_value *condition = value_of(t, b, node->inputs[0]);
    bool holds = condition && weft_build_evaluate_number(b, condition, "a condition") != 0;
    return !condition || b->status ? -1 : holds ? 1 : 1 + node->output_count;
}

/* The next producer of the node's inputs before `end` that is not translated yet, or NULL. */
static const weft_onnx_node *first_needed(translator *t, const weft_onnx_node *node, int end) {
    for (int *next = &t->nodes[node->number].next_input; *next < end; ++*next) {
        const weft_onnx_node *producer = node->inputs[*next] ? node->inputs[*next]->producer : NULL;
        if (producer && t->nodes[producer->number].state != DONE)
            return producer;
    }
    return NULL;
}

/* Translates the node and returns NULL, or returns a node that must be translated first. */
static const weft_onnx_node *advance(translator *t, weft_builder *b, const weft_onnx_node *node) {
    progress *node_progress = &t->nodes[node->number];
    /* An If waits first for its condition, and then only for the results of the chosen branch. */
    bool is_if = node->role == WEFT_ONNX_IF;
    const weft_onnx_node *needed = first_needed(t, node, is_if ? 1 : node->input_count);
    if (is_if && !needed && node_progress->first_passed == 0)
        node_progress->next_input = node_progress->first_passed = choose_branch(t, b, node);
    if (is_if && !needed && node_progress->first_passed > 0)
        needed = first_needed(t, node, node_progress->first_passed + node->output_count);
    if (needed)
        return needed;
    if (node->role == WEFT_ONNX_OP)
        translate_op(t, b, node);
    else if (node->role != WEFT_ONNX_UNSUPPORTED)
        pass_on(t, b, node, node_progress->first_passed);
    return NULL;
}

/* Translates the node and every node that it depends on. */
static weft_status translate_from(translator *t, const weft_onnx_node *node) {
    while (node && t->nodes[node->number].state != DONE) {
        progress *node_progress = &t->nodes[node->number];
        node_progress->state = WAITING;
        weft_builder b = weft_builder_on(t->translation->net);
        const weft_onnx_node *needed = advance(t, &b, node);
        WEFT_TRY(weft_translation_note(t->translation, node->op_name, node->name, b.status));
        if (needed && t->nodes[needed->number].state == WAITING)
            return WEFT_REFUSE("node %s depends on its own output", needed->name);
        if (needed)
            t->nodes[needed->number].waiter = node;
        else
            node_progress->state = DONE;
        node = needed ? needed : node_progress->waiter;
    }
    return WEFT_OK;
}

weft_status weft_onnx_translate(const weft_model *model, weft_translation *translation) {
    const weft_onnx_parsed_model *parsed = model->content;
    weft_builder b = weft_builder_on(translation->net);
    translator t = {translation};
    t.values = weft_build_memory(&b, parsed->tensor_count, sizeof(weft_value *));
    t.nodes = weft_build_memory(&b, parsed->node_count, sizeof(progress));
    WEFT_TRY(b.status);
    for (int index = 0; index < model->input_count; index++)
        t.values[index] = translation->inputs[index];
    for (const weft_onnx_node *node = parsed->first; node && !node->is_nested; node = node->next)
        WEFT_TRY(translate_from(&t, node));
    for (int index = 0; index < model->output_count; index++)
        translation->outputs[index] = value_of(&t, &b, parsed->outputs[index]);
    return b.status;
}
