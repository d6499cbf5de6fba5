/* Makes random inputs that suit a graph. It builds the graph's net (its nodes and values) once with
 * provisional inputs, finds out how the net uses each input, and then draws that input again. */
#include "harness/cases/graph_inputs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/cases/input_use.h"

/* Whether the operand's elements are random, and not from a file or from value=. */
static bool is_drawn(const weft_operand *operand) {
    return !operand->path && !operand->is_filled;
}

static weft_status fill(weft_graph_inputs *inputs, int input, weft_data_kind kind) {
    return weft_operand_fill(&inputs->operands[input], kind,
                             inputs->seed * WEFT_MAX_INPUTS + (uint64_t)input);
}

/* A net's `fetch` callback. The importer calls it for an input whose values it needs on the host,
 * such as one that decides a shape. */
static weft_status fetch(void *fetcher, int input, void *data) {
    const weft_array *array = &((const weft_graph_inputs *)fetcher)->operands[input].array;
    memcpy(data, array->data, weft_array_bytes(array));
    return WEFT_OK;
}

/* Builds the graph's net. If the importer reads a random integer input, it finds `number` in every
 * element. The caller releases the net, even after a failure. */
static weft_status record(weft_graph_inputs *inputs, double number, weft_net **net) {
    WEFT_TRY(weft_net_create(net));
    for (int input = 0; input < inputs->count; input++) {
        weft_operand *operand = &inputs->operands[input];
        weft_value *value;
        WEFT_TRY(weft_net_input(*net, &operand->description, &value));
        if (is_drawn(operand) && !weft_is_float(value))
            weft_fill_constant(&operand->array, number);
    }
    (*net)->fetch = fetch;
    (*net)->fetcher = inputs;
    return inputs->record(inputs->source, *net);
}

static void attach_inputs(const weft_graph_inputs *inputs, weft_net *net) {
    for (int input = 0; input < inputs->count; input++)
        net->inputs[input]->data = inputs->operands[input].array.data;
}

/* An index may be any function of the inputs, so each input's range is halved until the indices
 * computed from it lie within their axes. */
static weft_status narrow_indices(weft_graph_inputs *inputs, weft_net *net, weft_input_use *uses) {
    for (bool has_narrowed = true; has_narrowed;) {
        has_narrowed = false;
        for (int input = 0; input < inputs->count; input++) {
            weft_data_kind *kind = &uses[input].kind;
            bool fit = !uses[input].is_in_computed_indices || kind->is_mask || kind->below <= 1;
            attach_inputs(inputs, net);
            if (!fit)
                WEFT_TRY(weft_input_indices_fit(net, input, &fit));
            if (fit)
                continue;
            kind->below = (kind->below + 1) / 2;
            WEFT_TRY(fill(inputs, input, *kind));
            has_narrowed = true;
        }
    }
    return WEFT_OK;
}

/* Fills each input to suit its use. An input that the importer has read keeps its values, since the
 * net is valid only for those. */
static weft_status fill_to_suit(weft_graph_inputs *inputs, weft_net *net, weft_input_use *uses) {
    for (int input = 0; input < inputs->count; input++) {
        if (!is_drawn(&inputs->operands[input]) || net->inputs[input]->data)
            continue;
        WEFT_TRY(weft_input_use_find(net, input, &uses[input]));
        WEFT_TRY(fill(inputs, input, uses[input].kind));
    }
    return narrow_indices(inputs, net, uses);
}

weft_status weft_graph_inputs_fill(weft_graph_inputs *inputs) {
    bool has_drawn = false;
    for (int input = 0; input < inputs->count; input++) {
        has_drawn |= is_drawn(&inputs->operands[input]);
        WEFT_TRY(fill(inputs, input, (weft_data_kind){0}));
    }
    if (!has_drawn)
        return WEFT_OK;
    /* Most models accept 1 as a size or a count. As an index it can be too large, and then 0 is
     * tried. */
    weft_net *net = NULL;
    weft_status status = record(inputs, 1, &net);
    if (status == WEFT_INVALID_ARGUMENT) {
        weft_net_release(net);
        net = NULL;
        status = record(inputs, 0, &net);
    }
    weft_input_use *uses = calloc((size_t)inputs->count + 1, sizeof *uses);
    if (status == WEFT_OK)
        status = uses ? fill_to_suit(inputs, net, uses) : WEFT_NO_HOST_MEMORY();
    free(uses);
    weft_net_release(net);
    return status;
}

bool weft_graph_inputs_are_meant_finite(const weft_operand *operands, int count) {
    for (const weft_operand *operand = operands; operand < operands + count; operand++) {
        bool is_float = weft_type_of(operand->description.type)->is_float;
        if ((operand->is_extreme && is_float) || !isfinite(operand->value))
            return false;
    }
    return true;
}
