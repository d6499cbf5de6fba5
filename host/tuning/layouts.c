/* Chooses the layout of a graph's features, the tensors that its convolutions read and write. Each
 * layout is judged by the time of whole runs with untuned steps. Candidate 0 is the default, the
 * profile's layout, and a candidate's ratio is its time over the default's. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/integers.h"
#include "base/system/timing.h"
#include "tuning/graph_tuner.h"
#include "verify/compare.h"
#include "verify/poison.h"
#include "verify/tolerance.h"

/* Another layout wins only below this share of the default's time, since its steps must then be
 * tuned anew. */
static const double clear_gain = 0.95;

/* Lists the profile's layout, and then the others that are worth trying on such a device. Returns
 * their number. */
static int list_layouts(const weft_context *context, weft_layout *layouts) {
    static const weft_layout for_processors[] = {WEFT_NHWC, WEFT_NCHW16C, WEFT_NCHW},
                             for_gpus[] = {WEFT_NHWC, WEFT_NCHW4C, WEFT_IMAGE};
    const weft_layout *usual = context->profile.is_processor ? for_processors : for_gpus;
    int count = 1;
    layouts[0] = context->profile.feature_layout;
    for (int index = 0; index < WEFT_LENGTH(for_gpus); index++)
        if (usual[index] != layouts[0] &&
            (usual[index] != WEFT_IMAGE || context->device.image_side))
            layouts[count++] = usual[index];
    return count;
}

/* Gives a layout the outcome that an earlier sweep left for it in the tuning file. */
static weft_status recall(void *data, const weft_trial *trial) {
    const weft_finding *finding = data;
    for (int index = 1; index < finding->count; index++)
        if (strcmp(finding->candidates[index].name.text, trial->choice) == 0)
            weft_candidate_recall(&finding->candidates[index], trial);
    return WEFT_OK;
}

static bool launches_alike(const weft_executable *a, const weft_executable *b) {
    bool is_alike = a->report.step_count == b->report.step_count;
    for (int step = 0; is_alike && step < a->report.step_count; step++)
        is_alike =
            strcmp(weft_problem_name(weft_prepared_op_problem(a->steps[step].prepared_op)).text,
                   weft_problem_name(weft_prepared_op_problem(b->steps[step].prepared_op)).text) ==
            0;
    return is_alike;
}

/* Runs the executable and reads one output. The output is filled with poison first, so that one
 * that is not written can't pass. The caller frees `data`. */
static weft_status run_and_read(weft_graph_tuner *graph_tuner, weft_executable *executable,
                                int index, void **data) {
    weft_tensor *output = graph_tuner->call->outputs[index];
    size_t bytes = weft_dense_bytes(output->type, output->view.shape, WEFT_NCHW);
    if (!(*data = malloc(bytes + 1)))
        return WEFT_NO_HOST_MEMORY();
    weft_fill_poison(output->type, *data, weft_shape_count(&output->view.shape));
    WEFT_TRY(weft_tensor_write(output, *data, WEFT_NCHW));
    WEFT_TRY(
        weft_executable_run(executable, graph_tuner->call->inputs, graph_tuner->call->outputs));
    return weft_tensor_read(output, *data, WEFT_NCHW);
}

static bool has_halves(const weft_executable *executable) {
    for (int step = 0; step < executable->report.step_count; step++)
        if (executable->reports[step].output.type == WEFT_F16)
            return true;
    return false;
}

/* Judges one output. A quantized one may be a step off. It sets the error message either way, as
 * the reason to record if the two disagree. */
static weft_status compare_output(const weft_tensor *output, void *got, void *wanted,
                                  double tolerance, bool *is_right) {
    weft_array values = {output->type, output->view.shape, wanted};
    weft_expected expected = {.values = wanted};
    WEFT_TRY(weft_bounds_from_largest(&values, tolerance, weft_is_quantized(output->quantization),
                                      &expected.allowed));
    values.data = got;
    weft_verdict verdict = weft_compare(&values, &expected, WEFT_FLOATING);
    free(expected.allowed);
    *is_right = verdict.wrong_elements == 0;
    weft_error_set("an output is off by %.3g from the default's, of %.3g allowed", verdict.error,
                   verdict.allowed);
    return WEFT_OK;
}

/* Compares each output with the untuned executable's. */
static weft_status check_outputs(weft_graph_tuner *graph_tuner, weft_executable *executable,
                                 bool *is_right) {
    weft_status status = WEFT_OK;
    *is_right = true;
    for (int index = 0; !status && *is_right && index < executable->output_count; index++) {
        void *expected = NULL, *got = NULL;
        status = run_and_read(graph_tuner, graph_tuner->untuned, index, &expected);
        if (!status)
            status = run_and_read(graph_tuner, executable, index, &got);
        if (!status)
            status = compare_output(graph_tuner->call->outputs[index], got, expected,
                                    weft_tolerance(has_halves(executable)), is_right);
        free(expected);
        free(got);
    }
    return status;
}

/* Whether there is time to go on trying the style. One with no deadline goes on past the budget,
 * unless the caller stops the sweep. */
static bool goes_on(weft_graph_tuner *graph_tuner, weft_style style) {
    const char *name = graph_tuner->name.text;
    return style.deadline_ms > 0 ? weft_sweep_goes_on(graph_tuner->sweep, name, style.deadline_ms)
                                 : weft_sweep_announce(graph_tuner->sweep, name);
}

/* Runs the steps one by one, and looks at the time between them, since some drivers compile a
 * kernel only when it first runs. */
static weft_status run_while_there_is_time(weft_graph_tuner *graph_tuner,
                                           weft_executable *executable) {
    WEFT_TRY(weft_executable_acquire_memory(executable, graph_tuner->call->inputs,
                                            graph_tuner->call->outputs));
    for (int step = 0; step < executable->report.step_count; step++) {
        if (!goes_on(graph_tuner, executable->style))
            return WEFT_FAIL(WEFT_UNSUPPORTED, "the time to try it is up");
        weft_context_lock(executable->context);
        weft_status status = weft_executable_run_step(executable, step);
        weft_context_unlock(executable->context);
        WEFT_TRY(status);
        WEFT_TRY(weft_context_finish(executable->context));
    }
    return WEFT_OK;
}

static weft_status check_and_time(weft_graph_tuner *graph_tuner, weft_executable *executable,
                                  weft_candidate *candidate, bool *is_right) {
    WEFT_TRY(run_while_there_is_time(graph_tuner, executable));
    WEFT_TRY(check_outputs(graph_tuner, executable, is_right));
    if (!*is_right)
        return WEFT_OK;
    weft_paired_timing paired_timing = weft_graph_tuner_paired_timing(graph_tuner);
    paired_timing.contenders[paired_timing.count++].runnable = executable;
    WEFT_TRY(weft_paired_timing_screen(&paired_timing, 1));
    if (paired_timing.contenders[1].ratio < clear_gain)
        WEFT_TRY(weft_paired_timing_decide(&paired_timing, &(int){0}));
    candidate->default_ms = paired_timing.contenders[0].ms;
    candidate->ms = paired_timing.contenders[1].ms;
    return WEFT_OK;
}

/* Compiles the graph in that style, checks its outputs and times it. The layout stays WEFT_UNTRIED
 * if it launches what the default does, or if the time runs out. */
static weft_trial_outcome try_layout(weft_graph_tuner *graph_tuner, weft_style style,
                                     weft_candidate *candidate) {
    weft_executable *executable = NULL;
    bool is_right = false;
    weft_status status = weft_graph_tuner_compile(graph_tuner, style, &executable);
    bool is_alike = !status && launches_alike(executable, graph_tuner->untuned);
    if (!status && !is_alike)
        status = check_and_time(graph_tuner, executable, candidate, &is_right);
    weft_executable_release(executable);
    if (is_alike || status == WEFT_UNSUPPORTED)
        return WEFT_UNTRIED;
    return status ? WEFT_FAILED : is_right ? WEFT_TIMED : WEFT_WRONG;
}

/* Moves the stale winner, the layout that won before the driver or the kernels changed, to the
 * place after the default. Returns false if none of the other layouts did. */
static bool put_stale_winner_first(const weft_graph_tuner *graph_tuner, weft_layout *layouts) {
    weft_choice_name stale = weft_sweep_stale_choice(graph_tuner->sweep, graph_tuner->name.text);
    for (int index = 1; index < graph_tuner->finding.count; index++) {
        weft_layout layout = layouts[index];
        if (strcmp(stale.text, weft_style_text((weft_style){layout, true}).text) == 0 ||
            strcmp(stale.text, weft_style_text((weft_style){layout, false}).text) == 0) {
            layouts[index] = layouts[1];
            layouts[1] = layout;
            return true;
        }
    }
    return false;
}

/* Names the candidates, times the default, and takes the others' outcomes from earlier sweeps. */
static weft_status list_candidates(weft_graph_tuner *graph_tuner, const weft_layout *layouts) {
    weft_finding *finding = &graph_tuner->finding;
    finding->candidates = graph_tuner->layouts;
    for (int index = 0; index < finding->count; index++) {
        weft_candidate *candidate = &graph_tuner->layouts[index];
        snprintf(candidate->name.text, sizeof candidate->name.text, "%.32s",
                 weft_style_text((weft_style){layouts[index], true}).text);
        candidate->is_wanted = true;
    }
    weft_paired_timing alone = weft_graph_tuner_paired_timing(graph_tuner);
    WEFT_TRY(weft_paired_timing_decide(&alone, &(int){0}));
    graph_tuner->layouts[0].ms = graph_tuner->layouts[0].default_ms = alone.contenders[0].ms;
    WEFT_TRY(
        weft_sweep_record(graph_tuner->sweep, finding->name, &graph_tuner->layouts[0], WEFT_TIMED));
    return weft_store_read_trials(graph_tuner->sweep->store, finding->name, recall, finding);
}

weft_status weft_graph_tuner_choose_layout(weft_graph_tuner *graph_tuner, double end_ms,
                                           weft_layout *best) {
    weft_sweep *sweep = graph_tuner->sweep;
    weft_layout layouts[WEFT_LAYOUT_COUNT] = {0};
    graph_tuner->finding.count = list_layouts(sweep->context, layouts);
    bool has_stale_winner = put_stale_winner_first(graph_tuner, layouts);
    WEFT_TRY(list_candidates(graph_tuner, layouts));
    double lowest = clear_gain;
    *best = layouts[0];
    for (int index = 1; index < graph_tuner->finding.count; index++) {
        weft_candidate *candidate = &graph_tuner->layouts[index];
        /* The stale winner has no deadline, since the steps' stale tunings are for its layout. */
        weft_style style = {layouts[index], false, has_stale_winner && index == 1 ? 0 : end_ms};
        bool is_claimed = false;
        if (candidate->outcome == WEFT_UNTRIED && goes_on(graph_tuner, style))
            WEFT_TRY(weft_store_claim(sweep->store, graph_tuner->name.text, candidate->name.text,
                                      &is_claimed));
        if (is_claimed)
            WEFT_TRY(weft_sweep_record(sweep, graph_tuner->name.text, candidate,
                                       try_layout(graph_tuner, style, candidate)));
        graph_tuner->has_layouts_left |=
            candidate->outcome == WEFT_UNTRIED && weft_now_ms() >= fmin(end_ms, sweep->end_ms);
        if (weft_candidate_ratio(candidate) < lowest) {
            lowest = weft_candidate_ratio(candidate);
            *best = layouts[index];
        }
    }
    return WEFT_OK;
}
