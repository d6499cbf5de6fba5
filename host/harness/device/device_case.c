/* Uploads a case's inputs, and runs its op on them. An input that is tagged `view` becomes a
 * window: a slice of a larger parent tensor, whose other elements are poison that shows a stray
 * read. */
#include "harness/device/device_case.h"

#include "runtime/probe.h"
#include "verify/packing.h"
#include "verify/poison.h"

/* Replaces the tensor by the view of it that the op gives. */
static weft_status take_view(const char *op, const weft_argument *arguments, weft_tensor **tensor) {
    weft_tensor *view = NULL;
    WEFT_TRY(weft_run(op, tensor, 1, arguments, NULL, &view));
    weft_tensor_release(*tensor);
    *tensor = view;
    return WEFT_OK;
}

/* Returns the shape of a parent tensor for a window, and the window's start in it. The parent has a
 * margin before the window on every axis, and after it on the channels and the last axis. The
 * margins of blocked channels are whole blocks, because a view of those must start at a block's
 * start, and end at a block's end or the parent's. */
static weft_shape parent_shape(const weft_shape *shape, weft_layout layout, int64_t *start) {
    weft_shape parent = *shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        int step = axis == 1 ? weft_packed_block(shape, layout) : 1;
        bool has_end_margin = (axis == 1 || axis == shape->rank - 1) && !(shape->size[axis] % step);
        start[axis] = step;
        parent.size[axis] += has_end_margin ? 2 * step : step;
    }
    return parent;
}

static weft_status place_window(weft_context *context, const weft_array *array, weft_layout layout,
                                weft_tensor **tensor) {
    int rank = array->shape.rank;
    int64_t start[WEFT_MAX_RANK] = {0};
    weft_array parent;
    WEFT_TRY(weft_array_create(array->type, parent_shape(&array->shape, layout, start), &parent));
    weft_fill_poison(parent.type, parent.data, weft_shape_count(&parent.shape));
    weft_array_paste(array, start, &parent);
    weft_status status = weft_place_array(context, &parent, layout, tensor);
    weft_array_free(&parent);
    WEFT_TRY(status);

    weft_list starts = {rank}, stops = {rank};
    for (int axis = 0; axis < rank; axis++) {
        starts.values[axis] = (double)start[axis];
        stops.values[axis] = (double)(start[axis] + array->shape.size[axis]);
    }
    return take_view("slice", WEFT_ARGUMENTS({"starts", starts}, {"stops", stops}), tensor);
}

weft_status weft_place_operand(weft_context *context, const weft_operand *operand,
                               const weft_array *array, weft_tensor **tensor) {
    const weft_description *description = &operand->description;
    if (operand->is_view && array->shape.rank > 0)
        WEFT_TRY(place_window(context, array, description->layout, tensor));
    else
        WEFT_TRY(weft_place_array(context, array, description->layout, tensor));
    return weft_is_quantized(description->quantization)
               ? weft_tensor_set_quantization(*tensor, description->quantization)
               : WEFT_OK;
}

/* Uploads an input. Under `channels_last`, a 4-D one may be stored as N,C,H,W and given to the op
 * as a view in N,H,W,C order. */
static weft_status place_input(weft_device_case *device_case, int input) {
    const weft_operand *operand = &device_case->test_case->inputs[input];
    weft_tensor **tensor = &device_case->inputs[input];
    if (!weft_case_permutes(device_case->test_case, &operand->array.shape))
        return weft_place_operand(device_case->context, operand, &operand->array, tensor);
    weft_array logical;
    WEFT_TRY(weft_array_permuted(&operand->array, weft_channels_first, &logical));
    weft_status status = weft_place_operand(device_case->context, operand, &logical, tensor);
    weft_array_free(&logical);
    WEFT_TRY(status);
    return take_view("permute", WEFT_ARGUMENTS(WEFT_NUMBERS("axes", 0, 2, 3, 1)), tensor);
}

static bool is_constant(const weft_case *test_case, int input) {
    const weft_operand *operand = &test_case->inputs[input];
    return operand->is_constant ||
           (input == 1 && test_case->op->has_weights && !operand->is_variable);
}

weft_status weft_device_case_create(weft_context *context, const weft_case *test_case,
                                    const char *variant, weft_device_case *device_case) {
    *device_case =
        (weft_device_case){.context = context, .test_case = test_case, .variant = variant};
    for (int input = 0; input < test_case->input_count; input++) {
        if (test_case->inputs[input].is_absent)
            continue;
        WEFT_TRY(place_input(device_case, input));
        WEFT_TRY(
            weft_tensor_set_constant(device_case->inputs[input], is_constant(test_case, input)));
    }
    return test_case->in_place ? weft_identity(device_case->inputs[0], NULL, &device_case->into)
                               : WEFT_OK;
}

void weft_device_case_release(weft_device_case *device_case) {
    for (int input = 0; input < WEFT_MAX_INPUTS; input++)
        weft_tensor_release(device_case->inputs[input]);
    weft_tensor_release(device_case->into);
}

weft_description weft_device_case_output(const weft_device_case *device_case) {
    weft_description output = device_case->test_case->call.output;
    if (weft_case_permutes(device_case->test_case, &output.shape))
        output.shape = weft_shape_permuted(&output.shape, weft_channels_first);
    return output;
}

weft_status weft_device_case_set_output(weft_device_case *device_case, weft_tensor *output) {
    return weft_case_permutes(device_case->test_case, &device_case->test_case->call.output.shape)
               ? weft_permute(output, WEFT_LIST(0, 2, 3, 1), NULL, &device_case->into)
               : weft_identity(output, NULL, &device_case->into);
}

weft_status weft_device_case_create_permuted_output(weft_device_case *device_case,
                                                    weft_tensor **made) {
    weft_description output = weft_device_case_output(device_case);
    if (device_case->into || !weft_case_permutes(device_case->test_case, &output.shape))
        return WEFT_OK;
    WEFT_TRY(
        weft_tensor_create(device_case->context, output.type, output.shape, output.layout, made));
    if (weft_is_quantized(output.quantization))
        WEFT_TRY(weft_tensor_set_quantization(*made, output.quantization));
    return weft_device_case_set_output(device_case, *made);
}

weft_result weft_device_case_result(const weft_device_case *device_case) {
    weft_result wanted = weft_case_result(device_case->test_case);
    return device_case->into
               ? *WEFT_RESULT(.then = wanted.then, .then_arguments = wanted.then_arguments,
                              .into = device_case->into)
               : wanted;
}

weft_status weft_device_case_run_composite(const weft_device_case *device_case,
                                           const weft_call_observer *observer,
                                           weft_tensor **results) {
    const weft_case *test_case = device_case->test_case;
    int count = weft_op_output_count(test_case->op);
    weft_result wanted[WEFT_MAX_OUTPUTS];
    weft_output_request requests[WEFT_MAX_OUTPUTS];
    for (int index = 0; index < count; index++) {
        wanted[index] = weft_case_result_at(test_case, index);
        requests[index] = (weft_output_request){&wanted[index], &results[index]};
    }
    return weft_composite_run(test_case->op, device_case->inputs, test_case->input_count,
                              test_case->arguments, requests, count, observer);
}

static weft_status run_for_first_output(const weft_device_case *device_case, weft_tensor **result) {
    weft_tensor *results[WEFT_MAX_OUTPUTS] = {0};
    weft_status status = weft_device_case_run_composite(device_case, NULL, results);
    *result = results[0];
    for (int index = 1; index < WEFT_MAX_OUTPUTS; index++)
        weft_tensor_release(results[index]);
    return status;
}

weft_status weft_device_case_run(const weft_device_case *device_case, weft_tensor **result) {
    const weft_case *test_case = device_case->test_case;
    if (test_case->op->compose)
        return run_for_first_output(device_case, result);
    weft_result wanted = weft_device_case_result(device_case);
    *result = NULL;
    weft_context_force_variant(device_case->context, device_case->variant);
    weft_status status = weft_run(test_case->op->name, device_case->inputs, test_case->input_count,
                                  test_case->arguments, &wanted, device_case->into ? NULL : result);
    weft_context_force_variant(device_case->context, NULL);
    return status;
}
