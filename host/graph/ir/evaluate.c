/* Computes a net's values on the host, with the reference, for constant folding and shape
 * arithmetic. A value is knowable, and can be computed, if it depends only on constants and small
 * inputs. */
#include <math.h>

#include "base/integers.h"
#include "graph/ir/net.h"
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

double weft_node_cost(const weft_node *node) {
    double cost = cost_of_touching(node->output);
    if (node->op->arithmetic == WEFT_MOVES || node->op->arithmetic == WEFT_LOOKS_UP)
        return cost;
    for (int index = 0; index < node->input_count; index++)
        cost += cost_of_touching(node->inputs[index]);
    weft_call call;
    if (node->op->count_terms && weft_node_bind(node, &call) == WEFT_OK)
        return cost + node->op->count_terms(&call);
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
static weft_status check_indices(const weft_node *node) {
    weft_call call;
    int axis;
    WEFT_TRY(weft_node_bind(node, &call));
    if (!call.reports)
        return WEFT_OK;
    WEFT_TRY(weft_call_axis(&call, &axis));
    const weft_value *indices = node->inputs[1];
    int64_t size = call.inputs[0].shape.size[axis];
    int64_t lowest = weft_arguments_integer(&call.arguments, "from_end") ? -size : 0;
    for (int64_t at = 0, count = weft_value_count(indices); at < count; at++) {
        int64_t index = weft_element_load_integer(weft_value_type(indices), indices->data, at);
        if (index < lowest || index >= size)
            return weft_refuse_index(node->op->name, index, axis, size);
    }
    return WEFT_OK;
}

/* Evaluates a node whose inputs are all known. */
static weft_status compute(weft_net *net, const weft_node *node) {
    const void *inputs[WEFT_KERNEL_INPUTS];
    for (int index = 0; index < node->input_count; index++)
        inputs[index] = node->inputs[index]->data;
    WEFT_TRY(weft_net_spend(net, weft_node_cost(node)));
    if (node->op->arithmetic == WEFT_LOOKS_UP)
        WEFT_TRY(check_indices(node));
    size_t bytes = weft_value_bytes(node->output);
    void *data = weft_net_allocate(net, bytes);
    if (!data)
        return WEFT_OUT_OF_MEMORY;
    weft_expected expected;
    WEFT_TRY(weft_node_evaluate(node, inputs, &expected));
    node->output->data = memcpy(data, expected.values, bytes);
    weft_expected_free(&expected);
    return WEFT_OK;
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
    if (!value->is_knowable)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "it depends on data that the device computes");
    if (value->is_input)
        return fetch(net, value);
    weft_node *node = value->producer;
    node->waiting = NULL;
    while (node) {
        weft_value *unknown = first_unknown_input(node);
        if (!unknown) {
            WEFT_TRY(compute(net, node));
            node = node->waiting;
        } else if (unknown->is_input) {
            WEFT_TRY(fetch(net, unknown));
        } else {
            unknown->producer->waiting = node;
            node = unknown->producer;
        }
    }
    return WEFT_OK;
}
