/* The references of the reductions and the scans. Each result folds, that is combines, the elements
 * that differ only along the reduced axes, or in a scan those up to its own place. */
#include "base/integers.h"
#include "reference/dense.h"
#include "reference/fold.h"

/* Kernels sum with compensation or in a tree, so their error stops growing with the length. */
enum { MOST_ADDITIONS_IN_A_ROW = 64 };

static bool is_reduced(const weft_call *call, int axis) {
    bool has_one_axis = weft_arguments_list(&call->arguments, "axis")->count > 0;
    const weft_list *axes = weft_arguments_list(&call->arguments, has_one_axis ? "axis" : "axes");
    for (int place = 0; place < axes->count; place++)
        if (weft_dense_axis(&call->inputs[0].shape, (int64_t)axes->values[place]) == axis)
            return true;
    return axes->count == 0;
}

/* Whether sum_to_shape reduces the input's axis. As in NumPy, the last axes of the two shapes line
 * up. */
static bool was_broadcast(const weft_call *call, int axis) {
    int output_axis = axis - (call->inputs[0].shape.rank - call->output.shape.rank);
    return output_axis < 0 || call->output.shape.size[output_axis] == 1;
}

static void reduce_where(const weft_evaluation *evaluation,
                         bool (*is_chosen)(const weft_call *, int)) {
    const weft_shape *shape = &evaluation->call->inputs[0].shape;
    /* `kept` is the shape of the results, and `reduced` that of one result's terms. Both have the
     * input's rank, so an element's flat position is the sum of those of its two indices. */
    weft_shape kept = *shape, reduced = *shape;
    for (int axis = 0; axis < shape->rank; axis++)
        (is_chosen(evaluation->call, axis) ? &kept : &reduced)->size[axis] = 1;
    int64_t length = weft_shape_count(&reduced);
    int64_t outer[WEFT_MAX_RANK] = {0}, inner[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        weft_fold fold = weft_fold_start(evaluation);
        int64_t first = weft_dense_place(shape, outer);
        for (; fold.count < length; weft_shape_next(&reduced, inner))
            weft_fold_add(&fold, first + weft_dense_place(shape, inner));
        weft_fold_put(&fold, at++, length, weft_min(length, MOST_ADDITIONS_IN_A_ROW));
    } while (weft_shape_next(&kept, outer));
}

static void reduce(const weft_evaluation *evaluation) {
    reduce_where(evaluation, is_reduced);
}

static void reduce_to_shape(const weft_evaluation *evaluation) {
    reduce_where(evaluation, was_broadcast);
}

static void scan(const weft_evaluation *evaluation) {
    const weft_arguments *arguments = &evaluation->call->arguments;
    const weft_shape *shape = &evaluation->call->inputs[0].shape;
    int axis = weft_dense_axis(shape, weft_arguments_integer(arguments, "axis"));
    bool is_exclusive = weft_arguments_integer(arguments, "exclusive");
    bool is_reversed = weft_arguments_integer(arguments, "reverse");
    int64_t length = shape->rank ? shape->size[axis] : 1, index[WEFT_MAX_RANK] = {0};
    weft_shape lines = *shape;
    lines.size[axis] = 1;
    do {
        weft_fold fold = weft_fold_start(evaluation);
        for (int64_t step = 0; step < length; step++) {
            index[axis] = is_reversed ? length - 1 - step : step;
            int64_t at = weft_dense_place(shape, index);
            weft_fold before = fold;
            weft_fold_add(&fold, at);
            weft_fold_put(is_exclusive ? &before : &fold, at, 1,
                          weft_min(fold.count, MOST_ADDITIONS_IN_A_ROW));
        }
        index[axis] = 0;
    } while (weft_shape_next(&lines, index));
}

const weft_reference weft_reduce_references[] = {
    {"mean", reduce, .folding = WEFT_MEAN},
    {"sum", reduce, .folding = WEFT_SUM},
    {"prod", reduce, .folding = WEFT_PRODUCT},
    {"amax", reduce, .folding = WEFT_LARGEST},
    {"amin", reduce, .folding = WEFT_SMALLEST},
    {"argmax", reduce, .folding = WEFT_PLACE_OF_LARGEST},
    {"sum_to_shape", reduce_to_shape, .folding = WEFT_SUM},
    {"cumsum", scan, .folding = WEFT_SUM},
    {"cumprod", scan, .folding = WEFT_PRODUCT},
    {NULL},
};
