/* Checks the tensors that a caller gives a graph. */
#include "graph/state.h"
#include "runtime/memory/aliases.h"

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
 * since a kernel can't both read and write one image. With `may_be_one`, it may be one of them. */
static weft_status check_no_overlap(const weft_tensor *output, int index, const char *role,
                                    weft_tensor *const *others, int count, bool may_be_one) {
    for (int place = 0; place < count; place++) {
        const weft_tensor *other = others[place];
        if (may_be_one && weft_tensors_are_same(output, other))
            may_be_one = false;
        else if (other && ((weft_tensor_shares_buffer(output, other) &&
                            weft_buffer_is_image(output->buffer)) ||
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
        WEFT_TRY(weft_tensor_make_writable(outputs[index]));
        /* Only the net tells whether an output can update that input in place. */
        WEFT_TRY(check_no_overlap(outputs[index], index, "input", inputs, graph->source.input_count,
                                  true));
        WEFT_TRY(check_no_overlap(outputs[index], index, "output", outputs, index, false));
    }
    return WEFT_OK;
}
