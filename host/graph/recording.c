/* Builds a graph from ordinary op calls. weft_graph_input() gives a symbolic tensor, which has no
 * memory, and weft_run() sends each call on such a tensor to record() below. That checks the call,
 * and adds it to the graph's pattern. */
#include <stdlib.h>

#include "graph/pattern.h"
#include "graph/state.h"
#include "ops/core/bind.h"

/* A recording lives until its graph and its last symbolic tensor are released. Each of those holds
 * a reference to the recorder's buffer. */
typedef struct {
    weft_recorder recorder; /* first, so that the two have one address */
    weft_context *context;
    weft_pattern pattern;
    bool is_closed; /* the graph has been compiled or released, and takes no more calls */
} graph_recording;

static void release(weft_recorder *recorder) {
    graph_recording *recording = (graph_recording *)recorder;
    weft_net_release(recording->pattern.example);
    free(recording);
}

static weft_status check_open(const graph_recording *recording) {
    return recording->is_closed
               ? WEFT_REFUSE("the graph has been run or released, and records no more")
               : WEFT_OK;
}

/* Copies the present elements of a tensor that has memory into the net. */
static weft_status capture_constant(graph_recording *recording, weft_tensor *tensor,
                                    weft_value **value) {
    void *data;
    WEFT_TRY(
        weft_net_zeros(recording->pattern.example, tensor->type, tensor->view.shape, &data, value));
    (*value)->description.quantization = tensor->quantization;
    return weft_tensor_read(tensor, data, WEFT_NCHW);
}

/* The value that a tensor stands for. A tensor that has memory becomes a new constant. An input
 * that nothing has read yet takes on the quantization that its tensor has been given. */
static weft_status value_of(graph_recording *recording, weft_tensor *tensor, weft_value **value) {
    if (!weft_tensor_recorder(tensor))
        return capture_constant(recording, tensor, value);
    if (weft_tensor_recorder(tensor) != &recording->recorder)
        return WEFT_REFUSE("the tensors are of different graphs");
    *value = tensor->symbol;
    weft_quantization *quantization = &(*value)->description.quantization;
    if ((*value)->is_input && (*value)->readers == 0)
        *quantization = tensor->quantization;
    if (!weft_quantization_equal(*quantization, tensor->quantization))
        return WEFT_REFUSE("in a graph, only an input can be given a scale, before it is used");
    return WEFT_OK;
}

/* Makes a symbolic tensor that stands for the value. */
static weft_status tensor_for(graph_recording *recording, weft_value *value, weft_tensor **tensor) {
    const weft_description *description = &value->description;
    weft_tensor prototype = {.context = recording->context,
                             .buffer = &recording->recorder.buffer,
                             .view = weft_view_dense(&description->shape, WEFT_NCHW),
                             .type = description->type,
                             .quantization = description->quantization,
                             .layout = WEFT_NCHW,
                             .symbol = value};
    weft_tensor *made;
    weft_context_lock(recording->context);
    weft_status status = weft_tensor_from_prototype(&prototype, &made);
    weft_context_unlock(recording->context);
    if (!status)
        *tensor = made;
    return status;
}

/* The names and the words are copied too, since the program may free its own. */
static weft_status copy_arguments(weft_heap *heap, const weft_argument *given,
                                  const weft_argument **kept) {
    int count = 0;
    while (given && given[count].name)
        count++;
    weft_argument *copy;
    WEFT_TRY_ALLOCATE(heap, copy, count + 1);
    for (int index = 0; index < count; index++) {
        const char *word = given[index].word;
        copy[index] =
            (weft_argument){weft_heap_print(heap, "%s", given[index].name), given[index].numbers,
                            word ? weft_heap_print(heap, "%s", word) : NULL};
        if (!copy[index].name || (word && !copy[index].word))
            return WEFT_OUT_OF_MEMORY;
    }
    *kept = count ? copy : NULL;
    return WEFT_OK;
}

static weft_status copy_result(weft_heap *heap, const weft_result *given,
                               const weft_result **kept) {
    weft_result *copy;
    WEFT_TRY_ALLOCATE(heap, copy, 1);
    *copy = weft_result_read(given);
    copy->struct_size = sizeof *copy;
    *kept = copy;
    if (copy->then && !(copy->then = weft_heap_print(heap, "%s", copy->then)))
        return WEFT_OUT_OF_MEMORY;
    return copy_arguments(heap, copy->then_arguments, &copy->then_arguments);
}

/* A call is named as in "conv2d_3", by the number of its first value. */
static weft_status describe_call(graph_recording *recording, weft_tensor *const *inputs,
                                 const weft_argument *arguments, const weft_output_request *outputs,
                                 weft_pattern_call *call) {
    weft_net *example = recording->pattern.example;
    for (int index = 0; index < call->output_count; index++) {
        const weft_output_request *output = &outputs[index];
        if (weft_result_read(output->result).into || (!output->y && !call->op->compose))
            return WEFT_REFUSE(
                "a recorded result is a new tensor; weft_graph_run() takes the outputs");
        if (output->y)
            WEFT_TRY(copy_result(&example->heap, output->result, &call->results[index]));
    }
    WEFT_TRY_ALLOCATE(&example->heap, call->inputs, call->input_count);
    for (int index = 0; index < call->input_count; index++)
        if (inputs[index])
            WEFT_TRY(value_of(recording, inputs[index], &call->inputs[index]));
    call->name = weft_heap_print(&example->heap, "%s_%d", call->op->name, example->value_count);
    return call->name ? copy_arguments(&example->heap, arguments, &call->arguments)
                      : WEFT_OUT_OF_MEMORY;
}

/* No place is written unless all can be, since one may be the variable that holds an input. */
static weft_status give_outputs(graph_recording *recording, const weft_pattern_call *call,
                                const weft_output_request *outputs) {
    weft_tensor *made[WEFT_MAX_OUTPUTS] = {0};
    weft_status status = WEFT_OK;
    for (int index = 0; !status && index < call->output_count; index++)
        if (outputs[index].y)
            status = tensor_for(recording, call->outputs[index], &made[index]);
    for (int index = 0; index < call->output_count; index++)
        if (status)
            weft_tensor_release(made[index]);
        else if (outputs[index].y)
            *outputs[index].y = made[index];
    return status;
}

static weft_status record(weft_recorder *recorder, const weft_op *op, weft_tensor *const *inputs,
                          int input_count, const weft_argument *arguments,
                          const weft_output_request *outputs, int output_count) {
    graph_recording *recording = (graph_recording *)recorder;
    weft_pattern *pattern = &recording->pattern;
    weft_pattern_call *call;
    WEFT_TRY(check_open(recording));
    WEFT_TRY_ALLOCATE(&pattern->example->heap, call, 1);
    *call = (weft_pattern_call){.op = op, .input_count = input_count, .output_count = output_count};
    WEFT_TRY(describe_call(recording, inputs, arguments, outputs, call));
    WEFT_TRY(weft_pattern_call_add(call, pattern->example, call->inputs, call->outputs));
    WEFT_TRY(give_outputs(recording, call, outputs));
    *(pattern->last ? &pattern->last->next : &pattern->first) = call;
    pattern->last = call;
    return WEFT_OK;
}

static weft_status replay(void *data, weft_net *net) {
    graph_recording *recording = data;
    recording->is_closed = true;
    return weft_pattern_replay(&recording->pattern, net);
}

static void release_source(void *data) {
    graph_recording *recording = data;
    weft_context *context = recording->context;
    weft_context_lock(context);
    recording->is_closed = true;
    if (--recording->recorder.buffer.references == 0)
        release(&recording->recorder);
    weft_context_unlock(context);
}

weft_status weft_graph_create(weft_context *context, const weft_graph_options *options,
                              weft_graph **graph) {
    if (!context || !graph)
        return WEFT_REFUSE("the context or the place for the graph is NULL");
    *graph = NULL;
    graph_recording *recording = calloc(1, sizeof *recording);
    if (!recording || weft_net_create(&recording->pattern.example) != WEFT_OK) {
        free(recording);
        return WEFT_NO_HOST_MEMORY();
    }
    recording->recorder = (weft_recorder){{.references = 1}, record, release};
    recording->context = context;
    return weft_graph_from_source(
        context, options, (weft_graph_source){recording, 0, 0, replay, release_source}, graph);
}

static weft_status open_recording(const weft_graph *graph, const void *tensor,
                                  graph_recording **recording) {
    if (!graph || !tensor)
        return WEFT_REFUSE("the graph or the tensor is NULL");
    WEFT_TRY(weft_fork_check());
    if (graph->source.record != replay)
        return WEFT_REFUSE("a model's graph has the model's inputs and outputs, and no others");
    *recording = graph->source.data;
    return check_open(*recording);
}

weft_status weft_graph_input(weft_graph *graph, weft_type type, weft_shape shape, weft_tensor **x) {
    graph_recording *recording;
    weft_value *value;
    WEFT_TRY(open_recording(graph, (const void *)x, &recording));
    WEFT_TRY(weft_net_input(recording->pattern.example, &(weft_description){type, shape}, &value));
    graph->source.input_count++;
    return tensor_for(recording, value, x);
}

weft_status weft_graph_output(weft_graph *graph, weft_tensor *y) {
    graph_recording *recording;
    weft_value *value;
    WEFT_TRY(open_recording(graph, y, &recording));
    WEFT_TRY(value_of(recording, y, &value));
    WEFT_TRY(weft_net_output(recording->pattern.example, value));
    graph->source.output_count++;
    return WEFT_OK;
}
