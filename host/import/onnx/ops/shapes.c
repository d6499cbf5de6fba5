/* The ops that reshape, transpose or broadcast a tensor, and DepthToSpace and SpaceToDepth. */
#include "import/onnx/op.h"

static weft_value *identity(weft_builder *b, const weft_onnx_call *call) {
    (void)b;
    return call->x;
}

/* A size of 0 copies the input's size on that axis, unless allowzero is set. */
static weft_value *reshape(weft_builder *b, const weft_onnx_call *call) {
    weft_shape shape = weft_integers_as_shape(b, weft_onnx_integers(b, call, "a shape", 1));
    for (int axis = 0; axis < shape.rank; axis++) {
        if (shape.size[axis] != 0 || weft_onnx_integer(call, "allowzero", 0))
            continue;
        if (axis >= weft_rank(call->x))
            return WEFT_MALFORMED(b, "its shape copies the size of axis %d, which x lacks", axis);
        shape.size[axis] = weft_sizes(call->x).size[axis];
    }
    return weft_as_shape(b, call->x, shape);
}

static weft_value *flatten(weft_builder *b, const weft_onnx_call *call) {
    weft_shape shape = weft_sizes(call->x);
    int64_t given = weft_onnx_integer(call, "axis", 1);
    int axis = given == shape.rank ? shape.rank : weft_build_axis(b, shape.rank, given);
    return weft_as_shape(b, call->x,
                         WEFT_SHAPE(weft_shape_product(&shape, 0, axis),
                                    weft_shape_product(&shape, axis, shape.rank)));
}

static weft_value *squeeze(weft_builder *b, const weft_onnx_call *call) {
    weft_shape shape = weft_sizes(call->x), kept = {0};
    weft_integer_list list = weft_onnx_integers(b, call, "axes", 1);
    unsigned axes = weft_integers_as_axis_mask(b, list, shape.rank);
    for (int axis = 0; axis < shape.rank; axis++) {
        bool is_named = axes >> axis & 1;
        if (is_named && shape.size[axis] != 1)
            return WEFT_MALFORMED(b, "axis %d of %s is not of size 1", axis,
                                  weft_shape_text(&shape).text);
        if (list.count ? !is_named : shape.size[axis] != 1)
            weft_shape_append(&kept, shape.size[axis]);
    }
    return weft_as_shape(b, call->x, kept);
}

static weft_value *unsqueeze(weft_builder *b, const weft_onnx_call *call) {
    weft_shape shape = weft_sizes(call->x), result_shape = {0};
    weft_integer_list list = weft_onnx_integers(b, call, "axes", 1);
    if (!list.is_given)
        return WEFT_MALFORMED(b, "its axes are missing");
    if (list.count > WEFT_MAX_RANK - shape.rank)
        return WEFT_LACKING(b, "more than %d axes", WEFT_MAX_RANK);
    int rank = shape.rank + list.count;
    weft_onnx_axis_list(b, list, rank); /* only to refuse an axis that is named twice */
    unsigned axes = weft_integers_as_axis_mask(b, list, rank);
    for (int axis = 0, next = 0; axis < rank; axis++)
        weft_shape_append(&result_shape, axes >> axis & 1 ? 1 : shape.size[next++]);
    return weft_as_shape(b, call->x, result_shape);
}

static weft_value *transpose(weft_builder *b, const weft_onnx_call *call) {
    int rank = weft_rank(call->x);
    weft_integer_list given = weft_onnx_integers(b, call, "perm", -1);
    weft_list order = {rank};
    if (given.is_given && !weft_require_count(b, "perm", given.count, rank))
        return call->x;
    for (int axis = 0; axis < rank; axis++)
        order.values[axis] = (double)(given.is_given ? given.values[axis] : rank - 1 - axis);
    return WEFT_APPLY(b, "permute", call->x, {"axes", order});
}

static weft_value *expand(weft_builder *b, const weft_onnx_call *call) {
    return weft_expanded(b, call->x,
                         weft_integers_as_shape(b, weft_onnx_integers(b, call, "a shape", 1)));
}

static weft_value *move_blocks(weft_builder *b, const weft_onnx_call *call) {
    return WEFT_APPLY(b, call->target_op, call->x,
                      WEFT_NUMBERS("block", (double)weft_onnx_integer(call, "blocksize", 0)),
                      WEFT_WORD("mode", weft_onnx_string_is(call, "mode", "CRD") ? "crd" : "dcr"));
}

#define BLOCKS "blocksize:int! mode:DCR|CRD"

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_shapes[] = {
    {"Identity", 1, 1, 1, identity},
    {"Reshape", 5, 2, 2, reshape, .attributes = "allowzero:0|1"},
    {"Flatten", 1, 1, 1, flatten, .attributes = "axis:int"},
    {"Squeeze", 1, 1, 2, squeeze, .attributes = "axes:ints"},
    {"Unsqueeze", 1, 1, 2, unsqueeze, .attributes = "axes:ints"},
    {"Transpose", 1, 1, 1, transpose, .attributes = "perm:ints"},
    {"Expand", 8, 2, 2, expand},
    {"DepthToSpace", 1, 1, 1, move_blocks, .attributes = BLOCKS, .target_op = "depth_to_space"},
    {"SpaceToDepth", 1, 1, 1, move_blocks, .attributes = BLOCKS, .target_op = "space_to_depth"},
    {NULL},
};
