/* The op concat, which joins up to 64 tensors along an axis. A kernel takes only WEFT_KERNEL_INPUTS
 * of them, so a longer list runs as several launches, each of which writes a stretch of the
 * output. An input that must be transposed has a launch of its own, which is a plain copy. */
#include "layouts/movement.h"
#include "ops/core/families.h"
#include "ops/dispatch/dispatch.h"
#include "ops/resample/ops.h"

static weft_status infer(weft_call *call) {
    const weft_shape *first = &call->inputs[0].shape;
    if (first->rank == 0)
        return WEFT_REFUSE("a scalar has no axis to join along; reshape it to shape=1 first");
    int axis;
    WEFT_TRY(weft_call_axis(call, &axis));
    call->output.shape = *first;
    for (int input = 1; input < call->input_count; input++) {
        weft_shape other = call->inputs[input].shape;
        call->output.shape.size[axis] += other.size[axis];
        other.size[axis] = first->size[axis];
        if (!weft_shape_equal(&other, first))
            return WEFT_REFUSE(
                "input 1 is %s and input %d is %s; they must have the same axes, and "
                "the same sizes on all but axis %d",
                weft_shape_text(first).text, input + 1,
                weft_shape_text(&call->inputs[input].shape).text, axis);
    }
    return WEFT_OK;
}

/* Finds where each input starts along the joined axis, counting back from the output's end. A
 * launch's stretch may begin before its first input, with lanes that an earlier launch has
 * written. */
static void describe(const weft_problem *problem, int rank, resample_args *args,
                     weft_text *options) {
    const weft_shape *output = &problem->views[0].shape;
    int axis, operands = weft_problem_operands(problem);
    weft_call_axis(problem->call, &axis);
    args->start[operands] = (int)output->size[axis];
    for (int operand = operands - 1; operand > 0; operand--)
        args->start[operand] =
            args->start[operand + 1] - (int)problem->views[operand].shape.size[axis];
    weft_text_add(options, " -DRESAMPLE_concat -DJOINED_AXIS=%d", axis + rank - output->rank);
}

/* A launch with one input is a copy to the end of its stretch, which a loop nest expresses. */
static bool nest_of(const weft_problem *problem, weft_nest *nest) {
    const weft_view *output = &problem->views[0], *input = &problem->views[1];
    weft_movement movement = weft_movement_between(&input->shape, &input->shape);
    for (int axis = 0; axis < input->shape.rank; axis++)
        movement.target.start[axis] = output->shape.size[axis] - input->shape.size[axis];
    return problem->call->input_count == 1 && weft_movement_nest(&movement, input, output, nest);
}

/* The part of the output from `start` to `end` along the axis. If that axis is blocked, the part is
 * extended back to the start of a block. The launch takes the lanes past `end` for padding and
 * zeroes them, and the next launch overwrites them. */
static weft_tensor stretch_of(const weft_tensor *output, int axis, int64_t start, int64_t end) {
    weft_tensor stretch = *output;
    int64_t index[WEFT_MAX_RANK] = {0};
    index[axis] = axis == output->view.block_axis ? start - start % output->view.block : start;
    stretch.view.offset = weft_view_address(&output->view, index);
    stretch.view.shape.size[axis] = end - index[axis];
    return stretch;
}

/* Each launch joins as many inputs as a kernel takes, leaving out the empty ones. */
static weft_status launch_in_parts(const weft_call *call, weft_tensor *const *inputs,
                                   weft_tensor *output) {
    weft_call part;
    weft_call_copy_all_but_inputs(&part, call);
    int axis, next = 0;
    weft_call_axis(call, &axis);
    int64_t end = 0, total = output->view.shape.size[axis];
    do {
        weft_tensor *part_inputs[WEFT_KERNEL_INPUTS];
        int64_t start = end;
        bool is_full = false;
        for (part.input_count = 0; next < call->input_count && !is_full; next++) {
            int64_t size = call->inputs[next].shape.size[axis];
            bool goes_alone = weft_dispatch_joins_alone(inputs[next], output);
            if (goes_alone && part.input_count > 0)
                break;
            part.inputs[part.input_count] = call->inputs[next];
            part_inputs[part.input_count] = inputs[next];
            /* An empty input is not counted, so the next one overwrites it. */
            part.input_count += size > 0;
            end += size;
            is_full = goes_alone || part.input_count == WEFT_KERNEL_INPUTS;
        }
        weft_tensor stretch = stretch_of(output, axis, start, end);
        part.output.shape = stretch.view.shape;
        WEFT_TRY(weft_dispatch(&part, part_inputs, &stretch));
    } while (end < total);
    return WEFT_OK;
}

/* Two launches can't each write a part of one texel. If an image's channels need several launches,
 * they are joined in a temporary buffer, which is then copied to the image. */
static weft_status launch(const weft_call *call, weft_tensor *const *inputs, weft_tensor *output) {
    int axis;
    weft_call_axis(call, &axis);
    if (!weft_buffer_is_image(output->buffer) || axis != output->view.block_axis ||
        call->input_count <= WEFT_KERNEL_INPUTS)
        return launch_in_parts(call, inputs, output);
    weft_description plain = call->output;
    plain.layout = WEFT_NCHW;
    weft_tensor *joined;
    WEFT_TRY(weft_tensor_allocate(output->context, &plain, &joined));
    weft_status status = launch_in_parts(call, inputs, joined);
    if (!status)
        status = weft_dispatch_copy(joined, output, WEFT_COMPUTE);
    weft_tensor_release(joined);
    return status;
}

const weft_op weft_concat_ops[] = {
    {.name = "concat",
     .summary = "joins tensors along an axis",
     .input_names = "x... (1 to 64)",
     .fewest_inputs = 1,
     .most_inputs = WEFT_MAX_INPUTS,
     .parameters = WEFT_PARAMETERS({"axis", "to join along", WEFT_INTEGER}),
     .arithmetic = WEFT_MOVES,
     .function = "copy",
     .concatenates = true,
     .infer = infer,
     .family = WEFT_FAMILY_RESAMPLE,
     .variants = weft_resample_variants,
     .sources = &(const weft_sources){describe, nest_of},
     .launch = launch},
    {NULL},
};

weft_status weft_concat(weft_tensor *const *inputs, int input_count, int axis,
                        const weft_result *result, weft_tensor **y) {
    return weft_run("concat", inputs, input_count, WEFT_ARGUMENTS(WEFT_GIVEN(axis)), result, y);
}
