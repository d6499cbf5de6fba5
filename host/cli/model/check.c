/* weft check MODEL: each step against the CPU reference, and the outputs against files. */
#include <math.h>

#include "cli/files/formats.h"
#include "cli/model/verbs.h"
#include "cli/repeat.h"
#include "cli/results.h"
#include "runtime/probe.h"

typedef struct {
    const weft_command *command;
    weft_model_case *trial;
    const char *variant;
    weft_graph_stage stage;
    weft_score *score;
} checker;

/* A graph's check sees an output's elements, and not the lanes that pad its layout. */
static weft_status judge_padding(const weft_model_case *trial, const weft_graph_stage *stage,
                                 int output, weft_graph_verdict *verdict) {
    weft_outcome outcome = {0};
    weft_status status = weft_outcome_read(stage->outputs[output], &outcome);
    weft_outcome_free(&outcome);
    if (outcome.dirty_lanes) {
        *verdict = (weft_graph_verdict){{.dirty_lanes = outcome.dirty_lanes, .worst = -1}};
        weft_text_add(&verdict->nodes, "%s", weft_model_output(trial->model, output)->name);
        weft_text_add(&verdict->step, "output %d", output + 1);
    }
    return status;
}

/* One NaN in a file spreads to all of a model's outputs, so only a tag says that it is meant. */
static bool is_meant_to_be_finite(const weft_model_case *trial) {
    for (int input = 0; input < trial->input_count; input++) {
        const weft_operand *operand = &trial->inputs[input];
        bool is_float = weft_type_of(operand->description.type)->is_float;
        if ((operand->is_extreme && is_float) || !isfinite(operand->value))
            return false;
    }
    return true;
}

weft_status weft_model_judge(const weft_model_case *trial, const weft_graph_stage *stage,
                             weft_graph_verdict *verdict) {
    WEFT_TRY(weft_graph_check(stage->context, stage->graph,
                              weft_command_graph_options(trial->command).precision, stage->inputs,
                              stage->outputs, verdict));
    for (int output = 0; output < stage->output_count && weft_verdict_passes(&verdict->verdict);
         output++)
        WEFT_TRY(judge_padding(trial, stage, output, verdict));
    if (is_meant_to_be_finite(trial))
        weft_graph_verdict_require_finite(verdict);
    return WEFT_OK;
}

static void report(const checker *check, const weft_graph_verdict *verdict, const char *against) {
    const weft_model_case *trial = check->trial;
    bool passes = weft_verdict_passes(&verdict->verdict);
    ++*(passes ? &check->score->passed : &check->score->failed);
    weft_text details = {0};
    weft_text repeat = weft_repeat_model_check(trial, check->variant);
    if (check->command->json) {
        json_t *object = weft_json_model_case(trial, &check->stage);
        json_object_set_new(object, "against", weft_json_text(against));
        weft_json_add_graph_verdict(object, verdict);
        json_object_set_new(object, "repeat", weft_json_text(repeat.text));
        weft_print_json(object);
        return;
    }
    if (verdict->compared_steps && passes)
        weft_text_add(&details, "%d step%s right; nearest to its bound is ",
                      verdict->compared_steps, verdict->compared_steps == 1 ? " is" : "s are");
    else if (verdict->compared_steps && !verdict->verdict.is_inconclusive)
        weft_text_add(&details, "the first to differ is ");
    weft_graph_verdict_describe(verdict, &details);
    weft_print("%-4s  %s\n      against %s: %s\n", passes ? "ok" : "FAIL", trial->text.text,
               against, details.text);
    if (!passes)
        weft_print("      to repeat: %s\n", repeat.text);
}

/* Another library rounds otherwise in every layer, so these are looser than one op's. */
static double tolerance_of(const checker *check, weft_type type, weft_type peer) {
    if (!weft_type_of(type)->is_float)
        return 0;
    return check->command->in_halves || type == WEFT_F16 || peer == WEFT_F16 ? 2e-2 : 5e-4;
}

static weft_status compare(const checker *check, int output, weft_array *got, weft_array *peer) {
    const char *path = check->command->expected.words[output];
    const char *name = weft_model_output(check->trial->model, output)->name;
    if (weft_model_case_transposes(check->trial, &got->shape))
        WEFT_TRY(weft_array_permute(got, weft_channels_last));
    weft_graph_verdict verdict = {weft_verdict_of_other_shape(&got->shape), .shape = got->shape};
    weft_text_add(&verdict.nodes, "%s", name);
    weft_text_add(&verdict.step, "output %d", output + 1);
    if (!weft_shape_equal(&got->shape, &peer->shape)) {
        weft_complain(WEFT_REFUSE("output %s is %s, but %s is %s", name,
                                  weft_shape_text(&got->shape).text, path,
                                  weft_shape_text(&peer->shape).text));
        report(check, &verdict, path);
        return WEFT_OK;
    }
    weft_expected expected;
    weft_description result = {got->type, got->shape,
                               .quantization = check->trial->to.quantization};
    WEFT_TRY(weft_error_about(path, weft_expect_within(tolerance_of(check, got->type, peer->type),
                                                       &result, NULL, peer, &expected)));
    verdict.verdict = weft_compare(got, &expected, WEFT_FLOATING);
    weft_expected_free(&expected);
    verdict.verdict.is_inconclusive = verdict.verdict.lacks_finite &&
                                      weft_verdict_passes(&verdict.verdict) &&
                                      is_meant_to_be_finite(check->trial);
    report(check, &verdict, path);
    return WEFT_OK;
}

static weft_status compare_output(const checker *check, int output, weft_array *peer) {
    weft_outcome outcome = {0};
    weft_status status =
        weft_model_case_fetch(check->trial, check->stage.outputs[output], &outcome);
    if (status == WEFT_OK)
        status = compare(check, output, &outcome.values, peer);
    weft_outcome_free(&outcome);
    return status;
}

static weft_status read_peer(const char *path, weft_array *peer) {
    weft_text note = {0};
    bool is_picture;
    WEFT_TRY(weft_array_read_as(path, WEFT_F32, peer, &is_picture, &note));
    return is_picture ? WEFT_REFUSE("%s: --expect takes a model's outputs as .npy", path) : WEFT_OK;
}

static weft_status carry_out(checker *check, weft_context *context, weft_array *peers) {
    const weft_words *paths = &check->command->expected;
    for (int output = 0; output < paths->count; output++)
        WEFT_TRY(read_peer(paths->words[output], &peers[output]));
    weft_graph_verdict verdict;
    weft_context_force_variant(context, check->variant);
    WEFT_TRY(weft_model_case_stage(check->trial, context, &check->stage));
    WEFT_TRY(weft_model_judge(check->trial, &check->stage, &verdict));
    weft_context_force_variant(context, NULL);
    report(check, &verdict, "the reference");
    for (int output = 0; output < paths->count; output++)
        WEFT_TRY(compare_output(check, output, &peers[output]));
    return WEFT_OK;
}

weft_status weft_model_examine(weft_model_case *trial, weft_context *context, const char *variant,
                               weft_score *score) {
    checker check = {trial->command, trial, variant, .score = score};
    weft_array peers[WEFT_MAX_WORDS] = {0};
    weft_status status = carry_out(&check, context, peers);
    weft_context_force_variant(context, NULL);
    for (int output = 0; output < trial->command->expected.count; output++)
        weft_array_free(&peers[output]);
    weft_graph_stage_release(&check.stage);
    return status;
}
