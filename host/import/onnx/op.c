/* Helpers for the translations in ops/, which is where ops are defined. Most read an attribute of
 * the node that is being translated, `call->node`. */
#include <string.h>

#include "import/onnx/op.h"

int64_t weft_onnx_integer(const weft_onnx_call *call, const char *name, int64_t otherwise) {
    const weft_onnx_attribute *attribute = weft_onnx_find_attribute(call->node, name);
    return attribute ? weft_clamp_parameter(attribute->integer) : otherwise;
}

double weft_onnx_real(const weft_onnx_call *call, const char *name, double otherwise) {
    const weft_onnx_attribute *attribute = weft_onnx_find_attribute(call->node, name);
    return attribute ? attribute->real : otherwise;
}

const char *weft_onnx_string(const weft_onnx_call *call, const char *name, const char *otherwise) {
    const weft_onnx_attribute *attribute = weft_onnx_find_attribute(call->node, name);
    return attribute ? attribute->word : otherwise;
}

bool weft_onnx_string_is(const weft_onnx_call *call, const char *name, const char *word) {
    return strcmp(weft_onnx_string(call, name, ""), word) == 0;
}

weft_integer_list weft_onnx_integers(weft_builder *b, const weft_onnx_call *call, const char *name,
                                     int input) {
    const weft_onnx_attribute *attribute = weft_onnx_find_attribute(call->node, name);
    weft_value *given = input < 0 ? NULL : call->inputs[input];
    if (attribute && given)
        WEFT_MALFORMED(b, "it has %s both as an attribute and as an input", name);
    if (attribute)
        return weft_integers_from_data(b, WEFT_I64, attribute->integers,
                                       (int64_t)attribute->n_integers);
    if (!given)
        return (weft_integer_list){0};
    if (weft_is_float(given))
        WEFT_MALFORMED(b, "%s must be integers", name);
    return weft_integers_from_value(b, given, name);
}

int weft_onnx_axis(weft_builder *b, const weft_onnx_call *call, int64_t otherwise) {
    return weft_build_axis(b, weft_rank(call->x), weft_onnx_integer(call, "axis", otherwise));
}

weft_shape weft_onnx_axis_list(weft_builder *b, weft_integer_list axes, int rank) {
    weft_shape list = {0};
    if (__builtin_popcount(weft_integers_as_axis_mask(b, axes, rank)) != axes.count)
        WEFT_MALFORMED(b, "it names an axis twice");
    while (!b->status && list.rank < (axes.is_given ? axes.count : rank))
        weft_shape_append(&list, axes.is_given ? weft_build_axis(b, rank, axes.values[list.rank])
                                               : list.rank);
    return list;
}

bool weft_onnx_output_is_read(const weft_onnx_call *call, int output) {
    const weft_onnx_node *node = call->node;
    return output < node->output_count && node->outputs[output] && node->outputs[output]->is_read;
}

weft_value *weft_onnx_direct(weft_builder *b, const weft_onnx_call *call) {
    return weft_build(b, call->target_op, call->inputs, call->node->op->fewest_inputs, NULL, NULL);
}

weft_value *weft_onnx_translate_as(weft_builder *b, const weft_onnx_node *node,
                                   const weft_onnx_op *table, const char *name,
                                   weft_value *const *inputs, int input_count) {
    weft_onnx_node other = *node;
    for (other.op = table; other.op->name && strcmp(other.op->name, name) != 0;)
        other.op++;
    if (!other.op->name)
        return WEFT_LACKING(b, "%s", name);
    /* Any further outputs follow the inputs, and are dropped. */
    int64_t slots = weft_max(input_count, WEFT_ONNX_MOST_NAMED_INPUTS);
    weft_value **values = weft_build_memory(b, slots + node->output_count, sizeof(weft_value *));
    if (!values)
        return &b->placeholder;
    for (int index = 0; index < input_count; index++)
        values[index] = inputs[index];
    weft_onnx_call call = {&other, input_count,    values[0],
                           values, values + slots, other.op->target_op};
    return other.op->translate(b, &call);
}
