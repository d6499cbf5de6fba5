/* The references of col2im and max_pool_indices, which go through the elements of sliding windows
 * over two or three axes. */
#include <string.h>

#include "base/integers.h"
#include "reference/dense.h"
#include "reference/evaluation.h"

enum { MOST_AXES = 3 };

typedef struct {
    weft_shape plane, kernel;
    int64_t stride[MOST_AXES], dilation[MOST_AXES], before[MOST_AXES], after[MOST_AXES];
} windows;

/* A list that is shorter than the axes repeats. */
static int64_t listed(const weft_call *call, const char *name, int index) {
    const weft_list *list = weft_arguments_list(&call->arguments, name);
    return list->count ? (int64_t)list->values[index % list->count] : 0;
}

/* The windows that slide over a tensor of that shape. */
static windows windows_over(const weft_call *call, const weft_shape *shape) {
    windows found = {0};
    for (int axis = 0; axis < shape->rank - 2; axis++) {
        int64_t kernel = listed(call, "kernel", axis), stride = listed(call, "stride", axis);
        weft_shape_append(&found.plane, shape->size[2 + axis]);
        weft_shape_append(&found.kernel, kernel);
        found.stride[axis] = stride ? stride : kernel;
        found.dilation[axis] = listed(call, "dilation", axis);
        found.before[axis] = listed(call, "padding", axis);
        found.after[axis] = listed(call, "padding", shape->rank - 2 + axis);
    }
    return found;
}

/* Sets the position of a window's element, and returns false if that is in the padding. */
static bool locate(const windows *sliding, const int64_t *window, const int64_t *element,
                   int64_t *position) {
    bool is_inside = true;
    for (int axis = 0; axis < sliding->plane.rank; axis++) {
        position[axis] = window[axis] * sliding->stride[axis] - sliding->before[axis] +
                         element[axis] * sliding->dilation[axis];
        is_inside &= position[axis] >= 0 && position[axis] < sliding->plane.size[axis];
    }
    return is_inside;
}

typedef struct {
    double sum, magnitudes;
    int64_t terms;
} total;

static size_t bytes_of_totals(const weft_call *call) {
    const weft_shape *y = &call->output.shape;
    return sizeof(total) * (size_t)weft_shape_product(y, 2, y->rank);
}

/* Adds one channel's rows to the totals of its plane. Returns the next channel's rows. */
static const float *add_rows(const windows *sliding, const float *rows, total *totals) {
    weft_shape counts = sliding->plane;
    for (int axis = 0; axis < counts.rank; axis++) {
        int64_t room = sliding->before[axis] + counts.size[axis] + sliding->after[axis] -
                       (sliding->kernel.size[axis] - 1) * sliding->dilation[axis] - 1;
        counts.size[axis] = room / weft_max(sliding->stride[axis], 1) + 1;
    }
    int64_t element[WEFT_MAX_RANK] = {0}, position[WEFT_MAX_RANK] = {0};
    do {
        int64_t window[WEFT_MAX_RANK] = {0};
        do {
            double term = *rows++;
            if (!locate(sliding, window, element, position))
                continue;
            total *target = &totals[weft_dense_place(&sliding->plane, position)];
            *target =
                (total){target->sum + term, target->magnitudes + fabs(term), target->terms + 1};
        } while (weft_shape_next(&counts, window));
    } while (weft_shape_next(&sliding->kernel, element));
    return rows;
}

static void col2im(const weft_evaluation *evaluation) {
    const weft_shape *y = &evaluation->call->output.shape;
    windows sliding = windows_over(evaluation->call, y);
    int64_t pixels = weft_shape_count(&sliding.plane);
    const float *rows = evaluation->numbers[0];
    total *totals = evaluation->scratch;
    for (int64_t plane = 0; plane < y->size[0] * y->size[1]; plane++) {
        memset(totals, 0, bytes_of_totals(evaluation->call));
        rows = add_rows(&sliding, rows, totals);
        for (int64_t pixel = 0; pixel < pixels; pixel++)
            weft_put_real(evaluation, plane * pixels + pixel,
                          weft_within_ulps_of(totals[pixel].sum, weft_sum_ulps(totals[pixel].terms),
                                              totals[pixel].magnitudes));
    }
}

static int64_t number_of(const weft_call *call, const windows *sliding, const int64_t *element,
                         const int64_t *position) {
    int64_t numbering = weft_arguments_integer(&call->arguments, "numbering"), number = 0;
    if (numbering == WEFT_IN_WINDOW)
        return weft_dense_place(&sliding->kernel, element);
    if (numbering == WEFT_IN_PLANE)
        return weft_dense_place(&sliding->plane, position);
    for (int axis = sliding->plane.rank - 1; axis >= 0; axis--)
        number = number * sliding->plane.size[axis] + position[axis];
    return number;
}

/* The window's elements that lie inside the plane: how many along each axis, from which on. */
static weft_shape part_inside(const windows *sliding, const int64_t *window, int64_t *first) {
    weft_shape part = sliding->kernel;
    for (int axis = 0; axis < part.rank; axis++) {
        int64_t start = window[axis] * sliding->stride[axis] - sliding->before[axis];
        int64_t room = weft_max(sliding->plane.size[axis] - start, 0);
        int64_t dilation = weft_max(sliding->dilation[axis], 1);
        int64_t end = weft_min(weft_divide_up(room, dilation), part.size[axis]);
        first[axis] = weft_divide_up(weft_max(-start, 0), dilation);
        part.size[axis] = weft_max(end - first[axis], 0);
    }
    return part;
}

/* Compares two elements of x. NaN is larger than any number. */
static bool is_larger(const weft_evaluation *evaluation, int64_t at, int64_t other) {
    if (evaluation->call->domain != WEFT_FLOATING)
        return weft_get_integer(evaluation, 0, at) > weft_get_integer(evaluation, 0, other);
    const float *x = evaluation->numbers[0];
    return x[at] > x[other] || (isnan(x[at]) && !isnan(x[other]));
}

/* `index` is the output's. */
static int64_t find_largest(const weft_evaluation *evaluation, const windows *sliding,
                            const int64_t *index) {
    const weft_call *call = evaluation->call;
    int64_t first[WEFT_MAX_RANK] = {0}, step[WEFT_MAX_RANK] = {0}, element[WEFT_MAX_RANK] = {0};
    int64_t source[WEFT_MAX_RANK] = {index[0], index[1]}, found = -1;
    weft_shape part = part_inside(sliding, index + 2, first);
    int64_t largest_at = 0;
    for (bool is_due = weft_shape_count(&part) > 0; is_due; is_due = weft_shape_next(&part, step)) {
        for (int axis = 0; axis < part.rank; axis++)
            element[axis] = first[axis] + step[axis];
        locate(sliding, index + 2, element, source + 2);
        int64_t at = weft_dense_place(&call->inputs[0].shape, source);
        if (found < 0 || is_larger(evaluation, at, largest_at)) {
            largest_at = at;
            found = number_of(call, sliding, element, source + 2);
        }
    }
    return found;
}

static void max_pool_indices(const weft_evaluation *evaluation) {
    windows sliding = windows_over(evaluation->call, &evaluation->call->inputs[0].shape);
    int64_t index[WEFT_MAX_RANK] = {0}, at = 0;
    do
        weft_put_integer(evaluation, at++, find_largest(evaluation, &sliding, index));
    while (weft_shape_next(&evaluation->call->output.shape, index));
}

const weft_reference weft_window_references[] = {
    {"col2im", col2im, .scratch_bytes = bytes_of_totals},
    {"max_pool_indices", max_pool_indices},
    {NULL},
};
