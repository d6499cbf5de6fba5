/* weft run: one case, from files to files. */
#include "cli/arguments/cases.h"
#include "cli/arguments/destinations.h"
#include "cli/model/verbs.h"
#include "cli/print/repeat.h"
#include "cli/print/results.h"
#include "harness/checks/judge.h"

typedef struct {
    const weft_command *command;
    weft_case_list list; /* of one case */
    weft_context *context;
    weft_outcome outcome;
    weft_verdict verdict; /* passes unless there was a check */
    weft_array picture;   /* the result as 1,C,H,W, where that is not its own order */
    bool needs_picture;
    weft_destinations files;
} run;

static weft_status plan_picture(run *now, const char *path) {
    const weft_case *trial = now->list.cases;
    weft_shape shape = trial->call.output.shape;
    bool is_permuted = weft_case_permutes(trial, &shape);
    if (is_permuted)
        shape = weft_shape_permuted(&shape, weft_channels_first);
    WEFT_TRY(weft_error_about(path, weft_png_check(trial->call.output.type, &shape)));
    now->needs_picture = trial->channels_last && shape.rank == 4;
    return weft_destinations_add(&now->files, path, weft_png_write,
                                 now->needs_picture ? &now->picture : &now->outcome.values);
}

static weft_status plan_result(run *now, const char *path) {
    if (weft_path_is_folder(path))
        return weft_destinations_add_in(&now->files, path, "result", &now->outcome.values);
    return weft_path_is_png(path)
               ? plan_picture(now, path)
               : weft_destinations_add_array(&now->files, path, &now->outcome.values);
}

static weft_status plan_outputs(run *now) {
    const weft_command *command = now->command;
    if (command->outputs.count)
        WEFT_TRY(plan_result(now, command->outputs.words[0]));
    return command->raws.count ? weft_destinations_add(&now->files, command->raws.words[0],
                                                       weft_raw_write, &now->outcome.packed)
                               : WEFT_OK;
}

static weft_status compute(run *now) {
    weft_case *trial = now->list.cases;
    weft_progress(0, 1, trial->text.text);
    WEFT_TRY(weft_case_fill(trial));
    WEFT_TRY(weft_command_open(now->command, WEFT_RUN, &now->context));
    WEFT_TRY(
        weft_execute(now->context, trial, now->command->variant, WEFT_ALLOCATED, &now->outcome));
    if (!now->command->check)
        return WEFT_OK;
    return weft_judge_by_reference(now->context, trial, &now->outcome, &now->verdict);
}

static weft_status write_outputs(run *now) {
    weft_array *values = &now->outcome.values;
    if (weft_case_transposes(now->list.cases, &values->shape))
        WEFT_TRY(weft_array_permute(values, weft_channels_last));
    if (now->needs_picture)
        WEFT_TRY(weft_array_permuted(values, weft_channels_first, &now->picture));
    if (now->command->raws.count && now->outcome.is_strided)
        weft_note("the result is a strided view, so --raw has it in %s; choose with to=",
                  weft_layout_name(now->outcome.layout));
    return weft_destinations_write(&now->files);
}

static weft_description describe(const run *now) {
    const weft_outcome *outcome = &now->outcome;
    return (weft_description){outcome->values.type, outcome->values.shape,
                              outcome->is_strided ? WEFT_STRIDED : outcome->layout,
                              now->list.cases->call.output.quantization};
}

static void print_json(const run *now) {
    weft_description result = describe(now);
    json_t *object = weft_json_case(now->context, now->list.cases, now->outcome.variant);
    weft_json_add_result(object, &result);
    if (now->command->check)
        weft_json_add_verdict(object, &now->verdict);
    weft_print_json(object);
}

static void print_summary(const run *now, const char *verdict) {
    weft_description result = describe(now);
    weft_print("%s by variant %s on %s\n", weft_kind_text(&result).text, now->outcome.variant,
               weft_context_device_name(now->context));
    if (now->files.count == 0)
        weft_print_first_values(&now->outcome.values);
    if (now->command->check)
        weft_print("%s  %s\n", weft_verdict_passes(&now->verdict) ? "ok" : "FAIL", verdict);
}

static void report(const run *now) {
    const weft_case *trial = now->list.cases;
    weft_text verdict = {0};
    if (now->command->check)
        weft_verdict_describe(&now->verdict, &trial->call.output.shape, &verdict);
    bool has_standard_output = !weft_destinations_take_standard_output(&now->files);
    if (has_standard_output && now->command->json)
        print_json(now);
    else if (has_standard_output)
        print_summary(now, verdict.text);
    if (!weft_verdict_passes(&now->verdict))
        weft_note("the result is %s, and was not written; to repeat the check: %s",
                  now->verdict.is_inconclusive ? "not finite" : "wrong",
                  weft_repeat_command(now->command, "check", trial, now->outcome.variant).text);
}

static weft_status carry_out(run *now) {
    WEFT_TRY(weft_cases_gather(now->command, &now->list));
    if (now->list.models[0])
        return weft_model_run(now->command, now->list.models[0], &now->verdict);
    WEFT_TRY(plan_outputs(now));
    WEFT_TRY(compute(now));
    if (weft_verdict_passes(&now->verdict))
        WEFT_TRY(write_outputs(now));
    report(now);
    return WEFT_OK;
}

weft_exit weft_verb_run(const weft_command *command) {
    run now = {.command = command};
    weft_exit result = weft_complain(carry_out(&now));
    weft_destinations_free(&now.files);
    weft_array_free(&now.picture);
    weft_outcome_free(&now.outcome);
    weft_context_release(now.context);
    weft_cases_free(&now.list);
    return result || weft_verdict_passes(&now.verdict) ? result : WEFT_EXIT_MISMATCH;
}
