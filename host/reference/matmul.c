/* The references of linear and matmul. */
#include "reference/dense.h"
#include "reference/dot.h"

/* y[..., n] = bias[n] + the sum over k of x[..., k] * w[n, k] */
static void linear(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    const float *x = evaluation->numbers[0], *w = evaluation->numbers[1];
    int64_t columns = call->inputs[1].shape.size[0], depth = call->inputs[1].shape.size[1];
    for (int64_t at = 0, count = weft_shape_count(&call->output.shape); at < count; at++) {
        int64_t row = at / columns, column = at % columns;
        weft_dot dot = weft_dot_from_bias(evaluation, column);
        for (int64_t k = 0; k < depth; k++)
            weft_dot_add(&dot, x[row * depth + k], w[column * depth + k]);
        weft_put_sum(evaluation, at, column, weft_dot_estimate(evaluation, dot, depth));
    }
}

/* The axes before an operand's matrix. */
static weft_shape batch_of(weft_shape shape) {
    shape.rank = shape.rank > 2 ? shape.rank - 2 : 0;
    return shape;
}

/* The number of the operand's matrix that the output's batch index `index` uses, with
 * broadcasting. */
static int64_t matrix_at(const weft_shape *shape, const weft_shape *batch, const int64_t *index) {
    weft_shape operand_batch = batch_of(*shape);
    return weft_dense_place(&operand_batch, index + batch->rank - operand_batch.rank);
}

static int64_t columns_of(const weft_call *call) {
    const weft_shape *right = &call->inputs[1].shape;
    return right->rank > 1 ? right->size[right->rank - 1] : 1;
}

/* The scratch memory holds the sums of one row of the output. They grow side by side, so that b is
 * read in its memory order. */
static size_t row_bytes(const weft_call *call) {
    return (size_t)columns_of(call) * sizeof(weft_dot);
}

/* y[..., m, n] = the sum over k of a[..., m, k] * b[..., k, n] */
static void matmul(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    const weft_shape *left = &call->inputs[0].shape, *right = &call->inputs[1].shape;
    int64_t depth = left->size[left->rank - 1];
    int64_t rows = left->rank > 1 ? left->size[left->rank - 2] : 1;
    int64_t columns = columns_of(call);
    weft_dot *dots = evaluation->scratch;
    weft_shape batch = call->output.shape;
    batch.rank -= (left->rank > 1) + (right->rank > 1);
    int64_t index[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        const float *a = evaluation->numbers[0] + matrix_at(left, &batch, index) * rows * depth;
        const float *b = evaluation->numbers[1] + matrix_at(right, &batch, index) * depth * columns;
        for (int64_t row = 0; row < rows; row++) {
            memset(dots, 0, row_bytes(call));
            for (int64_t k = 0; k < depth; k++)
                for (int64_t column = 0; column < columns; column++)
                    weft_dot_add(&dots[column], a[row * depth + k], b[k * columns + column]);
            for (int64_t column = 0; column < columns; column++)
                weft_put_sum(evaluation, at++, column,
                             weft_dot_estimate(evaluation, dots[column], depth));
        }
    } while (weft_shape_next(&batch, index));
}

const weft_reference weft_matmul_references[] = {
    {"linear", linear},
    {"matmul", matmul, .scratch_bytes = row_bytes},
    {"dynamic_matmul", matmul, .scratch_bytes = row_bytes},
    {NULL}};
