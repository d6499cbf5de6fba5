/* From the bytes of a TensorFlow Lite file to a model. */
#include <inttypes.h>
#include <string.h>

#include "base/integers.h"
#include "import/tflite/program.h"

enum { MODEL_VERSION, MODEL_OP_CODES, MODEL_SUBGRAPHS, MODEL_BUFFERS = 4 };
enum { GRAPH_TENSORS, GRAPH_INPUTS, GRAPH_OUTPUTS, GRAPH_NODES };
enum { SCHEMA_VERSION = 3, MOST_GROWTH = 256, LEAST_ALLOWANCE = 1 << 24 };

static bool recognises(const weft_model_file *file) {
    return file->bytes >= 8 && memcmp(file->data + 4, "TFL3", 4) == 0;
}

weft_status weft_tflite_spend(weft_tflite_reader *reader, int64_t amount) {
    if (amount > reader->allowance)
        return WEFT_REFUSE("the file is damaged, since it would grow over %d times as it is read",
                           MOST_GROWTH);
    reader->allowance -= amount;
    return WEFT_OK;
}

static weft_status read_tensors(weft_tflite_reader *reader, weft_flat_vector sources) {
    weft_tflite_program *program = reader->program;
    WEFT_TRY(weft_model_check_count(sources.count, WEFT_MAX_VALUES, "tensors"));
    WEFT_TRY_ALLOCATE(reader->heap, program->tensors, sources.count);
    for (; program->tensor_count < sources.count; program->tensor_count++) {
        int number = program->tensor_count;
        weft_tflite_tensor *tensor = &program->tensors[number];
        weft_flat_table source = weft_flat_table_at(&reader->file, sources, number);
        weft_status status = weft_tflite_read_tensor(reader, source, tensor);
        if (!*tensor->name)
            tensor->name = weft_heap_print(reader->heap, "tensor_%d", number);
        if (status == WEFT_UNSUPPORTED)
            tensor->lack = weft_heap_print(reader->heap, "%s", weft_last_error());
        if (!tensor->name || (status == WEFT_UNSUPPORTED && !tensor->lack))
            return WEFT_OUT_OF_MEMORY;
        if (status && !tensor->lack)
            return weft_error_about(tensor->name, status);
        tensor->is_set = tensor->data || tensor->lack;
    }
    return WEFT_OK;
}

static weft_status read_port(weft_tflite_tensor *tensor, bool is_input, weft_findings *findings,
                             weft_port *port) {
    if (!is_input && !tensor->is_set)
        return WEFT_REFUSE("nothing computes the output %s", tensor->name);
    tensor->is_set = true;
    *port = (weft_port){tensor->name, tensor->type, tensor->shape,
                        .quantization = tensor->quantization};
    if (!tensor->lack && tensor->scales.count == 0)
        return WEFT_OK;
    weft_error_set("%s", tensor->lack ? tensor->lack : "scales by channel, other than for weights");
    return weft_findings_add(findings, NULL, tensor->name);
}

static weft_status read_ports(weft_tflite_reader *reader, bool are_inputs, weft_findings *findings,
                              weft_port **ports, int *count) {
    weft_tflite_program *program = reader->program;
    weft_flat_vector numbers = are_inputs ? program->inputs : program->outputs;
    WEFT_TRY(
        weft_model_check_count(numbers.count, WEFT_MAX_PORTS, are_inputs ? "inputs" : "outputs"));
    WEFT_TRY_ALLOCATE(reader->heap, *ports, numbers.count);
    for (; *count < numbers.count; ++*count) {
        int64_t number = weft_flat_integer_at(numbers, *count);
        if (number < 0 || number >= program->tensor_count)
            return WEFT_REFUSE("an input or output is tensor %" PRId64 ", and there are %d", number,
                               program->tensor_count);
        WEFT_TRY(read_port(&program->tensors[number], are_inputs, findings, &(*ports)[*count]));
    }
    return WEFT_OK;
}

static weft_status read_nodes(weft_tflite_reader *reader, weft_flat_vector sources,
                              weft_model *model, weft_findings *findings) {
    weft_tflite_program *program = reader->program;
    WEFT_TRY(weft_model_check_count(sources.count, WEFT_MAX_NODES, "nodes"));
    WEFT_TRY_ALLOCATE(reader->heap, program->nodes, sources.count);
    WEFT_TRY_ALLOCATE(reader->heap, model->node_ops, sources.count);
    for (; program->node_count < sources.count; program->node_count++) {
        weft_tflite_node *node = &program->nodes[program->node_count];
        weft_flat_table source = weft_flat_table_at(&reader->file, sources, program->node_count);
        weft_status status = weft_tflite_read_node(reader, source, node);
        if (status == WEFT_UNSUPPORTED)
            status = weft_findings_add(findings, node->op_name, node->name);
        if (status)
            return WEFT_FAIL(status, "node %d (%s): %s", program->node_count,
                             node->op_name ? node->op_name : "?", weft_last_error());
        model->node_ops[model->node_count++] = node->op_name;
    }
    return WEFT_OK;
}

static weft_status read_main_graph(weft_tflite_reader *reader, weft_model *model,
                                   weft_findings *findings) {
    weft_flat_table root = weft_flat_root(&reader->file);
    int64_t version = weft_flat_integer(root, MODEL_VERSION, 4);
    if (version != SCHEMA_VERSION)
        return WEFT_REFUSE("its schema has the version %" PRId64 ", and Weft reads %d", version,
                           SCHEMA_VERSION);
    reader->op_codes = weft_flat_tables(root, MODEL_OP_CODES);
    reader->buffers = weft_flat_tables(root, MODEL_BUFFERS);
    weft_flat_table graph =
        weft_flat_table_at(&reader->file, weft_flat_tables(root, MODEL_SUBGRAPHS), 0);
    reader->program->inputs = weft_flat_numbers(graph, GRAPH_INPUTS, 4);
    reader->program->outputs = weft_flat_numbers(graph, GRAPH_OUTPUTS, 4);
    if (reader->program->outputs.count == 0)
        return WEFT_REFUSE("the model has no outputs");
    WEFT_TRY(read_tensors(reader, weft_flat_tables(graph, GRAPH_TENSORS)));
    WEFT_TRY(read_ports(reader, true, findings, &model->inputs, &model->input_count));
    WEFT_TRY(read_nodes(reader, weft_flat_tables(graph, GRAPH_NODES), model, findings));
    return read_ports(reader, false, findings, &model->outputs, &model->output_count);
}

/* Names and weights stay where they are in a copy of the file. */
static weft_status read_model(const weft_model_file *file, weft_model *model,
                              weft_findings *findings) {
    uint8_t *copy;
    WEFT_TRY_ALLOCATE(&model->heap, copy, file->bytes);
    weft_tflite_reader reader = {
        {memcpy(copy, file->data, file->bytes), file->bytes},
        &model->heap,
        .allowance = weft_max(weft_multiply((int64_t)file->bytes, MOST_GROWTH), LEAST_ALLOWANCE)};
    WEFT_TRY_ALLOCATE(reader.heap, reader.program, 1);
    model->content = reader.program;
    model->description = "TensorFlow Lite";
    weft_status status = read_main_graph(&reader, model, findings);
    return reader.file.is_damaged ? WEFT_REFUSE("it is damaged or cut short") : status;
}

const weft_model_format weft_tflite_format = {recognises, read_model, weft_tflite_translate};
