/* The built-in ops that find positions in a tensor: TOPK_V2, WHERE, UNIQUE and non-maximum
 * suppression. */
#include <inttypes.h>
#include <math.h>

#include "import/tflite/op.h"

static void set_output(const weft_tflite_call *call, int output, weft_permuted y) {
    if (output < call->output_count)
        call->outputs[output] = y;
}

static weft_permuted top_k(weft_builder *b, const weft_tflite_call *call) {
    weft_value *k = weft_in_model_order(b, call->inputs[1]), *outputs[2];
    weft_build_outputs(b, "top_k", &call->x.held, 1,
                       WEFT_ARGUMENTS(WEFT_NUMBERS("k", weft_build_evaluate_number(b, k, "a k")),
                                      WEFT_NUMBERS("axis", weft_held_axis(b, call->x, -1))),
                       outputs, 2);
    set_output(call, 1, weft_permuted_like(call->x, outputs[1]));
    return weft_permuted_like(call->x, outputs[0]);
}

/* A row with the index of each element that is not zero. */
static weft_permuted where(weft_builder *b, const weft_tflite_call *call) {
    weft_value *x = weft_relabelled(b, weft_in_model_order(b, call->x), (weft_quantization){0});
    weft_value *rows =
        WEFT_APPLY(b, "permute", weft_unary(b, "nonzero_padded", x), WEFT_NUMBERS("axes", 1, 0));
    return weft_from_model_order(
        weft_cut_to_count(b, rows, 0, weft_count_true(b, weft_as_type(b, x, WEFT_BOOL))));
}

/* The type of its second output is the one that the file declares for it. */
static weft_permuted unique(weft_builder *b, const weft_tflite_call *call) {
    if (weft_rank(call->x.held) != 1)
        return weft_from_model_order(WEFT_MALFORMED(b, "its input must have one axis"));
    weft_distinct found = weft_find_distinct(b, call->x.held, 0, false);
    set_output(call, 1, weft_from_model_order(found.inverse));
    return weft_from_model_order(
        weft_cut_to_count(b, weft_gather_found(b, call->x.held, found.firsts, 0), 0, found.count));
}

enum { BOXES, SCORES, MOST_BOXES, IOU_THRESHOLD, SCORE_THRESHOLD, SIGMA };

static double number_in(weft_builder *b, const weft_tflite_call *call, int input,
                        const char *role) {
    return weft_build_evaluate_number(b, call->inputs[input].held, role);
}

/* The kept boxes' indices, and -1 in the other places of the result. Unlike `nms`, TensorFlow Lite
 * also drops a box whose IoU equals the threshold. With a threshold of 0, that is every box but the
 * best. */
static weft_value *suppressed(weft_builder *b, const weft_tflite_call *call, weft_value *scores) {
    int64_t places = weft_tflite_integer(b, call, MOST_BOXES, "max_output_size");
    float overlap = (float)number_in(b, call, IOU_THRESHOLD, "an iou_threshold");
    double least_score = number_in(b, call, SCORE_THRESHOLD, "a score_threshold");
    weft_value *boxes = weft_in_model_order(b, call->inputs[BOXES]);
    if (weft_rank(boxes) != 2 || weft_rank(scores) != 1 || places < 0)
        return WEFT_MALFORMED(b, "it keeps %" PRId64 " of the boxes %s, by the scores %s", places,
                              weft_shape_text(weft_shape_of(boxes)).text,
                              weft_shape_text(weft_shape_of(scores)).text);
    weft_tflite_check_table_length(b, places);
    weft_value *kept = weft_build(
        b, "nms", (weft_value *[]){boxes, scores}, 2,
        WEFT_ARGUMENTS(WEFT_NUMBERS("most", (double)(overlap > 0 ? places : weft_min(places, 1))),
                       WEFT_NUMBERS("iou_threshold", nextafterf(overlap, 0)),
                       WEFT_NUMBERS("score_threshold", least_score)),
        WEFT_RESULT(.type = WEFT_I32));
    return weft_padded_positions(b, kept, 0, places);
}

/* Gives the indices, in version 5 their scores, and then their count. The padding is zeros. */
static weft_permuted non_max_suppression(weft_builder *b, const weft_tflite_call *call) {
    bool is_version_5 = call->input_count > SIGMA;
    if (is_version_5 && number_in(b, call, SIGMA, "a soft_nms_sigma") != 0)
        WEFT_LACKING(b, "a soft_nms_sigma other than 0");
    weft_value *scores = weft_in_model_order(b, call->inputs[SCORES]);
    weft_value *kept = suppressed(b, call, scores);
    if (is_version_5)
        set_output(call, 1, weft_from_model_order(weft_gather_found(b, scores, kept, 0)));
    set_output(call, 1 + is_version_5,
               weft_from_model_order(weft_count_true(b, weft_is_found(b, kept))));
    return weft_from_model_order(weft_unary(b, "relu", kept));
}

/* Name, fewest and most inputs, translation, options, and which inputs are dequantized first. */
const weft_tflite_op weft_tflite_search[] = {
    {"NON_MAX_SUPPRESSION_V4", 5, 5, non_max_suppression, .input_mode = WEFT_TFLITE_DEQUANTIZE},
    {"NON_MAX_SUPPRESSION_V5", 6, 6, non_max_suppression, .input_mode = WEFT_TFLITE_DEQUANTIZE},
    {"TOPK_V2", 2, 2, top_k},
    {"UNIQUE", 1, 1, unique, .options = {80, "index_type:byte"}},
    {"WHERE", 1, 1, where},
    {NULL},
};
