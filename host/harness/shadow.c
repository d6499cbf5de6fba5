#include "harness/shadow.h"

#include <math.h>
#include <stdlib.h>

#include "harness/stage.h"

/* The epsilon is two roundings' worth, as an op's own errors are doubled. */
static const double half_epsilon = 0x1p-10, smallest_half = 0x1p-24, largest_half = 65504;

static weft_shadow_slot *slot_of(const weft_shadow *shadow, const weft_value *value) {
    return &shadow->slots[value->number];
}

static void enter(weft_shadow *shadow, const weft_value *value) {
    *slot_of(shadow, value) = (weft_shadow_slot){value, .readers = value->readers};
}

weft_status weft_shadow_start(weft_shadow *shadow) {
    const weft_net *net = shadow->net;
    shadow->slots = calloc((size_t)net->value_count + 1, sizeof *shadow->slots);
    if (!shadow->slots)
        return WEFT_NO_HOST_MEMORY();
    for (const weft_node *node = net->first; node; node = node->next) {
        enter(shadow, node->output);
        for (int input = 0; input < node->input_count; input++)
            enter(shadow, node->inputs[input]);
    }
    for (int output = 0; output < net->output_count; output++)
        enter(shadow, net->outputs[output]);
    return WEFT_OK;
}

void weft_shadow_free(weft_shadow *shadow) {
    for (int number = 0; shadow->slots && number < shadow->net->value_count; number++)
        weft_range_free(&shadow->slots[number].range);
    free(shadow->slots);
}

static weft_status round_to_halves(weft_range *range) {
    return weft_range_widen(range, half_epsilon, smallest_half);
}

static weft_status widen_halves(weft_array *array) {
    return array->type == WEFT_F16 ? weft_array_convert(array, WEFT_F32, (weft_quantization){0})
                                   : WEFT_OK;
}

weft_status weft_shadow_adopt(weft_shadow *shadow, const weft_value *value, weft_array *array) {
    weft_shadow_slot *slot = slot_of(shadow, value);
    bool may_be_rounded = shadow->stores_halves && array->type != WEFT_F16;
    weft_range_free(&slot->range);
    slot->range.array = *array;
    slot->is_known = true;
    array->data = NULL;
    WEFT_TRY(widen_halves(&slot->range.array));
    return may_be_rounded ? round_to_halves(&slot->range) : WEFT_OK;
}

static weft_status copy_given(const weft_shadow *shadow, const weft_value *value,
                              weft_array *array) {
    for (int input = 0; input < shadow->net->input_count; input++)
        if (shadow->net->inputs[input] == value)
            return weft_fetch_array(shadow->inputs[input], array);
    WEFT_TRY(weft_array_create(value->description.type, value->description.shape, array));
    memcpy(array->data, value->data, weft_array_bytes(array));
    return WEFT_OK;
}

/* An input or a constant. */
static weft_status know_given(weft_shadow *shadow, const weft_value *value) {
    if (slot_of(shadow, value)->is_known)
        return WEFT_OK;
    weft_array array = {0};
    weft_status status = copy_given(shadow, value, &array);
    if (status == WEFT_OK)
        status = weft_shadow_adopt(shadow, value, &array);
    weft_array_free(&array);
    return status;
}

/* Only where f16 is the value's own type. Where it is just how the value is stored, an overflow is
 * what a check should tell of. */
static void allow_overflow(weft_range *range) {
    const float *values = range->array.data;
    for (int64_t at = 0, count = weft_shape_count(&range->array.shape); at < count; at++)
        if (isfinite(values[at]) && fabsf(values[at]) + range->errors[at] > largest_half)
            range->errors[at] = INFINITY;
}

/* Weights in f16 are rounded again when a scale is folded into them. The terms of half arithmetic
 * are off by three epsilons, which is as if the weights were. */
static weft_status loosen_weights(const weft_shadow *shadow, const weft_node *node) {
    for (int input = 1; input < node->input_count && node->op->count_terms; input++) {
        const weft_value *value = node->inputs[input];
        bool is_half = value->description.type == WEFT_F16;
        weft_range *range = &slot_of(shadow, value)->range;
        if (is_half && value->is_constant && !range->errors)
            WEFT_TRY(round_to_halves(range));
        if (input == 1 && shadow->multiplies_halves && (is_half || shadow->stores_halves))
            WEFT_TRY(weft_range_widen(range, 3 * half_epsilon, 0));
    }
    return WEFT_OK;
}

static weft_status work_out(weft_shadow *shadow, const weft_node *node) {
    weft_range inputs[WEFT_KERNEL_INPUTS];
    for (int input = 0; input < node->input_count; input++)
        WEFT_TRY(know_given(shadow, node->inputs[input]));
    WEFT_TRY(loosen_weights(shadow, node));
    for (int input = 0; input < node->input_count; input++)
        inputs[input] = slot_of(shadow, node->inputs[input])->range;
    weft_shadow_slot *output = slot_of(shadow, node->output);
    WEFT_TRY(weft_propagate(node, inputs, &output->range));
    output->is_known = true;
    for (int input = 0; input < node->input_count; input++) {
        weft_shadow_slot *slot = slot_of(shadow, node->inputs[input]);
        if (--slot->readers == 0)
            weft_range_free(&slot->range);
    }
    bool is_half = node->output->description.type == WEFT_F16;
    if (is_half || shadow->stores_halves)
        WEFT_TRY(round_to_halves(&output->range));
    if (is_half)
        allow_overflow(&output->range);
    return WEFT_OK;
}

static bool is_due(const weft_shadow *shadow, const weft_node *node) {
    const weft_shadow_slot *slot = slot_of(shadow, node->output);
    return slot->is_wanted && !slot->is_known;
}

weft_status weft_shadow_know(weft_shadow *shadow, const weft_value *value) {
    if (!value->producer)
        return know_given(shadow, value);
    slot_of(shadow, value)->is_wanted = true;
    for (const weft_node *node = value->producer; node; node = node->previous)
        for (int input = 0; input < node->input_count && is_due(shadow, node); input++)
            slot_of(shadow, node->inputs[input])->is_wanted = true;
    for (const weft_node *node = shadow->net->first; node; node = node->next)
        if (is_due(shadow, node))
            WEFT_TRY(weft_error_about(node->sources, work_out(shadow, node)));
    return WEFT_OK;
}
