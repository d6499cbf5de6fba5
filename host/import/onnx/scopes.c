/* Creates a parsed model's nodes and tensors, and resolves the names that connect them.
 *
 * A scope is the main graph, a branch of an If, the body of a loop, or that of a function at one
 * call. Every call gets its own copy of the body's nodes, so functions are inlined. Scopes are
 * resolved from a queue and not by recursion, so that deep nesting can't overflow the stack. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "import/onnx/parsed_model.h"

/* Limits for a small file that expands without end, as by functions that call each other. The heap
 * may reach LEAST_ALLOWANCE bytes plus MOST_GROWTH times the size of the file and of its parsed
 * outline. */
enum { MOST_ATTRIBUTES = 256, LEAST_ALLOWANCE = 128 << 20, MOST_GROWTH = 8 };

/* A name in a scope, and the tensor that it stands for. */
typedef struct {
    const char *name;
    weft_onnx_tensor *tensor; /* NULL for an input that the call leaves out */
} binding;

typedef struct scope {
    struct scope *next;        /* in the queue */
    const struct scope *outer; /* for a graph: the enclosing scope, whose names it sees too */
    int depth, opset;
    const WeftOnnx__Graph *graph;       /* NULL in a function's body */
    const WeftOnnx__Function *function; /* the function that the scope is in, if any */
    const weft_onnx_node *call;         /* the node that calls `function` */
    weft_onnx_tensor **arguments;       /* the call's inputs, or those of a loop's body */
    weft_onnx_tensor **results;         /* receives the scope's outputs */
    int argument_count, result_count;
    weft_onnx_loop *loop; /* the innermost loop that the scope is in, if any */
    bool is_loop_body;
    binding *bindings; /* sorted by name, once all are declared */
    size_t binding_count;
} scope;

typedef struct {
    weft_onnx_reader *reader;
    weft_onnx_node **end; /* where the next node joins the model's list */
    scope *last;          /* the end of the queue */
} resolver;

static int compare_bindings(const void *a, const void *b) {
    return strcmp(((const binding *)a)->name, ((const binding *)b)->name);
}

/* Creates a tensor, and binds the name to it. */
static weft_status declare(weft_onnx_reader *reader, scope *current, const char *name,
                           weft_onnx_tensor tensor, weft_onnx_tensor **created) {
    WEFT_TRY_ALLOCATE(reader->heap, *created, 1);
    **created = tensor;
    (*created)->number = reader->parsed->tensor_count++;
    current->bindings[current->binding_count++] = (binding){name, *created};
    return WEFT_OK;
}

static weft_status capture(weft_heap *heap, weft_onnx_loop *loop, const weft_onnx_tensor *tensor) {
    weft_onnx_capture *added;
    WEFT_TRY_ALLOCATE(heap, added, 1);
    *added = (weft_onnx_capture){loop->captures, tensor};
    loop->captures = added;
    return WEFT_OK;
}

/* Each loop whose body the search has to leave captures the tensor. */
static weft_status find(weft_heap *heap, const scope *current, const char *name,
                        weft_onnx_tensor **tensor) {
    const binding *found = NULL;
    const scope *owner = current;
    while (owner && !(found = bsearch(&(binding){name}, owner->bindings, owner->binding_count,
                                      sizeof *found, compare_bindings)))
        owner = owner->outer;
    if (!found)
        return WEFT_REFUSE("nothing in the model makes the tensor '%s'", name);
    *tensor = found->tensor;
    for (; current != owner; current = current->outer)
        if (current->is_loop_body)
            WEFT_TRY(capture(heap, current->loop, *tensor));
    return WEFT_OK;
}

/* Finds the tensor of a name and marks it as read. A weight is decoded only then, so an unused one
 * can't make the model unsupported. */
static weft_status resolve(weft_onnx_reader *reader, const scope *current, const char *name,
                           weft_onnx_tensor **tensor) {
    WEFT_TRY(find(reader->heap, current, name, tensor));
    if (!*tensor || (*tensor)->is_read)
        return WEFT_OK;
    (*tensor)->is_read = true;
    weft_onnx_node *producer = (*tensor)->producer;
    if (producer && producer->is_spare) {
        producer->is_spare = false;
        producer->next_wanted = reader->wanted;
        reader->wanted = producer;
    }
    const WeftOnnx__Tensor *stored = (*tensor)->stored;
    weft_status status = stored ? weft_onnx_decode(reader, stored, &(*tensor)->constant) : WEFT_OK;
    if (status && status != WEFT_UNSUPPORTED)
        return WEFT_FAIL(status, "the weight '%s': %s", name, weft_last_error());
    return weft_onnx_note(reader, NULL, name, status);
}

static bool is_op(const WeftOnnx__Node *source, const char *op) {
    return weft_onnx_is_standard(source->domain) && strcmp(source->op, op) == 0;
}

/* The `roi` input of a Resize may be doubles in a model that has no other doubles. Such a constant
 * is replaced by a copy in floats. */
static weft_status resolve_roi(weft_onnx_reader *reader, const scope *current, const char *name,
                               weft_onnx_tensor **tensor) {
    WEFT_TRY(find(reader->heap, current, name, tensor));
    const WeftOnnx__Tensor *stored = *tensor ? (*tensor)->stored : NULL;
    if (!stored || !weft_onnx_has_doubles(stored) || stored->n_sizes != 1 ||
        stored->sizes[0] > WEFT_MAX_LIST)
        return resolve(reader, current, name, tensor);
    WEFT_TRY_ALLOCATE(reader->heap, *tensor, 1);
    (*tensor)->number = reader->parsed->tensor_count++;
    return weft_onnx_decode_doubles(reader, stored, &(*tensor)->constant);
}

/* Whether the op knows the bits of its inputs, and so may read a weight such as int4. Any other
 * would take it for int8. */
static bool takes_narrow_integers(const WeftOnnx__Node *source) {
    return is_op(source, "DequantizeLinear") || is_op(source, "QuantizeLinear") ||
           (strcmp(source->domain, "com.microsoft") == 0 &&
            strcmp(source->op, "GatherBlockQuantized") == 0);
}

/* Such a weight is replaced by one in bytes, which all those ops share. */
static weft_status resolve_narrow(weft_onnx_reader *reader, const scope *current, const char *name,
                                  weft_onnx_tensor **tensor) {
    WEFT_TRY(find(reader->heap, current, name, tensor));
    weft_onnx_tensor *narrow = *tensor;
    if (!narrow || !narrow->stored || !weft_onnx_is_narrow(narrow->stored))
        return resolve(reader, current, name, tensor);
    if (narrow->widened) {
        *tensor = narrow->widened;
        return WEFT_OK;
    }
    WEFT_TRY_ALLOCATE(reader->heap, *tensor, 1);
    narrow->widened = *tensor;
    (*tensor)->number = reader->parsed->tensor_count++;
    return weft_onnx_note(reader, NULL, name,
                          weft_onnx_decode_narrow(reader, narrow->stored, &(*tensor)->constant));
}

/* The value of a Constant node of doubles, or NULL for any other node. That value is treated as a
 * weight, so it is supported if only resolve_roi() reads it. */
static const WeftOnnx__Tensor *doubles_of(const WeftOnnx__Node *source) {
    bool has_value = is_op(source, "Constant") && source->n_attributes == 1;
    const WeftOnnx__Tensor *value = has_value ? source->attributes[0]->tensor : NULL;
    return value && weft_onnx_has_doubles(value) ? value : NULL;
}

/* Binds the names that no node makes: the inputs of a function, a loop or the model, and a graph's
 * weights. A sparse weight is unsupported, but is declared so that its readers find it. */
static weft_status declare_inputs_and_weights(weft_onnx_reader *reader, scope *current) {
    weft_onnx_tensor *created;
    for (size_t index = 0; !current->graph && index < current->function->n_inputs; index++)
        current->bindings[current->binding_count++] =
            (binding){current->function->inputs[index],
                      (int)index < current->argument_count ? current->arguments[index] : NULL};
    for (int index = 0; current->is_loop_body && index < current->argument_count; index++)
        current->bindings[current->binding_count++] =
            (binding){current->graph->inputs[index]->name, current->arguments[index]};
    for (int index = 0; current->depth == 0 && index < reader->input_count; index++)
        WEFT_TRY(
            declare(reader, current, reader->input_names[index], (weft_onnx_tensor){0}, &created));
    for (size_t index = 0; current->graph && index < current->graph->n_weights; index++) {
        const WeftOnnx__Tensor *stored = current->graph->weights[index];
        WEFT_TRY(
            declare(reader, current, stored->name, (weft_onnx_tensor){.stored = stored}, &created));
    }
    for (size_t index = 0; current->graph && index < current->graph->n_sparse_weights; index++) {
        const WeftOnnx__Tensor *values = current->graph->sparse_weights[index]->values;
        const char *name = values ? values->name : "";
        WEFT_TRY(declare(reader, current, name, (weft_onnx_tensor){0}, &created));
        WEFT_TRY(weft_onnx_note(reader, NULL, name,
                                WEFT_FAIL(WEFT_UNSUPPORTED, "the type sparse tensor")));
    }
    return WEFT_OK;
}

/* A node without a name is called OP_NUMBER. One in a function gets its call's name as a prefix. */
static weft_status name_node(weft_heap *heap, const scope *current, const WeftOnnx__Node *source,
                             weft_onnx_node *node) {
    node->op_name = weft_onnx_is_standard(source->domain)
                        ? source->op
                        : weft_heap_print(heap, "%s.%s", source->domain, source->op);
    node->name =
        *source->name ? source->name : weft_heap_print(heap, "%s_%d", source->op, node->number);
    if (node->name && current->call)
        node->name = weft_heap_print(heap, "%.200s/%s", current->call->name, node->name);
    return node->name && node->op_name ? WEFT_OK : WEFT_OUT_OF_MEMORY;
}

static weft_status declare_node(resolver *state, scope *current, const WeftOnnx__Node *source,
                                weft_onnx_node *node) {
    weft_onnx_reader *reader = state->reader;
    *node = (weft_onnx_node){.number = reader->parsed->node_count++,
                             .opset = current->opset,
                             .is_nested = current->depth > 0,
                             .is_spare = reader->stops_early && current->depth == 0,
                             .input_count = (int)source->n_inputs,
                             .output_count = (int)source->n_outputs};
    *state->end = node;
    state->end = &node->next;
    if (current->loop) {
        node->next_in_body = current->loop->first_node;
        current->loop->first_node = node;
    }
    WEFT_TRY(name_node(reader->heap, current, source, node));
    WEFT_TRY_ALLOCATE(reader->heap, node->inputs, source->n_inputs);
    WEFT_TRY_ALLOCATE(reader->heap, node->outputs, source->n_outputs);
    for (size_t index = 0; index < source->n_outputs; index++)
        if (*source->outputs[index])
            WEFT_TRY(declare(reader, current, source->outputs[index],
                             (weft_onnx_tensor){.producer = node, .stored = doubles_of(source)},
                             &node->outputs[index]));
    return WEFT_OK;
}

/* The value of a function's attribute: the call's, or else the function's default, or else NULL. */
static const weft_onnx_attribute *passed_attribute(const scope *current, const char *name) {
    const weft_onnx_attribute *found = weft_onnx_find_attribute(current->call, name);
    for (size_t index = 0; !found && index < current->function->n_defaults; index++)
        if (strcmp(current->function->defaults[index]->name, name) == 0)
            found = current->function->defaults[index];
    return found;
}

/* Copies the node's attributes. One that refers to an attribute of the enclosing function takes
 * that value, or is dropped if there is none. */
static weft_status bind_attributes(weft_heap *heap, const scope *current,
                                   const WeftOnnx__Node *source, weft_onnx_node *node) {
    WEFT_TRY(weft_model_check_count(source->n_attributes, MOST_ATTRIBUTES, "attributes in a node"));
    WEFT_TRY_ALLOCATE(heap, node->attributes, source->n_attributes);
    for (size_t index = 0; index < source->n_attributes; index++) {
        const weft_onnx_attribute *given = source->attributes[index], *meant = given;
        if (*given->reference && !current->call)
            return WEFT_REFUSE("its attribute %s refers to a function's, in none", given->name);
        if (*given->reference && !(meant = passed_attribute(current, given->reference)))
            continue;
        if (meant != given && meant->has_graph)
            return WEFT_FAIL(WEFT_UNSUPPORTED, "a graph that is passed to a function");
        node->attributes[node->attribute_count] = *meant;
        node->attributes[node->attribute_count++].name = given->name;
    }
    return WEFT_OK;
}

static weft_status enqueue(resolver *state, scope inner) {
    WEFT_TRY(weft_onnx_check_depth(inner.depth));
    WEFT_TRY_ALLOCATE(state->reader->heap, state->last->next, 1);
    state->last = state->last->next;
    *state->last = inner;
    return WEFT_OK;
}

/* Queues the function's body for one call. The node's inputs become the body's arguments, and the
 * body's results become the node's inputs, which it passes on as its outputs. */
static weft_status enqueue_body(resolver *state, const scope *current,
                                const WeftOnnx__Function *function, weft_onnx_node *node) {
    if (node->input_count > (int)function->n_inputs ||
        node->output_count > (int)function->n_outputs)
        return WEFT_REFUSE("it has more inputs or outputs than its function");
    WEFT_TRY(weft_model_check_count(function->n_defaults, MOST_ATTRIBUTES, "attributes in a node"));
    scope body = {.depth = current->depth + 1,
                  .opset = weft_onnx_opset(function->opsets, function->n_opsets, current->opset),
                  .function = function,
                  .call = node,
                  .arguments = node->inputs,
                  .argument_count = node->input_count,
                  .result_count = node->output_count,
                  .loop = current->loop};
    WEFT_TRY_ALLOCATE(state->reader->heap, body.results, node->output_count);
    node->role = WEFT_ONNX_CALL;
    node->inputs = body.results;
    node->input_count = node->output_count;
    return enqueue(state, body);
}

/* Makes a scope of the graph in the node's attribute of that name. */
static weft_status unpack_scope(resolver *state, const scope *current, const weft_onnx_node *node,
                                const char *name, scope *inner) {
    ProtobufCBinaryData bytes = weft_onnx_find_attribute(node, name)->graph;
    const WeftOnnx__Graph *graph =
        weft_onnx__graph__unpack(&state->reader->allocator, bytes.len, bytes.data);
    *inner = (scope){NULL,  current,           current->depth + 1, current->opset,
                     graph, current->function, current->call,      .loop = current->loop};
    return graph ? WEFT_OK : WEFT_REFUSE("its %s is damaged", name);
}

/* Unpacks and queues both branches of an If, whose results become further inputs of the node. */
static weft_status enqueue_branches(resolver *state, const scope *current, weft_onnx_node *node) {
    static const char *const names[] = {"then_branch", "else_branch"};
    weft_onnx_tensor *condition = node->inputs[0];
    node->input_count = 1 + 2 * node->output_count;
    WEFT_TRY_ALLOCATE(state->reader->heap, node->inputs, node->input_count);
    node->inputs[0] = condition;
    for (int side = 0; side < 2; side++) {
        scope branch;
        WEFT_TRY(unpack_scope(state, current, node, names[side], &branch));
        if ((int)branch.graph->n_outputs != node->output_count)
            return WEFT_REFUSE("its %s has other outputs than it", names[side]);
        branch.results = &node->inputs[1 + side * node->output_count];
        branch.result_count = node->output_count;
        WEFT_TRY(enqueue(state, branch));
    }
    return WEFT_OK;
}

static weft_status enqueue_loop(resolver *state, const scope *current, weft_onnx_node *node) {
    scope body;
    /* The role holds only once the node has its `loop`. */
    node->role = WEFT_ONNX_UNSUPPORTED;
    WEFT_TRY(unpack_scope(state, current, node, "body", &body));
    WEFT_TRY(weft_onnx_describe_loop(state->reader, body.graph, node));
    node->role = WEFT_ONNX_LOOP;
    body.loop = node->loop;
    body.is_loop_body = true;
    body.arguments = node->loop->arguments;
    body.argument_count = node->loop->argument_count;
    body.results = node->loop->results;
    body.result_count = node->loop->result_count;
    return enqueue(state, body);
}

/* The function of the model that the node calls, or NULL. */
static const WeftOnnx__Function *function_of(const WeftOnnx__Model *model,
                                             const WeftOnnx__Node *source) {
    const WeftOnnx__Function *wanted = &(WeftOnnx__Function){
        .name = source->op, .domain = source->domain, .overload = source->overload};
    WeftOnnx__Function **found =
        model->n_functions
            ? bsearch((const void *)&wanted, (void *)model->functions, model->n_functions,
                      sizeof(WeftOnnx__Function *), weft_onnx_compare_functions)
            : NULL;
    return found ? *found : NULL;
}

/* Connects a node to its input tensors and its attributes. It then queues the body of the function
 * that the node calls, or checks the node against its op and queues any branches or body. */
static weft_status resolve_node(resolver *state, const scope *current, const WeftOnnx__Node *source,
                                weft_onnx_node *node) {
    weft_onnx_reader *reader = state->reader;
    /* declare_node() has made a weight of such a Constant's output. */
    if (doubles_of(source))
        return WEFT_OK;
    for (size_t index = 0; index < source->n_inputs; index++) {
        bool is_roi = index == 1 && is_op(source, "Resize");
        if (*source->inputs[index])
            WEFT_TRY((is_roi ? resolve_roi
                      : takes_narrow_integers(source)
                          ? resolve_narrow
                          : resolve)(reader, current, source->inputs[index], &node->inputs[index]));
    }
    WEFT_TRY(bind_attributes(reader->heap, current, source, node));
    const WeftOnnx__Function *function = function_of(reader->source, source);
    if (function)
        return enqueue_body(state, current, function, node);
    WEFT_TRY(weft_onnx_check_node(reader, node));
    if (node->role == WEFT_ONNX_LOOP)
        return enqueue_loop(state, current, node);
    return node->role == WEFT_ONNX_IF ? enqueue_branches(state, current, node) : WEFT_OK;
}

/* Declares every name of a scope before any is resolved, so that the nodes may come in any
 * order. */
static weft_status declare_all(resolver *state, scope *current, WeftOnnx__Node *const *sources,
                               size_t count, weft_onnx_node *nodes) {
    const WeftOnnx__Graph *graph = current->graph;
    size_t names = graph ? graph->n_inputs + graph->n_weights + graph->n_sparse_weights
                         : current->function->n_inputs;
    for (size_t index = 0; index < count; index++)
        names += sources[index]->n_outputs;
    WEFT_TRY_ALLOCATE(state->reader->heap, current->bindings, names);
    WEFT_TRY(declare_inputs_and_weights(state->reader, current));
    for (size_t index = 0; index < count; index++)
        WEFT_TRY(declare_node(state, current, sources[index], &nodes[index]));
    qsort(current->bindings, current->binding_count, sizeof *current->bindings, compare_bindings);
    for (size_t index = 1; index < current->binding_count; index++)
        if (compare_bindings(&current->bindings[index - 1], &current->bindings[index]) == 0)
            return WEFT_REFUSE("the model has two tensors named '%s'",
                               current->bindings[index].name);
    return WEFT_OK;
}

static weft_status resolve_scope(resolver *state, scope *current) {
    weft_onnx_reader *reader = state->reader;
    WeftOnnx__Node *const *sources =
        current->graph ? current->graph->nodes : current->function->nodes;
    size_t count = current->graph ? current->graph->n_nodes : current->function->n_nodes;
    WEFT_TRY(weft_model_check_count(count + reader->parsed->node_count, WEFT_MAX_NODES, "nodes"));
    if (reader->heap->bytes > reader->most_bytes)
        return WEFT_REFUSE("its functions and branches unfold past the limit of %" PRIu64 " MiB",
                           reader->most_bytes >> 20);
    weft_onnx_node *nodes;
    WEFT_TRY_ALLOCATE(reader->heap, nodes, count);
    WEFT_TRY(declare_all(state, current, sources, count, nodes));
    bool is_on_demand = reader->stops_early && current->depth == 0;
    for (size_t index = 0; !is_on_demand && index < count; index++)
        WEFT_TRY(weft_onnx_note(reader, nodes[index].op_name, nodes[index].name,
                                resolve_node(state, current, sources[index], &nodes[index])));
    for (int index = 0; index < current->result_count; index++) {
        const char *name = current->graph ? current->graph->outputs[index]->name
                                          : current->function->outputs[index];
        WEFT_TRY(resolve(reader, current, name, &current->results[index]));
    }
    return WEFT_OK;
}

/* The main graph's nodes have the first numbers, which are their places in the file. */
static weft_status resolve_wanted(resolver *state, const scope *main_scope) {
    weft_onnx_reader *reader = state->reader;
    for (weft_onnx_node *node; (node = reader->wanted);) {
        reader->wanted = node->next_wanted;
        WEFT_TRY(weft_onnx_note(
            reader, node->op_name, node->name,
            resolve_node(state, main_scope, main_scope->graph->nodes[node->number], node)));
    }
    return WEFT_OK;
}

static void drop_spare_nodes(weft_onnx_node **cursor) {
    while (*cursor)
        if ((*cursor)->is_spare)
            *cursor = (*cursor)->next;
        else
            cursor = &(*cursor)->next;
}

weft_status weft_onnx_resolve_scopes(weft_onnx_reader *reader) {
    const WeftOnnx__Graph *graph = reader->source->graph;
    WEFT_TRY_ALLOCATE(reader->heap, reader->parsed->outputs, graph->n_outputs);
    scope main_scope = {.opset = reader->opset,
                        .graph = graph,
                        .results = reader->parsed->outputs,
                        .result_count = (int)graph->n_outputs};
    reader->most_bytes =
        LEAST_ALLOWANCE + MOST_GROWTH * (reader->heap->bytes + reader->file->bytes);
    resolver state = {reader, &reader->parsed->first, &main_scope};
    for (scope *current = &main_scope; current; current = current->next) {
        WEFT_TRY(resolve_scope(&state, current));
        WEFT_TRY(resolve_wanted(&state, &main_scope));
    }
    drop_spare_nodes(&reader->parsed->first);
    return WEFT_OK;
}
