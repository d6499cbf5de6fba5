#include "import/running.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text/text.h"
#include "graph/ir/handover.h"
#include "graph/passes/passes.h"
#include "import/format.h"

arrays arrays_of(const char *text) {
    arrays list = {0};
    weft_text copy = {0};
    weft_text_add(&copy, "%s", text);
    for (char *rest = *text ? copy.text : NULL; rest;)
        list.at[list.count++] = array_of(strsep(&rest, ";"));
    return list;
}

void arrays_free(arrays *list) {
    while (list->count > 0)
        weft_array_free(&list->at[--list->count]);
}

static weft_array *add_array(arrays *list, weft_description description) {
    assert_true(list->count < MOST_PORTS);
    assert_ok(weft_array_create(description.type, description.shape, &list->at[list->count]));
    return &list->at[list->count++];
}

weft_status run_graph(weft_context *context, weft_graph *graph, const arrays *inputs, int count,
                      arrays *outputs) {
    weft_tensor *given[MOST_PORTS] = {0}, *made[MOST_PORTS] = {0};
    for (int index = 0; index < inputs->count; index++) {
        const weft_array *input = &inputs->at[index];
        assert_ok(weft_tensor_create(context, input->type, input->shape, WEFT_NCHW, &given[index]));
        assert_ok(weft_tensor_write(given[index], input->data, WEFT_NCHW));
    }
    weft_status status = weft_graph_run(graph, given, inputs->count, made, count);
    for (int index = 0; !status && index < count; index++) {
        weft_array *output = add_array(outputs, weft_tensor_describe(made[index]));
        assert_ok(weft_tensor_read(made[index], output->data, WEFT_NCHW));
    }
    for (int index = 0; index < MOST_PORTS; index++) {
        weft_tensor_release(given[index]);
        weft_tensor_release(made[index]);
    }
    return status;
}

static weft_status fetch(void *inputs, int input, void *data) {
    const weft_array *array = &((const arrays *)inputs)->at[input];
    memcpy(data, array->data, weft_array_bytes(array));
    return WEFT_OK;
}

/* Runs a segment of a model on the host: it records the net, and then computes each output as if it
 * were shape arithmetic. */
static weft_status evaluate(weft_net *net, weft_model *model, const arrays *inputs,
                            arrays *outputs) {
    net->fetch = fetch;
    net->fetcher = (void *)inputs;
    for (const weft_array *input = inputs->at; input < inputs->at + inputs->count; input++)
        assert_ok(weft_net_input(net, &(weft_description){input->type, input->shape},
                                 &(weft_value *){NULL}));
    WEFT_TRY(weft_model_record(model, net));
    WEFT_TRY(weft_passes_run_one(net, "integers"));
    net->allowance = INFINITY; /* it is sized for a model's constants, not for a whole run */
    for (int index = 0; index < net->output_count; index++) {
        weft_value *value = net->outputs[index];
        value->is_knowable = true;
        WEFT_TRY(weft_net_evaluate(net, value));
        memcpy(add_array(outputs, value->description)->data, value->data, weft_value_bytes(value));
    }
    return WEFT_OK;
}

static const weft_array *array_at(const arrays *inputs, const arrays *outputs, int place) {
    return place < inputs->count ? &inputs->at[place] : &outputs->at[place - inputs->count];
}

static arrays follow_routes(const weft_handover *handover, const arrays *inputs,
                            const arrays *outputs) {
    arrays next = {0};
    for (int index = 0; index < handover->route_count; index++) {
        weft_route route = handover->routes[index];
        const weft_array *first = array_at(inputs, outputs, route.tensor);
        const weft_array *more =
            route.more_rows < 0 ? NULL : array_at(inputs, outputs, route.more_rows);
        weft_description joined = {first->type, first->shape};
        joined.shape.size[0] += more ? more->shape.size[0] : 0;
        char *data = add_array(&next, joined)->data;
        memcpy(data, first->data, weft_array_bytes(first));
        if (more)
            memcpy(data + weft_array_bytes(first), more->data, weft_array_bytes(more));
    }
    return next;
}

static weft_status evaluate_segments(weft_model *model, const arrays *inputs, arrays *outputs) {
    arrays carried = {0};
    weft_handover *takeover = NULL;
    for (;;) {
        weft_net *net;
        assert_ok(weft_net_create(&net));
        net->takeover = takeover;
        weft_status status = evaluate(net, model, inputs, outputs);
        weft_handover *handover = status ? NULL : weft_handover_retain(net->handover);
        arrays next = handover ? follow_routes(handover, inputs, outputs) : (arrays){0};
        weft_net_release(net);
        weft_handover_release(takeover);
        arrays_free(&carried);
        if (!handover)
            return status;
        arrays_free(outputs);
        takeover = handover;
        carried = next;
        inputs = &carried;
    }
}

weft_status run_model(weft_context *context, weft_model *model, const arrays *inputs,
                      arrays *outputs) {
    WEFT_TRY(weft_model_check(model));
    assert_int_equal(inputs->count, weft_model_input_count(model));
    if (!context)
        return evaluate_segments(model, inputs, outputs);
    weft_graph *graph;
    assert_ok(weft_model_graph(model, context, NULL, &graph));
    weft_status status = run_graph(context, graph, inputs, weft_model_output_count(model), outputs);
    weft_graph_release(graph);
    return status;
}

static bool elements_agree(const weft_array *got, const weft_array *expected, int64_t index) {
    if (!weft_type_of(got->type)->is_float)
        return weft_element_load_integer(got->type, got->data, index) ==
               weft_element_load_integer(got->type, expected->data, index);
    double a = weft_element_load(got->type, got->data, index);
    double b = weft_element_load(got->type, expected->data, index);
    return a == b || (isnan(a) && isnan(b)) ||
           (isfinite(b) && fabs(a - b) <= 1e-7 + 1e-3 * fabs(b));
}

static weft_status compare(const weft_array *got, const weft_array *expected) {
    if (got->type != expected->type || !weft_shape_equal(&got->shape, &expected->shape))
        return WEFT_REFUSE("it gave %s %s for %s %s", weft_type_of(got->type)->name,
                           weft_shape_text(&got->shape).text, weft_type_of(expected->type)->name,
                           weft_shape_text(&expected->shape).text);
    for (int64_t index = 0; index < weft_shape_count(&got->shape); index++)
        if (!elements_agree(got, expected, index))
            return WEFT_REFUSE("element %" PRId64 " is %.9g for %.9g", index,
                               weft_element_load(got->type, got->data, index),
                               weft_element_load(got->type, expected->data, index));
    return WEFT_OK;
}

bool arrays_agree(const arrays *got, const arrays *expected) {
    weft_error_set("it gave %d outputs for %d", got->count, expected->count);
    bool agrees = got->count == expected->count;
    for (int index = 0; agrees && index < got->count; index++)
        agrees = compare(&got->at[index], &expected->at[index]) == WEFT_OK;
    return agrees;
}

weft_status try_model(weft_model *model, const char *inputs, const char *expected) {
    arrays given = arrays_of(inputs), wanted = arrays_of(expected), got = {0};
    weft_status status = run_model(NULL, model, &given, &got);
    if (!status && !arrays_agree(&got, &wanted))
        status = WEFT_DEVICE_ERROR;
    arrays_free(&given);
    arrays_free(&wanted);
    arrays_free(&got);
    return status;
}

weft_status try_script(const char *script, const char *inputs, const char *expected) {
    weft_model *model;
    WEFT_TRY(script_parse(script, &model));
    weft_status status = try_model(model, inputs, expected);
    weft_model_release(model);
    return status;
}
