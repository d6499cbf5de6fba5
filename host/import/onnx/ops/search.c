/* The ops that find positions in a tensor: TopK, NonZero, Compress, Unique and NonMaxSuppression.
 */
#include "import/onnx/op.h"

/* The result is sorted even with sorted=0, which allows any order. */
static weft_value *top_k(weft_builder *b, const weft_onnx_call *call) {
    double k = call->inputs[1] ? weft_build_evaluate_number(b, call->inputs[1], "a k")
                               : (double)weft_onnx_integer(call, "k", -1);
    weft_value *outputs[2];
    weft_build_outputs(
        b, "top_k", call->inputs, 1,
        WEFT_ARGUMENTS(WEFT_NUMBERS("k", k), WEFT_NUMBERS("axis", weft_onnx_axis(b, call, -1)),
                       WEFT_NUMBERS("largest", (double)weft_onnx_integer(call, "largest", 1))),
        outputs, 2);
    if (call->node->output_count > 1)
        call->outputs[1] = outputs[1];
    return outputs[0];
}

/* ONNX Runtime takes a scalar as a vector of one element. */
static weft_value *nonzero(weft_builder *b, const weft_onnx_call *call) {
    return weft_unary(b, "nonzero",
                      weft_rank(call->x) ? call->x : weft_as_shape(b, call->x, WEFT_SHAPE(1)));
}

static weft_value *compress(weft_builder *b, const weft_onnx_call *call) {
    bool has_axis = weft_onnx_find_attribute(call->node, "axis");
    weft_argument axis =
        WEFT_NUMBERS(has_axis ? "axis" : NULL, has_axis ? weft_onnx_axis(b, call, 0) : 0);
    return weft_build(b, "compress", call->inputs, 2, WEFT_ARGUMENTS(axis), NULL);
}

static weft_value *unique(weft_builder *b, const weft_onnx_call *call) {
    enum { FIRSTS = 1, INVERSE, REPEATS };
    bool has_axis = weft_onnx_find_attribute(call->node, "axis");
    int axis = has_axis ? weft_onnx_axis(b, call, 0) : 0;
    weft_value *x =
        has_axis ? call->x : weft_as_shape(b, call->x, WEFT_SHAPE(weft_value_count(call->x)));
    weft_distinct found = weft_find_distinct(b, x, axis, weft_onnx_integer(call, "sorted", 1));
    weft_value *lists[] = {
        [FIRSTS] = found.firsts, [INVERSE] = found.inverse, [REPEATS] = found.repeats};
    for (int output = FIRSTS; output <= REPEATS; output++) {
        if (!weft_onnx_output_is_read(call, output))
            continue;
        weft_value *list = weft_as_type(b, lists[output], WEFT_I64);
        call->outputs[output] =
            output == INVERSE ? list : weft_cut_to_count(b, list, 0, found.count);
    }
    return weft_cut_to_count(b, weft_gather_found(b, x, found.firsts, axis), axis, found.count);
}

enum { BOXES, SCORES, MOST_BOXES, IOU_THRESHOLD, SCORE_THRESHOLD };

static double number_or_zero(weft_builder *b, weft_value *x, const char *role) {
    return x ? weft_build_evaluate_number(b, x, role) : 0;
}

/* The kept boxes' indices for each batch and class, with -1 in the places that are left over. */
static weft_value *suppressed(weft_builder *b, const weft_onnx_call *call) {
    weft_value *const *inputs = call->inputs;
    if (weft_rank(inputs[BOXES]) != 3 || weft_rank(inputs[SCORES]) != 3)
        return WEFT_MALFORMED(b, "its boxes and its scores must have three axes");
    double most = number_or_zero(b, inputs[MOST_BOXES], "a max_output_boxes_per_class");
    double overlap = number_or_zero(b, inputs[IOU_THRESHOLD], "an iou_threshold");
    double score = number_or_zero(b, inputs[SCORE_THRESHOLD], "a score_threshold");
    double is_centered = (double)weft_onnx_integer(call, "center_point_box", 0);
    return weft_build(
        b, "nms", inputs, 2,
        WEFT_ARGUMENTS(WEFT_NUMBERS("most", most > INT32_MAX ? INT32_MAX
                                            : most > 0       ? most
                                                             : 0),
                       WEFT_NUMBERS("iou_threshold", overlap),
                       WEFT_NUMBERS("centered", is_centered),
                       WEFT_NUMBERS(inputs[SCORE_THRESHOLD] ? "score_threshold" : NULL, score)),
        NULL);
}

/* A row (batch, class, box) for each place of `kept`, with those of the kept boxes first. */
static weft_value *list_boxes(weft_builder *b, weft_value *kept, weft_value *is_kept) {
    weft_shape column = WEFT_SHAPE(weft_value_count(kept), 1);
    if (column.size[0] == weft_shape_size_from_end(weft_shape_of(kept), 1))
        return weft_padded(b, weft_as_shape(b, kept, column), WEFT_LIST(0, 0, 2, 0), NULL);
    weft_value *places = WEFT_APPLY(b, "permute", weft_unary(b, "nonzero_padded", is_kept),
                                    WEFT_NUMBERS("axes", 1, 0));
    weft_value *boxes = weft_build(b, "gather_nd", (weft_value *[]){kept, places}, 2,
                                   WEFT_ARGUMENTS(WEFT_WORD("outside", "zero")), NULL);
    return weft_concat_pair(b, weft_sliced(b, places, 1, 0, 2, 1), weft_as_shape(b, boxes, column),
                            1);
}

static weft_value *non_max_suppression(weft_builder *b, const weft_onnx_call *call) {
    weft_value *kept = suppressed(b, call);
    weft_value *is_kept = weft_is_found(b, kept);
    return weft_cut_to_count(b, list_boxes(b, kept, is_kept), 0, weft_count_true(b, is_kept));
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_search[] = {
    {"TopK", 1, 1, 2, top_k, .attributes = "axis:int k:int largest:0|1 sorted:0|1"},
    {"NonZero", 9, 1, 1, nonzero},
    {"Compress", 9, 2, 2, compress, .attributes = "axis:int"},
    {"Unique", 11, 1, 1, unique, .attributes = "axis:int sorted:0|1"},
    {"NonMaxSuppression", 10, 2, 5, non_max_suppression, WEFT_ONNX_FLOATS, "center_point_box:0|1"},
    {NULL},
};
