/* weft run MODEL: from files to files. */
#include <stdlib.h>

#include "cli/arguments/destinations.h"
#include "cli/files/picture.h"
#include "cli/model/verbs.h"
#include "cli/print/repeat.h"
#include "cli/print/results.h"
#include "runtime/probe.h"

typedef struct {
    weft_outcome outcome;
    const char *png; /* its path, if it is written as one */
    weft_array picture;
} result;

typedef struct {
    const weft_command *command;
    weft_model_case *trial;
    weft_context *context;
    weft_graph_stage stage;
    weft_graph_verdict verdict; /* passes unless there was a check */
    result *results;
    weft_destinations files;
} run;

static const char *name_of(const run *now, int output) {
    return weft_model_output(now->trial->model, output)->name;
}

static weft_status plan_file(run *now, const char *path, result *into) {
    if (!weft_path_is_png(path))
        return weft_destinations_add_array(&now->files, path, &into->outcome.values);
    into->png = path;
    return weft_destinations_add(&now->files, path, weft_png_write, &into->picture);
}

static weft_status plan_files(run *now) {
    const weft_words *paths = &now->command->outputs, *raws = &now->command->raws;
    bool is_folder = paths->count == 1 && weft_path_is_folder(paths->words[0]);
    WEFT_TRY(weft_check_once_each(now->trial->model, "-o", is_folder ? 0 : paths->count));
    WEFT_TRY(weft_check_once_each(now->trial->model, "--raw", raws->count));
    for (int output = 0; output < now->trial->output_count; output++) {
        result *each = &now->results[output];
        if (is_folder)
            WEFT_TRY(weft_destinations_add_in(&now->files, paths->words[0], name_of(now, output),
                                              &each->outcome.values));
        else if (paths->count)
            WEFT_TRY(plan_file(now, paths->words[output], each));
    }
    for (int output = 0; output < raws->count; output++)
        WEFT_TRY(weft_destinations_add(&now->files, raws->words[output], weft_raw_write,
                                       &now->results[output].outcome.packed));
    return WEFT_OK;
}

/* The outputs' shapes are known once the case is staged, and before anything is compiled. */
static weft_status check_pictures(const run *now) {
    for (int output = 0; output < now->trial->output_count; output++) {
        weft_shape shape = weft_tensor_describe(now->stage.outputs[output]).shape;
        const char *path = now->results[output].png;
        if (path && weft_picture_check(&shape) != WEFT_OK)
            return WEFT_REFUSE("%s: output %s is %s, and %s", path, name_of(now, output),
                               weft_shape_text(&shape).text, weft_last_error());
    }
    return WEFT_OK;
}

static weft_status compute(run *now) {
    weft_progress(0, 1, now->trial->text.text);
    WEFT_TRY(weft_command_open(now->command, WEFT_RUN, &now->context));
    weft_context_force_variant(now->context, now->command->variant);
    WEFT_TRY(weft_model_case_stage(now->trial, now->context, &now->stage));
    WEFT_TRY(check_pictures(now));
    WEFT_TRY(now->command->check ? weft_model_judge(now->trial, &now->stage, &now->verdict)
                                 : weft_graph_stage_run(&now->stage));
    weft_context_force_variant(now->context, NULL);
    for (int output = 0; output < now->trial->output_count; output++)
        WEFT_TRY(weft_model_case_fetch(now->trial, now->stage.outputs[output],
                                       &now->results[output].outcome));
    return WEFT_OK;
}

static weft_quantization scale_of(const run *now, int output) {
    const weft_description *to = &now->trial->to;
    bool is_converted = to->type || weft_is_quantized(to->quantization);
    return is_converted ? to->quantization
                        : weft_model_output(now->trial->model, output)->quantization;
}

/* --range, --mean and --std are undone on a picture that is like the input, and not on a mask of
 * it. */
static weft_status render(const run *now, int output) {
    result *each = &now->results[output];
    const weft_shape *declared = &weft_model_output(now->trial->model, output)->shape;
    const weft_array *values = &each->outcome.values;
    weft_quantization scale = scale_of(now, output);
    bool holds_numbers = weft_type_of(values->type)->is_float || weft_is_quantized(scale);
    int64_t input_channels = now->trial->picture_channels;
    weft_normalization normalization = {0};
    if (!input_channels ||
        (input_channels == weft_picture_channels(&values->shape, declared) && holds_numbers))
        normalization = now->command->normalization;
    normalization.quantization = scale;
    weft_text note = {0};
    WEFT_TRY(weft_error_about(
        each->png, weft_picture_render(values, declared, &normalization, &each->picture, &note)));
    if (note.length)
        weft_note("%s: %s", each->png, note.text);
    return WEFT_OK;
}

static weft_status write_files(run *now) {
    for (int output = 0; output < now->trial->output_count; output++) {
        result *each = &now->results[output];
        if (each->png)
            WEFT_TRY(render(now, output));
        else if (weft_model_case_transposes(now->trial, &each->outcome.values.shape))
            WEFT_TRY(weft_array_permute(&each->outcome.values, weft_channels_last));
    }
    return weft_destinations_write(&now->files);
}

static weft_description describe(const run *now, int output) {
    const weft_outcome *outcome = &now->results[output].outcome;
    return (weft_description){outcome->values.type, outcome->values.shape, outcome->layout,
                              scale_of(now, output)};
}

static void print_json(const run *now) {
    json_t *object = weft_json_model_case(now->trial, &now->stage), *outputs = json_array();
    for (int output = 0; output < now->trial->output_count; output++) {
        json_t *each = json_pack("{so}", "name", weft_json_text(name_of(now, output)));
        weft_description description = describe(now, output);
        weft_json_add_result(each, &description);
        json_array_append_new(outputs, each);
    }
    json_object_set_new(object, "outputs", outputs);
    if (now->command->check)
        weft_json_add_graph_verdict(object, &now->verdict);
    weft_print_json(object);
}

static void print_summary(const run *now) {
    for (int output = 0; output < now->trial->output_count; output++) {
        weft_description description = describe(now, output);
        weft_print("%s  %s\n", name_of(now, output), weft_kind_text(&description).text);
        if (now->files.count == 0)
            weft_print_first_values(&now->results[output].outcome.values);
    }
    int steps = weft_graph_describe(now->stage.graph).step_count;
    weft_print("in %d step%s on %s\n", steps, steps == 1 ? "" : "s",
               weft_context_device_name(now->context));
    if (!now->command->check)
        return;
    weft_text details = {0};
    weft_graph_verdict_describe(&now->verdict, &details);
    weft_print("%s  %s\n", weft_verdict_passes(&now->verdict.verdict) ? "ok" : "FAIL",
               details.text);
}

static weft_status carry_out(run *now) {
    const weft_command *command = now->command;
    WEFT_TRY(plan_files(now));
    WEFT_TRY(compute(now));
    bool passes = weft_verdict_passes(&now->verdict.verdict);
    if (passes)
        WEFT_TRY(write_files(now));
    if (!weft_destinations_take_standard_output(&now->files))
        (command->json ? print_json : print_summary)(now);
    if (!passes)
        weft_note("%s is %s, and nothing was written; to repeat the check: %s",
                  now->verdict.nodes.text,
                  now->verdict.verdict.is_inconclusive ? "not finite" : "wrong",
                  weft_repeat_model_check(now->trial, command->variant).text);
    return WEFT_OK;
}

weft_status weft_model_run(const weft_command *command, weft_model_case *trial,
                           weft_verdict *verdict) {
    result *results = calloc((size_t)trial->output_count + 1, sizeof *results);
    if (!results)
        return WEFT_NO_HOST_MEMORY();
    run now = {.command = command, .trial = trial, .results = results};
    weft_status status = carry_out(&now);
    *verdict = now.verdict.verdict;
    for (int output = 0; output < trial->output_count; output++) {
        weft_outcome_free(&results[output].outcome);
        weft_array_free(&results[output].picture);
    }
    free(results);
    weft_destinations_free(&now.files);
    weft_graph_stage_release(&now.stage);
    weft_context_release(now.context);
    return status;
}
