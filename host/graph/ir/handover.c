/* Ends a net by handing its live values over, and starts the next net from them. */
#include "graph/ir/handover.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/integers.h"

typedef enum { ON_HOST, ON_DEVICE, AS_CUT } storage;

/* What the next net learns of a live value. The struct is hashed, so it starts as zero bytes. */
typedef struct weft_handed_value {
    int key;
    storage lies; /* a value on the device is one input, and a cut is two: its whole and count */
    int cut_axis;
    bool is_awaited;
    unsigned open_axes, open_elements;
    int doublings;
    /* Only for a value on the host. */
    weft_description description;
    int64_t elements[WEFT_MAX_LIST];
} handed_value;

/* The slice counts as having open bounds, so that no program is compiled for one count. */
static weft_status take_first(weft_net *net, weft_value *x, int axis, int64_t count, bool is_open,
                              weft_value **y) {
    const weft_shape *shape = weft_shape_of(x);
    if (count < 0 || count > shape->size[axis])
        return WEFT_FAIL(WEFT_DEVICE_ERROR, "the device counted %" PRId64 " of %" PRId64 " places",
                         count, shape->size[axis]);
    weft_list starts = {axis + 1}, stops = starts;
    for (int at = 0; at <= axis; at++)
        stops.values[at] = (double)(at == axis ? count : shape->size[at]);
    net->has_open_arguments |= is_open;
    return weft_net_call(net, "slice", &x, 1, WEFT_ARGUMENTS({"starts", starts}, {"stops", stops}),
                         NULL, y);
}

weft_status weft_net_cut(weft_net *net, weft_value *x, int axis, weft_value *count,
                         weft_value **y) {
    /* An axis of size 1 would broadcast, and so hide a mismatch or a need. */
    const int64_t guessed_count = 2;
    if (count->is_constant || (count->is_input && count->is_knowable && net->fetch)) {
        WEFT_TRY(weft_net_evaluate(net, count));
        return take_first(net, x, axis,
                          weft_element_load_integer(weft_value_type(count), count->data, 0),
                          count->open_elements != 0, y);
    }
    if (!net->fetch) {
        net->guesses_sizes = true;
        return take_first(net, x, axis, weft_min(weft_shape_of(x)->size[axis], guessed_count), true,
                          y);
    }
    weft_cut *cut;
    WEFT_TRY_ALLOCATE(&net->heap, cut, 1);
    *cut = (weft_cut){x, count, axis};
    WEFT_TRY(weft_net_value(net, &x->description, y));
    (*y)->cut = cut;
    return WEFT_OK;
}

void weft_open_changed_axes(weft_value *state, const weft_value *before) {
    if (weft_rank(state) != weft_rank(before))
        return;
    state->open_axes |= before->open_axes;
    for (int axis = 0; axis < weft_rank(state); axis++)
        if (weft_shape_of(state)->size[axis] != weft_shape_of(before)->size[axis])
            state->open_axes |= 1U << axis;
}

/* The state of making a handover. */
typedef struct {
    weft_net *net;
    int *tensors; /* by a value's number: 1 + its place among the inputs and outputs, or 0 */
} sender;

/* The value's place among the net's inputs and outputs. It becomes an output if it has none. */
static weft_status tensor_of(sender *state, weft_value *value, int *tensor) {
    weft_net *net = state->net;
    if (!state->tensors[value->number]) {
        WEFT_TRY(weft_net_output(net, value));
        state->tensors[value->number] = net->input_count + net->output_count;
    }
    *tensor = state->tensors[value->number] - 1;
    return WEFT_OK;
}

static weft_status add_route(sender *state, weft_value *value, weft_value *more_rows) {
    weft_handover *handover = state->net->handover;
    weft_route *route = &handover->routes[handover->route_count++];
    route->more_rows = -1;
    WEFT_TRY(tensor_of(state, value, &route->tensor));
    return more_rows ? tensor_of(state, more_rows, &route->more_rows) : WEFT_OK;
}

static weft_status keep_on_host(weft_net *net, weft_value *value, handed_value *handed) {
    WEFT_TRY(weft_net_evaluate(net, value));
    handed->lies = ON_HOST;
    handed->open_elements = value->open_elements;
    handed->description.type = weft_value_type(value);
    handed->description.quantization = value->description.quantization;
    for (int axis = 0; axis < weft_rank(value); axis++)
        weft_shape_append(&handed->description.shape, weft_shape_of(value)->size[axis]);
    memcpy(handed->elements, value->data, weft_value_bytes(value));
    return WEFT_OK;
}

static weft_status send(sender *state, const weft_live_value *live, handed_value *handed) {
    const weft_cut *cut = live->value->cut;
    weft_value *value = cut ? cut->whole : live->value;
    handed->key = live->key;
    handed->open_axes = value->open_axes | live->is_stack;
    handed->doublings = value->doublings;
    handed->is_awaited = value->is_awaited;
    if (cut) {
        handed->lies = AS_CUT;
        handed->cut_axis = cut->axis;
        WEFT_TRY(add_route(state, value, NULL));
        return add_route(state, cut->count, NULL);
    }
    bool is_known = value->is_constant || value->data;
    if (is_known && weft_is_short(value) && (!live->varies || value->is_awaited) && !live->is_stack)
        return keep_on_host(state->net, value, handed);
    handed->lies = ON_DEVICE;
    value->is_unseen = live->is_stack && value->is_input;
    return add_route(state, value, live->more_rows);
}

weft_status weft_net_hand_over(weft_net *net, const weft_live_value *live, int count) {
    bool has_news = false;
    for (int index = 0; index < count; index++)
        has_news |= live[index].value->is_awaited || live[index].value->cut;
    if (!has_news)
        return WEFT_OK;
    sender state = {net};
    WEFT_TRY_ALLOCATE(&net->heap, state.tensors, net->value_count);
    for (int index = 0; index < net->input_count; index++)
        state.tensors[net->inputs[index]->number] = 1 + index;
    weft_handover *handover = net->handover = calloc(1, sizeof *handover);
    if (!handover)
        return WEFT_NO_HOST_MEMORY();
    *handover = (weft_handover){.references = 1,
                                .value_count = count,
                                .values = calloc((size_t)count + 1, sizeof(handed_value)),
                                .routes = calloc(2 * (size_t)count + 1, sizeof(weft_route))};
    if (!handover->values || !handover->routes)
        return WEFT_NO_HOST_MEMORY();
    for (int index = 0; index < count; index++) {
        handed_value *handed = &handover->values[index];
        WEFT_TRY(send(&state, &live[index], handed));
        int role[] = {handed->key, (int)handed->lies, handed->is_awaited};
        weft_digest_add(&handover->place, role, sizeof role);
    }
    handover->contents = weft_digest_of(handover->values, (size_t)count * sizeof(handed_value));
    return WEFT_OK;
}

/* `*inputs` points at the first of the net's inputs that no value has taken yet. */
static weft_status receive(weft_net *net, const handed_value *handed, weft_value ***inputs,
                           weft_value **value) {
    if (handed->lies == ON_HOST) {
        const weft_description *description = &handed->description;
        WEFT_TRY(
            weft_net_borrow(net, description->type, description->shape, handed->elements, value));
        (*value)->description.quantization = description->quantization;
        (*value)->open_elements = handed->open_elements;
    } else {
        *value = *(*inputs)++;
        /* Reading an input ties the executable to its elements, so no other input is read. */
        (*value)->is_knowable = handed->is_awaited;
    }
    /* It stays awaited, since the node that awaits it may lie behind a branch that has to wait. */
    (*value)->is_awaited = handed->is_awaited;
    (*value)->open_axes = handed->open_axes;
    (*value)->doublings = handed->doublings;
    if (handed->lies != AS_CUT)
        return WEFT_OK;
    weft_value *count = *(*inputs)++;
    count->is_knowable = true;
    return weft_net_cut(net, *value, handed->cut_axis, count, value);
}

weft_status weft_net_take_over(weft_net *net, weft_value **values) {
    const weft_handover *handover = net->takeover;
    weft_value **inputs = net->inputs;
    net->source = "a size from data";
    for (int index = 0; index < handover->value_count; index++) {
        const handed_value *handed = &handover->values[index];
        WEFT_TRY(receive(net, handed, &inputs, &values[handed->key]));
    }
    return WEFT_OK;
}
