/* weft check MODEL: prints the verdicts against the CPU reference and the files of --expect. A
 * verdict is the result of one comparison, and a peer is another library's output, read from such a
 * file. */

#include "cli/files/formats.h"
#include "cli/model/verbs.h"
#include "cli/print/repeat.h"
#include "cli/print/results.h"
#include "harness/cases/graph_inputs.h"
#include "harness/checks/peer.h"
#include "runtime/probe.h"

typedef struct {
    const weft_command *command;
    weft_model_case *test_case;
    const char *variant;
    weft_device_graph device_graph;
    weft_check_counts *counts;
} check_state;

static bool must_be_finite(const weft_model_case *test_case) {
    return weft_graph_inputs_are_meant_finite(test_case->inputs, test_case->input_count);
}

weft_status weft_model_judge(const weft_model_case *test_case,
                             const weft_device_graph *device_graph, weft_graph_verdict *verdict) {
    WEFT_TRY(weft_graph_check_all(device_graph,
                                  weft_command_graph_options(test_case->command).precision,
                                  must_be_finite(test_case), verdict));
    if (verdict->dirty_output)
        weft_text_add(&verdict->nodes, "%s",
                      weft_model_output(test_case->model, verdict->dirty_output - 1)->name);
    return WEFT_OK;
}

static void print_and_count(const check_state *check, const weft_graph_verdict *verdict,
                            const char *against) {
    const weft_model_case *test_case = check->test_case;
    bool passes = weft_verdict_passes(&verdict->verdict);
    ++*(passes ? &check->counts->passed : &check->counts->failed);
    weft_text details = {0};
    weft_text repeat = weft_repeat_model_check(test_case, check->variant);
    if (check->command->json) {
        json_t *object = weft_json_model_case(test_case, &check->device_graph);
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
    weft_print("%-4s  %s\n      against %s: %s\n", passes ? "ok" : "FAIL", test_case->text.text,
               against, details.text);
    if (!passes)
        weft_print("      to repeat: %s\n", repeat.text);
}

static weft_status compare_with_peer(const check_state *check, int output, weft_array *got,
                                     weft_array *peer) {
    const weft_model_case *test_case = check->test_case;
    const char *path = check->command->expected.words[output];
    const char *name = weft_model_output(test_case->model, output)->name;
    if (weft_model_case_transposes(test_case, &got->shape))
        WEFT_TRY(weft_array_permute(got, weft_channels_last));

    weft_graph_verdict verdict = {.shape = got->shape};
    weft_text_add(&verdict.nodes, "%s", name);
    weft_text_add(&verdict.step, "output %d", output + 1);
    weft_graph_peer_options options = {check->command->in_halves, must_be_finite(test_case),
                                       test_case->to.quantization};
    WEFT_TRY(weft_error_about(path, weft_graph_peer_judge(got, peer, options, &verdict.verdict)));
    if (verdict.verdict.has_other_shape)
        weft_complain(WEFT_REFUSE("output %s is %s, but %s is %s", name,
                                  weft_shape_text(&got->shape).text, path,
                                  weft_shape_text(&peer->shape).text));
    print_and_count(check, &verdict, path);
    return WEFT_OK;
}

static weft_status compare_output(const check_state *check, int output, weft_array *peer) {
    weft_outcome outcome = {0};
    weft_status status =
        weft_model_case_fetch(check->test_case, &check->device_graph, output, &outcome);
    if (status == WEFT_OK)
        status = compare_with_peer(check, output, &outcome.values, peer);
    weft_outcome_free(&outcome);
    return status;
}

static weft_status read_peer(const char *path, weft_array *peer) {
    weft_text note = {0};
    bool is_picture;
    WEFT_TRY(weft_array_read_as(path, WEFT_F32, peer, &is_picture, &note));
    return is_picture ? WEFT_REFUSE("%s: --expect takes a model's outputs as .npy", path) : WEFT_OK;
}

static weft_status carry_out(check_state *check, weft_context *context, weft_array *peers) {
    const weft_words *paths = &check->command->expected;
    for (int output = 0; output < paths->count; output++)
        WEFT_TRY(read_peer(paths->words[output], &peers[output]));
    weft_graph_verdict verdict;
    weft_context_force_variant(context, check->variant);
    WEFT_TRY(weft_model_case_stage(check->test_case, context, &check->device_graph));
    WEFT_TRY(weft_model_judge(check->test_case, &check->device_graph, &verdict));
    weft_context_force_variant(context, NULL);
    print_and_count(check, &verdict, "the reference");
    for (int output = 0; output < paths->count; output++)
        WEFT_TRY(compare_output(check, output, &peers[output]));
    return WEFT_OK;
}

weft_status weft_model_case_check(weft_model_case *test_case, weft_context *context,
                                  const char *variant, weft_check_counts *counts) {
    check_state check = {test_case->command, test_case, variant, .counts = counts};
    weft_array peers[WEFT_MAX_WORDS] = {0};
    weft_status status = carry_out(&check, context, peers);
    weft_context_force_variant(context, NULL);
    for (int output = 0; output < test_case->command->expected.count; output++)
        weft_array_free(&peers[output]);
    weft_device_graph_release(&check.device_graph);
    return status;
}
