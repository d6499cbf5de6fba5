/* The references of the ops that only move elements. Two ops that are each other's inverse share
 * one index formula, which is applied in either direction. */
#include <string.h>

#include "base/integers.h"
#include "reference/dense.h"
#include "reference/encoding.h"
#include "reference/evaluation.h"

/* Element `at` of the output is element `from` of the input. */
static void move(const weft_evaluation *evaluation, int64_t at, int64_t from) {
    weft_put_element(evaluation, at, evaluation->inputs[0], from);
}

static void keep_order(const weft_evaluation *evaluation) {
    for (int64_t at = 0, count = weft_shape_count(&evaluation->call->output.shape); at < count;
         at++)
        move(evaluation, at, at);
}

/* Index p along an axis of the output is index start + p * step along the input's `axis`. */
typedef struct {
    int axis;
    int64_t start, step;
} axis_source;

static void copy_along_axes(const weft_evaluation *evaluation, const axis_source *axes) {
    const weft_call *call = evaluation->call;
    int64_t index[WEFT_MAX_RANK] = {0}, source[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        for (int k = 0; k < call->output.shape.rank; k++)
            source[axes[k].axis] = axes[k].start + index[k] * axes[k].step;
        move(evaluation, at++, weft_dense_place(&call->inputs[0].shape, source));
    } while (weft_shape_next(&call->output.shape, index));
}

static void permute(const weft_evaluation *evaluation) {
    const weft_shape *shape = &evaluation->call->inputs[0].shape;
    axis_source axes[WEFT_MAX_RANK] = {{0}};
    for (int k = 0; k < shape->rank; k++) {
        int64_t given = weft_arguments_integer_or(&evaluation->call->arguments, "axes", k, k);
        axes[k] = (axis_source){weft_dense_axis(shape, given), 0, 1};
    }
    copy_along_axes(evaluation, axes);
}

/* The argument `stops` is not read, since the output's shape already reflects it. */
static void slice(const weft_evaluation *evaluation) {
    const weft_arguments *arguments = &evaluation->call->arguments;
    const weft_shape *shape = &evaluation->call->inputs[0].shape;
    axis_source axes[WEFT_MAX_RANK] = {{0}};
    for (int k = 0; k < shape->rank; k++) {
        int64_t start = weft_arguments_integer_or(arguments, "starts", k, 0);
        axes[k] = (axis_source){k, start < 0 ? weft_max(start + shape->size[k], 0) : start,
                                weft_arguments_integer_or(arguments, "steps", k, 1)};
    }
    copy_along_axes(evaluation, axes);
}

/* space[..., c, h*r + i, w*r + j] = depth[..., d, h, w], where d is (i*r + j)*C + c in DCR order
 * and (c*r + i)*r + j in CRD order, which is pixel_shuffle's. */
static void exchange_depth(const weft_evaluation *evaluation, bool to_space) {
    const weft_call *call = evaluation->call;
    const weft_shape *space = to_space ? &call->output.shape : &call->inputs[0].shape;
    const weft_shape *depth = to_space ? &call->inputs[0].shape : &call->output.shape;
    int64_t r = weft_arguments_integer_or(&call->arguments, "block", 0,
                                          weft_arguments_integer(&call->arguments, "factor"));
    bool is_dcr = weft_arguments_integer_or(&call->arguments, "mode", 0, WEFT_CRD) == WEFT_DCR;
    int channel = space->rank - 3, row = channel + 1, column = channel + 2;
    int64_t index[WEFT_MAX_RANK] = {0}, deep[WEFT_MAX_RANK], in_space = 0;
    do {
        int64_t c = index[channel], i = index[row] % r, j = index[column] % r;
        memcpy(deep, index, sizeof deep);
        deep[channel] = is_dcr ? (i * r + j) * space->size[channel] + c : (c * r + i) * r + j;
        deep[row] /= r;
        deep[column] /= r;
        int64_t in_depth = weft_dense_place(depth, deep);
        move(evaluation, to_space ? in_space : in_depth, to_space ? in_depth : in_space);
        in_space++;
    } while (weft_shape_next(space, index));
}

static void depth_to_space(const weft_evaluation *evaluation) {
    exchange_depth(evaluation, true);
}

static void space_to_depth(const weft_evaluation *evaluation) {
    exchange_depth(evaluation, false);
}

/* The arguments of space_to_batch_nd or batch_to_space_nd. `space` is the shape of the tensor that
 * is not batched, and `before` is the padding or the crop at the start of each blocked axis. */
typedef struct {
    const weft_shape *space;
    int first_axis, axis_count;
    int64_t block[WEFT_MAX_RANK], before[WEFT_MAX_RANK];
} blocking;

static blocking describe_blocks(const weft_call *call, const weft_shape *space,
                                const char *margins) {
    const weft_arguments *arguments = &call->arguments;
    blocking blocks = {
        .space = space,
        .first_axis = weft_dense_axis(space, weft_arguments_integer(arguments, "axis")),
        .axis_count = weft_arguments_list(arguments, "block")->count,
    };
    for (int k = 0; k < blocks.axis_count; k++) {
        blocks.block[k] = weft_arguments_integer_or(arguments, "block", k, 1);
        blocks.before[k] = weft_arguments_integer_or(arguments, margins, 2 * k, 0);
    }
    return blocks;
}

/* The flat position in the space tensor of an element of the batch tensor, or -1 if it lies in the
 * margins. With two blocked axes,
 * batch[(i*b1 + j)*N + n, h, w] = space[n, h*b0 + i - top, w*b1 + j - left]. */
static int64_t place_in_space(const blocking *blocks, const int64_t *batch_index) {
    int64_t index[WEFT_MAX_RANK];
    memcpy(index, batch_index, sizeof index);
    int64_t phase = index[0] / blocks->space->size[0];
    index[0] %= blocks->space->size[0];
    for (int k = blocks->axis_count; k-- > 0;) {
        int axis = blocks->first_axis + k;
        index[axis] = index[axis] * blocks->block[k] + phase % blocks->block[k] - blocks->before[k];
        phase /= blocks->block[k];
        if (index[axis] < 0 || index[axis] >= blocks->space->size[axis])
            return -1;
    }
    return weft_dense_place(blocks->space, index);
}

static void space_to_batch(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    const weft_description *input = &call->inputs[0];
    const weft_list *given = weft_arguments_list(&call->arguments, "pad_value");
    weft_any_element padding;
    weft_element_store(input->type, &padding, 0,
                       given->count ? given->values[0] : input->quantization.zero_point);
    blocking blocks = describe_blocks(call, &input->shape, "paddings");
    int64_t index[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        int64_t from = place_in_space(&blocks, index);
        if (from < 0)
            weft_put_element(evaluation, at++, &padding, 0);
        else
            move(evaluation, at++, from);
    } while (weft_shape_next(&call->output.shape, index));
}

static void batch_to_space(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    blocking blocks = describe_blocks(call, &call->output.shape, "crops");
    int64_t index[WEFT_MAX_RANK] = {0}, from = 0;
    do {
        int64_t at = place_in_space(&blocks, index);
        if (at >= 0)
            move(evaluation, at, from);
        from++;
    } while (weft_shape_next(&call->inputs[0].shape, index));
}

/* y[n, k * G + g] = x[n, g * K + k], for G groups of K channels. */
static void channel_shuffle(const weft_evaluation *evaluation) {
    const weft_shape *shape = &evaluation->call->output.shape;
    int64_t groups = weft_arguments_integer(&evaluation->call->arguments, "groups");
    int64_t index[WEFT_MAX_RANK] = {0}, source[WEFT_MAX_RANK], at = 0;
    do {
        memcpy(source, index, sizeof source);
        source[1] = index[1] % groups * (shape->size[1] / groups) + index[1] / groups;
        move(evaluation, at++, weft_dense_place(shape, source));
    } while (weft_shape_next(shape, index));
}

const weft_reference weft_movement_references[] = {
    {"convert", keep_order, .only_moves = true},
    {"quantize", keep_order, .only_moves = true},
    {"dequantize", keep_order, .only_moves = true},
    {"relabel", keep_order, .only_moves = true},
    {"identity", keep_order, .only_moves = true},
    {"flatten", keep_order, .only_moves = true},
    {"reshape", keep_order, .only_moves = true},
    {"permute", permute, .only_moves = true},
    {"slice", slice, .only_moves = true},
    {"pixel_shuffle", depth_to_space, .only_moves = true},
    {"pixel_unshuffle", space_to_depth, .only_moves = true},
    {"depth_to_space", depth_to_space, .only_moves = true},
    {"space_to_depth", space_to_depth, .only_moves = true},
    {"channel_shuffle", channel_shuffle, .only_moves = true},
    {"space_to_batch_nd", space_to_batch, .only_moves = true},
    {"batch_to_space_nd", batch_to_space, .only_moves = true},
    {NULL},
};
