/* Searches back from a model's outputs for the nodes that are still to be translated. The search
 * stops at each tensor that has a value, and those values are the live ones. It gives the same
 * nodes at the end of one segment as at the start of the next. */
#include "import/onnx/translator.h"

typedef struct {
    const weft_onnx_translator *t;
    weft_onnx_remainder *remainder;
    bool *is_reached; /* by the tensors' numbers */
    const weft_onnx_node **stack;
    int stack_height;
} search;

/* Whether the next segment should translate the tensor's producer again. A constant that it took
 * over on the device could not be folded or packed, so only a short one is handed over. Even that
 * is not worth it if the model's inputs have no part in it. */
static bool is_made_again(const weft_onnx_translator *t, const weft_onnx_tensor *tensor,
                          const weft_value *value) {
    const weft_onnx_node *producer = tensor->producer;
    if (!value->is_constant || !producer || producer->loop)
        return tensor->constant.type != WEFT_DEFAULT_TYPE;
    return !weft_is_short(value) || t->nodes[producer->number].is_static;
}

static weft_live_value *add_live(search *state, const weft_onnx_tensor *tensor, weft_value *value) {
    weft_live_value *live = &state->remainder->live[state->remainder->live_count++];
    *live = (weft_live_value){tensor->number, value, .varies = tensor->varies};
    return live;
}

static void reach(search *state, const weft_onnx_tensor *tensor) {
    if (!tensor || state->is_reached[tensor->number])
        return;
    state->is_reached[tensor->number] = true;
    weft_value *value = state->t->values[tensor->number];
    const weft_onnx_node *producer = tensor->producer;
    if (value && !is_made_again(state->t, tensor, value)) {
        add_live(state, tensor, value);
    } else if (producer && !state->remainder->is_needed[producer->number]) {
        state->remainder->is_needed[producer->number] = true;
        state->stack[state->stack_height++] = producer;
    }
}

/* The rows of this segment's trips join those of the earlier ones between the segments. */
static void reach_stack(search *state, const weft_onnx_stack *stack) {
    weft_value *earlier = state->t->values[stack->earlier_rows.number];
    weft_value *rows = state->t->values[stack->rows.number];
    if (!earlier && !rows)
        return;
    weft_live_value *live = add_live(state, &stack->earlier_rows, earlier ? earlier : rows);
    live->is_stack = true;
    live->more_rows = earlier ? rows : NULL;
}

/* A later trip needs all that the body reads from outside, even what this trip is done with. */
static void reach_loop(search *state, const weft_onnx_loop *loop) {
    reach(state, &loop->goes_on);
    reach(state, loop->trip);
    for (int index = 0; index < loop->argument_count; index++)
        reach(state, loop->arguments[index]);
    for (int index = 0; index < loop->result_count; index++)
        reach(state, loop->results[index]);
    for (const weft_onnx_capture *capture = loop->captures; capture; capture = capture->next)
        reach(state, capture->tensor);
    for (int index = 0; index < loop->stack_count; index++)
        reach_stack(state, &loop->stacks[index]);
}

weft_status weft_onnx_find_remainder(const weft_onnx_translator *t,
                                     weft_onnx_remainder *remainder) {
    const weft_onnx_parsed_model *parsed = t->parsed;
    search state = {t, remainder};
    *remainder = (weft_onnx_remainder){0};
    WEFT_TRY_ALLOCATE(&t->net->heap, remainder->is_needed, parsed->node_count);
    WEFT_TRY_ALLOCATE(&t->net->heap, remainder->live, parsed->tensor_count);
    WEFT_TRY_ALLOCATE(&t->net->heap, state.is_reached, parsed->tensor_count);
    WEFT_TRY_ALLOCATE(&t->net->heap, state.stack, parsed->node_count);
    for (int index = 0; index < t->model->output_count; index++)
        reach(&state, parsed->outputs[index]);
    while (state.stack_height > 0) {
        const weft_onnx_node *node = state.stack[--state.stack_height];
        for (int index = 0; index < node->input_count; index++)
            reach(&state, node->inputs[index]);
        if (node->loop)
            reach_loop(&state, node->loop);
    }
    return WEFT_OK;
}
