/* Builds a graph from ordinary op calls. weft_graph_input() gives a symbolic tensor, which has no
 * memory, and weft_run() sends each call on such a tensor to record() below. The calls make one
 * net, the pattern. Whenever the graph is compiled, replay() copies the pattern into a new net with
 * the actual inputs' shapes. */
#include <stdio.h>
#include <stdlib.h>

#include "graph/ir/constants.h"
#include "graph/state.h"
#include "ops/core/bind.h"

/* A recording lives until its graph and its last symbolic tensor are released. Each of those holds
 * a reference to the recorder's buffer. */
typedef struct {
    weft_recorder recorder; /* first, so that the two have one address */
    weft_context *context;
    weft_net *net;  /* the pattern */
    bool is_closed; /* the graph has been compiled or released, and takes no more calls */
} graph_recording;

static void release(weft_recorder *recorder) {
    graph_recording *recording = (graph_recording *)recorder;
    weft_net_release(recording->net);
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
    WEFT_TRY(weft_net_zeros(recording->net, tensor->type, tensor->view.shape, &data, value));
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

/* Nodes are named as in "conv2d_3", by the number of their result. */
static weft_status name_next_node(weft_net *net, const char *op) {
    enum { LONGEST = 48 };
    char *name = weft_net_allocate(net, LONGEST);
    if (!name)
        return WEFT_OUT_OF_MEMORY;
    snprintf(name, LONGEST, "%s_%d", op, net->value_count);
    net->source = name;
    return WEFT_OK;
}

static weft_status record(weft_recorder *recorder, const char *op, weft_tensor *const *inputs,
                          int input_count, const weft_argument *arguments,
                          const weft_result *result, weft_tensor **y) {
    graph_recording *recording = (graph_recording *)recorder;
    WEFT_TRY(check_open(recording));
    if (!y || weft_result_read(result).into)
        return WEFT_REFUSE("a recorded result is a new tensor; weft_graph_run() takes the outputs");
    weft_value *values[WEFT_MAX_INPUTS], *value;
    for (int index = 0; index < input_count; index++)
        WEFT_TRY(value_of(recording, inputs[index], &values[index]));
    WEFT_TRY(name_next_node(recording->net, op));
    WEFT_TRY(weft_net_call(recording->net, op, values, input_count, arguments, result, &value));
    return tensor_for(recording, value, y);
}

/* Replaces `*value`, a value of the pattern, by its copy in `net`. `copies` is indexed by the
 * pattern's value numbers. Only a constant can lack a copy, and gets one here. */
static weft_status copy_of(weft_net *net, weft_value **copies, weft_value **value) {
    const weft_description *tensor = &(*value)->description;
    weft_value **copy = &copies[(*value)->number];
    if (!*copy) {
        WEFT_TRY(weft_net_borrow(net, tensor->type, tensor->shape, (*value)->data, copy));
        (*copy)->description.quantization = tensor->quantization;
        (*copy)->identity = weft_constant_identity(*value);
    }
    *value = *copy;
    return WEFT_OK;
}

/* Checks that the net's inputs have the pattern's types, and makes them the copies of the pattern's
 * inputs. */
static weft_status match_inputs(const weft_net *pattern, const weft_net *net, weft_value **copies) {
    for (int index = 0; index < pattern->input_count; index++) {
        const weft_description *wanted = &pattern->inputs[index]->description;
        const weft_description *given = &net->inputs[index]->description;
        if (given->type != wanted->type)
            return WEFT_REFUSE("input %d is %s, and the graph takes %s", index + 1,
                               weft_type_of(given->type)->name, weft_type_of(wanted->type)->name);
        if (!weft_quantization_equal(given->quantization, wanted->quantization))
            return WEFT_REFUSE("input %d has another scale or zero point than the graph's",
                               index + 1);
        copies[pattern->inputs[index]->number] = net->inputs[index];
        /* A size that differs from the example's is likely to change again. */
        for (int axis = 0; axis < given->shape.rank; axis++)
            if (axis >= wanted->shape.rank || given->shape.size[axis] != wanted->shape.size[axis])
                net->inputs[index]->open_axes |= 1U << axis;
    }
    return WEFT_OK;
}

static weft_status replay(void *data, weft_net *net) {
    graph_recording *recording = data;
    const weft_net *pattern = recording->net;
    weft_value **copies =
        weft_net_allocate(net, sizeof(weft_value *) * (size_t)pattern->value_count);
    if (!copies)
        return WEFT_OUT_OF_MEMORY;
    recording->is_closed = true;
    WEFT_TRY(match_inputs(pattern, net, copies));
    for (const weft_node *node = pattern->first; node; node = node->next) {
        weft_node prototype = *node;
        for (int index = 0; index < prototype.input_count; index++)
            WEFT_TRY(copy_of(net, copies, &prototype.inputs[index]));
        WEFT_TRY(weft_net_add(net, &prototype, &copies[node->output->number]));
    }
    for (int index = 0; index < pattern->output_count; index++) {
        weft_value *output = pattern->outputs[index];
        WEFT_TRY(copy_of(net, copies, &output));
        WEFT_TRY(weft_net_output(net, output));
    }
    return WEFT_OK;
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
    if (!recording || weft_net_create(&recording->net) != WEFT_OK) {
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
    WEFT_TRY(weft_net_input(recording->net, &(weft_description){type, shape}, &value));
    graph->source.input_count++;
    return tensor_for(recording, value, x);
}

weft_status weft_graph_output(weft_graph *graph, weft_tensor *y) {
    graph_recording *recording;
    weft_value *value;
    WEFT_TRY(open_recording(graph, y, &recording));
    WEFT_TRY(value_of(recording, y, &value));
    WEFT_TRY(weft_net_output(recording->net, value));
    graph->source.output_count++;
    return WEFT_OK;
}
