/* Runs a net's nodes on the host with the reference, on demand. Each value has a slot, whose
 * `range` holds its elements and a bound on each one's error. Floats are kept in f32, and a
 * rounding to f16 that the device may make only loosens the bounds. */
#include "harness/checks/interpreter.h"

#include <math.h>
#include <stdlib.h>

#include "graph/ir/constants.h"
#include "reference/dot.h"
#include "verify/transfer.h"

/* `half_epsilon` allows for two roundings to f16, just as weft_propagate() doubles an op's errors.
 * `smallest_half` is the smallest denormal. */
static const double half_epsilon = 0x1p-10, smallest_half = 0x1p-24;

static weft_interpreter_slot *slot_of(const weft_interpreter *interpreter,
                                      const weft_value *value) {
    return &interpreter->slots[value->number];
}

static void init_slot(weft_interpreter *interpreter, const weft_value *value) {
    *slot_of(interpreter, value) = (weft_interpreter_slot){value, .readers = value->readers};
}

weft_status weft_interpreter_start(weft_interpreter *interpreter) {
    const weft_net *net = interpreter->net;
    interpreter->slots = calloc((size_t)net->value_count + 1, sizeof *interpreter->slots);
    if (!interpreter->slots)
        return WEFT_NO_HOST_MEMORY();
    for (const weft_node *node = net->first; node; node = node->next) {
        init_slot(interpreter, node->output);
        for (int input = 0; input < node->input_count; input++)
            init_slot(interpreter, node->inputs[input]);
    }
    for (int output = 0; output < net->output_count; output++)
        init_slot(interpreter, net->outputs[output]);
    return WEFT_OK;
}

void weft_interpreter_free(weft_interpreter *interpreter) {
    for (int number = 0; interpreter->slots && number < interpreter->net->value_count; number++)
        weft_bounded_array_free(&interpreter->slots[number].range);
    free(interpreter->slots);
}

static weft_status allow_half_rounding(weft_bounded_array *range) {
    return weft_bounded_array_loosen(range, half_epsilon, smallest_half);
}

static weft_status convert_halves_to_floats(weft_array *array) {
    return array->type == WEFT_F16 ? weft_array_convert(array, WEFT_F32, (weft_quantization){0})
                                   : WEFT_OK;
}

weft_status weft_interpreter_adopt(weft_interpreter *interpreter, const weft_value *value,
                                   weft_array *array) {
    weft_interpreter_slot *slot = slot_of(interpreter, value);
    bool may_be_rounded = interpreter->stores_halves && array->type != WEFT_F16;
    weft_bounded_array_free(&slot->range);
    slot->range.array = *array;
    slot->is_known = true;
    array->data = NULL;
    WEFT_TRY(convert_halves_to_floats(&slot->range.array));
    return may_be_rounded ? allow_half_rounding(&slot->range) : WEFT_OK;
}

static weft_status copy_given(const weft_interpreter *interpreter, const weft_value *value,
                              weft_array *array) {
    for (int input = 0; input < interpreter->net->input_count; input++)
        if (interpreter->net->inputs[input] == value)
            return weft_fetch_array(interpreter->inputs[input], array);
    WEFT_TRY(weft_array_create(value->description.type, value->description.shape, array));
    return weft_constant_read(interpreter->net, value, 0, weft_value_count(value), array->data);
}

/* Loads a value that no node computes: an input of the graph, or a constant. */
static weft_status load_given(weft_interpreter *interpreter, const weft_value *value) {
    if (slot_of(interpreter, value)->is_known)
        return WEFT_OK;
    weft_array array = {0};
    weft_status status = copy_given(interpreter, value, &array);
    if (status == WEFT_OK)
        status = weft_interpreter_adopt(interpreter, value, &array);
    weft_array_free(&array);
    return status;
}

/* Lets an element be anything if its range reaches past the largest half. This applies only to a
 * value whose own type is f16. If an f32 value overflows because it is stored in f16, the check
 * must report that. */
static void allow_overflow(weft_bounded_array *range) {
    const float *values = range->array.data;
    for (int64_t at = 0, count = weft_shape_count(&range->array.shape); at < count; at++)
        if (isfinite(values[at]) && fabsf(values[at]) + range->errors[at] > WEFT_LARGEST_HALF)
            range->errors[at] = INFINITY;
}

/* Loosens the bounds of a product's weights. Constant weights in f16 are rounded again when a scale
 * is folded into them. In half arithmetic each term has a relative error, which is modelled as
 * an error of the weights. */
static weft_status loosen_weights(const weft_interpreter *interpreter, const weft_node *node) {
    bool has_weights = node->op->count_terms && node->op->family != WEFT_FAMILY_ATTENTION;
    for (int input = 1; input < node->input_count && has_weights; input++) {
        const weft_value *value = node->inputs[input];
        bool is_half = value->description.type == WEFT_F16;
        weft_bounded_array *range = &slot_of(interpreter, value)->range;
        if (is_half && value->is_constant && !range->errors)
            WEFT_TRY(allow_half_rounding(range));
        if (input == 1 && interpreter->multiplies_halves && (is_half || interpreter->stores_halves))
            WEFT_TRY(
                weft_bounded_array_loosen(range, weft_error_of_half_term(WEFT_MOST_HALF_TERMS), 0));
    }
    return WEFT_OK;
}

static weft_status compute_node(weft_interpreter *interpreter, const weft_node *node) {
    weft_bounded_array inputs[WEFT_KERNEL_INPUTS];
    for (int input = 0; input < node->input_count; input++)
        WEFT_TRY(load_given(interpreter, node->inputs[input]));
    WEFT_TRY(loosen_weights(interpreter, node));
    for (int input = 0; input < node->input_count; input++)
        inputs[input] = slot_of(interpreter, node->inputs[input])->range;
    weft_interpreter_slot *output = slot_of(interpreter, node->output);
    WEFT_TRY(weft_propagate(node, inputs, &output->range));
    output->is_known = true;
    for (int input = 0; input < node->input_count; input++) {
        weft_interpreter_slot *slot = slot_of(interpreter, node->inputs[input]);
        if (--slot->readers == 0)
            weft_bounded_array_free(&slot->range);
    }
    bool is_half = node->output->description.type == WEFT_F16;
    if (is_half || interpreter->stores_halves)
        WEFT_TRY(allow_half_rounding(&output->range));
    if (is_half)
        allow_overflow(&output->range);
    return WEFT_OK;
}

static bool needs_computing(const weft_interpreter *interpreter, const weft_node *node) {
    const weft_interpreter_slot *slot = slot_of(interpreter, node->output);
    return slot->is_wanted && !slot->is_known;
}

weft_status weft_interpreter_compute(weft_interpreter *interpreter, const weft_value *value) {
    if (!value->producer)
        return load_given(interpreter, value);
    /* Marks the values that are needed, going backwards, and then computes them in order. */
    slot_of(interpreter, value)->is_wanted = true;
    for (const weft_node *node = value->producer; node; node = node->previous)
        for (int input = 0; input < node->input_count && needs_computing(interpreter, node);
             input++)
            slot_of(interpreter, node->inputs[input])->is_wanted = true;
    for (const weft_node *node = interpreter->net->first; node; node = node->next)
        if (needs_computing(interpreter, node))
            WEFT_TRY(weft_error_about(node->sources, compute_node(interpreter, node)));
    return WEFT_OK;
}
