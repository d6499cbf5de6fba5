/* Resolves the names in a model's graph, in the branches of its Ifs and in the functions that it
 * calls. Each of those is a scope, and waits in a queue for its turn. */
#include <stdlib.h>
#include <string.h>

#include "import/onnx/parsed_model.h"

/* Functions that call each other could otherwise unfold without end. */
enum { MOST_DEPTH = 64, MOST_ATTRIBUTES = 256, LEAST_ALLOWANCE = 128 << 20, MOST_GROWTH = 8 };

typedef struct {
    const char *name;
    weft_onnx_tensor *tensor; /* NULL for an input that the call leaves out */
} binding;

typedef struct scope {
    struct scope *next;
    const struct scope *outer; /* whose names a branch sees too */
    int depth, opset;
    const WeftOnnx__Graph *graph; /* NULL in a function's body */
    const WeftOnnx__Function *function;
    const weft_onnx_node *call;
    weft_onnx_tensor **arguments, **results;
    int argument_count, result_count;
    binding *bindings;
    size_t binding_count;
} scope;

typedef struct {
    weft_onnx_reader *reader;
    weft_onnx_node **end;
    scope *last;
} linker;

static int compare_bindings(const void *a, const void *b) {
    return strcmp(((const binding *)a)->name, ((const binding *)b)->name);
}

static weft_status declare(weft_onnx_reader *reader, scope *own, const char *name,
                           weft_onnx_tensor tensor, weft_onnx_tensor **made) {
    WEFT_TRY_ALLOCATE(reader->heap, *made, 1);
    **made = tensor;
    (*made)->number = reader->parsed->tensor_count++;
    own->bindings[own->binding_count++] = (binding){name, *made};
    return WEFT_OK;
}

static weft_status find(const scope *own, const char *name, weft_onnx_tensor **tensor) {
    const binding *found = NULL;
    for (; own && !found; own = own->outer)
        found = bsearch(&(binding){name}, own->bindings, own->binding_count, sizeof *found,
                        compare_bindings);
    if (!found)
        return WEFT_REFUSE("nothing in the model makes the tensor '%s'", name);
    *tensor = found->tensor;
    return WEFT_OK;
}

static weft_status resolve(weft_onnx_reader *reader, const scope *own, const char *name,
                           weft_onnx_tensor **tensor) {
    WEFT_TRY(find(own, name, tensor));
    if (!*tensor || (*tensor)->is_read)
        return WEFT_OK;
    (*tensor)->is_read = true;
    const WeftOnnx__Tensor *stored = (*tensor)->stored;
    weft_status status = stored ? weft_onnx_decode(reader, stored, &(*tensor)->constant) : WEFT_OK;
    if (status && status != WEFT_UNSUPPORTED)
        return WEFT_FAIL(status, "the weight '%s': %s", name, weft_last_error());
    return weft_onnx_note(reader, NULL, name, status);
}

static bool is_op(const WeftOnnx__Node *source, const char *op) {
    return weft_onnx_is_standard(source->domain) && strcmp(source->op, op) == 0;
}

/* A Resize's region may be doubles in a model that has no others. It gets a copy in floats. */
static weft_status resolve_region(weft_onnx_reader *reader, const scope *own, const char *name,
                                  weft_onnx_tensor **tensor) {
    WEFT_TRY(find(own, name, tensor));
    const WeftOnnx__Tensor *stored = *tensor ? (*tensor)->stored : NULL;
    if (!stored || !weft_onnx_has_doubles(stored) || stored->n_sizes != 1 ||
        stored->sizes[0] > WEFT_MAX_LIST)
        return resolve(reader, own, name, tensor);
    WEFT_TRY_ALLOCATE(reader->heap, *tensor, 1);
    (*tensor)->number = reader->parsed->tensor_count++;
    return weft_onnx_decode_doubles(reader, stored, &(*tensor)->constant);
}

/* A Constant of doubles counts as a weight, so that only what reads it decides if it is supported.
 */
static const WeftOnnx__Tensor *doubles_of(const WeftOnnx__Node *source) {
    bool has_value = is_op(source, "Constant") && source->n_attributes == 1;
    const WeftOnnx__Tensor *value = has_value ? source->attributes[0]->tensor : NULL;
    return value && weft_onnx_has_doubles(value) ? value : NULL;
}

static weft_status declare_given(weft_onnx_reader *reader, scope *own) {
    weft_onnx_tensor *made;
    for (size_t index = 0; !own->graph && index < own->function->n_inputs; index++)
        own->bindings[own->binding_count++] =
            (binding){own->function->inputs[index],
                      (int)index < own->argument_count ? own->arguments[index] : NULL};
    for (int index = 0; own->depth == 0 && index < reader->input_count; index++)
        WEFT_TRY(declare(reader, own, reader->input_names[index], (weft_onnx_tensor){0}, &made));
    for (size_t index = 0; own->graph && index < own->graph->n_weights; index++) {
        const WeftOnnx__Tensor *stored = own->graph->weights[index];
        WEFT_TRY(declare(reader, own, stored->name, (weft_onnx_tensor){.stored = stored}, &made));
    }
    for (size_t index = 0; own->graph && index < own->graph->n_sparse_weights; index++) {
        const WeftOnnx__Tensor *values = own->graph->sparse_weights[index]->values;
        const char *name = values ? values->name : "";
        WEFT_TRY(declare(reader, own, name, (weft_onnx_tensor){0}, &made));
        WEFT_TRY(weft_onnx_note(reader, NULL, name,
                                WEFT_FAIL(WEFT_UNSUPPORTED, "the type sparse tensor")));
    }
    return WEFT_OK;
}

static weft_status name_node(weft_heap *heap, const scope *own, const WeftOnnx__Node *source,
                             weft_onnx_node *node) {
    node->op_name = weft_onnx_is_standard(source->domain)
                        ? source->op
                        : weft_heap_print(heap, "%s.%s", source->domain, source->op);
    node->name =
        *source->name ? source->name : weft_heap_print(heap, "%s_%d", source->op, node->number);
    if (node->name && own->call)
        node->name = weft_heap_print(heap, "%.200s/%s", own->call->name, node->name);
    return node->name && node->op_name ? WEFT_OK : WEFT_OUT_OF_MEMORY;
}

static weft_status declare_node(linker *links, scope *own, const WeftOnnx__Node *source,
                                weft_onnx_node *node) {
    weft_onnx_reader *reader = links->reader;
    *node = (weft_onnx_node){.number = reader->parsed->node_count++,
                             .opset = own->opset,
                             .is_nested = own->depth > 0,
                             .input_count = (int)source->n_inputs,
                             .output_count = (int)source->n_outputs};
    *links->end = node;
    links->end = &node->next;
    WEFT_TRY(name_node(reader->heap, own, source, node));
    WEFT_TRY_ALLOCATE(reader->heap, node->inputs, source->n_inputs);
    WEFT_TRY_ALLOCATE(reader->heap, node->outputs, source->n_outputs);
    for (size_t index = 0; index < source->n_outputs; index++)
        if (*source->outputs[index])
            WEFT_TRY(declare(reader, own, source->outputs[index],
                             (weft_onnx_tensor){.producer = node, .stored = doubles_of(source)},
                             &node->outputs[index]));
    return WEFT_OK;
}

static const weft_onnx_attribute *passed_attribute(const scope *own, const char *name) {
    const weft_onnx_attribute *found = weft_onnx_find_attribute(own->call, name);
    for (size_t index = 0; !found && index < own->function->n_defaults; index++)
        if (strcmp(own->function->defaults[index]->name, name) == 0)
            found = own->function->defaults[index];
    return found;
}

static weft_status bind_attributes(weft_heap *heap, const scope *own, const WeftOnnx__Node *source,
                                   weft_onnx_node *node) {
    WEFT_TRY(weft_model_check_count(source->n_attributes, MOST_ATTRIBUTES, "attributes in a node"));
    WEFT_TRY_ALLOCATE(heap, node->attributes, source->n_attributes);
    for (size_t index = 0; index < source->n_attributes; index++) {
        const weft_onnx_attribute *given = source->attributes[index], *meant = given;
        if (*given->reference && !own->call)
            return WEFT_REFUSE("its attribute %s refers to a function's, in none", given->name);
        if (*given->reference && !(meant = passed_attribute(own, given->reference)))
            continue;
        if (meant != given && meant->has_graph)
            return WEFT_FAIL(WEFT_UNSUPPORTED, "a graph that is passed to a function");
        node->attributes[node->attribute_count] = *meant;
        node->attributes[node->attribute_count++].name = given->name;
    }
    return WEFT_OK;
}

static weft_status enqueue(linker *links, scope inner) {
    if (inner.depth > MOST_DEPTH)
        return WEFT_REFUSE("branches and functions nest more than %d deep", MOST_DEPTH);
    WEFT_TRY_ALLOCATE(links->reader->heap, links->last->next, 1);
    links->last = links->last->next;
    *links->last = inner;
    return WEFT_OK;
}

static weft_status open_call(linker *links, const scope *own, const WeftOnnx__Function *function,
                             weft_onnx_node *node) {
    if (node->input_count > (int)function->n_inputs ||
        node->output_count > (int)function->n_outputs)
        return WEFT_REFUSE("it has more inputs or outputs than its function");
    WEFT_TRY(weft_model_check_count(function->n_defaults, MOST_ATTRIBUTES, "attributes in a node"));
    scope body = {.depth = own->depth + 1,
                  .opset = weft_onnx_opset(function->opsets, function->n_opsets, own->opset),
                  .function = function,
                  .call = node,
                  .arguments = node->inputs,
                  .argument_count = node->input_count,
                  .result_count = node->output_count};
    WEFT_TRY_ALLOCATE(links->reader->heap, body.results, node->output_count);
    node->role = WEFT_ONNX_CALL;
    node->inputs = body.results;
    node->input_count = node->output_count;
    return enqueue(links, body);
}

static weft_status open_branches(linker *links, const scope *own, weft_onnx_node *node) {
    static const char *const names[] = {"then_branch", "else_branch"};
    weft_onnx_tensor *condition = node->inputs[0];
    node->input_count = 1 + 2 * node->output_count;
    WEFT_TRY_ALLOCATE(links->reader->heap, node->inputs, node->input_count);
    node->inputs[0] = condition;
    for (int side = 0; side < 2; side++) {
        ProtobufCBinaryData bytes = weft_onnx_find_attribute(node, names[side])->graph;
        const WeftOnnx__Graph *graph =
            weft_onnx__graph__unpack(&links->reader->allocator, bytes.len, bytes.data);
        if (!graph || (int)graph->n_outputs != node->output_count)
            return WEFT_REFUSE("its %s is damaged, or has other outputs than it", names[side]);
        WEFT_TRY(enqueue(links,
                         (scope){NULL, own, own->depth + 1, own->opset, graph, own->function,
                                 own->call, .results = &node->inputs[1 + side * node->output_count],
                                 .result_count = node->output_count}));
    }
    return WEFT_OK;
}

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

static weft_status link_node(linker *links, const scope *own, const WeftOnnx__Node *source,
                             weft_onnx_node *node) {
    weft_onnx_reader *reader = links->reader;
    if (doubles_of(source))
        return WEFT_OK;
    for (size_t index = 0; index < source->n_inputs; index++) {
        bool is_region = index == 1 && is_op(source, "Resize");
        if (*source->inputs[index])
            WEFT_TRY((is_region ? resolve_region : resolve)(reader, own, source->inputs[index],
                                                            &node->inputs[index]));
    }
    WEFT_TRY(bind_attributes(reader->heap, own, source, node));
    const WeftOnnx__Function *function = function_of(reader->source, source);
    if (function)
        return open_call(links, own, function, node);
    WEFT_TRY(weft_onnx_check_node(reader, source->domain, node));
    return node->role == WEFT_ONNX_IF ? open_branches(links, own, node) : WEFT_OK;
}

static weft_status declare_all(linker *links, scope *own, WeftOnnx__Node *const *sources,
                               size_t count, weft_onnx_node *nodes) {
    const WeftOnnx__Graph *graph = own->graph;
    size_t names = graph ? graph->n_inputs + graph->n_weights + graph->n_sparse_weights
                         : own->function->n_inputs;
    for (size_t index = 0; index < count; index++)
        names += sources[index]->n_outputs;
    WEFT_TRY_ALLOCATE(links->reader->heap, own->bindings, names);
    WEFT_TRY(declare_given(links->reader, own));
    for (size_t index = 0; index < count; index++)
        WEFT_TRY(declare_node(links, own, sources[index], &nodes[index]));
    qsort(own->bindings, own->binding_count, sizeof *own->bindings, compare_bindings);
    for (size_t index = 1; index < own->binding_count; index++)
        if (compare_bindings(&own->bindings[index - 1], &own->bindings[index]) == 0)
            return WEFT_REFUSE("the model has two tensors named '%s'", own->bindings[index].name);
    return WEFT_OK;
}

static weft_status link_scope(linker *links, scope *own) {
    weft_onnx_reader *reader = links->reader;
    WeftOnnx__Node *const *sources = own->graph ? own->graph->nodes : own->function->nodes;
    size_t count = own->graph ? own->graph->n_nodes : own->function->n_nodes;
    WEFT_TRY(weft_model_check_count(count + reader->parsed->node_count, WEFT_MAX_NODES, "nodes"));
    if (reader->heap->bytes > reader->most_bytes)
        return WEFT_REFUSE("its functions and branches unfold past the limit of %zu MiB",
                           reader->most_bytes >> 20);
    weft_onnx_node *nodes;
    WEFT_TRY_ALLOCATE(reader->heap, nodes, count);
    WEFT_TRY(declare_all(links, own, sources, count, nodes));
    for (size_t index = 0; index < count; index++)
        WEFT_TRY(weft_onnx_note(reader, nodes[index].op_name, nodes[index].name,
                                link_node(links, own, sources[index], &nodes[index])));
    for (int index = 0; index < own->result_count; index++) {
        const char *name =
            own->graph ? own->graph->outputs[index]->name : own->function->outputs[index];
        WEFT_TRY(resolve(reader, own, name, &own->results[index]));
    }
    return WEFT_OK;
}

weft_status weft_onnx_resolve_scopes(weft_onnx_reader *reader) {
    const WeftOnnx__Graph *graph = reader->source->graph;
    WEFT_TRY_ALLOCATE(reader->heap, reader->parsed->outputs, graph->n_outputs);
    scope whole = {.opset = reader->opset,
                   .graph = graph,
                   .results = reader->parsed->outputs,
                   .result_count = (int)graph->n_outputs};
    reader->most_bytes = LEAST_ALLOWANCE + MOST_GROWTH * reader->heap->bytes;
    linker links = {reader, &reader->parsed->first, &whole};
    for (scope *own = &whole; own; own = own->next)
        WEFT_TRY(link_scope(&links, own));
    return WEFT_OK;
}
