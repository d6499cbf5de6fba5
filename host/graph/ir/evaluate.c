/* Computes a net's values on the host, with the reference, for constant folding and shape
 * arithmetic. A value is knowable, and can be computed, if it depends only on constants and small
 * inputs. A node that is folded is only deferred: it becomes its output's recipe (constants.h). */
#include <math.h>
#include <stdlib.h>

#include "base/integers.h"
#include "graph/ir/constants.h"
#include "graph/ir/signature.h"
#include "runtime/faults/sites.h"

/* The cost of reading or writing a value, in bytes. The reference takes as long over a narrow
 * element as over a float, so each element counts as at least 4 bytes. */
static double cost_of_touching(const weft_value *value) {
    return fmax((double)weft_value_bytes(value), sizeof(float) * (double)weft_value_count(value));
}

/* An upper bound on how many elements a pool reads. An adaptive pool has no `kernel`; on each axis
 * it reads as many as the larger of the input's and the output's sizes. */
static double taps_of_pool(const weft_node *node) {
    const weft_shape *x = &node->inputs[0]->description.shape,
                     *y = &node->output->description.shape;
    const weft_list *kernel = weft_arguments_list(&node->arguments, "kernel");
    double taps = kernel->count == 2 ? kernel->values[0] * kernel->values[1] : 1;
    for (int axis = 0; axis < y->rank; axis++)
        taps *= (double)weft_max(y->size[axis], kernel->count ? 0 : x->size[axis]);
    return taps;
}

/* At worst, nms compares each candidate with each box that it keeps. */
static double pairs_of_boxes(const weft_node *node) {
    return (double)weft_value_count(node->inputs[1]) *
           (double)weft_shape_size_from_end(weft_shape_of(node->output), 1);
}

/* The reference sums a whole transform for each result. None is longer than twice the result's
 * longest axis. */
static double terms_of_transform(const weft_node *node) {
    int64_t longest = 0;
    for (int axis = 0; axis < weft_rank(node->output); axis++)
        longest = weft_max(longest, weft_shape_of(node->output)->size[axis]);
    return 2 * (double)longest * (double)weft_value_count(node->output);
}

double weft_node_cost(const weft_node *node) {
    double cost = cost_of_touching(node->output);
    bool only_gathers = node->op->arithmetic == WEFT_LOOKS_UP && node->input_count == 2;
    if (node->op->arithmetic == WEFT_MOVES || only_gathers)
        return cost;
    for (int index = 0; index < node->input_count; index++)
        cost += cost_of_touching(node->inputs[index]);
    if (strcmp(node->op->name, "nms") == 0)
        return cost + pairs_of_boxes(node) * 4 * sizeof(float);
    if (node->op->family == WEFT_FAMILY_FOURIER)
        return cost + terms_of_transform(node);
    weft_call call;
    if (node->op->count_terms && weft_node_bind(node, &call) == WEFT_OK)
        return cost + node->op->count_terms(&call);
    if (node->op->count_taps && weft_node_bind(node, &call) == WEFT_OK)
        return cost + sizeof(float) * node->op->count_taps(&call);
    return cost + (node->op->family == WEFT_FAMILY_POOL ? sizeof(float) * taps_of_pool(node) : 0);
}

weft_status weft_node_evaluate(const weft_node *node, const void *const *inputs,
                               weft_expected *expected) {
    weft_call call;
    WEFT_TRY(weft_node_bind(node, &call));
    return weft_reference_run(&call, node->op->name, node->then ? node->then->name : NULL, inputs,
                              expected);
}

/* Refuses an index outside its axis, with the error that the op's kernel would have reported. */
static weft_status check_indices(const weft_node *node, const void *data) {
    weft_call call;
    WEFT_TRY(weft_node_bind(node, &call));
    if (!call.reports)
        return WEFT_OK;
    weft_indexed_axes axes = weft_call_indexed_axes(&call);
    const weft_value *indices = node->inputs[weft_op_index_input(node->op)];
    bool counts_from_end = weft_arguments_integer(&call.arguments, "from_end");
    for (int64_t at = 0, count = weft_value_count(indices); at < count; at++) {
        int64_t index = weft_element_load_integer(weft_value_type(indices), data, at);
        int axis = axes.first + (int)(at % axes.count);
        int64_t size = axes.shape->size[axis];
        if (index < (counts_from_end ? -size : 0) || index >= size - axes.overhang)
            return weft_refuse_index(node->op->name, index < 0 ? index : weft_max(index, size),
                                     axis, size);
    }
    return WEFT_OK;
}

/* Runs the node on the reference, and writes all its output's elements. */
static weft_status run_reference(const weft_node *node, const void *const *inputs, void *elements) {
    if (weft_op_index_input(node->op) && weft_op_index_input(node->op) < node->input_count)
        WEFT_TRY(check_indices(node, inputs[weft_op_index_input(node->op)]));
    weft_expected expected;
    WEFT_TRY(weft_node_evaluate(node, inputs, &expected));
    memcpy(elements, expected.values, weft_value_bytes(node->output));
    weft_expected_free(&expected);
    return WEFT_OK;
}

/* Evaluates a node whose inputs are all known. */
static weft_status compute(weft_net *net, const weft_node *node) {
    const void *inputs[WEFT_KERNEL_INPUTS] = {0};
    for (int index = 0; index < node->input_count; index++)
        inputs[index] = node->inputs[index]->data;
    WEFT_TRY(weft_net_spend(net, weft_node_cost(node)));
    void *data = weft_net_allocate(net, weft_value_bytes(node->output));
    if (!data)
        return WEFT_OUT_OF_MEMORY;
    WEFT_TRY(run_reference(node, inputs, data));
    node->output->data = data;
    return WEFT_OK;
}

/* The recipe of a deferred node, which is its `details`. The inputs are computed into temporary
 * memory, so that a model's weights are not all on the host at once. */
static weft_status read_deferred(weft_net *net, const weft_recipe *recipe, int64_t first,
                                 int64_t count, void *elements) {
    (void)first, (void)count;
    const weft_node *node = recipe->details;
    const void *inputs[WEFT_KERNEL_INPUTS] = {0};
    void *copies[WEFT_KERNEL_INPUTS] = {0};
    weft_status status = WEFT_OK;
    for (int index = 0; index < node->input_count && !status; index++) {
        const weft_value *input = node->inputs[index];
        if (!input->data)
            status = weft_constant_copy(net, input, 0, weft_value_count(input), &copies[index]);
        inputs[index] = input->data ? input->data : copies[index];
    }
    if (!status)
        status = weft_error_about(node->sources, run_reference(node, inputs, elements));
    for (int index = 0; index < node->input_count; index++)
        free(copies[index]);
    return status;
}

static void add_op(weft_digest *digest, const weft_op *op, const weft_arguments *arguments) {
    weft_digest_add(digest, (const void *)&op, sizeof(const weft_op *));
    for (int index = 0; op && op->parameters && op->parameters[index].name; index++)
        weft_digest_add(digest, arguments->lists[index].values,
                        (size_t)arguments->lists[index].count * sizeof(double));
}

static bool is_plain(const weft_node *node, const char *op) {
    return strcmp(node->op->name, op) == 0 && !node->then &&
           weft_types_equal(&node->inputs[0]->description, &node->output->description);
}

static bool transposes_matrix(const weft_node *node) {
    return is_plain(node, "permute") && weft_rank(node->output) == 2 &&
           weft_arguments_integer(&node->arguments, "axes") % 2 != 0;
}

weft_value *weft_transposed_from(const weft_value *value) {
    const weft_recipe *recipe = value->recipe;
    return recipe && recipe->read == read_deferred && transposes_matrix(recipe->details)
               ? recipe->inputs[0]
               : NULL;
}

/* A constant that has the very bytes of the node's output, or NULL. */
static weft_value *with_same_bytes(const weft_node *node) {
    weft_value *x = node->inputs[0];
    if (is_plain(node, "reshape") || is_plain(node, "flatten") || is_plain(node, "identity") ||
        (node->op->arithmetic == WEFT_RELABELS && !node->then))
        return x;
    return transposes_matrix(node) ? weft_transposed_from(x) : NULL;
}

weft_status weft_node_defer(weft_net *net, const weft_node *node) {
    weft_value *original = with_same_bytes(node);
    if (original)
        return weft_constant_set_alias(net, node->output, original);
    WEFT_TRY(weft_net_spend(net, node->output->data ? 0 : weft_node_cost(node)));
    weft_recipe recipe = {read_deferred, .details = node};
    for (int index = 0; index < node->input_count; index++)
        recipe.inputs[index] = node->inputs[index];
    weft_digest ops = {0};
    add_op(&ops, node->op, &node->arguments);
    add_op(&ops, node->then, &node->then_arguments);
    return weft_constant_set_recipe(net, node->output, &recipe, ops);
}

/* Reads the elements of one of the net's inputs. */
static weft_status fetch(weft_net *net, weft_value *value) {
    net->lacks_values = !net->fetch;
    if (!net->fetch)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "it needs the values of an input, which only a run has");
    int input = 0;
    while (net->inputs[input] != value)
        input++;
    void *data = weft_net_allocate(net, weft_value_bytes(value));
    if (!data)
        return WEFT_OUT_OF_MEMORY;
    WEFT_TRY(net->fetch(net->fetcher, input, data));
    value->data = data;
    return WEFT_OK;
}

static weft_value *first_unknown_input(const weft_node *node) {
    for (int index = 0; index < node->input_count; index++)
        if (!node->inputs[index]->data)
            return node->inputs[index];
    return NULL;
}

/* A depth-first search, without recursion since a net may be very deep. A node that lacks an input
 * waits on a stack, linked by `waiting`, until that input has been computed. */
weft_status weft_net_evaluate(weft_net *net, weft_value *value) {
    if (value->data)
        return WEFT_OK;
    if (!value->is_knowable && !value->follows_from_integers)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "it depends on data that the device computes");
    if (!value->producer)
        return value->is_input ? fetch(net, value) : weft_constant_load(net, value);
    weft_node *node = value->producer;
    node->waiting = NULL;
    while (node) {
        weft_value *unknown = first_unknown_input(node);
        if (!unknown) {
            WEFT_TRY(compute(net, node));
            node = node->waiting;
        } else if (!unknown->producer) {
            WEFT_TRY(unknown->is_input ? fetch(net, unknown) : weft_constant_load(net, unknown));
        } else {
            unknown->producer->waiting = node;
            node = unknown->producer;
        }
    }
    return WEFT_OK;
}
