/* Runs a composite on tensors: makes its composition, and queues the calls that the wanted outputs
 * need. */
#include "ops/dispatch/composite.h"

#include <stdlib.h>

#include "base/type.h"
#include "ops/core/bind.h"
#include "ops/core/composites/composition.h"
#include "ops/dispatch/run.h"

/* A composition that is being run on tensors. */
typedef struct {
    const weft_composition *composition;
    weft_tensor *const *inputs;
    weft_tensor **tensors; /* by the variables' numbers; this run owns them */
    const weft_call_observer *observer;
} composite_run;

static weft_tensor *tensor_of(const composite_run *run, const weft_variable *x) {
    return x->input >= 0 ? run->inputs[x->input] : run->tensors[x->number];
}

static weft_status call(const composite_run *run, const char *op, weft_tensor *const *inputs,
                        int input_count, const weft_argument *arguments, const weft_variable *y) {
    weft_tensor **tensor = &run->tensors[y->number];
    WEFT_TRY(weft_run_call(op, inputs, input_count, arguments, &y->result, tensor));
    return run->observer ? run->observer->on_call(run->observer->owner, op, inputs, input_count,
                                                  arguments, &y->result, *tensor)
                         : WEFT_OK;
}

/* Waits for the count, which is the only thing that is read back, and copies that many places. */
static weft_status cut(const composite_run *run, const weft_variable *y) {
    weft_tensor *room = tensor_of(run, y->inputs[0]), *counter = tensor_of(run, y->inputs[1]);
    int64_t element;
    WEFT_TRY(weft_tensor_read(counter, &element, WEFT_NCHW));
    int64_t count = weft_max(weft_element_load_integer(counter->type, &element, 0), 0);
    weft_list starts = {y->axis + 1}, stops = starts;
    for (int axis = 0; axis <= y->axis; axis++)
        stops.values[axis] = (double)(axis == y->axis ? count : room->view.shape.size[axis]);
    return call(run, "slice", &room, 1, WEFT_ARGUMENTS({"starts", starts}, {"stops", stops}), y);
}

static weft_status compute(const composite_run *run, const weft_variable *y) {
    weft_tensor *inputs[WEFT_MAX_INPUTS] = {0}, **tensor = &run->tensors[y->number];
    for (int index = 0; index < y->input_count; index++)
        inputs[index] = tensor_of(run, y->inputs[index]);
    if (y->data)
        return weft_tensor_from_data(run->inputs[0]->context, y->data, &y->description, tensor);
    if (y->is_cut)
        return cut(run, y);
    return call(run, y->op->name, inputs, y->input_count, y->arguments, y);
}

/* A temporary goes back to the pool as soon as its last reader is queued. */
static void release_inputs_of(const composite_run *run, const weft_variable *y) {
    for (int index = 0; index < y->input_count; index++) {
        weft_tensor **tensor = &run->tensors[y->inputs[index]->number];
        if (y->inputs[index]->last_reader == y) {
            weft_tensor_release(*tensor);
            *tensor = NULL;
        }
    }
}

static weft_status compute_all(const composite_run *run) {
    for (const weft_variable *y = run->composition->first; y; y = y->next) {
        if (y->last_reader && y->input < 0) {
            WEFT_TRY(compute(run, y));
            release_inputs_of(run, y);
        }
    }
    return WEFT_OK;
}

static weft_status run_composition(const weft_composition *composition, weft_tensor *const *inputs,
                                   const weft_output_request *outputs, int output_count,
                                   const weft_call_observer *observer) {
    weft_tensor **tensors = calloc((size_t)composition->variable_count, sizeof(weft_tensor *));
    if (!tensors)
        return WEFT_NO_HOST_MEMORY();
    weft_status status = compute_all(&(composite_run){composition, inputs, tensors, observer});
    for (int index = 0; !status && index < output_count; index++) {
        if (outputs[index].y) {
            *outputs[index].y = tensors[composition->outputs[index]->number];
            tensors[composition->outputs[index]->number] = NULL;
        }
    }
    for (int number = 0; number < composition->variable_count; number++)
        weft_tensor_release(tensors[number]);
    free((void *)tensors);
    return status;
}

/* Gives the results as weft_composition_make() takes them: NULL for an output that is not wanted.
 */
static weft_status list_wanted(const weft_output_request *outputs, int output_count,
                               const weft_result **wanted) {
    static const weft_result defaults = {sizeof defaults};
    bool is_any_wanted = false;
    for (int index = 0; index < output_count; index++) {
        const weft_result *result = outputs[index].result ? outputs[index].result : &defaults;
        wanted[index] = outputs[index].y || weft_result_read(result).into ? result : NULL;
        is_any_wanted |= wanted[index] != NULL;
    }
    return is_any_wanted ? WEFT_OK : WEFT_REFUSE("the place for the result is NULL");
}

weft_status weft_composite_run(const weft_op *op, weft_tensor *const *inputs, int input_count,
                               const weft_argument *arguments, const weft_output_request *outputs,
                               int output_count, const weft_call_observer *observer) {
    weft_description descriptions[WEFT_MAX_INPUTS] = {0};
    const weft_result *wanted[WEFT_MAX_OUTPUTS];
    WEFT_TRY(weft_fork_check());
    WEFT_TRY(weft_error_about(op->name, list_wanted(outputs, output_count, wanted)));
    WEFT_TRY(weft_error_about(
        op->name, weft_inputs_describe(inputs, input_count, op->fewest_inputs, descriptions)));
    weft_composition composition;
    weft_status status = weft_composition_make(op, descriptions, input_count, arguments, wanted,
                                               output_count, &composition);
    /* A graph keeps the composite whole, since other shapes give it other calls. */
    weft_recorder *recorder = weft_recorder_among(inputs, input_count);
    if (!status)
        status = weft_error_about(
            op->name, recorder
                          ? recorder->record(recorder, op, inputs, input_count, arguments, outputs,
                                             output_count)
                          : run_composition(&composition, inputs, outputs, output_count, observer));
    weft_composition_free(&composition);
    return status;
}
