/* The references of gather and gather_elements, which pick elements of x by a tensor of indices. */
#include <string.h>

#include "reference/dense.h"
#include "reference/encoding.h"
#include "reference/evaluation.h"

static int axis_of(const weft_call *call) {
    return weft_dense_axis(&call->inputs[0].shape,
                           weft_arguments_integer(&call->arguments, "axis"));
}

/* Sets element `at` of the output. `source` is the index into x, except along the indexed axis,
 * which this fills in from element `which` of the indices. An index outside the axis gives zero. */
static void look_up(const weft_evaluation *evaluation, int64_t at, int64_t *source, int64_t which) {
    const weft_description *x = &evaluation->call->inputs[0];
    int axis = axis_of(evaluation->call);
    int64_t index = weft_get_integer(evaluation, 1, which), size = x->shape.size[axis];
    weft_any_element zero;
    weft_element_store(x->type, &zero, 0, x->quantization.zero_point);
    bool counts_from_end = weft_arguments_integer(&evaluation->call->arguments, "from_end");
    source[axis] = index < 0 && counts_from_end ? index + size : index;
    if (source[axis] < 0 || source[axis] >= size)
        weft_put_element(evaluation, at, &zero, 0);
    else
        weft_put_element(evaluation, at, evaluation->inputs[0],
                         weft_dense_place(&x->shape, source));
}

/* y[i..., j..., k...] = x[i..., indices[j...], k...] */
static void gather(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    const weft_shape *indices = &call->inputs[1].shape;
    int axis = axis_of(call);
    int64_t index[WEFT_MAX_RANK] = {0}, source[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        for (int x_axis = 0; x_axis < call->inputs[0].shape.rank; x_axis++)
            if (x_axis != axis)
                source[x_axis] = index[x_axis < axis ? x_axis : x_axis + indices->rank - 1];
        look_up(evaluation, at++, source, weft_dense_place(indices, index + axis));
    } while (weft_shape_next(&call->output.shape, index));
}

/* y[i..., j, k...] = x[i..., indices[i..., j, k...], k...] */
static void gather_elements(const weft_evaluation *evaluation) {
    int64_t index[WEFT_MAX_RANK] = {0}, source[WEFT_MAX_RANK], at = 0;
    do {
        memcpy(source, index, sizeof source);
        look_up(evaluation, at, source, at);
        at++;
    } while (weft_shape_next(&evaluation->call->output.shape, index));
}

const weft_reference weft_index_references[] = {
    {"gather", gather, .only_moves = true},
    {"gather_elements", gather_elements, .only_moves = true},
    {NULL},
};
