/* Checks a compiled graph step by step. To judge a step is to compare its result with that of the
 * interpreter, which runs the original nodes on the host and gives each element a bound on its
 * error. The interpreter then continues from the device's result. */
#include "harness/checks/graph_check.h"

#include <math.h>
#include <stdlib.h>

#include "harness/checks/interpreter.h"
#include "harness/device/execute.h"
#include "runtime/probe.h"
#include "verify/transfer.h"

typedef struct {
    weft_interpreter interpreter;
    weft_graph_verdict *verdict;
    bool *lacks_finite; /* indexed by the values' numbers */
} checker;

static bool has_failed(const checker *check) {
    return !weft_verdict_passes(&check->verdict->verdict);
}

/* Ranks verdicts: a pass by its error as a fraction of the bound, and a failure above every
 * pass. */
static double severity_of(const weft_verdict *verdict) {
    if (!weft_verdict_passes(verdict))
        return INFINITY;
    return weft_verdict_share_of_bound(verdict);
}

/* Compares in f32, with every bound loosened by the smallest normal number. An op's check excuses
 * only a denormal that became zero, but a step may stand for several nodes, and a denormal that one
 * of them flushed can shift a nonzero result. Halves are flushed only by an image, and a strided
 * view may lie in one. */
static weft_status compare(const weft_array *got, weft_layout layout, weft_bounded_array *expected,
                           weft_verdict *verdict) {
    bool may_be_image = layout == WEFT_IMAGE || layout == WEFT_STRIDED;
    WEFT_TRY(weft_bounded_array_loosen(expected, 0,
                                       weft_smallest_normal(may_be_image ? got->type : WEFT_F32)));
    weft_array values = {0};
    weft_status status = weft_array_create(got->type, got->shape, &values);
    if (status == WEFT_OK) {
        memcpy(values.data, got->data, weft_array_bytes(got));
        status = weft_array_convert(&values, expected->array.type, (weft_quantization){0});
    }
    if (status == WEFT_OK)
        *verdict = weft_compare(&values, &(weft_expected){expected->array.data, expected->errors},
                                WEFT_FLOATING);
    weft_array_free(&values);
    return status;
}

/* Judges the device's elements of a value, keeps the verdict if it is the worst so far, and makes
 * the interpreter continue from those elements. */
static weft_status judge_array(checker *check, const weft_value *value, weft_array *got,
                               weft_layout layout, weft_graph_verdict *found) {
    found->shape = value->description.shape;
    if (weft_shape_count(&got->shape) != weft_value_count(value))
        return WEFT_FAIL(WEFT_DEVICE_ERROR, "%s: the result is %s, and should be %s",
                         found->nodes.text, weft_shape_text(&got->shape).text,
                         weft_shape_text(&found->shape).text);
    got->shape = found->shape;
    WEFT_TRY(weft_interpreter_compute(&check->interpreter, value));
    weft_bounded_array *expected = &check->interpreter.slots[value->number].range;
    /* The interpreter has freed this value already, so there is nothing to compare it with. */
    if (!expected->array.data)
        return WEFT_OK;
    WEFT_TRY(compare(got, layout, expected, &found->verdict));
    check->lacks_finite[value->number] = found->verdict.lacks_finite;
    found->compared_steps = check->verdict->compared_steps;
    if (!check->verdict->step.length ||
        severity_of(&found->verdict) > severity_of(&check->verdict->verdict))
        *check->verdict = *found;
    return value->producer ? weft_interpreter_adopt(&check->interpreter, value, got) : WEFT_OK;
}

/* Reads a tensor back, and judges it as that value. The caller has put the names of the nodes and
 * the step in `found`. */
static weft_status judge(checker *check, const weft_value *value, weft_tensor *tensor,
                         weft_graph_verdict *found) {
    weft_array got = {0};
    weft_status status = weft_fetch_array(tensor, &got);
    if (status == WEFT_OK)
        status = judge_array(check, value, &got, weft_tensor_describe(tensor).layout, found);
    weft_array_free(&got);
    return status;
}

static weft_status judge_step(const weft_step_report *step, weft_tensor *output, void *data) {
    checker *check = data;
    const weft_value *value = step->value < 0 ? NULL : check->interpreter.slots[step->value].value;
    if (!value || has_failed(check))
        return WEFT_OK;
    weft_graph_verdict found = {0};
    weft_text_add(&found.nodes, "%s", step->sources);
    weft_text_add(&found.step, "%s by %s", step->ops, step->variant);
    check->verdict->compared_steps++;
    return judge(check, value, output, &found);
}

static weft_status judge_outputs(checker *check, weft_tensor *const *outputs) {
    const weft_net *net = check->interpreter.net;
    for (int output = 0; output < net->output_count && !has_failed(check); output++) {
        const weft_value *value = net->outputs[output];
        const char *name = value->producer ? value->producer->sources : value->name;
        weft_graph_verdict found = {0};
        weft_text_add(&found.nodes, "%s", name ? name : "no node");
        weft_text_add(&found.step, "output %d", output + 1);
        WEFT_TRY(judge(check, value, outputs[output], &found));
    }
    return WEFT_OK;
}

/* Whether the output is, or was computed from, floats with no finite element. An argmax or a
 * comparison of nothing but NaN is finite itself, but proves just as little. */
static bool shows_nothing(const checker *check, const weft_value *output) {
    const weft_value *value = output;
    while (!weft_is_float(value) && value->producer)
        value = value->producer->inputs[0];
    return check->lacks_finite[value->number] && !value->is_constant;
}

static const char *first_nonfinite_nodes(const checker *check) {
    for (const weft_node *node = check->interpreter.net->first; node; node = node->next)
        if (check->lacks_finite[node->output->number] && node->sources)
            return node->sources;
    return "an input";
}

static void find_nonfinite_output(const checker *check) {
    const weft_net *net = check->interpreter.net;
    /* The loop goes backwards, so that the first such output is the one that remains. */
    for (int output = net->output_count - 1; output >= 0; output--)
        if (shows_nothing(check, net->outputs[output]))
            check->verdict->nonfinite_output = output + 1;
    if (check->verdict->nonfinite_output)
        weft_text_add(&check->verdict->nonfinite_nodes, "%s", first_nonfinite_nodes(check));
}

/* Runs the segment twice. The first run waits after each step, to judge it. The second is an
 * ordinary run, whose outputs can show a missing dependency between steps. */
static weft_status check_runs(checker *check, weft_segment_call *call) {
    WEFT_TRY(weft_interpreter_start(&check->interpreter));
    WEFT_TRY(weft_segment_watch(call, judge_step, check));
    WEFT_TRY(judge_outputs(check, call->outputs));
    WEFT_TRY(weft_segment_run(call));
    WEFT_TRY(judge_outputs(check, call->outputs));
    if (call->is_last)
        find_nonfinite_output(check);
    return WEFT_OK;
}

/* `data` is a checker that has its verdict and its interpreter's options. The next segment is
 * judged on what the device has handed over to it. */
static weft_status check_segment(weft_segment_call *call, void *data) {
    checker check = *(const checker *)data;
    weft_net *net;
    WEFT_TRY(weft_segment_record(call, &net));
    check.interpreter.net = net;
    check.interpreter.inputs = call->inputs;
    check.lacks_finite = calloc((size_t)net->value_count + 1, sizeof *check.lacks_finite);
    weft_status status = check.lacks_finite ? check_runs(&check, call) : WEFT_NO_HOST_MEMORY();
    free(check.lacks_finite);
    weft_interpreter_free(&check.interpreter);
    weft_net_release(net);
    return status;
}

weft_status weft_graph_check(weft_context *context, weft_graph *graph, weft_type precision,
                             weft_tensor *const *inputs, weft_tensor **outputs,
                             weft_graph_verdict *verdict) {
    *verdict = (weft_graph_verdict){.verdict.worst = -1};
    checker check = {{NULL, NULL, precision == WEFT_F16, weft_context_multiplies_halves(context)},
                     verdict};
    return weft_graph_visit(graph, inputs, outputs, check_segment, &check);
}

/* Makes a pass inconclusive if an output had nothing finite to compare. */
static void require_finite(weft_graph_verdict *verdict) {
    if (!verdict->nonfinite_output || !weft_verdict_passes(&verdict->verdict))
        return;
    verdict->verdict = (weft_verdict){.worst = -1, .lacks_finite = true, .is_inconclusive = true};
    verdict->nodes = verdict->nonfinite_nodes;
    verdict->step = (weft_text){0};
    weft_text_add(&verdict->step, "output %d", verdict->nonfinite_output);
}

/* Fails the verdict if the padding lanes of an output are not zero. weft_graph_check() sees only
 * the elements. */
static weft_status judge_padding(weft_tensor *tensor, int output, weft_graph_verdict *verdict) {
    weft_outcome outcome = {0};
    weft_status status = weft_outcome_read(tensor, &outcome);
    weft_outcome_free(&outcome);
    if (outcome.dirty_lanes) {
        *verdict = (weft_graph_verdict){{.dirty_lanes = outcome.dirty_lanes, .worst = -1},
                                        .dirty_output = output + 1};
        weft_text_add(&verdict->step, "output %d", output + 1);
    }
    return status;
}

weft_status weft_graph_check_all(const weft_device_graph *device_graph, weft_type precision,
                                 bool must_be_finite, weft_graph_verdict *verdict) {
    weft_device_graph_drop_outputs(device_graph);
    WEFT_TRY(weft_graph_check(device_graph->context, device_graph->graph, precision,
                              device_graph->inputs, device_graph->outputs, verdict));
    for (int output = 0;
         output < device_graph->output_count && weft_verdict_passes(&verdict->verdict); output++)
        WEFT_TRY(judge_padding(device_graph->outputs[output], output, verdict));
    if (must_be_finite)
        require_finite(verdict);
    return WEFT_OK;
}

void weft_graph_verdict_describe(const weft_graph_verdict *verdict, weft_text *text) {
    weft_text_add(text, "%s (%s): ", verdict->nodes.text, verdict->step.text);
    weft_verdict_describe(&verdict->verdict, &verdict->shape, text);
}
