/* What the stages of tuning a graph share: compiling it in a style (a layout of its feature maps,
 * with or without its steps' tunings), and timing whole runs against those of the untuned graph. */
#include "tuning/graph_tuner.h"

weft_status weft_graph_tuner_compile(weft_graph_tuner *graph_tuner, weft_style style,
                                     weft_executable **executable) {
    /* The tuner reads some steps' operands back from the device, so the weights must be there as
     * they were, and no other executable may overwrite the activations. */
    weft_compilation compilation = {
        .style = &style, .keeps_originals = true, .older = graph_tuner->untuned};
    return weft_segment_compile(graph_tuner->call, compilation, executable);
}

static weft_status queue_run(void *data, void *executable) {
    const weft_graph_tuner *graph_tuner = data;
    return weft_executable_run(executable, graph_tuner->call->inputs, graph_tuner->call->outputs);
}

weft_paired_timing weft_graph_tuner_paired_timing(weft_graph_tuner *graph_tuner) {
    return (weft_paired_timing){
        graph_tuner->call->graph->context, queue_run, graph_tuner, 1, {{graph_tuner->untuned}}};
}
