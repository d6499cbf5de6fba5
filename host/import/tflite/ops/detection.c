/* TFLite_Detection_PostProcess, the custom op that ends an SSD. It decodes a box for each anchor,
 * suppresses those that overlap a better one, and gives a fixed number of boxes, classes and
 * scores, with the count of those that are not padding. The padding is zeros. */
#include <math.h>

#include "import/tflite/op.h"

enum { ENCODINGS, SCORES, ANCHORS };
enum { CLASSES_OUTPUT = 1, SCORES_OUTPUT, COUNT_OUTPUT, OUTPUTS };

/* Each member has a place for each result. */
typedef struct {
    weft_value *anchors; /* their indices, or -1 for padding */
    weft_value *classes, *scores;
    weft_value *count;
} detections;

static int64_t size_of(const weft_value *x, int axis) {
    return weft_shape_of(x)->size[axis];
}

static bool check_node(weft_builder *b, const weft_tflite_call *call) {
    weft_shape encodings = weft_model_sizes(call->inputs[ENCODINGS]);
    weft_shape scores = weft_model_sizes(call->inputs[SCORES]);
    weft_shape anchors = weft_model_sizes(call->inputs[ANCHORS]);
    int64_t classes = weft_tflite_option(call, "num_classes"), count = anchors.size[0];
    int64_t most = weft_tflite_option(call, "max_detections");
    int64_t per_detection = weft_tflite_option(call, "max_classes_per_detection");
    bool fits = weft_shape_equal(&anchors, &WEFT_SHAPE(count, 4)) && encodings.size[2] >= 4 &&
                weft_shape_equal(&encodings, &WEFT_SHAPE(1, count, encodings.size[2])) &&
                weft_shape_equal(&scores, &WEFT_SHAPE(1, count, scores.size[2]));
    if (!fits)
        WEFT_MALFORMED(b, "its inputs are %s, %s and %s, and must be 1xNx4, 1xNxC and Nx4",
                       weft_shape_text(&encodings).text, weft_shape_text(&scores).text,
                       weft_shape_text(&anchors).text);
    if (classes < 1 || (scores.size[2] != classes && scores.size[2] != classes + 1))
        WEFT_MALFORMED(b, "num_classes does not suit the scores %s", weft_shape_text(&scores).text);
    if (most < 0 || per_detection < 1)
        WEFT_MALFORMED(b, "max_detections or max_classes_per_detection is too small");
    if (call->output_count != OUTPUTS)
        WEFT_MALFORMED(b, "it has %d outputs, and makes %d", call->output_count, OUTPUTS);
    weft_tflite_check_table_length(b, weft_max(most, 1) * per_detection);
    return !b->status;
}

static weft_value *as_floats(weft_builder *b, weft_value *x) {
    return weft_has_scale(x) ? weft_unary(b, "dequantize", x) : weft_as_type(b, x, WEFT_F32);
}

/* The columns from `first` up to `end` of an input, as a matrix with a row for each anchor. */
static weft_value *columns_of(weft_builder *b, const weft_tflite_call *call, int input,
                              int64_t first, int64_t end) {
    weft_value *x = weft_in_model_order(b, call->inputs[input]);
    x = weft_as_shape(b, x, WEFT_SHAPE(-1, weft_shape_size_from_end(weft_shape_of(x), 1)));
    return weft_sliced(b, x, 1, first, end, 1);
}

/* Two columns of the encodings, each divided by the option that scales it. */
static weft_value *unscaled(weft_builder *b, const weft_tflite_call *call, int first,
                            const char *y_scale, const char *x_scale) {
    weft_value *divisors;
    float *numbers = weft_build_zeros(b, WEFT_F32, WEFT_SHAPE(2), &divisors);
    if (numbers) {
        numbers[0] = (float)weft_tflite_real_option(call, y_scale);
        numbers[1] = (float)weft_tflite_real_option(call, x_scale);
    }
    weft_value *columns = as_floats(b, columns_of(b, call, ENCODINGS, first, first + 2));
    return weft_binary(b, "div", columns, divisors);
}

/* An anchor is a center (y, x) and a size. An encoding shifts the center by a share of the size,
 * and has the logarithm of a factor for the size. The result has the corners. */
static weft_value *decode_boxes(weft_builder *b, const weft_tflite_call *call) {
    weft_value *centers = as_floats(b, columns_of(b, call, ANCHORS, 0, 2));
    weft_value *sizes = as_floats(b, columns_of(b, call, ANCHORS, 2, 4));
    weft_value *shifts = weft_binary(b, "mul", unscaled(b, call, 0, "y_scale", "x_scale"), sizes);
    weft_value *factors = weft_unary(b, "exp", unscaled(b, call, 2, "h_scale", "w_scale"));
    weft_value *halves = weft_binary(b, "mul", factors, weft_with_scalar(b, "mul", sizes, 0.5));
    centers = weft_binary(b, "add", shifts, centers);
    return weft_concat_pair(b, weft_binary(b, "sub", centers, halves),
                            weft_binary(b, "add", centers, halves), 1);
}

/* Unlike in `nms`, a score that equals the threshold counts. */
static weft_value *suppressed(weft_builder *b, const weft_tflite_call *call, weft_value *boxes,
                              weft_value *scores, int64_t most) {
    float threshold = (float)weft_tflite_real_option(call, "nms_score_threshold");
    return weft_build(
        b, "nms", (weft_value *[]){boxes, scores}, 2,
        WEFT_ARGUMENTS(
            WEFT_NUMBERS("most", (double)most),
            WEFT_NUMBERS("iou_threshold", weft_tflite_real_option(call, "nms_iou_threshold")),
            WEFT_NUMBERS("score_threshold", nextafterf(threshold, -INFINITY))),
        WEFT_RESULT(.type = WEFT_I32));
}

/* The fast way: an anchor competes with its best score, whatever the class. Each that is kept gives
 * a result for each of its best classes. */
static detections detect_by_anchor(weft_builder *b, const weft_tflite_call *call, weft_value *boxes,
                                   weft_value *scores) {
    int64_t most = weft_tflite_option(call, "max_detections");
    int64_t places = weft_tflite_option(call, "max_classes_per_detection");
    int64_t k = weft_min(places, size_of(scores, 1));
    weft_value *best = as_floats(b, weft_reduced(b, "amax", scores, 1U << 1, false));
    weft_value *kept = weft_padded_positions(b, suppressed(b, call, boxes, best, most), 0, most);
    weft_value *rows = weft_gather_found(b, scores, kept, 0), *top[2];
    weft_build_outputs(b, "top_k", &rows, 1, WEFT_ARGUMENTS(WEFT_NUMBERS("k", (double)k)), top, 2);
    weft_value *anchors =
        weft_expanded(b, weft_as_shape(b, kept, WEFT_SHAPE(most, 1)), WEFT_SHAPE(most, k));
    return (detections){weft_padded_positions(b, anchors, 1, places),
                        weft_padded_positions(b, top[1], 1, places),
                        weft_padded_positions(b, as_floats(b, top[0]), 1, places),
                        weft_count_true(b, weft_is_found(b, kept))};
}

/* The regular way: each class is suppressed by itself, and the best of all are taken. */
static detections detect_by_class(weft_builder *b, const weft_tflite_call *call, weft_value *boxes,
                                  weft_value *scores) {
    int64_t most = weft_tflite_option(call, "max_detections");
    int64_t places = most * weft_tflite_option(call, "max_classes_per_detection");
    scores = as_floats(b, WEFT_APPLY(b, "permute", scores, WEFT_NUMBERS("axes", 1, 0)));
    weft_value *kept = suppressed(b, call, boxes, scores,
                                  weft_min(most, weft_tflite_option(call, "detections_per_class")));
    weft_value *kept_scores =
        weft_build(b, "gather_elements", (weft_value *[]){scores, kept}, 2,
                   WEFT_ARGUMENTS(WEFT_NUMBERS("axis", 1), WEFT_WORD("outside", "zero")), NULL);
    kept_scores =
        weft_choose(b, weft_is_found(b, kept), kept_scores, weft_scalar(b, WEFT_F32, -INFINITY));
    weft_shape all = WEFT_SHAPE(weft_value_count(kept));
    kept_scores = weft_as_shape(b, kept_scores, all);
    weft_value *top[2];
    weft_build_outputs(b, "top_k", &kept_scores, 1,
                       WEFT_ARGUMENTS(WEFT_NUMBERS("k", (double)weft_min(most, all.size[0]))), top,
                       2);
    weft_value *anchors = weft_gather_found(b, weft_as_shape(b, kept, all), top[1], 0);
    weft_value *classes =
        weft_with_scalar(b, "div", weft_as_type(b, top[1], WEFT_I32), (double)size_of(kept, 1));
    return (detections){
        weft_padded_positions(b, anchors, 0, places), weft_padded_positions(b, classes, 0, places),
        weft_padded_positions(b, top[0], 0, places), weft_count_true(b, weft_is_found(b, anchors))};
}

/* An output that has x's number for each detection, and 0 for the padding. */
static weft_permuted where_found(weft_builder *b, weft_value *is_found, weft_value *x) {
    weft_value *y =
        weft_choose(b, is_found, weft_as_type(b, x, WEFT_F32), weft_scalar(b, WEFT_F32, 0));
    return weft_from_model_order(weft_as_shape(b, y, WEFT_SHAPE(1, weft_value_count(y))));
}

static weft_permuted detect(weft_builder *b, const weft_tflite_call *call) {
    if (!check_node(b, call))
        return call->x;
    /* A first column beyond the classes is the background's. */
    int64_t columns = weft_model_sizes(call->inputs[SCORES]).size[2];
    weft_value *scores =
        columns_of(b, call, SCORES, columns - weft_tflite_option(call, "num_classes"), columns);
    weft_value *boxes = decode_boxes(b, call);
    detections found = weft_tflite_option(call, "use_regular_nms")
                           ? detect_by_class(b, call, boxes, scores)
                           : detect_by_anchor(b, call, boxes, scores);
    weft_value *is_found = weft_is_found(b, found.anchors);
    call->outputs[CLASSES_OUTPUT] = where_found(b, is_found, found.classes);
    call->outputs[SCORES_OUTPUT] = where_found(b, is_found, found.scores);
    call->outputs[COUNT_OUTPUT] =
        weft_from_model_order(weft_as_shape(b, found.count, WEFT_SHAPE(1)));
    weft_value *anchors =
        weft_as_shape(b, found.anchors, WEFT_SHAPE(1, weft_value_count(found.anchors)));
    return weft_from_model_order(weft_gather_found(b, boxes, anchors, 0));
}

/* Name, fewest and most inputs, translation, and the keys of its options. */
const weft_tflite_op weft_tflite_detection[] = {
    {"TFLite_Detection_PostProcess", 3, 3, detect,
     .options =
         {WEFT_TFLITE_FLEXBUFFER,
          "max_detections:int max_classes_per_detection:int detections_per_class:int=100 "
          "use_regular_nms:int=0 num_classes:int nms_score_threshold:float "
          "nms_iou_threshold:float y_scale:float x_scale:float h_scale:float w_scale:float"}},
    {NULL},
};
