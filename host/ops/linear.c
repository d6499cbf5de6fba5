/* The fully connected layer. */
#include <inttypes.h>

#include "ops/families.h"
#include "ops/general.h"

static weft_status infer(weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape, *weight = &call->inputs[1].shape;
    if (x->rank < 1 || weight->rank != 2 || weight->size[1] != x->size[x->rank - 1])
        return WEFT_REFUSE("x is %s and w is %s; w must be outputs x inputs, with as many inputs "
                           "as x's last axis",
                           weft_shape_text(x).text, weft_shape_text(weight).text);
    const weft_shape *bias = &call->inputs[2].shape;
    if (call->input_count == 3 && !weft_shape_equal(bias, &WEFT_SHAPE(weight->size[0])))
        return WEFT_REFUSE("bias is %s, and must have one value for each of w's %" PRId64
                           " outputs",
                           weft_shape_text(bias).text, weight->size[0]);
    call->output.shape = *x;
    call->output.shape.size[x->rank - 1] = weight->size[0];
    return WEFT_OK;
}

static bool plan_general(const weft_job *job, weft_launch *launch) {
    const weft_view *weight = &job->views[2];
    int64_t depth = weight->shape.size[1];
    int team = weft_general_team_size(job, depth, weight->stride[1] <= weight->stride[0]);
    linear_plan plan = {weft_general_launch(job, "linear", team, launch), (int)depth};
    weft_text_add(&launch->options, " -DREDUCE_sum");
    WEFT_LAUNCH_SET_PLAN(launch, plan);
    return true;
}

const weft_op weft_linear_ops[] = {
    {.name = "linear",
     .summary = "x times the transpose of w, plus bias",
     .input_names = "x w [bias]",
     .fewest_inputs = 2,
     .most_inputs = 3,
     .arithmetic = WEFT_FLOATS_ONLY,
     .infer = infer,
     .variants = (const weft_variant[]){{"general", plan_general}, {NULL}},
     .sample = weft_sample_linear},
    {NULL},
};

weft_status weft_linear(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                        const weft_result *result, weft_tensor **y) {
    return weft_run("linear", (weft_tensor *[]){x, weight, bias}, bias ? 3 : 2, NULL, result, y);
}
