/* The references of gather_nd and the scatters. A scatter applies its updates one by one, in
 * row-major order. */
#include <string.h>

#include "base/integers.h"
#include "reference/dense.h"
#include "reference/encoding.h"
#include "reference/evaluation.h"

enum { X, INDICES, UPDATES };
enum { OUTSIDE = -1 };

/* Element `at` of the indices, counted from the start of an axis of that size, or OUTSIDE. */
static int64_t index_at(const weft_evaluation *evaluation, int64_t at, int64_t size) {
    int64_t index = weft_get_integer(evaluation, INDICES, at);
    if (index < 0 && weft_arguments_integer(&evaluation->call->arguments, "from_end"))
        index += size;
    return index >= 0 && index < size ? index : OUTSIDE;
}

/* The place in x of element `at` of the slices that the tuples pick, or OUTSIDE. */
static int64_t place_by_tuple(const weft_evaluation *evaluation, int64_t at) {
    const weft_shape *x = &evaluation->call->inputs[X].shape;
    const weft_shape *indices = &evaluation->call->inputs[INDICES].shape;
    int first = (int)weft_arguments_integer(&evaluation->call->arguments, "batch_axes");
    int length = (int)weft_shape_size_from_end(indices, 1);
    int64_t width = weft_shape_product(x, first + length, x->rank), tuple = at / width;
    int64_t slice = tuple / weft_shape_product(indices, first, indices->rank - 1);
    for (int entry = 0; entry < length; entry++) {
        int64_t index = index_at(evaluation, tuple * length + entry, x->size[first + entry]);
        if (index == OUTSIDE)
            return OUTSIDE;
        slice = slice * x->size[first + entry] + index;
    }
    return slice * width + at % width;
}

/* The place in x that element `at` of scatter_elements' updates goes to, or OUTSIDE. */
static int64_t place_by_element(const weft_evaluation *evaluation, int64_t at) {
    const weft_shape *x = &evaluation->call->inputs[X].shape;
    const weft_shape *indices = &evaluation->call->inputs[INDICES].shape;
    int axis = weft_dense_axis(x, weft_arguments_integer(&evaluation->call->arguments, "axis"));
    int64_t index[WEFT_MAX_RANK] = {0}, rest = at;
    for (int other = x->rank - 1; other >= 0; rest /= indices->size[other--])
        index[other] = rest % indices->size[other];
    index[axis] = index_at(evaluation, at, x->size[axis]);
    return index[axis] == OUTSIDE ? OUTSIDE : weft_dense_place(x, index);
}

/* The place in x that element `at` of tensor_scatter's updates goes to, or OUTSIDE. */
static int64_t place_after_start(const weft_evaluation *evaluation, int64_t at) {
    const weft_call *call = evaluation->call;
    const weft_shape *x = &call->inputs[X].shape, *updates = &call->inputs[UPDATES].shape;
    int axis = weft_dense_axis(x, weft_arguments_integer(&call->arguments, "axis"));
    int64_t index[WEFT_MAX_RANK] = {0}, rest = at, size = x->size[axis];
    for (int other = x->rank - 1; other >= 0; rest /= updates->size[other--])
        index[other] = rest % updates->size[other];
    bool has_one_start = weft_shape_count(&call->inputs[INDICES].shape) == 1;
    int64_t start = weft_get_integer(evaluation, INDICES, has_one_start ? 0 : index[0]);
    bool wraps = weft_arguments_integer(&call->arguments, "outside") == 2;
    if (!wraps && (start < -index[axis] || start >= size - index[axis]))
        return OUTSIDE;
    index[axis] = wraps ? (start % size + size + index[axis]) % size : start + index[axis];
    return weft_dense_place(x, index);
}

static void gather_nd(const weft_evaluation *evaluation) {
    const weft_description *x = &evaluation->call->inputs[X];
    weft_any_element zero;
    weft_element_store(x->type, &zero, 0, x->quantization.zero_point);
    for (int64_t at = 0; at < weft_shape_count(&evaluation->call->output.shape); at++) {
        int64_t place = place_by_tuple(evaluation, at);
        weft_put_element(evaluation, at, place == OUTSIDE ? &zero : evaluation->inputs[X],
                         weft_max(place, 0));
    }
}

typedef int64_t place_finder(const weft_evaluation *evaluation, int64_t at);

static void replace(const weft_evaluation *evaluation, place_finder *place_of) {
    const weft_description *updates = &evaluation->call->inputs[UPDATES];
    for (int64_t at = 0; at < weft_shape_count(&evaluation->call->output.shape); at++)
        weft_put_element(evaluation, at, evaluation->inputs[X], at);
    for (int64_t at = 0; at < weft_shape_count(&updates->shape); at++) {
        int64_t place = place_of(evaluation, at);
        if (place != OUTSIDE)
            weft_put_element_of(evaluation, place, updates, evaluation->inputs[UPDATES], at);
    }
}

/* What an element of a reduction has come to so far. */
typedef union {
    weft_estimate real;
    int64_t integer;
} total;

static size_t totals_bytes(const weft_call *call) {
    return (size_t)(call->interpolates ? weft_shape_count(&call->output.shape) : 1) * sizeof(total);
}

/* The order is fixed, and OpenCL rounds each addition and multiplication correctly, so a kernel
 * gets this very float. It may differ only by the denormals that its device flushes to zero. */
static weft_estimate reduce_reals(int64_t reduction, weft_estimate a, float b) {
    float result = reduction == WEFT_SCATTER_ADD   ? (float)a.value + b
                   : reduction == WEFT_SCATTER_MUL ? (float)a.value * b
                   : isnan(a.value) || (reduction == WEFT_SCATTER_MAX ? a.value > b : a.value < b)
                       ? (float)a.value
                       : b;
    double error = a.error + (fpclassify(b) == FP_SUBNORMAL ? FLT_MIN : 0);
    if (reduction == WEFT_SCATTER_MUL && error > 0)
        error = a.error * fabsf(b) + (error - a.error) * fabs(a.value);
    return weft_in_float_range((weft_estimate){result, error});
}

static int64_t reduce_integers(int64_t reduction, int64_t a, int64_t b) {
    switch (reduction) {
    case WEFT_SCATTER_ADD: return (int64_t)((uint64_t)a + (uint64_t)b);
    case WEFT_SCATTER_MUL: return (int64_t)((uint64_t)a * (uint64_t)b);
    case WEFT_SCATTER_MAX: return weft_max(a, b);
    default: return weft_min(a, b);
    }
}

static void reduce(const weft_evaluation *evaluation, place_finder *place_of) {
    const weft_call *call = evaluation->call;
    int64_t reduction = weft_arguments_integer(&call->arguments, "reduction");
    int64_t count = weft_shape_count(&call->output.shape);
    bool is_real = call->domain == WEFT_FLOATING;
    total *totals = evaluation->scratch;
    for (int64_t at = 0; at < count; at++)
        totals[at] = is_real
                         ? (total){weft_in_float_range(weft_exactly(evaluation->numbers[X][at]))}
                         : (total){.integer = weft_get_integer(evaluation, X, at)};
    for (int64_t at = 0; at < weft_shape_count(&call->inputs[UPDATES].shape); at++) {
        int64_t place = place_of(evaluation, at);
        if (place != OUTSIDE && is_real)
            totals[place].real =
                reduce_reals(reduction, totals[place].real, evaluation->numbers[UPDATES][at]);
        else if (place != OUTSIDE)
            totals[place].integer = reduce_integers(reduction, totals[place].integer,
                                                    weft_get_integer(evaluation, UPDATES, at));
    }
    for (int64_t at = 0; at < count; at++) {
        if (is_real)
            weft_put_real(evaluation, at, totals[at].real);
        else
            weft_put_integer(evaluation, at, weft_wrap(call->inputs[X].type, totals[at].integer));
    }
}

static void scatter_nd(const weft_evaluation *evaluation) {
    (evaluation->call->interpolates ? reduce : replace)(evaluation, place_by_tuple);
}

static void scatter_elements(const weft_evaluation *evaluation) {
    (evaluation->call->interpolates ? reduce : replace)(evaluation, place_by_element);
}

static void tensor_scatter(const weft_evaluation *evaluation) {
    replace(evaluation, place_after_start);
}

const weft_reference weft_scatter_references[] = {
    {"gather_nd", gather_nd, .only_moves = true},
    {"scatter_nd", scatter_nd, .only_moves = true, .scratch_bytes = totals_bytes},
    {"scatter_elements", scatter_elements, .only_moves = true, .scratch_bytes = totals_bytes},
    {"tensor_scatter", tensor_scatter, .only_moves = true},
    {NULL},
};
