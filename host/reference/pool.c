/* The pools: each result folds a window of the last two axes. */
#include "base/integers.h"
#include "reference/fold.h"

/* The height or the width. An adaptive pool has only the two sizes. */
typedef struct {
    int64_t input_size, output_size;
    int64_t kernel, stride, dilation, before, after;
    bool counts_padding;
} pooled_axis;

/* The places of one window along an axis that lie inside the input. */
typedef struct {
    int64_t start, stop, step;
    int64_t divisor; /* this axis's factor of what an average divides by */
} span;

typedef span span_rule(const pooled_axis *axis, int64_t position);

static pooled_axis describe_axis(const weft_call *call, int which) {
    const weft_arguments *arguments = &call->arguments;
    int axis = call->output.shape.rank - 2 + which;
    int64_t kernel = weft_arguments_integer_or(arguments, "kernel", which, 0);
    return (pooled_axis){
        .input_size = call->inputs[0].shape.size[axis],
        .output_size = call->output.shape.size[axis],
        .kernel = kernel,
        .stride = weft_arguments_integer_or(arguments, "stride", which, kernel),
        .dilation = weft_arguments_integer_or(arguments, "dilation", which, 1),
        .before = weft_arguments_integer_or(arguments, "padding", which, 0),
        .after = weft_arguments_integer_or(arguments, "padding", which + 2, 0),
        .counts_padding = weft_arguments_integer(arguments, "count_include_pad"),
    };
}

/* From floor(i * in / out) up to ceil((i + 1) * in / out). */
static span adaptive_span(const pooled_axis *axis, int64_t position) {
    int64_t start = position * axis->input_size / axis->output_size;
    int64_t stop = weft_divide_up((position + 1) * axis->input_size, axis->output_size);
    return (span){start, stop, 1, stop - start};
}

/* With ceil_mode a window may reach past the padding too, and that part never counts. */
static span sliding_span(const pooled_axis *axis, int64_t position) {
    int64_t start = position * axis->stride - axis->before;
    int64_t stop = start + (axis->kernel - 1) * axis->dilation + 1;
    int64_t padded_length = weft_min(stop, axis->input_size + axis->after) - start;
    if (start < 0)
        start += weft_round_up(-start, axis->dilation);
    stop = weft_min(stop, axis->input_size);
    return (span){start, stop, axis->dilation, axis->counts_padding ? padded_length : stop - start};
}

static void pool_window(const weft_evaluation *evaluation, int64_t at, int64_t first, int64_t width,
                        span rows, span columns) {
    weft_fold fold = weft_fold_start(evaluation);
    for (int64_t row = rows.start; row < rows.stop; row += rows.step)
        for (int64_t column = columns.start; column < columns.stop; column += columns.step)
            weft_fold_add(&fold, first + row * width + column);
    weft_fold_put(&fold, at, rows.divisor * columns.divisor, fold.count);
}

static void pool(const weft_evaluation *evaluation, span_rule *span_at) {
    const weft_call *call = evaluation->call;
    pooled_axis height = describe_axis(call, 0), width = describe_axis(call, 1);
    int64_t planes = weft_shape_product(&call->output.shape, 0, call->output.shape.rank - 2);
    for (int64_t plane = 0, at = 0; plane < planes; plane++) {
        int64_t first = plane * height.input_size * width.input_size;
        for (int64_t row = 0; row < height.output_size; row++)
            for (int64_t column = 0; column < width.output_size; column++)
                pool_window(evaluation, at++, first, width.input_size, span_at(&height, row),
                            span_at(&width, column));
    }
}

static void adaptive(const weft_evaluation *evaluation) {
    pool(evaluation, adaptive_span);
}

static void sliding(const weft_evaluation *evaluation) {
    pool(evaluation, sliding_span);
}

const weft_reference weft_pool_references[] = {
    {"adaptive_avg_pool2d", adaptive, .folding = WEFT_MEAN},
    {"adaptive_max_pool2d", adaptive, .folding = WEFT_LARGEST},
    {"avg_pool2d", sliding, .folding = WEFT_MEAN},
    {"max_pool2d", sliding, .folding = WEFT_LARGEST},
    {NULL},
};
