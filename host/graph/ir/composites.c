/* Adds the needed calls and constants of a composition to a net. */
#include "graph/ir/composites.h"

#include <stdlib.h>

#include "graph/ir/handover.h"
#include "ops/core/composites/composition.h"

static weft_status add_constant(weft_net *net, const weft_variable *constant, weft_value **value) {
    void *data;
    WEFT_TRY(
        weft_net_zeros(net, constant->description.type, constant->description.shape, &data, value));
    memcpy(data, constant->data, weft_value_bytes(*value));
    return WEFT_OK;
}

/* `values` is indexed by the variables' numbers. */
static weft_status add_call(weft_net *net, const weft_variable *y, weft_value **values) {
    weft_value *inputs[WEFT_MAX_INPUTS];
    for (int index = 0; index < y->input_count; index++)
        inputs[index] = values[y->inputs[index]->number];
    return weft_net_call(net, y->op->name, inputs, y->input_count, y->arguments, &y->result,
                         &values[y->number]);
}

static weft_status add_variables(weft_net *net, const weft_composition *composition,
                                 weft_value *const *inputs, weft_value **values) {
    for (const weft_variable *y = composition->first; y; y = y->next) {
        if (y->input >= 0)
            values[y->number] = inputs[y->input];
        else if (y->last_reader && y->data)
            WEFT_TRY(add_constant(net, y, &values[y->number]));
        else if (y->last_reader && y->op)
            WEFT_TRY(add_call(net, y, values));
    }
    return WEFT_OK;
}

static weft_status find_output(weft_net *net, const weft_variable *y, weft_value *const *values,
                               weft_value **output) {
    if (y && y->is_cut)
        return weft_net_cut(net, values[y->inputs[0]->number], y->axis,
                            values[y->inputs[1]->number], output);
    *output = y ? values[y->number] : NULL;
    return WEFT_OK;
}

static weft_status add_composition(weft_net *net, const weft_composition *composition,
                                   weft_value *const *inputs, weft_value **outputs,
                                   int output_count) {
    weft_value **values = calloc((size_t)composition->variable_count, sizeof(weft_value *));
    if (!values)
        return WEFT_NO_HOST_MEMORY();
    weft_status status = add_variables(net, composition, inputs, values);
    for (int index = 0; !status && index < output_count; index++)
        status = find_output(net, composition->outputs[index], values, &outputs[index]);
    free((void *)values);
    return status;
}

weft_status weft_net_call_composite(weft_net *net, const weft_op *op, weft_value *const *inputs,
                                    int input_count, const weft_argument *arguments,
                                    const weft_result *const *results, weft_value **outputs,
                                    int output_count) {
    weft_description descriptions[WEFT_MAX_INPUTS] = {0};
    for (int index = 0; index < input_count && index < WEFT_MAX_INPUTS; index++)
        if (inputs[index])
            descriptions[index] = inputs[index]->description;
    weft_composition composition;
    weft_status status = weft_composition_make(op, descriptions, input_count, arguments, results,
                                               output_count, &composition);
    if (!status)
        status = add_composition(net, &composition, inputs, outputs, output_count);
    weft_composition_free(&composition);
    return status;
}
