/* The references of the ops that find positions: argsort, nms and nonzero_padded. */
#include <stdlib.h>

#include "base/integers.h"
#include "reference/dense.h"
#include "reference/evaluation.h"

/* An element of a row that is sorted. Only one of `real` and `integer` is in use. */
typedef struct {
    float real;
    int64_t integer, position;
} ranked;

static ranked element_at(const weft_evaluation *evaluation, int input, int64_t at) {
    if (evaluation->call->domain == WEFT_FLOATING)
        return (ranked){.real = evaluation->numbers[input][at]};
    return (ranked){.integer = weft_get_integer(evaluation, input, at)};
}

static bool is_less(const ranked *a, const ranked *b) {
    return a->real < b->real || (!isnan(a->real) && isnan(b->real)) || a->integer < b->integer;
}

static int in_order(const ranked *a, const ranked *b, bool comes_before, bool comes_after) {
    return comes_before ? -1 : comes_after ? 1 : a->position < b->position ? -1 : 1;
}

static int ascending(const void *a, const void *b) {
    return in_order(a, b, is_less(a, b), is_less(b, a));
}

static int descending(const void *a, const void *b) {
    return in_order(a, b, is_less(b, a), is_less(a, b));
}

static int sorted_axis(const weft_call *call) {
    return weft_dense_axis(&call->inputs[0].shape,
                           weft_arguments_integer(&call->arguments, "axis"));
}

static size_t argsort_bytes(const weft_call *call) {
    return (size_t)call->inputs[0].shape.size[sorted_axis(call)] * sizeof(ranked);
}

static void argsort(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    const weft_shape *x = &call->inputs[0].shape;
    int axis = sorted_axis(call);
    int64_t length = x->size[axis], k = call->output.shape.size[axis];
    int64_t inners = weft_shape_product(x, axis + 1, x->rank);
    ranked *row = evaluation->scratch;
    for (int64_t outer = 0; outer < weft_shape_product(x, 0, axis); outer++) {
        for (int64_t inner = 0; inner < inners; inner++) {
            for (int64_t at = 0; at < length; at++) {
                row[at] = element_at(evaluation, 0, (outer * length + at) * inners + inner);
                row[at].position = at;
            }
            qsort(row, (size_t)length, sizeof *row,
                  weft_arguments_integer(&call->arguments, "descending") ? descending : ascending);
            for (int64_t at = 0; at < k; at++)
                weft_put_integer(evaluation, (outer * k + at) * inners + inner, row[at].position);
        }
    }
}

enum { BOXES, SCORES };

/* One step of float arithmetic. The volatile keeps the compiler from fusing it with the next. */
static float rounded(double exact) {
    volatile float result = (float)exact;
    return result;
}

/* A box's extent along one of its two axes. */
typedef struct {
    double low, high;
} extent;

static extent extent_of(const float *box, int axis, bool is_centered) {
    double a = box[axis], b = box[2 + axis];
    if (is_centered)
        return (extent){rounded(a - b / 2), rounded(a + b / 2)};
    return a >= b ? (extent){b, a} : (extent){a, b};
}

/* The intersection over the union, in float as ONNX Runtime computes it. It is 0 for boxes that are
 * apart, and 0 or NaN for one that has no area. */
static float iou(const float *first, const float *second, bool is_centered) {
    double first_area = 1, second_area = 1, shared = 1;
    for (int axis = 0; axis < 2; axis++) {
        extent a = extent_of(first, axis, is_centered), b = extent_of(second, axis, is_centered);
        first_area = rounded(first_area * rounded(a.high - a.low));
        second_area = rounded(second_area * rounded(b.high - b.low));
        shared = rounded(shared * rounded(fmax(fmin(a.high, b.high) - fmax(a.low, b.low), 0)));
    }
    return rounded(shared / rounded(rounded(first_area + second_area) - shared));
}

static size_t nms_bytes(const weft_call *call) {
    return (size_t)weft_shape_size_from_end(&call->inputs[SCORES].shape, 1) * sizeof(ranked);
}

/* Lists the boxes whose scores count, the best first, and returns their number. */
static int64_t list_candidates(const weft_call *call, const float *scores, ranked *candidates) {
    const weft_list *threshold = weft_arguments_list(&call->arguments, "score_threshold");
    int64_t count = 0;
    for (int64_t at = 0; at < weft_shape_size_from_end(&call->inputs[SCORES].shape, 1); at++)
        if (threshold->count ? scores[at] > (float)threshold->values[0] : !isnan(scores[at]))
            candidates[count++] = (ranked){scores[at], .position = at};
    qsort(candidates, (size_t)count, sizeof *candidates, descending);
    return count;
}

/* Moves the candidates that are kept to the front of their list, and returns their number. */
static int64_t suppress(const weft_call *call, const float *boxes, ranked *list, int64_t count) {
    float threshold = (float)weft_arguments_list(&call->arguments, "iou_threshold")->values[0];
    bool is_centered = weft_arguments_integer(&call->arguments, "centered");
    int64_t kept = 0, most = weft_shape_size_from_end(&call->output.shape, 1);
    for (int64_t next = 0; next < count && kept < most; next++) {
        bool is_suppressed = false;
        for (int64_t other = 0; other < kept && !is_suppressed; other++)
            is_suppressed = iou(boxes + 4 * list[next].position, boxes + 4 * list[other].position,
                                is_centered) > threshold;
        if (!is_suppressed)
            list[kept++] = list[next];
    }
    return kept;
}

static void nms(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    const weft_shape *scores = &call->inputs[SCORES].shape;
    int64_t length = weft_shape_size_from_end(scores, 1);
    int64_t places = weft_shape_size_from_end(&call->output.shape, 1);
    int64_t classes =
        weft_shape_product(scores, call->inputs[BOXES].shape.rank - 2, scores->rank - 1);
    ranked *list = evaluation->scratch;
    for (int64_t row = 0; row < weft_shape_count(scores) / length; row++) {
        int64_t count = list_candidates(call, evaluation->numbers[SCORES] + row * length, list);
        count =
            suppress(call, evaluation->numbers[BOXES] + row / classes * length * 4, list, count);
        for (int64_t at = 0; at < places; at++)
            weft_put_integer(evaluation, row * places + at, at < count ? list[at].position : -1);
    }
}

static void nonzero_padded(const weft_evaluation *evaluation) {
    const weft_shape *x = &evaluation->call->inputs[0].shape;
    int64_t index[WEFT_MAX_RANK] = {0}, count = weft_shape_count(x), found = 0;
    for (int64_t at = 0; at < count; at++, weft_shape_next(x, index)) {
        ranked element = element_at(evaluation, 0, at);
        if (element.real == 0 && element.integer == 0)
            continue;
        for (int axis = 0; axis < x->rank; axis++)
            weft_put_integer(evaluation, axis * count + found, index[axis]);
        found++;
    }
    for (; found < count; found++)
        for (int axis = 0; axis < x->rank; axis++)
            weft_put_integer(evaluation, axis * count + found, -1);
}

const weft_reference weft_search_references[] = {
    {"argsort", argsort, .scratch_bytes = argsort_bytes},
    {"nms", nms, .scratch_bytes = nms_bytes},
    {"nonzero_padded", nonzero_padded},
    {NULL},
};
