/* Passes a translation from one segment to the next (graph/ir/handover.h). Nodes are translated in
 * the file's order, so all there is to pass on is how far each subgraph has come, and the tensors
 * that the nodes from there on read. A subgraph's place is handed over as one more constant, under
 * the key after those of its tensors. */
#include "graph/ir/handover.h"
#include "import/tflite/translator.h"

typedef struct {
    weft_tflite_translator *t;
    weft_builder b;
    bool *is_dealt_with; /* by the tensors' keys */
    weft_live_value *live;
    int live_count;
} sender;

static int key_of_place(const weft_tflite_subgraph *graph) {
    return graph->first_key + graph->tensor_count;
}

/* A weight, or what follows from weights alone, is not handed over but made again, since it could
 * not be folded or packed if it came as an input. */
static void keep(sender *state, const weft_tflite_subgraph *graph, int number, bool varies) {
    if (number < 0 || state->is_dealt_with[graph->first_key + number])
        return;
    state->is_dealt_with[graph->first_key + number] = true;
    weft_permuted x = *weft_tflite_slot(state->t, graph, number);
    if (!x.held || (x.held->is_constant && graph->tensors[number].is_static))
        return;
    weft_value *value = weft_in_model_order(&state->b, x);
    value->is_awaited |= x.held->is_awaited;
    state->live[state->live_count++] = (weft_live_value){graph->first_key + number, value, varies};
}

static void keep_all(sender *state, const weft_tflite_subgraph *graph,
                     weft_flatbuffer_vector numbers) {
    for (int index = 0; index < numbers.count; index++)
        keep(state, graph, weft_tflite_number_at(numbers, index), false);
}

/* A loop that the host only interrupts goes on being unrolled, so its counters stay on the host. */
static void keep_subgraph(sender *state, const weft_tflite_subgraph *graph, int next_node) {
    for (int index = 0; graph->call && index < graph->inputs.count; index++) {
        int number = weft_tflite_number_at(graph->inputs, index);
        state->is_dealt_with[graph->first_key + number] |= weft_tflite_is_borrowed(graph, index);
        keep(state, graph, number, !state->t->is_too_long);
    }
    for (int index = next_node; index < graph->node_count; index++)
        keep_all(state, graph, graph->nodes[index].inputs);
    keep_all(state, graph, graph->outputs);
    weft_value *place = weft_scalar(&state->b, WEFT_I32, next_node);
    place->is_awaited = true;
    state->live[state->live_count++] = (weft_live_value){key_of_place(graph), place};
}

weft_status weft_tflite_hand_over(weft_tflite_translator *t) {
    sender state = {t, weft_builder_on(t->net)};
    state.is_dealt_with = weft_build_memory(&state.b, t->main_graph->key_count, sizeof(bool));
    state.live = weft_build_memory(&state.b, t->main_graph->key_count, sizeof *state.live);
    WEFT_TRY(state.b.status);
    for (const weft_tflite_subgraph *graph = t->main_graph; graph; graph = graph->next)
        if (t->subgraphs[graph->number].is_under_way)
            keep_subgraph(&state, graph, t->subgraphs[graph->number].next_node);
    WEFT_TRY(state.b.status);
    return weft_net_hand_over(t->net, state.live, state.live_count);
}

static void make_static_tensors(weft_tflite_translator *t, weft_builder *b,
                                const weft_tflite_subgraph *graph, int next_node) {
    for (const weft_tflite_node *node = graph->nodes; node < graph->nodes + next_node; node++) {
        int first = weft_tflite_number_at(node->outputs, 0);
        if (node->is_static && !weft_tflite_slot(t, graph, first)->held)
            weft_tflite_translate_op(t, b, graph, node);
    }
}

/* A subgraph comes after its caller in the list, so what it borrows is there by then. */
weft_status weft_tflite_take_over(weft_tflite_translator *t) {
    weft_builder b = weft_builder_on(t->net);
    weft_value **values = weft_build_memory(&b, t->main_graph->key_count, sizeof(weft_value *));
    WEFT_TRY(b.status);
    WEFT_TRY(weft_net_take_over(t->net, values));
    for (int key = 0; key < t->main_graph->key_count; key++)
        t->values[key] = weft_from_model_order(values[key]);
    for (const weft_tflite_subgraph *graph = t->main_graph; graph; graph = graph->next) {
        weft_value *place = values[key_of_place(graph)];
        if (!place)
            continue;
        int next_node = (int)weft_build_evaluate_number(&b, place, "a place");
        t->subgraphs[graph->number] = (weft_tflite_progress){true, next_node};
        if (graph->call)
            weft_tflite_borrow_inputs(t, &b, graph);
        make_static_tensors(t, &b, graph, next_node);
    }
    return b.status;
}
