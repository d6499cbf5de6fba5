/* Reading a node's attributes, and the inputs that stand in for them. */
#include <inttypes.h>
#include <string.h>

#include "import/onnx/op.h"

static int64_t bounded(int64_t number) {
    return weft_clamp(number, -(INT64_C(1) << 31), INT64_C(1) << 31);
}

int64_t weft_onnx_integer(const weft_onnx_call *call, const char *name, int64_t otherwise) {
    const weft_onnx_attribute *attribute = weft_onnx_find(call->node, name);
    return attribute ? bounded(attribute->integer) : otherwise;
}

double weft_onnx_real(const weft_onnx_call *call, const char *name, double otherwise) {
    const weft_onnx_attribute *attribute = weft_onnx_find(call->node, name);
    return attribute ? attribute->real : otherwise;
}

const char *weft_onnx_word(const weft_onnx_call *call, const char *name, const char *otherwise) {
    const weft_onnx_attribute *attribute = weft_onnx_find(call->node, name);
    return attribute ? attribute->word : otherwise;
}

bool weft_onnx_says(const weft_onnx_call *call, const char *name, const char *word) {
    return strcmp(weft_onnx_word(call, name, ""), word) == 0;
}

static weft_onnx_list list_of(weft_builder *b, weft_type type, const void *data, int64_t count) {
    int64_t *values = weft_build_memory(b, count, sizeof *values);
    for (int64_t index = 0; values && index < count; index++)
        values[index] = bounded(weft_element_load_integer(type, data, index));
    return (weft_onnx_list){true, values ? (int)count : 0, values};
}

weft_onnx_list weft_onnx_integers(weft_builder *b, const weft_onnx_call *call, const char *name,
                                  int input) {
    const weft_onnx_attribute *attribute = weft_onnx_find(call->node, name);
    weft_value *given = input < 0 ? NULL : call->inputs[input];
    if (attribute && given)
        WEFT_MALFORMED(b, "it has %s both as an attribute and as an input", name);
    if (attribute)
        return list_of(b, WEFT_I64, attribute->integers, (int64_t)attribute->n_integers);
    if (!given)
        return (weft_onnx_list){0};
    if (weft_is_float(given))
        WEFT_MALFORMED(b, "%s must be integers", name);
    const void *data = weft_build_know(b, given, name);
    return list_of(b, weft_value_type(given), data, weft_value_count(given));
}

weft_shape weft_onnx_shape(weft_builder *b, weft_onnx_list sizes) {
    return weft_build_shape(b, sizes.values, sizes.count);
}

int weft_onnx_axis(weft_builder *b, const weft_onnx_call *call, int64_t otherwise) {
    return weft_build_axis(b, weft_rank(call->x), weft_onnx_integer(call, "axis", otherwise));
}

unsigned weft_onnx_axis_set(weft_builder *b, weft_onnx_list axes, int rank) {
    unsigned set = 0;
    for (int index = 0; index < axes.count; index++)
        set |= 1U << weft_build_axis(b, rank, axes.values[index]);
    return set;
}

weft_shape weft_onnx_axis_order(weft_builder *b, weft_onnx_list axes, int rank) {
    weft_shape order = {0};
    if (__builtin_popcount(weft_onnx_axis_set(b, axes, rank)) != axes.count)
        WEFT_MALFORMED(b, "it names an axis twice");
    while (!b->status && order.rank < (axes.is_given ? axes.count : rank))
        weft_shape_append(&order, axes.is_given ? weft_build_axis(b, rank, axes.values[order.rank])
                                                : order.rank);
    return order;
}

bool weft_onnx_has_count(weft_builder *b, const char *name, int64_t count, int64_t wanted) {
    if (count != wanted)
        WEFT_MALFORMED(b, "%s has %" PRId64 " numbers, and needs %" PRId64, name, count, wanted);
    return !b->status;
}

bool weft_onnx_wants(const weft_onnx_call *call, int output) {
    const weft_onnx_node *node = call->node;
    return output < node->output_count && node->outputs[output] && node->outputs[output]->is_read;
}

weft_value *weft_onnx_direct(weft_builder *b, const weft_onnx_call *call) {
    return weft_build(b, call->word, call->inputs, call->node->op->fewest_inputs, NULL, NULL);
}
