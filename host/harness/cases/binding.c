/* Binds a parsed case, which means checking it as a call of its op and inferring its result. This
 * file also fills the case's inputs, and runs the reference on it. `test_case` is always the case.
 */
#include "base/attention.h"
#include "base/blocks.h"
#include "base/recurrence.h"
#include "harness/cases/channel_scales.h"
#include "ops/core/composites/composition.h"
#include "runtime/probe.h"
#include "verify/expected.h"

/* Whether the op takes its channels from a fixed axis. One with a weight for each channel, such as
 * prelu, does so only if the weights have a single axis. */
static bool has_fixed_channel_axis(const weft_case *test_case) {
    return test_case->op->channels_first ||
           (test_case->op->has_channel_weights && test_case->input_count > 1 &&
            test_case->inputs[1].description.shape.rank == 1);
}

bool weft_case_transposes(const weft_case *test_case, const weft_shape *shape) {
    return test_case->channels_last && shape->rank == 2 + weft_op_spatial_axes(test_case->op) &&
           has_fixed_channel_axis(test_case);
}

const int *weft_case_channels_first(const weft_case *test_case) {
    static const int of_volume[] = {0, 4, 1, 2, 3};
    return test_case->op->is_3d ? of_volume : weft_channels_first;
}

const int *weft_case_channels_last(const weft_case *test_case) {
    static const int of_volume[] = {0, 2, 3, 4, 1};
    return test_case->op->is_3d ? of_volume : weft_channels_last;
}

bool weft_case_permutes(const weft_case *test_case, const weft_shape *shape) {
    return test_case->channels_last && shape->rank == 4 && !has_fixed_channel_axis(test_case);
}

bool weft_case_has_to(const weft_case *test_case) {
    return test_case->to.layout || test_case->to.type ||
           weft_is_quantized(test_case->to.quantization);
}

weft_result weft_case_result(const weft_case *test_case) {
    return *WEFT_RESULT(.layout = test_case->to.layout, .type = test_case->to.type,
                        .quantization = test_case->to.quantization, .then = test_case->then,
                        .then_arguments = test_case->then ? test_case->then_arguments : NULL);
}

weft_result weft_case_result_at(const weft_case *test_case, int output) {
    return output == 0 ? weft_case_result(test_case) : *WEFT_RESULT(.layout = test_case->to.layout);
}

/* Under `channels_last`, puts the first input's channels first. The other inputs are weights, which
 * keep their order. Unless the input `has_layout`, it stays in the order that it came in. */
static weft_status transpose_x(weft_case *test_case, bool has_layout) {
    weft_operand *x = test_case->inputs;
    weft_shape *shape = &x->description.shape;
    if (!weft_case_transposes(test_case, shape))
        return test_case->channels_last && test_case->op->is_3d
                   ? WEFT_REFUSE("%s: under --axes nhwc, x must be N,D,H,W,C, and is %s",
                                 test_case->op->name, weft_shape_text(shape).text)
                   : WEFT_OK;
    const int *order = weft_case_channels_first(test_case);
    *shape = weft_shape_permuted(shape, order);
    x->description.layout = has_layout ? x->description.layout : WEFT_NHWC;
    return x->array.data ? weft_array_permute(&x->array, order) : WEFT_OK;
}

static weft_status check_in_place(const weft_call *call) {
    if (weft_shape_equal(&call->output.shape, &call->inputs[0].shape))
        return WEFT_OK;
    return WEFT_REFUSE("%s: to=input needs a result of the first input's shape, %s, not %s",
                       call->op->name, weft_shape_text(&call->inputs[0].shape).text,
                       weft_shape_text(&call->output.shape).text);
}

static weft_status describe_outputs(weft_case *test_case, const weft_description *inputs) {
    int count = weft_op_output_count(test_case->op);
    weft_result results[WEFT_MAX_OUTPUTS];
    const weft_result *wanted[WEFT_MAX_OUTPUTS];
    for (int index = 0; index < count; index++) {
        results[index] = weft_case_result_at(test_case, index);
        wanted[index] = &results[index];
    }
    weft_composition composition;
    weft_status status = weft_composition_make(test_case->op, inputs, test_case->input_count,
                                               test_case->arguments, wanted, count, &composition);
    for (int index = 0; !status && index < count; index++) {
        test_case->outputs[index] = composition.outputs[index]->description;
        test_case->outputs[index].shape = *weft_variable_room(composition.outputs[index]);
    }
    weft_composition_free(&composition);
    return status;
}

static weft_status bind_composite(weft_case *test_case, const weft_description *inputs) {
    const weft_op *op = test_case->op;
    if (test_case->in_place || test_case->channels_last)
        return WEFT_REFUSE("%s: it is composed of other ops, and takes no %s", op->name,
                           test_case->in_place ? "to=input" : "--axes nhwc");
    WEFT_TRY(describe_outputs(test_case, inputs));
    weft_call *call = &test_case->call;
    *call = (weft_call){op, .output = test_case->outputs[0], .input_count = test_case->input_count};
    memcpy(call->inputs, inputs, sizeof call->inputs);
    if (test_case->then)
        WEFT_TRY(weft_op_find(test_case->then, &call->then));
    return weft_arguments_bind(op->parameters, test_case->arguments, &call->arguments);
}

weft_status weft_case_bind(weft_case *test_case) {
    weft_description inputs[WEFT_MAX_INPUTS] = {0};
    bool has_layout = test_case->inputs[0].description.layout;
    for (int input = 0; input < test_case->input_count; input++) {
        weft_operand *operand = &test_case->inputs[input];
        if (operand->is_absent && !test_case->op->compose)
            return WEFT_REFUSE("%s: it takes no input `none`; only its last inputs can be left out",
                               test_case->op->name);
        const char *subject = operand->path ? operand->path : test_case->op->name;
        WEFT_TRY(
            weft_error_about(subject, weft_operand_complete(operand, test_case->channels_last)));
    }
    if (test_case->input_count > 0)
        WEFT_TRY(transpose_x(test_case, has_layout));
    WEFT_TRY(weft_error_about(test_case->op->name, weft_channel_scales_fit(test_case)));
    for (int input = 0; input < test_case->input_count; input++)
        inputs[input] = test_case->inputs[input].description;
    if (test_case->op->compose)
        return bind_composite(test_case, inputs);
    if (test_case->in_place && weft_case_has_to(test_case))
        return WEFT_REFUSE("%s: to=input keeps the input's layout and type; drop the other to=",
                           test_case->op->name);
    if (test_case->in_place)
        test_case->to = inputs[0];
    weft_result result = weft_case_result(test_case);
    WEFT_TRY(weft_call_bind(test_case->op->name, inputs, test_case->input_count,
                            test_case->arguments, &result, &test_case->call));
    test_case->outputs[0] = test_case->call.output;
    return test_case->in_place ? check_in_place(&test_case->call) : WEFT_OK;
}

/* Keeps random indices within the axis that they index. Extreme data may stray outside it, unless
 * the op would report that as an error. */
static void suit_indices(const weft_call *call, weft_data_kind *kind) {
    kind->may_stray = !call->reports;
    bool may_be_negative = kind->may_stray || weft_arguments_integer(&call->arguments, "from_end");
    *(may_be_negative ? &kind->indexed : &kind->below) = weft_call_indexed_axes(call).least_size;
}

/* With small recurrent weights a step shrinks the errors of the last, so that the bounds stay
 * tight. Lengths go up to one past the steps, unless they are extreme. */
static void suit_recurrence(const weft_case *test_case, int input, weft_data_kind *kind) {
    const weft_call *call = &test_case->call;
    const weft_shape *shape = &call->inputs[input].shape;
    if (input == (call->op->compose ? 2 : 1)) {
        kind->highest = 2 / (double)weft_max(weft_shape_size_from_end(shape, 1), 1);
        kind->lowest = -kind->highest;
    }
    if (input == WEFT_RECURRENCE_LENGTHS && !test_case->inputs[input].is_extreme)
        kind->below =
            2 + call->inputs[0].shape.size[weft_arguments_integer(&call->arguments, "batch_first")];
}

/* Lengths go up to one past the keys, unless they are extreme. */
static void suit_attention(const weft_case *test_case, int input, weft_data_kind *kind) {
    const weft_call *call = &test_case->call;
    if (weft_attention_is_lengths(call->inputs[input].type) && !test_case->inputs[input].is_extreme)
        kind->below = 2 + weft_shape_size_from_end(&call->inputs[WEFT_KEYS].shape, 2);
}

/* Keeps most random coordinates of a grid, and corners of boxes, inside what they sample, and all
 * the indices of an unpooling inside its result. */
static void suit_positions(const weft_case *test_case, weft_data_kind *kind) {
    const weft_op *op = test_case->op;
    const weft_shape *y = &test_case->call.output.shape;
    if (strcmp(op->name, "max_unpool") == 0)
        kind->below = weft_shape_product(y, 2, y->rank);
    if (strcmp(op->name, "grid_sample") == 0)
        *kind = (weft_data_kind){.lowest = -1.5, .highest = 1.5};
    if (strcmp(op->name, "roi_align") == 0)
        *kind = (weft_data_kind){.lowest = -1, .highest = 5};
}

weft_status weft_case_fill(weft_case *test_case) {
    for (int input = 0; input < test_case->input_count; input++) {
        weft_data_kind kind = {.is_positive =
                                   (uint64_t)test_case->op->positive_inputs >> input & 1};
        /* Of the ops that may run in place, this leaves out the norms and those with many
         * inputs. */
        kind.is_elementwise = test_case->op->may_run_in_place &&
                              test_case->op->family != WEFT_FAMILY_NORM &&
                              test_case->input_count <= 2;
        if (input > 0 && input == weft_op_index_input(test_case->op))
            suit_indices(&test_case->call, &kind);
        if (test_case->op->family == WEFT_FAMILY_RECURRENT)
            suit_recurrence(test_case, input, &kind);
        if (test_case->op->family == WEFT_FAMILY_ATTENTION)
            suit_attention(test_case, input, &kind);
        if (test_case->inputs[input].description.type == WEFT_I32)
            kind.blocks = weft_block_format_of(&test_case->call.arguments);
        if (input == 1)
            suit_positions(test_case, &kind);
        int64_t results = weft_shape_count(&test_case->call.output.shape);
        if (strcmp(test_case->op->name, "prod") == 0 && results > 0)
            kind.factors = weft_shape_count(&test_case->call.inputs[0].shape) / results;
        int axis;
        if (strcmp(test_case->op->name, "cumprod") == 0 && !weft_call_axis(&test_case->call, &axis))
            kind.factors = test_case->call.output.shape.size[axis];
        WEFT_TRY(weft_operand_fill(&test_case->inputs[input], kind,
                                   test_case->seed * WEFT_MAX_INPUTS + (uint64_t)input));
    }
    return WEFT_OK;
}

weft_status weft_case_expect(const weft_context *context, const weft_case *test_case,
                             weft_expected *expected) {
    const void *inputs[WEFT_MAX_INPUTS] = {0};
    for (int input = 0; input < test_case->input_count; input++)
        inputs[input] = test_case->inputs[input].array.data;
    return weft_expect_call(&test_case->call, context && weft_context_multiplies_halves(context),
                            inputs, expected);
}
