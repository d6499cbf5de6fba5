/* Reads what a graph takes and gives: the types and shapes of its ports, and what each port of a
 * loop's body is for. */
#include "base/integers.h"
#include "import/onnx/parsed_model.h"

static weft_status read_shape(const WeftOnnx__Shape *shape, weft_port *port) {
    if (shape->n_sizes > WEFT_MAX_RANK)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "more than %d axes", WEFT_MAX_RANK);
    port->shape.rank = (int)shape->n_sizes;
    for (int axis = 0; axis < port->shape.rank; axis++) {
        const WeftOnnx__Size *size = shape->sizes[axis];
        bool is_fixed = size->has_value && size->value >= 0;
        port->shape.size[axis] = is_fixed ? size->value : -1;
        port->size_names[axis] = !is_fixed && *size->name ? size->name : NULL;
    }
    return WEFT_OK;
}

/* The name of a type that is not a plain tensor, or NULL. */
static const char *container_of(const WeftOnnx__Type *type) {
    return type->has_sequence ? "sequence"
           : type->has_map    ? "map"
           : type->has_sparse ? "sparse tensor"
           : type->has_maybe  ? "optional"
                              : NULL;
}

weft_status weft_onnx_read_port(const WeftOnnx__Port *source, bool is_input, weft_port *port) {
    *port = (weft_port){source->name, .shape.rank = -1};
    if (source->type && container_of(source->type))
        return WEFT_FAIL(WEFT_UNSUPPORTED, "the type %s", container_of(source->type));
    const WeftOnnx__TensorType *tensor = source->type ? source->type->tensor : NULL;
    if (tensor && tensor->shape)
        WEFT_TRY(read_shape(tensor->shape, port));
    int element = tensor ? tensor->element : 0;
    return element || is_input ? weft_onnx_type(element, &port->type) : WEFT_OK;
}

static bool has_one_axis(const WeftOnnx__Port *port) {
    const WeftOnnx__TensorType *tensor = port->type ? port->type->tensor : NULL;
    return tensor && tensor->shape && tensor->shape->n_sizes == 1;
}

/* Counts the loop's states, scanned inputs and stacks. */
static weft_status count_roles(const weft_onnx_node *node, weft_onnx_loop *loop) {
    const weft_onnx_attribute *scanned = weft_onnx_find_attribute(node, "num_scan_inputs");
    /* Before its states, a Loop has a count of trips and a condition, and may leave them out. */
    int own_inputs = scanned ? 0 : 2, own_results = scanned ? 0 : 1;
    loop->scanned_count = scanned ? (int)weft_clamp(scanned->integer, 0, WEFT_MAX_PORTS + 1) : 0;
    loop->state_count = node->input_count - own_inputs - loop->scanned_count;
    loop->stack_count = loop->result_count - own_results - loop->state_count;
    if (loop->state_count < 0 || (scanned && loop->scanned_count == 0))
        return WEFT_REFUSE("it has too few inputs, or scans none");
    if (loop->argument_count != node->input_count || loop->stack_count < 0 ||
        node->output_count > loop->state_count + loop->stack_count)
        return WEFT_REFUSE("its body has other inputs or outputs than it");
    for (int index = own_inputs; index < node->input_count; index++)
        if (!node->inputs[index])
            return WEFT_REFUSE("its input %d is missing", index + 1);
    return WEFT_OK;
}

static weft_onnx_tensor new_state(weft_onnx_reader *reader) {
    return (weft_onnx_tensor){reader->parsed->tensor_count++, .varies = true};
}

static weft_status add_arguments(weft_onnx_reader *reader, weft_onnx_loop *loop) {
    weft_onnx_tensor *tensors;
    WEFT_TRY_ALLOCATE(reader->heap, tensors, loop->argument_count + 1);
    WEFT_TRY_ALLOCATE(reader->heap, loop->arguments, loop->argument_count + 1);
    /* A Scan's body does not take the trip's number, so that has a tensor after the arguments. */
    for (int index = 0; index <= loop->argument_count; index++) {
        tensors[index] = new_state(reader);
        loop->arguments[index] = &tensors[index];
    }
    loop->trip = loop->arguments[loop->scanned_count ? loop->argument_count : 0];
    loop->states = loop->arguments + (loop->scanned_count ? 0 : 2);
    loop->goes_on.number = reader->parsed->tensor_count++;
    return WEFT_OK;
}

weft_status weft_onnx_describe_loop(weft_onnx_reader *reader, const WeftOnnx__Graph *body,
                                    weft_onnx_node *node) {
    weft_onnx_loop *loop;
    WEFT_TRY(weft_model_check_count(body->n_inputs + body->n_outputs, WEFT_MAX_PORTS,
                                    "inputs and outputs in a loop"));
    WEFT_TRY_ALLOCATE(reader->heap, loop, 1);
    loop->argument_count = (int)body->n_inputs;
    loop->result_count = (int)body->n_outputs;
    WEFT_TRY(count_roles(node, loop));
    WEFT_TRY(add_arguments(reader, loop));
    for (int index = 0; !loop->scanned_count && index < 2; index++)
        loop->takes_list[index] = has_one_axis(body->inputs[index]);
    WEFT_TRY_ALLOCATE(reader->heap, loop->results, loop->result_count);
    WEFT_TRY_ALLOCATE(reader->heap, loop->stacks, loop->stack_count);
    for (int index = 0; index < loop->stack_count; index++) {
        weft_onnx_stack *stack = &loop->stacks[index];
        stack->earlier_rows = new_state(reader);
        stack->rows = new_state(reader);
        WEFT_TRY(weft_onnx_read_port(body->outputs[loop->result_count - loop->stack_count + index],
                                     false, &stack->row));
    }
    node->loop = loop;
    return WEFT_OK;
}
