/* Makes a pattern's calls on a new net. The net ends before a call that reads a size which only the
 * device knows, and the next segment goes on from that call (graph/ir/handover.h). A value's key is
 * its number in the example, and one more key holds the number of the call. */
#include "graph/ir/composites.h"
#include "graph/ir/constants.h"
#include "graph/ir/handover.h"
#include "graph/pattern.h"

weft_status weft_pattern_call_add(const weft_pattern_call *call, weft_net *net,
                                  weft_value *const *inputs, weft_value **outputs) {
    net->source = call->name;
    net->has_open_arguments = false;
    if (!call->op->compose)
        return weft_net_call(net, call->op->name, inputs, call->input_count, call->arguments,
                             call->results[0], outputs);
    return weft_net_call_composite(net, call->op, inputs, call->input_count, call->arguments,
                                   call->results, outputs, call->output_count);
}

static bool any_is_cut(weft_value *const *copies, weft_value *const *values, int count) {
    for (int index = 0; index < count; index++)
        if (values[index] && copies[values[index]->number] && copies[values[index]->number]->cut)
            return true;
    return false;
}

/* Gives the copy in `net` of each of the example's values. `copies` is indexed by their numbers.
 * Only a tensor that the program gave has no copy yet. It is read by one call, and is copied here.
 */
static weft_status find_copies(weft_net *net, weft_value **copies, weft_value *const *values,
                               int count, weft_value **found) {
    for (int index = 0; index < count; index++) {
        weft_value *value = values[index], **copy = value ? &copies[value->number] : NULL;
        if (copy && !*copy) {
            const weft_description *tensor = &value->description;
            WEFT_TRY(weft_net_borrow(net, tensor->type, tensor->shape, value->data, copy));
            (*copy)->description.quantization = tensor->quantization;
            (*copy)->identity = weft_constant_identity(value);
        }
        found[index] = copy ? *copy : NULL;
    }
    return WEFT_OK;
}

/* Checks that the net's inputs have the example's types, and makes them the copies of the example's
 * inputs. */
static weft_status match_inputs(const weft_net *example, const weft_net *net, weft_value **copies) {
    for (int index = 0; index < example->input_count; index++) {
        const weft_description *wanted = &example->inputs[index]->description;
        const weft_description *given = &net->inputs[index]->description;
        if (given->type != wanted->type)
            return WEFT_REFUSE("input %d is %s, and the graph takes %s", index + 1,
                               weft_type_of(given->type)->name, weft_type_of(wanted->type)->name);
        if (!weft_quantization_equal(given->quantization, wanted->quantization))
            return WEFT_REFUSE("input %d has another scale or zero point than the graph's",
                               index + 1);
        copies[example->inputs[index]->number] = net->inputs[index];
        /* A size that differs from the example's is likely to change again. */
        for (int axis = 0; axis < given->shape.rank; axis++)
            if (axis >= wanted->shape.rank || given->shape.size[axis] != wanted->shape.size[axis])
                net->inputs[index]->open_axes |= 1U << axis;
    }
    return WEFT_OK;
}

/* Moves the copies of those values to the list, so that each is listed once. */
static void list_live(weft_value **copies, weft_value *const *values, int count,
                      weft_live_value *live, int *live_count) {
    for (int index = 0; index < count; index++) {
        const weft_value *value = values[index];
        if (!value || !copies[value->number])
            continue;
        live[(*live_count)++] = (weft_live_value){value->number, copies[value->number]};
        copies[value->number] = NULL;
    }
}

/* `call` is the first that is still to be made, or NULL, and `place` is its number. */
static weft_status hand_over(const weft_net *example, weft_net *net, weft_value **copies,
                             const weft_pattern_call *call, int place) {
    weft_live_value *live;
    int count = 1;
    WEFT_TRY_ALLOCATE(&net->heap, live, example->value_count + 1);
    live[0].key = example->value_count;
    WEFT_TRY(weft_net_scalar(net, WEFT_I32, place, &live[0].value));
    for (; call; call = call->next)
        list_live(copies, call->inputs, call->input_count, live, &count);
    list_live(copies, example->outputs, example->output_count, live, &count);
    return weft_net_hand_over(net, live, count);
}

weft_status weft_pattern_replay(const weft_pattern *pattern, weft_net *net) {
    const weft_net *example = pattern->example;
    weft_value **copies, **outputs;
    WEFT_TRY_ALLOCATE(&net->heap, copies, example->value_count + 1);
    WEFT_TRY_ALLOCATE(&net->heap, outputs, example->output_count);
    WEFT_TRY(net->takeover ? weft_net_take_over(net, copies) : match_inputs(example, net, copies));
    int first = net->takeover ? *(const int32_t *)copies[example->value_count]->data : 0, place = 0;
    for (const weft_pattern_call *call = pattern->first; call; call = call->next, place++) {
        weft_value *inputs[WEFT_MAX_INPUTS], *results[WEFT_MAX_OUTPUTS];
        if (place < first)
            continue;
        if (any_is_cut(copies, call->inputs, call->input_count))
            return hand_over(example, net, copies, call, place);
        WEFT_TRY(find_copies(net, copies, call->inputs, call->input_count, inputs));
        WEFT_TRY(weft_pattern_call_add(call, net, inputs, results));
        for (int index = 0; index < call->output_count; index++)
            if (call->outputs[index])
                copies[call->outputs[index]->number] = results[index];
    }
    if (any_is_cut(copies, example->outputs, example->output_count))
        return hand_over(example, net, copies, NULL, place);
    WEFT_TRY(find_copies(net, copies, example->outputs, example->output_count, outputs));
    net->has_open_arguments = false;
    for (int index = 0; index < example->output_count; index++)
        WEFT_TRY(weft_net_output(net, outputs[index]));
    return WEFT_OK;
}
