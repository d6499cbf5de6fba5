/* Tests the tuner on graphs. `test_graph_tuning COUNT` checks the steps of that many random
 * graphs. */
#include <stdlib.h>

#include "graph/random_scripts.h"
#include "graph/script.h"
#include "graph/state.h"
#include "ops/dispatch/choice.h"
#include "support/device.h"
#include "tuning/fixture.h"
#include "tuning/sweep.h"

static const char block[] =
    "x = input 1x16x12x12; a = conv2d x 16x16x1x1 16; b = clip a min=0 max=6;"
    "c = conv2d b 16x16x1x1 16; d = clip c min=0 max=6; e = conv2d d 16x16x1x1 16;"
    "f = clip e min=0 max=6; g = conv2d f 16x16x1x1 16; h = add g f; i = sigmoid h;"
    "y = pixel_shuffle i factor=2; output y";

#define LAYER "conv2d 1x16x12x12:nhwc 16x16x1x1 16 to=nhwc then=clip:min=0:max=6"

static int random_graphs = 3;

/* A graph with tensors to run on. */
typedef struct {
    weft_graph *graph;
    int input_count, output_count;
    weft_tensor *inputs[MOST_NAMES], *outputs[MOST_NAMES];
} staged_graph;

static staged_graph stage(const char *text, const weft_graph_options *options) {
    weft_net *net = net_of(text);
    staged_graph staged = {graph_of(shared_context, options, text), net->input_count,
                           net->output_count};
    for (int index = 0; index < net->input_count; index++) {
        const weft_description *input = &net->inputs[index]->description;
        staged.inputs[index] =
            tensor_of(shared_context, input->type, input->shape, WEFT_NCHW, NULL);
        assert_ok(weft_tensor_set_quantization(staged.inputs[index], input->quantization));
    }
    weft_net_release(net);
    return staged;
}

static void run(staged_graph *staged) {
    assert_ok(weft_graph_run(staged->graph, staged->inputs, staged->input_count, staged->outputs,
                             staged->output_count));
}

static void release(staged_graph *staged) {
    weft_graph_release(staged->graph);
    release_tensors(staged->inputs, staged->input_count);
    release_tensors(staged->outputs, staged->output_count);
}

/* Whether the step passes the tuner's check. The kernel is built for the problem's own epilogue,
 * and the expected results are computed with `epilogue`, unless that is NULL. */
static bool passes(const weft_subject *subject, const weft_epilogue *epilogue) {
    weft_subject other = *subject;
    weft_call call = *subject->problem.call;
    call.epilogue = epilogue ? epilogue : call.epilogue;
    other.problem.call = &call;
    weft_fixture fixture;
    weft_kernel_sequence sequence;
    bool is_right;
    assert_ok(weft_fixture_create(&other, &fixture));
    fixture.problem.call = subject->problem.call;
    assert_ok(weft_choose_default(shared_context, &fixture.problem, &sequence));
    assert_ok(weft_fixture_check(&fixture, &sequence, &is_right));
    weft_fixture_release(&fixture);
    return is_right;
}

static void check_steps(const char *text, weft_type precision) {
    staged_graph staged = stage(text, WEFT_GRAPH_OPTIONS(.precision = precision));
    run(&staged);
    for (int step = 0; step < staged.graph->first.executable->report.step_count; step++) {
        weft_subject subject = weft_subject_of_step(staged.graph->first.executable, step);
        if (!passes(&subject, NULL))
            FAIL("%s\n%s: %s", text, weft_problem_name(&subject.problem).text, weft_last_error());
    }
    release(&staged);
}

TEST(the_steps_of_graphs_pass_the_tuners_check) {
    check_steps(block, WEFT_F32);
    for (int seed = 0; seed < random_graphs; seed++)
        check_steps(random_script(&(weft_random){(uint64_t)seed}).text,
                    seed % 3 == 2 ? WEFT_F16 : WEFT_F32);
}

TEST(a_step_with_a_wrong_epilogue_fails_the_tuners_check) {
    staged_graph staged = stage(block, NULL);
    run(&staged);
    weft_subject last = weft_subject_of_step(staged.graph->first.executable, 3);
    assert_string_equal(staged.graph->first.executable->reports[3].ops,
                        "conv2d+add+sigmoid+pixel_shuffle");
    weft_epilogue epilogue = *last.problem.call->epilogue;
    assert_ok(weft_op_find("sub", &epilogue.steps[0].op));
    assert_false(passes(&last, &epilogue));
    release(&staged);
}

static void list_finding(const weft_finding *finding, void *list) {
    weft_text_add(list, "%d of %s;", finding->uses, finding->name);
}

TEST(like_layers_are_tuned_once_under_the_name_of_their_case) {
    staged_graph staged = stage(block, NULL);
    weft_text list = {0};
    weft_tuning_gain gain;
    assert_ok(weft_sweep_graph(staged.graph, staged.inputs, 1, staged.outputs, 1,
                               WEFT_TUNING_OPTIONS(.knobs = "shares=1,2", .user_data = &list),
                               list_finding, &gain));
    assert_null(staged.outputs[0]);
    assert_true(gain.tuned_ms > 0 && gain.tuned_ms <= gain.untuned_ms);
    assert_non_null(strstr(list.text, "2 of " LAYER ";"));
    assert_non_null(strstr(list.text, "0 of graph 1x16x12x12"));

    weft_tensor *operands[] = {ramp(shared_context, WEFT_SHAPE(1, 16, 12, 12), WEFT_NHWC),
                               ramp(shared_context, WEFT_SHAPE(16, 16, 1, 1), WEFT_NCHW),
                               ramp(shared_context, WEFT_SHAPE(16), WEFT_NCHW)};
    assert_ok(weft_tensor_set_constant(operands[1], true));
    list = (weft_text){0};
    assert_ok(weft_sweep_op(
        "conv2d", operands, 3, NULL,
        WEFT_RESULT(.then = "clip", .then_arguments = WEFT_ARGUMENTS(WEFT_NUMBERS("min", 0),
                                                                     WEFT_NUMBERS("max", 6))),
        WEFT_TUNING_OPTIONS(.knobs = "shares=1", .user_data = &list), list_finding, NULL));
    assert_string_equal(list.text, "1 of " LAYER ";");
    release_tensors(operands, 3);
    release(&staged);
}

/* The report of the second step of `block`, when the graph's tuning is that style. */
static weft_step_report second_step(const char *style) {
    staged_graph staged = stage(block, NULL);
    run(&staged);
    assert_ok(weft_tunings_put(shared_context, staged.graph->first.executable->name, style));
    weft_segment_clear_cache(staged.graph, &staged.graph->first);
    run(&staged);
    weft_step_report report = staged.graph->first.executable->reports[1];
    release(&staged);
    return report;
}

TEST(a_graph_goes_by_its_own_tuning_and_by_those_of_its_steps) {
    assert_ok(weft_tunings_put(shared_context, LAYER, "general"));
    assert_string_equal(second_step("features=nhwc").variant, "general");
    assert_string_equal(second_step("features=nhwc untuned").variant, "direct");
    assert_int_equal(second_step("features=nchw").output.layout, WEFT_NCHW);
    assert_int_equal(second_step("features=unheard_of").output.layout, WEFT_NHWC);
}

static bool stop_at_the_steps(const weft_tuning_progress *progress, void *list) {
    (void)list;
    return strncmp(progress->task, "graph", strlen("graph")) == 0;
}

static void list_layouts(const weft_finding *finding, void *list) {
    for (int index = 0; finding->uses == 0 && index < finding->count; index++)
        weft_text_add(list, "%s %s;", finding->candidates[index].name.text,
                      weft_trial_outcome_name(finding->candidates[index].outcome));
}

TEST(other_layouts_of_the_features_are_checked_and_timed) {
    staged_graph staged = stage(
        "x = input 1x16x12x12; a = conv2d x 16x16x1x1; y = conv2d a 16x16x1x1; output y", NULL);
    weft_text list = {0};
    assert_ok(
        weft_sweep_graph(staged.graph, staged.inputs, 1, staged.outputs, 1,
                         WEFT_TUNING_OPTIONS(.budget_seconds = 3600,
                                             .on_progress = stop_at_the_steps, .user_data = &list),
                         list_layouts, NULL));
    assert_non_null(strstr(list.text, "features=nhwc timed;"));
    assert_non_null(strstr(list.text, "features=nchw timed;"));
    release(&staged);
}

static bool stop_at_once(const weft_tuning_progress *progress, void *calls) {
    assert_true(progress->seconds_left > 0 && progress->seconds_left <= 300);
    ++*(int *)calls;
    return false;
}

TEST(the_caller_can_end_a_sweep) {
    staged_graph staged = stage(block, NULL);
    int calls = 0;
    assert_ok(weft_graph_tune(staged.graph, staged.inputs, 1, staged.outputs, 1,
                              WEFT_TUNING_OPTIONS(.on_progress = stop_at_once, .user_data = &calls),
                              NULL));
    assert_int_equal(calls, 1);
    assert_refused(weft_graph_tune(staged.graph, staged.inputs, 1, staged.outputs, 1,
                                   WEFT_TUNING_OPTIONS(.knobs = "wheels=4"), NULL),
                   "wheels=4", "shares=1,");
    release(&staged);
}

int main(int argc, char **argv) {
    random_graphs = argc > 1 ? (int)strtol(argv[1], NULL, 10) : random_graphs;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_steps_of_graphs_pass_the_tuners_check),
        cmocka_unit_test(a_step_with_a_wrong_epilogue_fails_the_tuners_check),
        cmocka_unit_test(like_layers_are_tuned_once_under_the_name_of_their_case),
        cmocka_unit_test(a_graph_goes_by_its_own_tuning_and_by_those_of_its_steps),
        cmocka_unit_test(other_layouts_of_the_features_are_checked_and_timed),
        cmocka_unit_test(the_caller_can_end_a_sweep),
    };
    return cmocka_run_group_tests(tests, open_shared_cpu_context, close_shared_context);
}
