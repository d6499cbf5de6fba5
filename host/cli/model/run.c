/* weft run MODEL: runs a model and writes its outputs. */
#include <stdlib.h>

#include "cli/arguments/destinations.h"
#include "cli/files/picture.h"
#include "cli/model/verbs.h"
#include "cli/print/repeat.h"
#include "cli/print/results.h"
#include "runtime/probe.h"

typedef struct {
    weft_outcome outcome;
    const char *png; /* the path of its PNG file, or NULL */
    weft_array picture;
} result;

typedef struct {
    const weft_command *command;
    weft_model_case *test_case;
    weft_context *context;
    weft_device_graph device_graph;
    weft_graph_verdict verdict; /* stays {0}, a pass, without --check */
    result *results;
    weft_destinations files;
} run;

static const char *name_of(const run *state, int output) {
    return weft_model_output(state->test_case->model, output)->name;
}

static weft_status add_file(run *state, const char *path, result *into) {
    if (!weft_path_is_png(path))
        return weft_destinations_add_array(&state->files, path, &into->outcome.values);
    into->png = path;
    return weft_destinations_add(&state->files, path, weft_png_write, &into->picture);
}

static weft_status add_files(run *state) {
    const weft_words *paths = &state->command->outputs, *raws = &state->command->raws;
    bool is_folder = paths->count == 1 && weft_path_is_folder(paths->words[0]);
    WEFT_TRY(weft_check_once_each(state->test_case->model, "-o", is_folder ? 0 : paths->count));
    WEFT_TRY(weft_check_once_each(state->test_case->model, "--raw", raws->count));
    for (int output = 0; output < state->test_case->output_count; output++) {
        result *each = &state->results[output];
        if (is_folder)
            WEFT_TRY(weft_destinations_add_in(&state->files, paths->words[0],
                                              name_of(state, output), &each->outcome.values));
        else if (paths->count)
            WEFT_TRY(add_file(state, paths->words[output], each));
    }
    for (int output = 0; output < raws->count; output++)
        WEFT_TRY(weft_destinations_add(&state->files, raws->words[output], weft_raw_write,
                                       &state->results[output].outcome.packed));
    return WEFT_OK;
}

/* Refuses a PNG file for an output that is no picture. Unless they depend on data, the outputs'
 * shapes are known once the case is on the device, which is before anything is compiled. */
static weft_status check_pictures(const run *state) {
    for (int output = 0; output < state->test_case->output_count; output++) {
        weft_shape shape = weft_tensor_describe(state->device_graph.outputs[output]).shape;
        const char *path = state->results[output].png;
        if (path && weft_picture_check(&shape) != WEFT_OK)
            return WEFT_REFUSE("%s: output %s is %s, and %s", path, name_of(state, output),
                               weft_shape_text(&shape).text, weft_last_error());
    }
    return WEFT_OK;
}

static weft_status compute(run *state) {
    weft_progress(0, 1, state->test_case->text.text);
    WEFT_TRY(weft_command_open(state->command, WEFT_RUN, &state->context));
    weft_context_force_variant(state->context, state->command->variant);
    WEFT_TRY(weft_model_case_stage(state->test_case, state->context, &state->device_graph));
    if (!state->device_graph.has_segments)
        WEFT_TRY(check_pictures(state));
    WEFT_TRY(state->command->check
                 ? weft_model_judge(state->test_case, &state->device_graph, &state->verdict)
                 : weft_device_graph_run(&state->device_graph));
    weft_context_force_variant(state->context, NULL);
    if (state->device_graph.has_segments)
        WEFT_TRY(check_pictures(state));
    for (int output = 0; output < state->test_case->output_count; output++)
        WEFT_TRY(weft_model_case_fetch(state->test_case, &state->device_graph, output,
                                       &state->results[output].outcome));
    return WEFT_OK;
}

static weft_quantization quantization_of(const run *state, int output) {
    const weft_description *to = &state->test_case->to;
    bool is_converted = to->type || weft_is_quantized(to->quantization);
    return is_converted ? to->quantization
                        : weft_model_output(state->test_case->model, output)->quantization;
}

/* Turns an output into a picture. --range, --mean and --std are undone for an output that is like
 * the input picture, in its channels and in holding real numbers, but not for a mask of it. */
static weft_status render(const run *state, int output) {
    result *each = &state->results[output];
    const weft_shape *declared = &weft_model_output(state->test_case->model, output)->shape;
    const weft_array *values = &each->outcome.values;
    weft_quantization quantization = quantization_of(state, output);
    bool holds_numbers = weft_type_of(values->type)->is_float || weft_is_quantized(quantization);
    int64_t input_channels = state->test_case->picture_channels;
    weft_normalization normalization = {0};
    if (!input_channels ||
        (input_channels == weft_picture_channels(&values->shape, declared) && holds_numbers))
        normalization = state->command->normalization;
    normalization.quantization = quantization;
    weft_text note = {0};
    WEFT_TRY(weft_error_about(
        each->png, weft_picture_render(values, declared, &normalization, &each->picture, &note)));
    if (note.length)
        weft_note("%s: %s", each->png, note.text);
    return WEFT_OK;
}

static weft_status write_files(run *state) {
    for (int output = 0; output < state->test_case->output_count; output++) {
        result *each = &state->results[output];
        if (each->png)
            WEFT_TRY(render(state, output));
        else if (weft_model_case_transposes(state->test_case, &each->outcome.values.shape))
            WEFT_TRY(weft_array_permute(&each->outcome.values, weft_channels_last));
    }
    return weft_destinations_write(&state->files);
}

static weft_description describe(const run *state, int output) {
    const weft_outcome *outcome = &state->results[output].outcome;
    return (weft_description){outcome->values.type, outcome->values.shape, outcome->layout,
                              quantization_of(state, output)};
}

static void print_json(const run *state) {
    json_t *object = weft_json_model_case(state->test_case, &state->device_graph),
           *outputs = json_array();
    for (int output = 0; output < state->test_case->output_count; output++) {
        json_t *each = json_pack("{so}", "name", weft_json_text(name_of(state, output)));
        weft_description description = describe(state, output);
        weft_json_add_result(each, &description);
        json_array_append_new(outputs, each);
    }
    json_object_set_new(object, "outputs", outputs);
    if (state->command->check)
        weft_json_add_graph_verdict(object, &state->verdict);
    weft_print_json(object);
}

static void print_summary(const run *state) {
    for (int output = 0; output < state->test_case->output_count; output++) {
        weft_description description = describe(state, output);
        weft_print("%s  %s\n", name_of(state, output), weft_description_text(&description).text);
        if (state->files.count == 0)
            weft_print_first_values(&state->results[output].outcome.values);
    }
    int steps = weft_graph_describe(state->device_graph.graph).step_count;
    weft_print("in %d step%s on %s\n", steps, steps == 1 ? "" : "s",
               weft_context_device_name(state->context));
    if (!state->command->check)
        return;
    weft_text details = {0};
    weft_graph_verdict_describe(&state->verdict, &details);
    weft_print("%s  %s\n", weft_verdict_passes(&state->verdict.verdict) ? "ok" : "FAIL",
               details.text);
}

static weft_status carry_out(run *state) {
    const weft_command *command = state->command;
    WEFT_TRY(add_files(state));
    WEFT_TRY(compute(state));
    bool passes = weft_verdict_passes(&state->verdict.verdict);
    if (passes)
        WEFT_TRY(write_files(state));
    if (!weft_destinations_take_standard_output(&state->files))
        (command->json ? print_json : print_summary)(state);
    if (!passes)
        weft_note("%s is %s, and nothing was written; to repeat the check: %s",
                  state->verdict.nodes.text,
                  state->verdict.verdict.is_inconclusive ? "not finite" : "wrong",
                  weft_repeat_model_check(state->test_case, command->variant).text);
    return WEFT_OK;
}

weft_status weft_model_run(const weft_command *command, weft_model_case *test_case,
                           weft_verdict *verdict) {
    result *results = calloc((size_t)test_case->output_count + 1, sizeof *results);
    if (!results)
        return WEFT_NO_HOST_MEMORY();
    run state = {.command = command, .test_case = test_case, .results = results};
    weft_status status = carry_out(&state);
    *verdict = state.verdict.verdict;
    for (int output = 0; output < test_case->output_count; output++) {
        weft_outcome_free(&results[output].outcome);
        weft_array_free(&results[output].picture);
    }
    free(results);
    weft_destinations_free(&state.files);
    weft_device_graph_release(&state.device_graph);
    weft_context_release(state.context);
    return status;
}
