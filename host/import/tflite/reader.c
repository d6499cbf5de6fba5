/* Reads a TensorFlow Lite file into a model: the tensors, ports (inputs and outputs) and nodes of
 * its first subgraph. A tensor `is_set` once it is a constant, an input or an earlier node's
 * output. */
#include <inttypes.h>
#include <string.h>

#include "base/integers.h"
#include "import/tflite/parsed_model.h"

/* The fields of the schema's tables Model and SubGraph. */
enum { MODEL_VERSION, MODEL_OP_CODES, MODEL_SUBGRAPHS, MODEL_BUFFERS = 4 };
enum { GRAPH_TENSORS, GRAPH_INPUTS, GRAPH_OUTPUTS, GRAPH_NODES };
/* LEAST_ALLOWANCE is what weft_tflite_spend() grants even to the smallest file. */
enum { SCHEMA_VERSION = 3, LEAST_ALLOWANCE = 1 << 24 };

static bool recognises(const weft_model_file *file) {
    return file->bytes >= 8 && memcmp(file->head + 4, "TFL3", 4) == 0;
}

/* An unsupported tensor only records its reason here. It is reported if a node or a port uses
 * it. */
static weft_status read_tensors(weft_tflite_reader *reader, weft_flatbuffer_vector sources) {
    weft_tflite_parsed_model *parsed = reader->parsed;
    WEFT_TRY(weft_model_check_count(sources.count, WEFT_MAX_VALUES, "tensors"));
    WEFT_TRY_ALLOCATE(reader->heap, parsed->tensors, sources.count);
    for (; parsed->tensor_count < sources.count; parsed->tensor_count++) {
        int number = parsed->tensor_count;
        weft_tflite_tensor *tensor = &parsed->tensors[number];
        weft_flatbuffer_table source = weft_flatbuffer_table_at(&reader->file, sources, number);
        weft_status status = weft_tflite_read_tensor(reader, source, tensor);
        if (!*tensor->name)
            tensor->name = weft_heap_print(reader->heap, "tensor_%d", number);
        if (status == WEFT_UNSUPPORTED)
            tensor->refusal = weft_heap_print(reader->heap, "%s", weft_last_error());
        if (!tensor->name || (status == WEFT_UNSUPPORTED && !tensor->refusal))
            return WEFT_OUT_OF_MEMORY;
        if (status && !tensor->refusal)
            return weft_error_about(tensor->name, status);
        /* An unsupported tensor counts as set, so that its reader reports the refusal and not a
         * missing input. */
        tensor->is_set = tensor->is_constant || tensor->refusal;
    }
    return WEFT_OK;
}

static weft_status read_port(weft_tflite_tensor *tensor, bool is_input,
                             weft_unsupported_list *unsupported, weft_port *port) {
    if (!is_input && !tensor->is_set)
        return WEFT_REFUSE("nothing computes the output %s", tensor->name);
    tensor->is_set = true;
    *port = (weft_port){tensor->name, tensor->type, tensor->shape,
                        .quantization = tensor->quantization};
    if (!tensor->refusal && tensor->channel_count == 0)
        return WEFT_OK;
    weft_error_set("%s",
                   tensor->refusal ? tensor->refusal : "scales by channel, other than for weights");
    return weft_unsupported_add(unsupported, NULL, tensor->name);
}

static weft_status read_ports(weft_tflite_reader *reader, bool are_inputs,
                              weft_unsupported_list *unsupported, weft_port **ports, int *count) {
    weft_tflite_parsed_model *parsed = reader->parsed;
    weft_flatbuffer_vector numbers = are_inputs ? parsed->inputs : parsed->outputs;
    WEFT_TRY(
        weft_model_check_count(numbers.count, WEFT_MAX_PORTS, are_inputs ? "inputs" : "outputs"));
    WEFT_TRY_ALLOCATE(reader->heap, *ports, numbers.count);
    for (; *count < numbers.count; ++*count) {
        int64_t number = weft_flatbuffer_integer_at(numbers, *count);
        if (number < 0 || number >= parsed->tensor_count)
            return WEFT_REFUSE("an input or output is tensor %" PRId64 ", and there are %d", number,
                               parsed->tensor_count);
        WEFT_TRY(read_port(&parsed->tensors[number], are_inputs, unsupported, &(*ports)[*count]));
    }
    return WEFT_OK;
}

static weft_status read_nodes(weft_tflite_reader *reader, weft_flatbuffer_vector sources,
                              weft_model *model, weft_unsupported_list *unsupported) {
    weft_tflite_parsed_model *parsed = reader->parsed;
    WEFT_TRY(weft_model_check_count(sources.count, WEFT_MAX_NODES, "nodes"));
    WEFT_TRY_ALLOCATE(reader->heap, parsed->nodes, sources.count);
    WEFT_TRY_ALLOCATE(reader->heap, model->node_ops, sources.count);
    for (; parsed->node_count < sources.count; parsed->node_count++) {
        weft_tflite_node *node = &parsed->nodes[parsed->node_count];
        weft_flatbuffer_table source =
            weft_flatbuffer_table_at(&reader->file, sources, parsed->node_count);
        weft_status status = weft_tflite_read_node(reader, source, node);
        if (status == WEFT_UNSUPPORTED)
            status = weft_unsupported_add(unsupported, node->op_name, node->name);
        if (status)
            return WEFT_FAIL(status, "node %d (%s): %s", parsed->node_count,
                             node->op_name ? node->op_name : "?", weft_last_error());
        model->node_ops[model->node_count++] = node->op_name;
    }
    return WEFT_OK;
}

static weft_status read_main_graph(weft_tflite_reader *reader, weft_model *model,
                                   weft_unsupported_list *unsupported) {
    weft_flatbuffer_table root = weft_flatbuffer_root(&reader->file);
    int64_t version = weft_flatbuffer_integer(root, MODEL_VERSION, 4);
    if (version != SCHEMA_VERSION)
        return WEFT_REFUSE("its schema has the version %" PRId64 ", and Weft reads %d", version,
                           SCHEMA_VERSION);
    reader->op_codes = weft_flatbuffer_tables(root, MODEL_OP_CODES);
    reader->buffers = weft_flatbuffer_tables(root, MODEL_BUFFERS);
    weft_flatbuffer_table graph =
        weft_flatbuffer_table_at(&reader->file, weft_flatbuffer_tables(root, MODEL_SUBGRAPHS), 0);
    reader->parsed->inputs = weft_flatbuffer_numbers(graph, GRAPH_INPUTS, 4);
    reader->parsed->outputs = weft_flatbuffer_numbers(graph, GRAPH_OUTPUTS, 4);
    if (reader->parsed->outputs.count == 0)
        return WEFT_REFUSE("the model has no outputs");
    WEFT_TRY(read_tensors(reader, weft_flatbuffer_tables(graph, GRAPH_TENSORS)));
    WEFT_TRY(read_ports(reader, true, unsupported, &model->inputs, &model->input_count));
    WEFT_TRY(read_nodes(reader, weft_flatbuffer_tables(graph, GRAPH_NODES), model, unsupported));
    return read_ports(reader, false, unsupported, &model->outputs, &model->output_count);
}

static weft_status read_model(weft_model_file *file, weft_model *model,
                              weft_unsupported_list *unsupported) {
    weft_tflite_reader reader = {
        {file},
        &model->heap,
        .allowance = weft_max(weft_multiply((int64_t)file->bytes, WEFT_TFLITE_MOST_GROWTH),
                              LEAST_ALLOWANCE)};
    WEFT_TRY_ALLOCATE(reader.heap, reader.parsed, 1);
    model->content = reader.parsed;
    model->description = "TensorFlow Lite";
    weft_status status = read_main_graph(&reader, model, unsupported);
    if (reader.file.status)
        return WEFT_FAIL(reader.file.status, "%s", reader.file.complaint.text);
    return reader.file.is_damaged ? WEFT_REFUSE("it is damaged or cut short") : status;
}

const weft_model_format weft_tflite_format = {recognises, read_model, weft_tflite_translate};
