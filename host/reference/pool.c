/* The references of the pools, where each result folds (averages, or takes the largest of) a window
 * of the last two or three axes, and of the gradient of an adaptive average pool. */
#include "base/integers.h"
#include "reference/fold.h"

/* The depth, the height or the width. An adaptive pool has only the two sizes. */
typedef struct {
    int64_t input_size, output_size;
    int64_t kernel, stride, dilation, before, after;
    bool counts_padding;
} pooled_axis;

/* The indices of one window along an axis that lie inside the input. */
typedef struct {
    int64_t start, stop, step;
    int64_t divisor; /* this axis's factor of what an average divides by */
} span;

typedef span span_rule(const pooled_axis *axis, int64_t position);

/* The pool's lists have a number for each pooled axis. */
static int count_pooled_axes(const weft_call *call) {
    return weft_arguments_list(&call->arguments, "kernel")->count +
           weft_arguments_list(&call->arguments, "size")->count;
}

/* The width is 1 from the end. An image is taken as a volume of depth 1. */
static pooled_axis describe_axis(const weft_call *call, int from_end) {
    const weft_arguments *arguments = &call->arguments;
    int axis = call->output.shape.rank - from_end, which = count_pooled_axes(call) - from_end;
    if (which < 0)
        return (pooled_axis){1, 1, .kernel = 1, .stride = 1, .dilation = 1};
    int64_t kernel = weft_arguments_integer_or(arguments, "kernel", which, 0);
    return (pooled_axis){
        .input_size = call->inputs[0].shape.size[axis],
        .output_size = call->output.shape.size[axis],
        .kernel = kernel,
        .stride = weft_arguments_integer_or(arguments, "stride", which, kernel),
        .dilation = weft_arguments_integer_or(arguments, "dilation", which, 1),
        .before = weft_arguments_integer_or(arguments, "padding", which, 0),
        .after =
            weft_arguments_integer_or(arguments, "padding", which + count_pooled_axes(call), 0),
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

/* The output's element `at`. */
static void pool_window(const weft_evaluation *evaluation, span_rule *span_at, int64_t at,
                        const pooled_axis *depth, const pooled_axis *height,
                        const pooled_axis *width) {
    int64_t line = at / width->output_size, image = line / height->output_size;
    span planes = span_at(depth, image % depth->output_size);
    span rows = span_at(height, line % height->output_size);
    span columns = span_at(width, at % width->output_size);
    int64_t first_plane = image / depth->output_size * depth->input_size;
    weft_fold fold = weft_fold_start(evaluation);
    for (int64_t plane = planes.start; plane < planes.stop; plane += planes.step) {
        int64_t first_row = (first_plane + plane) * height->input_size;
        for (int64_t row = rows.start; row < rows.stop; row += rows.step)
            for (int64_t column = columns.start; column < columns.stop; column += columns.step)
                weft_fold_add(&fold, (first_row + row) * width->input_size + column);
    }
    weft_fold_put(&fold, at, planes.divisor * rows.divisor * columns.divisor, fold.count);
}

static void pool(const weft_evaluation *evaluation, span_rule *span_at) {
    const weft_call *call = evaluation->call;
    pooled_axis depth = describe_axis(call, 3), height = describe_axis(call, 2),
                width = describe_axis(call, 1);
    for (int64_t at = 0, count = weft_shape_count(&call->output.shape); at < count; at++)
        pool_window(evaluation, span_at, at, &depth, &height, &width);
}

static void adaptive(const weft_evaluation *evaluation) {
    pool(evaluation, adaptive_span);
}

static void sliding(const weft_evaluation *evaluation) {
    pool(evaluation, sliding_span);
}

/* The range of the windows that cover the input's index `place`. */
static span windows_over(const pooled_axis *axis, int64_t place) {
    span windows = {0, 0, 1};
    while (windows.start < axis->output_size && adaptive_span(axis, windows.start).stop <= place)
        windows.start++;
    windows.stop = windows.start;
    while (windows.stop < axis->output_size && adaptive_span(axis, windows.stop).start <= place)
        windows.stop++;
    return windows;
}

/* One element of the gradient: its share of each window that covers it. Kernels sum with
 * compensation, so their error stops growing with the length. The 3 further ulps are for a second
 * division: a share is divided by the window's height and by its width. */
static weft_estimate sum_of_shares(const float *grad, const pooled_axis *height,
                                   const pooled_axis *width, span rows, span columns) {
    double sum = 0, magnitudes = 0;
    int64_t count = 0;
    for (int64_t row = rows.start; row < rows.stop; row++) {
        for (int64_t column = columns.start; column < columns.stop; column++, count++) {
            int64_t area =
                adaptive_span(height, row).divisor * adaptive_span(width, column).divisor;
            double share = grad[row * width->output_size + column] / (double)area;
            sum += share;
            magnitudes += fabs(share);
        }
    }
    return weft_within_ulps_of(sum, weft_sum_ulps(weft_min(count, 64)) + 3, magnitudes);
}

/* This op's input has the shape of the pool's output, and its output the shape of the pool's
 * input. */
static void adaptive_backward(const weft_evaluation *evaluation) {
    const weft_shape *pooled = &evaluation->call->inputs[0].shape;
    const weft_shape *shape = &evaluation->call->output.shape;
    int last = shape->rank - 1;
    pooled_axis height = {shape->size[last - 1], pooled->size[last - 1]};
    pooled_axis width = {shape->size[last], pooled->size[last]};
    for (int64_t plane = 0, at = 0; plane < weft_shape_product(shape, 0, last - 1); plane++) {
        const float *grad = &evaluation->numbers[0][plane * height.output_size * width.output_size];
        for (int64_t row = 0; row < height.input_size; row++) {
            span rows = windows_over(&height, row);
            for (int64_t column = 0; column < width.input_size; column++)
                weft_put_real(
                    evaluation, at++,
                    sum_of_shares(grad, &height, &width, rows, windows_over(&width, column)));
        }
    }
}

const weft_reference weft_pool_references[] = {
    {"adaptive_avg_pool2d", adaptive, .folding = WEFT_MEAN},
    {"adaptive_max_pool2d", adaptive, .folding = WEFT_LARGEST},
    {"avg_pool2d", sliding, .folding = WEFT_MEAN},
    {"max_pool2d", sliding, .folding = WEFT_LARGEST},
    {"adaptive_avg_pool3d", adaptive, .folding = WEFT_MEAN},
    {"adaptive_max_pool3d", adaptive, .folding = WEFT_LARGEST},
    {"avg_pool3d", sliding, .folding = WEFT_MEAN},
    {"max_pool3d", sliding, .folding = WEFT_LARGEST},
    {"adaptive_avg_pool2d_backward", adaptive_backward},
    {NULL},
};
