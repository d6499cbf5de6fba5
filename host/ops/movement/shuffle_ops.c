/* The shuffles, among the channels and between channels and space: their shape inference, movements
 * (layouts/movement.h), rows in the op table and typed C functions. With r the factor and C the
 * channels in space, the two modes are:
 *
 *   crd, which is pixel shuffle:  space[c, h*r+i, w*r+j] = depth[(c*r+i)*r+j, h, w]
 *   dcr:                          space[c, h*r+i, w*r+j] = depth[(i*r+j)*C+c, h, w] */
#include <inttypes.h>

#include "base/integers.h"
#include "ops/core/families.h"

static const weft_parameter by_factor[] = {
    {"factor", "how many times larger each side is in space", WEFT_INTEGER, WEFT_POSITIVE,
     WEFT_REQUIRED},
    {NULL},
};

static const weft_parameter by_block[] = {
    {"block", "how many times larger each side is in space", WEFT_INTEGER, WEFT_POSITIVE,
     WEFT_REQUIRED},
    {"mode", "the order of the channels; crd is pixel_shuffle's", WEFT_CHOICE, .fallback = WEFT_DCR,
     .choices = (const char *const[]){[WEFT_DCR] = "dcr", [WEFT_CRD] = "crd", NULL}},
    {NULL},
};

/* The op's first parameter: its factor, block or groups. */
static int64_t factor_of(const weft_call *call) {
    return weft_arguments_integer(&call->arguments, call->op->parameters[0].name);
}

/* Copies the input's shape to the output, and points `size` at its last three sizes: C, H and W. */
static weft_status last_three(weft_call *call, int64_t **size) {
    weft_shape *shape = &call->output.shape;
    *shape = call->inputs[0].shape;
    if (shape->rank < 3)
        return WEFT_REFUSE("x must end in the axes C,H,W, and is %s", weft_shape_text(shape).text);
    *size = &shape->size[shape->rank - 3];
    return WEFT_OK;
}

static weft_status infer_to_space(weft_call *call) {
    int64_t factor = factor_of(call), *size;
    WEFT_TRY(last_three(call, &size));
    if (size[0] % (factor * factor) != 0)
        return WEFT_REFUSE("%s has %" PRId64 " channels, which %" PRId64 " (%s=%" PRId64
                           ", squared) does not divide; change one of the two",
                           weft_shape_text(&call->inputs[0].shape).text, size[0], factor * factor,
                           call->op->parameters[0].name, factor);
    size[0] /= factor * factor;
    size[1] *= factor;
    size[2] *= factor;
    return WEFT_OK;
}

static weft_status infer_to_depth(weft_call *call) {
    int64_t factor = factor_of(call), *size;
    WEFT_TRY(last_three(call, &size));
    if (size[1] % factor != 0 || size[2] % factor != 0)
        return WEFT_REFUSE("%s=%" PRId64 " must divide the height %" PRId64
                           " and the width %" PRId64 "; pad or slice the input first",
                           call->op->parameters[0].name, factor, size[1], size[2]);
    size[0] = weft_multiply(size[0], factor * factor);
    size[1] /= factor;
    size[2] /= factor;
    return WEFT_OK;
}

/* The movement from depth to space. A movement describes a copy by the sizes of the parts that the
 * source's axes are cut into, and then by the order of those parts in the target. The ops that have
 * no `mode` are crd. */
static weft_movement depth_to_space_movement(const weft_call *call, const weft_shape *depth,
                                             const weft_shape *space) {
    int last = depth->rank - 1;
    int64_t batch = weft_shape_product(depth, 0, last - 2), r = factor_of(call);
    int64_t channels = space->size[last - 2], height = depth->size[last - 1];
    int64_t width = depth->size[last];
    weft_movement movement = weft_movement_between(depth, space);
    if (weft_arguments_integer_or(&call->arguments, "mode", 0, WEFT_CRD) == WEFT_CRD) {
        enum { N, C, I, J, H, W, PARTS };
        weft_movement_reorder(&movement, PARTS, (int64_t[]){batch, channels, r, r, height, width},
                              (int[]){N, C, H, I, W, J});
    } else {
        enum { N, I, J, C, H, W, PARTS };
        weft_movement_reorder(&movement, PARTS, (int64_t[]){batch, r, r, channels, height, width},
                              (int[]){N, C, H, I, W, J});
    }
    return movement;
}

static weft_movement to_space(const weft_call *call) {
    return depth_to_space_movement(call, &call->inputs[0].shape, &call->output.shape);
}

static weft_movement to_depth(const weft_call *call) {
    weft_movement forward =
        depth_to_space_movement(call, &call->output.shape, &call->inputs[0].shape);
    return weft_movement_inverse(&forward);
}

static weft_status infer_channel_shuffle(weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape;
    WEFT_TRY(weft_shape_check_channels(x));
    if (x->size[1] % factor_of(call) != 0)
        return WEFT_REFUSE("groups=%" PRId64 " must divide the %" PRId64 " channels of %s",
                           factor_of(call), x->size[1], weft_shape_text(x).text);
    call->output.shape = *x;
    return WEFT_OK;
}

/* channel_shuffle with G groups of K channels: out[n, k*G + g] = in[n, g*K + k]. An op that
 * `scatters_channels` must have six parts, three of them for the channel, so NONE is a part of size
 * 1. */
static weft_movement across_groups(const weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape;
    int64_t groups = factor_of(call), height = x->rank > 2 ? x->size[2] : 1;
    weft_movement movement = weft_movement_between(x, x);
    enum { N, NONE, G, K, H, REST, PARTS };
    weft_movement_reorder(&movement, PARTS,
                          (int64_t[]){x->size[0], 1, groups, x->size[1] / groups, height,
                                      weft_shape_product(x, 3, x->rank)},
                          (int[]){N, NONE, K, G, H, REST});
    return movement;
}

#define SHUFFLE(op, direction, by, text)                                                           \
    .name = #op, .summary = (text), WEFT_MOVEMENT_OP, .parameters = (by), .channels_first = true,  \
    .infer = infer_##direction, .movement = (direction)

const weft_op weft_shuffle_ops[] = {
    {SHUFFLE(pixel_shuffle, to_space, by_factor, "C*r*r,H,W to C,H*r,W*r"),
     .scatters_channels = true},
    {SHUFFLE(pixel_unshuffle, to_depth, by_factor, "C,H*r,W*r to C*r*r,H,W")},
    {SHUFFLE(depth_to_space, to_space, by_block, "channels to blocks of pixels, in either order"),
     .scatters_channels = true},
    {SHUFFLE(space_to_depth, to_depth, by_block, "blocks of pixels to channels, in either order")},
    {.name = "channel_shuffle",
     .summary = "deals the channels of its groups out in turns",
     WEFT_MOVEMENT_OP,
     .parameters = WEFT_PARAMETERS(
         {"groups", "how many the channels form", WEFT_INTEGER, WEFT_POSITIVE, WEFT_REQUIRED}),
     .channels_first = true,
     .scatters_channels = true,
     .infer = infer_channel_shuffle,
     .movement = across_groups},
    {NULL},
};

weft_status weft_pixel_shuffle(weft_tensor *x, int factor, const weft_result *result,
                               weft_tensor **y) {
    return WEFT_RUN_ON_X("pixel_shuffle", WEFT_GIVEN(factor));
}

weft_status weft_pixel_unshuffle(weft_tensor *x, int factor, const weft_result *result,
                                 weft_tensor **y) {
    return WEFT_RUN_ON_X("pixel_unshuffle", WEFT_GIVEN(factor));
}

WEFT_FUNCTION_WITH(channel_shuffle, int, groups)

static const char *mode_of(weft_depth_order order) {
    return order == WEFT_DCR ? "dcr" : order == WEFT_CRD ? "crd" : "an unknown order";
}

weft_status weft_depth_to_space(weft_tensor *x, int block, weft_depth_order order,
                                const weft_result *result, weft_tensor **y) {
    return WEFT_RUN_ON_X("depth_to_space", WEFT_GIVEN(block), WEFT_WORD("mode", mode_of(order)));
}

weft_status weft_space_to_depth(weft_tensor *x, int block, weft_depth_order order,
                                const weft_result *result, weft_tensor **y) {
    return WEFT_RUN_ON_X("space_to_depth", WEFT_GIVEN(block), WEFT_WORD("mode", mode_of(order)));
}
