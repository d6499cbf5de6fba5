/* The op nms, non-maximum suppression, with which a detector keeps one box for each object. */
#include "base/integers.h"
#include "ops/core/families.h"
#include "ops/gpu/sort.h"
#include "ops/search/planners.h"

enum { BOXES, SCORES };
/* Each row of scores takes a work-group, and a launch has fewer than 2^31 work-items. */
enum { MOST_ROWS = 1 << 22 };

static bool scores_suit(const weft_shape *boxes, const weft_shape *scores) {
    bool suit = (scores->rank == boxes->rank || scores->rank == boxes->rank - 1) &&
                weft_shape_size_from_end(scores, 1) == weft_shape_size_from_end(boxes, 2);
    for (int axis = 0; suit && axis < boxes->rank - 2; axis++)
        suit = scores->size[axis] == boxes->size[axis];
    return suit;
}

static weft_status check_inputs(const weft_call *call) {
    const weft_shape *boxes = &call->inputs[BOXES].shape, *scores = &call->inputs[SCORES].shape;
    if (call->inputs[BOXES].type != WEFT_F32 && call->inputs[BOXES].type != WEFT_F16)
        return WEFT_REFUSE("the boxes and scores must be f32 or f16; convert them first");
    if (boxes->rank < 2 || weft_shape_size_from_end(boxes, 1) != 4)
        return WEFT_REFUSE("the boxes are %s, and must end in the axes N and 4",
                           weft_shape_text(boxes).text);
    if (!scores_suit(boxes, scores))
        return WEFT_REFUSE("the scores are %s and the boxes %s; for B x N x 4 boxes they must be "
                           "B x N, or B x classes x N",
                           weft_shape_text(scores).text, weft_shape_text(boxes).text);
    if (weft_shape_product(scores, 0, scores->rank - 1) > MOST_ROWS)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "the scores are %s, which is more than %d rows",
                         weft_shape_text(scores).text, MOST_ROWS);
    return weft_check_sortable(scores);
}

static weft_status infer_nms(weft_call *call) {
    WEFT_TRY(check_inputs(call));
    double threshold = weft_arguments_list(&call->arguments, "iou_threshold")->values[0];
    if (!(threshold >= 0 && threshold <= 1))
        return WEFT_REFUSE("iou_threshold=%g must be from 0 to 1", threshold);
    call->output.shape = call->inputs[SCORES].shape;
    int64_t *places = &call->output.shape.size[call->output.shape.rank - 1];
    *places = weft_min(*places, weft_arguments_integer_or(&call->arguments, "most", 0, *places));
    return WEFT_OK;
}

static const weft_variant variants[] = {
    {"general", weft_nms_plan_general}, {"rows", weft_nms_plan_rows}, {NULL}};

const weft_op weft_nms_ops[] = {
    {.name = "nms",
     .summary = "non-maximum suppression: the kept boxes' indices, the best first, and then -1",
     .family = WEFT_FAMILY_SEARCH,
     .input_names = "boxes scores",
     .fewest_inputs = 2,
     .most_inputs = 2,
     .parameters = WEFT_PARAMETERS(
         {"iou_threshold", "a box is dropped if its IoU with a kept one is above this", WEFT_REAL,
          .fallback = 0.5},
         {"score_threshold", "only boxes with a score above this count; by default all", WEFT_REAL,
          .presence = WEFT_OPTIONAL},
         {"most", "boxes to keep of each class; by default all", WEFT_INTEGER, WEFT_NOT_NEGATIVE,
          WEFT_OPTIONAL},
         {"centered", "a box is its center and size, and not two opposite corners", WEFT_FLAG}),
     .arithmetic = WEFT_FINDS_INDICES,
     .is_discontinuous = true,
     .infer = infer_nms,
     .variants = variants},
    {NULL},
};

weft_status weft_nms(weft_tensor *boxes, weft_tensor *scores, double iou_threshold,
                     weft_list score_threshold, weft_list most, const weft_result *result,
                     weft_tensor **y) {
    return weft_run("nms", (weft_tensor *[]){boxes, scores}, 2,
                    WEFT_ARGUMENTS(WEFT_GIVEN(iou_threshold), WEFT_GIVEN_LIST(score_threshold),
                                   WEFT_GIVEN_LIST(most)),
                    result, y);
}
