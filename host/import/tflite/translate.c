/* Translates a parsed TensorFlow Lite model into a net, node by node in the file's order. */
#include "import/tflite/translator.h"

/* Translates nodes until the main subgraph ends, or one must wait. A trial has no next segment, so
 * it passes over such a node, and tries whatever does not depend on it. */
static weft_status translate_nodes(weft_tflite_translator *t, weft_translation *translation) {
    for (const weft_tflite_subgraph *graph = t->main_graph, *inner; graph;) {
        weft_tflite_progress *progress = &t->subgraphs[graph->number];
        if (progress->next_node == graph->node_count) {
            graph = graph->caller;
            continue;
        }
        const weft_tflite_node *node = &graph->nodes[progress->next_node];
        weft_builder b = weft_builder_on(t->net);
        inner = node->op && node->subgraphs[0] ? weft_tflite_advance(t, &b, graph, node) : NULL;
        if (node->op && !node->subgraphs[0])
            weft_tflite_translate_op(t, &b, graph, node);
        WEFT_TRY(weft_translation_note(translation, node->op_name, node->name, b.status));
        t->visits++;
        if (t->must_wait && t->net->fetch)
            break;
        t->must_wait = false;
        progress->next_node += !inner;
        graph = inner ? inner : graph;
    }
    return WEFT_OK;
}

/* An input may come as plain bytes, so it is given the scale that the file declares. */
static void set_inputs(weft_tflite_translator *t, weft_builder *b, const weft_model *model,
                       weft_value *const *inputs) {
    const weft_tflite_subgraph *graph = t->main_graph;
    t->subgraphs[0].is_under_way = true;
    for (int index = 0; index < model->input_count; index++) {
        int number = weft_tflite_number_at(graph->inputs, index);
        b->net->source = model->inputs[index].name;
        if (inputs[index])
            *weft_tflite_slot(t, graph, number) = weft_from_model_order(
                weft_relabelled(b, inputs[index], graph->tensors[number].quantization));
    }
}

weft_status weft_tflite_translate(const weft_model *model, weft_translation *translation) {
    const weft_tflite_subgraph *graph = model->content;
    weft_net *net = translation->net;
    weft_builder b = weft_builder_on(net);
    weft_tflite_translator t = {graph, net};
    t.values = weft_build_memory(&b, graph->key_count, sizeof *t.values);
    t.subgraphs = weft_build_memory(&b, graph->subgraph_count, sizeof *t.subgraphs);
    WEFT_TRY(b.status);
    if (net->takeover)
        WEFT_TRY(weft_tflite_take_over(&t));
    else
        set_inputs(&t, &b, model, translation->inputs);
    WEFT_TRY(b.status);
    WEFT_TRY(translate_nodes(&t, translation));
    for (int index = 0; !t.must_wait && index < model->output_count; index++) {
        weft_permuted y =
            weft_tflite_value_of(&t, &b, graph, weft_tflite_number_at(graph->outputs, index));
        net->source = model->outputs[index].name;
        translation->outputs[index] = y.held ? weft_in_model_order(&b, y) : NULL;
    }
    if (b.status || !t.must_wait || !net->fetch || translation->unsupported->first)
        return b.status;
    return weft_tflite_hand_over(&t);
}
