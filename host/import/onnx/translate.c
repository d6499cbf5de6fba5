/* Walks a program's nodes into a net. A node waits for the nodes that it needs, so their order in
 * the file does not matter, and of an If only the branch that is taken is walked. */
#include "import/onnx/op.h"

typedef struct {
    enum { UNSEEN, WAITING, DONE } state;
    const weft_onnx_node *waiter;
    int next_input;
    int first_passed; /* the input that an If or a call passes on as its first output; -1: none */
} progress;

typedef struct {
    weft_translation *translation;
    weft_value **values; /* by the tensors' numbers */
    progress *nodes;
} translator;

static weft_value *value_of(translator *w, weft_builder *b, const weft_onnx_tensor *tensor) {
    if (!tensor)
        return NULL;
    const weft_onnx_constant *constant = &tensor->constant;
    weft_value **value = &w->values[tensor->number];
    if (!*value && constant->type) {
        weft_value *made = weft_borrowed(b, constant->type, constant->shape, constant->data);
        *value = b->status ? NULL : made;
    }
    return *value;
}

static void run_op(weft_builder *b, weft_onnx_call *call) {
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

static void translate_op(translator *w, weft_builder *b, const weft_onnx_node *node) {
    int64_t room = weft_max(node->input_count, WEFT_ONNX_MOST_NAMED_INPUTS);
    weft_value **inputs = weft_build_memory(b, room + node->output_count, sizeof(weft_value *));
    if (!inputs)
        return;
    for (int index = 0; index < node->input_count; index++) {
        inputs[index] = value_of(w, b, node->inputs[index]);
        if (node->inputs[index] && !inputs[index])
            return;
    }
    weft_onnx_call call = {node,   node->input_count, inputs[0],
                           inputs, inputs + room,     node->op->target_op};
    b->net->source = node->name;
    run_op(b, &call);
    for (int index = 0; !b->status && index < node->output_count; index++)
        if (node->outputs[index])
            w->values[node->outputs[index]->number] = call.outputs[index];
}

static void pass_on(translator *w, weft_builder *b, const weft_onnx_node *node, int first) {
    for (int index = 0; first >= 0 && index < node->output_count; index++)
        if (node->outputs[index])
            w->values[node->outputs[index]->number] = value_of(w, b, node->inputs[first + index]);
}

static int choose_branch(translator *w, weft_builder *b, const weft_onnx_node *node) {
    weft_value *condition = value_of(w, b, node->inputs[0]);
    bool holds = condition && weft_build_know_number(b, condition, "a condition") != 0;
    return !condition || b->status ? -1 : holds ? 1 : 1 + node->output_count;
}

static const weft_onnx_node *first_needed(translator *w, const weft_onnx_node *node, int end) {
    for (int *next = &w->nodes[node->number].next_input; *next < end; ++*next) {
        const weft_onnx_node *producer = node->inputs[*next] ? node->inputs[*next]->producer : NULL;
        if (producer && w->nodes[producer->number].state != DONE)
            return producer;
    }
    return NULL;
}

/* Translates the node, or gives one that must be translated first. */
static const weft_onnx_node *advance(translator *w, weft_builder *b, const weft_onnx_node *node) {
    progress *own = &w->nodes[node->number];
    bool is_if = node->role == WEFT_ONNX_IF;
    const weft_onnx_node *needed = first_needed(w, node, is_if ? 1 : node->input_count);
    if (is_if && !needed && own->first_passed == 0)
        own->next_input = own->first_passed = choose_branch(w, b, node);
    if (is_if && !needed && own->first_passed > 0)
        needed = first_needed(w, node, own->first_passed + node->output_count);
    if (needed)
        return needed;
    if (node->role == WEFT_ONNX_OP)
        translate_op(w, b, node);
    else if (node->role != WEFT_ONNX_UNSUPPORTED)
        pass_on(w, b, node, own->first_passed);
    return NULL;
}

static weft_status translate_from(translator *w, const weft_onnx_node *node) {
    while (node && w->nodes[node->number].state != DONE) {
        progress *own = &w->nodes[node->number];
        own->state = WAITING;
        weft_builder b = weft_builder_on(w->translation->net);
        const weft_onnx_node *needed = advance(w, &b, node);
        WEFT_TRY(weft_translation_note(w->translation, node->op_name, node->name, b.status));
        if (needed && w->nodes[needed->number].state == WAITING)
            return WEFT_REFUSE("node %s depends on its own output", needed->name);
        if (needed)
            w->nodes[needed->number].waiter = node;
        else
            own->state = DONE;
        node = needed ? needed : own->waiter;
    }
    return WEFT_OK;
}

weft_status weft_onnx_translate(const weft_model *model, weft_translation *translation) {
    const weft_onnx_parsed_model *parsed = model->content;
    weft_builder b = weft_builder_on(translation->net);
    translator w = {translation};
    w.values = weft_build_memory(&b, parsed->tensor_count, sizeof(weft_value *));
    w.nodes = weft_build_memory(&b, parsed->node_count, sizeof(progress));
    WEFT_TRY(b.status);
    for (int index = 0; index < model->input_count; index++)
        w.values[index] = translation->inputs[index];
    for (const weft_onnx_node *node = parsed->first; node && !node->is_nested; node = node->next)
        WEFT_TRY(translate_from(&w, node));
    for (int index = 0; index < model->output_count; index++)
        translation->outputs[index] = value_of(&w, &b, parsed->outputs[index]);
    return b.status;
}
