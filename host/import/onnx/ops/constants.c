/* The ops whose results the host computes from attributes, shapes and knowable inputs. */
#include <string.h>

#include "import/derived.h"
#include "import/onnx/op.h"

static weft_value *tensor_attribute(weft_builder *b, const weft_onnx_node *node) {
    return weft_stored(b, node->constant.type, node->constant.shape, &node->constant.elements);
}

static weft_value *list_attribute(weft_builder *b, weft_type type, size_t count, const void *data) {
    weft_stored_bytes *stored = weft_build_memory(b, 1, sizeof *stored);
    if (stored)
        stored->data = data;
    return weft_stored(b, type, WEFT_SHAPE((int64_t)count), stored);
}

/* Constant has its value in one attribute, whose name says its kind. */
static weft_value *constant(weft_builder *b, const weft_onnx_call *call) {
    if (call->node->attribute_count != 1)
        return WEFT_MALFORMED(b, "it must have one value, and has %d", call->node->attribute_count);
    const weft_onnx_attribute *value = call->node->attributes;
    if (strcmp(value->name, "value_float") == 0)
        return weft_borrowed(b, WEFT_F32, WEFT_SCALAR, &value->real);
    if (strcmp(value->name, "value_int") == 0)
        return weft_borrowed(b, WEFT_I64, WEFT_SCALAR, &value->integer);
    if (strcmp(value->name, "value_floats") == 0)
        return list_attribute(b, WEFT_F32, value->n_reals, value->reals);
    if (strcmp(value->name, "value_ints") == 0)
        return list_attribute(b, WEFT_I64, value->n_integers, value->integers);
    return tensor_attribute(b, call->node);
}

static weft_value *constant_of_shape(weft_builder *b, const weft_onnx_call *call) {
    weft_shape shape = weft_integers_as_shape(b, weft_onnx_integers(b, call, "a shape", 0));
    weft_value *fill =
        call->node->constant.type ? tensor_attribute(b, call->node) : weft_scalar(b, WEFT_F32, 0);
    return weft_expanded(b, weft_as_shape(b, fill, WEFT_SCALAR), shape);
}

static int64_t clamp_axis(int64_t axis, int rank) {
    return weft_clamp(axis < 0 ? axis + rank : axis, 0, rank);
}

static weft_value *shape_of(weft_builder *b, const weft_onnx_call *call) {
    const weft_shape *shape = &call->x->description.shape;
    int64_t start = clamp_axis(weft_onnx_integer(call, "start", 0), shape->rank);
    int64_t end = clamp_axis(weft_onnx_integer(call, "end", shape->rank), shape->rank);
    weft_value *y;
    int64_t *sizes = weft_build_zeros(b, WEFT_I64, WEFT_SHAPE(weft_max(end - start, 0)), &y);
    for (int64_t axis = start; sizes && axis < end; axis++)
        sizes[axis - start] = shape->size[axis];
    y->open_elements = (call->x->open_axes & weft_axes_between((int)start, (int)end)) >> start;
    return y;
}

static weft_value *size_of(weft_builder *b, const weft_onnx_call *call) {
    weft_value *y = weft_scalar(b, WEFT_I64, (double)weft_value_count(call->x));
    y->open_elements = call->x->open_axes ? WEFT_ALL_OPEN : 0;
    return y;
}

static weft_value *range(weft_builder *b, const weft_onnx_call *call) {
    return weft_range(b, call->x, call->inputs[1], call->inputs[2], false);
}

/* y[row, column] = 1 where column = row + k, and 0 elsewhere. The recipe's numbers are y's type,
 * its number of columns, and k. */
static weft_status read_eye(weft_net *net, const weft_recipe *recipe, int64_t first, int64_t count,
                            void *elements) {
    (void)net;
    int64_t columns = (int64_t)recipe->numbers[1], k = (int64_t)recipe->numbers[2];
    for (int64_t at = first; at < first + count; at++)
        weft_element_store((weft_type)recipe->numbers[0], elements, at - first,
                           at % columns - at / columns == k);
    return WEFT_OK;
}

static weft_value *eye_like(weft_builder *b, const weft_onnx_call *call) {
    weft_shape shape = weft_sizes(call->x);
    weft_type type = weft_value_type(call->x);
    if (shape.rank != 2)
        return WEFT_MALFORMED(b, "x is %s, and must be a matrix", weft_shape_text(&shape).text);
    if (weft_onnx_integer(call, "dtype", 0))
        b->status = weft_onnx_type(weft_onnx_integer(call, "dtype", 0), &type);
    double k = (double)weft_onnx_integer(call, "k", 0);
    weft_recipe eye = {read_eye, .goes_by_element = true,
                       .numbers = {type, (double)shape.size[1], k}};
    return weft_with_open_axes(weft_derived(b, type, shape, &eye), call->x->open_axes);
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_constants[] = {
    {"Constant", 1, 0, 0, constant,
     .attributes =
         "value:tensor value_float:float value_floats:floats value_int:int value_ints:ints"},
    {"ConstantOfShape", 9, 1, 1, constant_of_shape, .attributes = "value:tensor"},
    {"Shape", 1, 1, 1, shape_of, .attributes = "start:int end:int"},
    {"Size", 1, 1, 1, size_of},
    {"Range", 11, 3, 3, range, .attributes = "stash_type:int"},
    {"EyeLike", 9, 1, 1, eye_like, .attributes = "dtype:type k:int"},
    {NULL},
};
