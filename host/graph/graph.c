/* Creates and releases a graph, checks the tensors that a caller gives it, and works out its
 * outputs' shapes and types without running it. A graph's `source` is the callback that builds its
 * net, from a model or from recorded op calls. */
#include <stdlib.h>

#include "graph/ir/constants.h"
#include "graph/state.h"
#include "runtime/memory/aliases.h"

weft_status weft_graph_from_source(weft_context *context, const weft_graph_options *options,
                                   weft_graph_source source, weft_graph **graph) {
    weft_pass_options passes;
    weft_graph *made = NULL;
    weft_status status = context && graph
                             ? weft_passes_choose(options, &passes)
                             : WEFT_REFUSE("the context or the place for the graph is NULL");
    if (!status)
        status = weft_fork_check();
    if (!status && !(made = malloc(sizeof *made)))
        status = WEFT_NO_HOST_MEMORY();
    if (graph)
        *graph = made;
    if (status) {
        source.release(source.data);
        return status;
    }
    *made = (weft_graph){context, passes, source, .most_calls = WEFT_MOST_SEGMENT_CALLS};
    weft_context_lock(context);
    context->references++;
    weft_context_unlock(context);
    return WEFT_OK;
}

void weft_graph_release(weft_graph *graph) {
    if (!graph || weft_is_forked)
        return;
    weft_graph_release_segments(graph);
    weft_facts_clear(&graph->facts);
    free((void *)graph->outputs);
    free(graph->steps);
    graph->source.release(graph->source.data);
    weft_context_release(graph->context);
    free(graph);
}

weft_status weft_graph_check_counts(const weft_graph *graph, const void *inputs, int input_count,
                                    const void *outputs, int output_count) {
    if (!graph || (!inputs && input_count > 0) || !outputs)
        return WEFT_REFUSE("the graph, its inputs or its outputs are NULL");
    const weft_graph_source *source = &graph->source;
    if (input_count != source->input_count || output_count != source->output_count)
        return WEFT_REFUSE("the graph's inputs and outputs number %d and %d, not %d and %d",
                           source->input_count, source->output_count, input_count, output_count);
    return WEFT_OK;
}

/* Refuses a tensor that is NULL, is of another context, or has no data, as the symbolic tensors of
 * a recording have none. */
static weft_status check_tensor(const weft_graph *graph, const char *role, int index,
                                const weft_tensor *tensor) {
    if (!tensor)
        return WEFT_REFUSE("%s %d is NULL", role, index + 1);
    if (tensor->context != graph->context)
        return WEFT_REFUSE("%s %d is of another context than the graph", role, index + 1);
    return weft_tensor_check_has_data(tensor);
}

/* Refuses an output that overlaps one of the `others`. Two parts of one image count as overlapping,
 * since a kernel can't both read and write one image. */
static weft_status check_no_overlap(const weft_tensor *output, int index, const char *role,
                                    weft_tensor *const *others, int count) {
    for (int place = 0; place < count; place++) {
        const weft_tensor *other = others[place];
        if (other &&
            ((weft_tensor_shares_buffer(output, other) && weft_buffer_is_image(output->buffer)) ||
             weft_tensors_may_overlap(output, other)))
            return WEFT_REFUSE("output %d overlaps %s %d; write it to another tensor", index + 1,
                               role, place + 1);
    }
    return WEFT_OK;
}

weft_status weft_graph_check_tensors(const weft_graph *graph, weft_tensor *const *inputs,
                                     weft_tensor *const *outputs) {
    WEFT_TRY(weft_fork_check());
    for (int index = 0; index < graph->source.input_count; index++)
        WEFT_TRY(check_tensor(graph, "input", index, inputs[index]));
    for (int index = 0; outputs && index < graph->source.output_count; index++) {
        if (!outputs[index])
            continue;
        WEFT_TRY(check_tensor(graph, "output", index, outputs[index]));
        WEFT_TRY(weft_tensor_check_writable(outputs[index]));
        WEFT_TRY(
            check_no_overlap(outputs[index], index, "input", inputs, graph->source.input_count));
        WEFT_TRY(check_no_overlap(outputs[index], index, "output", outputs, index));
    }
    return WEFT_OK;
}

/* The outputs' descriptions come from a cached executable for those inputs, or else from a net that
 * is built only for this. */
static weft_status infer_first(weft_segment_call *call, weft_description *outputs,
                               bool *has_segments) {
    int count = call->graph->source.output_count;
    weft_executable **cached;
    WEFT_TRY(weft_segment_find_in_cache(call, &cached));
    if (*cached) {
        *has_segments = (*cached)->handover != NULL;
        if (!*has_segments)
            memcpy(outputs, (*cached)->results, (size_t)count * sizeof *outputs);
        return WEFT_OK;
    }
    weft_net *net;
    WEFT_TRY(weft_segment_record(call, &net));
    *has_segments = net->handover != NULL;
    for (int index = 0; !*has_segments && index < count; index++)
        outputs[index] = net->outputs[index]->description;
    weft_net_release(net);
    return WEFT_OK;
}

weft_status weft_graph_infer_ahead(weft_graph *graph, weft_tensor *const *inputs,
                                   weft_description *outputs, bool *has_segments) {
    WEFT_TRY(weft_graph_check_tensors(graph, inputs, NULL));
    weft_segment_call call = {graph, &graph->first, .input_count = graph->source.input_count,
                              .inputs = inputs};
    weft_status status = infer_first(&call, outputs, has_segments);
    free(call.readings);
    return status;
}

static weft_status run_up_to_last(weft_segment_call *call, void *outputs) {
    if (!call->is_last)
        return weft_segment_run(call);
    memcpy(outputs, call->segment->executable->results,
           (size_t)call->output_count * sizeof(weft_description));
    return WEFT_OK;
}

weft_status weft_graph_infer(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                             weft_description *outputs, int output_count) {
    bool has_segments;
    WEFT_TRY(weft_graph_check_counts(graph, inputs, input_count, outputs, output_count));
    WEFT_TRY(weft_graph_infer_ahead(graph, inputs, outputs, &has_segments));
    return has_segments ? weft_graph_rehearse(graph, inputs, NULL, run_up_to_last, outputs)
                        : WEFT_OK;
}
