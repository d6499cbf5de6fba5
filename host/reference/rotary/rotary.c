/* The reference of rotary_embedding. A row is the elements along x's last axis. */
#include "reference/dense.h"
#include "reference/evaluation.h"

enum { X, COS, SIN, POSITIONS };

static weft_shape rows_of(weft_shape shape) {
    shape.rank--;
    return shape;
}

/* A position outside the tables is an error, after which the results don't count. */
static int64_t table_row_of(const weft_evaluation *evaluation, int64_t row) {
    const weft_description *inputs = evaluation->call->inputs;
    weft_shape rows = rows_of(inputs[X].shape), table_rows = rows_of(inputs[COS].shape);
    if (evaluation->call->input_count <= POSITIONS)
        return weft_dense_broadcast(&table_rows, &rows, row);
    int64_t position = weft_get_integer(evaluation, POSITIONS,
                                        weft_dense_broadcast(&inputs[POSITIONS].shape, &rows, row));
    return position >= 0 && position < table_rows.size[0] ? position : 0;
}

/* Two products and their sum are rounded, each by half an ulp of at most the terms' magnitude. */
static void put_sum(const weft_evaluation *evaluation, int64_t at, double first, double second) {
    double magnitude = fabs(first) + fabs(second);
    if (isfinite(magnitude) && magnitude > FLT_MAX)
        weft_put_undetermined(evaluation, at, first + second);
    else
        weft_put_real(evaluation, at, weft_within_ulps_of(first + second, 2, magnitude));
}

static void rotary_embedding(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    int64_t length = weft_shape_size_from_end(&call->output.shape, 1);
    int64_t columns = weft_shape_size_from_end(&call->inputs[COS].shape, 1);
    int64_t width = weft_arguments_integer(&call->arguments, "width");
    bool is_interleaved = weft_arguments_integer(&call->arguments, "interleaved");
    int64_t pairs = width ? width / 2 : columns;
    for (int64_t row = 0; row < weft_shape_count(&call->output.shape) / length; row++) {
        int64_t start = row * length, table_start = table_row_of(evaluation, row) * columns;
        const float *x = evaluation->numbers[X] + start;
        for (int64_t pair = 0; pair < pairs; pair++) {
            const float *cosines = evaluation->numbers[COS] + table_start;
            const float *sines = evaluation->numbers[SIN] + table_start;
            int64_t a = is_interleaved ? 2 * pair : pair, b = is_interleaved ? a + 1 : a + pairs;
            int64_t for_a = columns == pairs ? pair : a, for_b = columns == pairs ? pair : b;
            put_sum(evaluation, start + a, (double)x[a] * cosines[for_a],
                    (double)-x[b] * sines[for_a]);
            put_sum(evaluation, start + b, (double)x[b] * cosines[for_b],
                    (double)x[a] * sines[for_b]);
        }
        for (int64_t rest = 2 * pairs; rest < length; rest++)
            weft_put_real(evaluation, start + rest, weft_exactly(x[rest]));
    }
}

const weft_reference weft_rotary_references[] = {
    {"rotary_embedding", rotary_embedding},
    {NULL},
};
