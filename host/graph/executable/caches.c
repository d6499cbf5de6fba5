/* Finds the outputs that are caches, and makes their tensors. A cache is an output that is one of
 * the inputs with something appended, by a concat, or with a part replaced, by tensor_scatter. Its
 * tensor holds that input before the first step runs, so the steps write only what is new. Where
 * it can, that tensor lies in the input's own memory, and nothing is copied. */
#include "graph/executable/executable.h"
#include "graph/memory/sharing.h"
#include "runtime/memory/growth.h"

/* The number of the input that is this very tensor, or -1. */
static int input_that_is(const weft_executable *executable, weft_tensor *const *inputs,
                         const weft_tensor *output) {
    for (int index = 0; output && index < executable->input_count; index++)
        if (weft_tensors_are_same(inputs[index], output))
            return index;
    return -1;
}

/* The number of the net's input that is the node's first, if the result has its type. Else -1. */
static int continued_input(const weft_net *net, const weft_node *node) {
    if (!node || !node->inputs[0]->is_input || node->cache_output || node->then ||
        node->epilogue.step_count > 0 ||
        !weft_types_equal(&node->inputs[0]->description, &node->output->description))
        return -1;
    int index = 0;
    while (net->inputs[index] != node->inputs[0])
        index++;
    return index;
}

/* Whether the tensor is row-major, apart from any spare capacity along that axis. */
static bool lies_in_rows(const weft_signature *tensor, int axis) {
    const weft_shape *shape = &tensor->view.shape;
    weft_view rows = weft_view_with_capacity(
        shape, axis, tensor->capacity ? tensor->capacity : shape->size[axis]);
    rows.offset = tensor->view.offset;
    return !tensor->is_image && weft_view_equal(&rows, &tensor->view);
}

int64_t weft_cache_capacity(const weft_context *context, const weft_signature *start,
                            const weft_description *result, int axis) {
    if (weft_shape_count(&result->shape) == 0 || !lies_in_rows(start, axis))
        return 0;
    return start->capacity >= result->shape.size[axis]
               ? start->capacity
               : weft_growth_capacity(context, result, axis);
}

/* An output that the caller gives is never growing. One that is was made by this run, which is
 * being repeated with another executable. */
static bool plan_growth(weft_executable *executable, int index, const weft_node *node,
                        const weft_tensor *given) {
    weft_cache *cache = &executable->caches[index];
    const weft_signature *input = &executable->tensors[cache->input];
    weft_signature *output = &executable->tensors[executable->input_count + index];
    const weft_shape *shape = weft_shape_of(node->output);
    weft_shape_axis(shape, weft_arguments_integer(&node->arguments, "axis"), &cache->axis);
    int64_t capacity =
        weft_cache_capacity(executable->context, input, &node->output->description, cache->axis);
    if (!(node->inputs[0]->open_axes >> cache->axis & 1) || !capacity)
        return false;
    if (given)
        return output->capacity > 0;
    output->capacity = capacity;
    output->view = weft_view_with_capacity(shape, cache->axis, output->capacity);
    return true;
}

/* An input can be overwritten only if nothing else reads it. That also lets a run be repeated. */
static bool plan_update(weft_executable *executable, int index, const weft_node *node,
                        const weft_tensor *given, int overwritten) {
    weft_cache *cache = &executable->caches[index];
    const weft_signature *input = &executable->tensors[cache->input];
    cache->may_overwrite = node->inputs[0]->readers == 1;
    if (input->is_image)
        return false;
    return given ? overwritten == cache->input && cache->may_overwrite
                 : input->capacity || weft_view_is_dense(&input->view, WEFT_NCHW);
}

weft_status weft_executable_find_cache(weft_executable *executable, const weft_net *net, int index,
                                       weft_tensor *const *inputs, const weft_tensor *given) {
    weft_node *node = net->outputs[index]->producer;
    weft_cache *cache = &executable->caches[index];
    int overwritten = input_that_is(executable, inputs, given);
    cache->input = net->handover ? -1 : continued_input(net, node);
    bool is_cache =
        cache->input >= 0 &&
        (node->op->updates_first_input
             ? plan_update(executable, index, node, given, overwritten)
             : weft_node_is_concat(node) && plan_growth(executable, index, node, given));
    if (is_cache)
        node->cache_output = 1 + index;
    else
        cache->input = -1;
    if (overwritten >= 0 && overwritten != cache->input)
        return WEFT_REFUSE("output %d overlaps input %d; write it to another tensor", index + 1,
                           overwritten + 1);
    return WEFT_OK;
}

bool weft_executable_fits_output(const weft_executable *executable, int index,
                                 weft_tensor *const *inputs, const weft_tensor *given) {
    const weft_signature *planned = &executable->tensors[executable->input_count + index];
    if (!given && planned->capacity)
        return true;
    weft_signature signature = weft_signature_of_output(given, &executable->results[index]);
    weft_cache cache = executable->caches[index];
    if (!weft_signature_equal(&signature, planned))
        return false;
    /* Steps that write only the updates suit no given tensor but the input itself. */
    if (given && cache.input >= 0 && !planned->capacity)
        return cache.may_overwrite && weft_tensors_are_same(inputs[cache.input], given);
    return input_that_is(executable, inputs, given) < 0;
}

/* An output whose size changes from run to run would never find its buffer in the pool if each had
 * the exact size. */
weft_status weft_executable_make_output(const weft_executable *executable, int index,
                                        weft_tensor *const *inputs, weft_tensor **output) {
    const weft_description *result = &executable->results[index];
    weft_cache cache = executable->caches[index];
    int64_t capacity = executable->tensors[executable->input_count + index].capacity;
    if (cache.input < 0)
        return (executable->has_open_sizes ? weft_tensor_allocate_roomy : weft_tensor_allocate)(
            executable->context, result, output);
    if (!capacity)
        return weft_tensor_duplicate(inputs[cache.input], output);
    return weft_tensor_extend(inputs[cache.input], cache.axis, result->shape.size[cache.axis],
                              capacity, output);
}
