/* The references of grid_sample, deform_sample and roi_align, which interpolate x at positions that
 * another tensor gives. A position is part of an op's definition, and is rounded to a float after
 * each step, as in PyTorch and ONNX Runtime. What follows from it is worked out in double. */
#include "base/integers.h"
#include "reference/dense.h"
#include "reference/evaluation.h"

/* One channel of one batch item. A picture has a depth of 1. */
typedef struct {
    const float *elements;
    int64_t size[3];
} volume;

static volume volume_of(const weft_evaluation *evaluation, int64_t batch, int64_t channel) {
    const weft_shape *x = &evaluation->call->inputs[0].shape;
    int64_t first = (batch * x->size[1] + channel) * weft_shape_product(x, 2, x->rank);
    return (volume){evaluation->numbers[0] + first,
                    {x->rank == 5 ? x->size[2] : 1, x->size[x->rank - 2], x->size[x->rank - 1]}};
}

static double element_of(const volume *x, int64_t depth, int64_t row, int64_t column) {
    return x->elements[(depth * x->size[1] + row) * x->size[2] + column];
}

/* Positions stop at 2^30 on either side, and NaN counts as minus infinity. */
static float limited(float position) {
    return fminf(fmaxf(position, -0x1p30F), 0x1p30F);
}

/* The elements along one axis that an interpolation blends. Those outside x are left out. */
typedef struct {
    int count;
    int64_t index[4];
    double weight[4];
} neighbours;

static const neighbours only_first = {1, {0}, {1}};

static void add_neighbour(neighbours *found, int64_t index, int64_t size, double weight) {
    if (index < 0 || index >= size)
        return;
    found->index[found->count] = index;
    found->weight[found->count++] = weight;
}

/* A sum of weighted elements. A weight's error is absolute, so the bound goes by the elements
 * alone. */
typedef struct {
    double sum, largest, magnitudes;
    int64_t terms;
    bool is_undetermined;
} weighted_sum;

static void add_taps(weighted_sum *total, const volume *x, const neighbours *along) {
    for (int deep = 0; deep < along[0].count; deep++) {
        for (int down = 0; down < along[1].count; down++) {
            for (int right = 0; right < along[2].count; right++) {
                double weight =
                    along[0].weight[deep] * along[1].weight[down] * along[2].weight[right];
                double element = element_of(x, along[0].index[deep], along[1].index[down],
                                            along[2].index[right]);
                total->sum += weight * element;
                if (!(weight * element <= total->largest) && !isnan(total->largest))
                    total->largest = weight * element;
                total->magnitudes += fabs(element);
                total->terms++;
                /* An infinity becomes NaN if its weight is rounded to zero. */
                total->is_undetermined |= isinf(element) && fabs(weight) < 8 * FLT_EPSILON;
            }
        }
    }
}

/* A cubic weight is off by at most 4 ulps of 1 along each axis, and a linear one by less. */
static void put_interpolation(const weft_evaluation *evaluation, int64_t at, const volume *x,
                              const neighbours *along, double factor) {
    weighted_sum total = {0};
    add_taps(&total, x, along);
    double value = total.terms ? total.sum * factor : 0;
    if (total.is_undetermined || (total.terms && !isfinite(factor)))
        weft_put_undetermined(evaluation, at, value);
    else
        weft_put_real(evaluation, at,
                      weft_within_ulps_of(value, 12 + weft_sum_ulps(total.terms),
                                          total.terms ? total.magnitudes * factor : 0));
}

/* Keys's cubic convolution kernel. */
static double cubic_weight(double distance) {
    const double a = -0.75;
    return distance <= 1 ? ((a + 2) * distance - (a + 3)) * distance * distance + 1
                         : ((a * distance - 5 * a) * distance + 8 * a) * distance - 4 * a;
}

/* Folds an index at mirrors on the outer elements' centres, or else on their edges. */
static int64_t reflected(int64_t index, int64_t size, bool aligns_corners) {
    double low = aligns_corners ? 0 : -0.5, span = (double)(size - aligns_corners);
    if (span == 0)
        return 0;
    double along = fmod(fabs((double)index - low), 2 * span);
    return (int64_t)(low + (along <= span ? along : 2 * span - along));
}

static neighbours grid_neighbours(const weft_arguments *arguments, float coordinate, int64_t size) {
    bool aligns_corners = weft_arguments_integer(arguments, "align_corners");
    int64_t mode = weft_arguments_integer(arguments, "mode");
    int64_t padding = weft_arguments_integer(arguments, "padding_mode");
    float from_edge = coordinate + 1;
    float scaled = limited(from_edge * ((float)(size - aligns_corners) / 2));
    float position = aligns_corners ? scaled : scaled - 0.5F;
    int reach = mode == WEFT_GRID_CUBIC ? 2 : mode == WEFT_GRID_LINEAR;
    int64_t first = reach ? (int64_t)floorf(position) + 1 - reach : (int64_t)nearbyintf(position);
    neighbours found = {0};
    for (int64_t index = first; index < first + (reach ? 2 * reach : 1); index++) {
        double distance = fabs((double)index - position);
        add_neighbour(&found,
                      padding == WEFT_GRID_BORDER       ? weft_clamp(index, 0, size - 1)
                      : padding == WEFT_GRID_REFLECTION ? reflected(index, size, aligns_corners)
                                                        : index,
                      size,
                      reach == 2   ? cubic_weight(distance)
                      : reach == 1 ? 1 - distance
                                   : 1);
    }
    return found;
}

static void grid_sample(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    const weft_shape *y = &call->output.shape;
    int axes = y->rank - 2;
    int64_t pixels = weft_shape_product(y, 2, y->rank), channels = y->size[1];
    for (int64_t point = 0; point < y->size[0] * pixels; point++) {
        int64_t batch = point / pixels;
        volume x = volume_of(evaluation, batch, 0);
        neighbours along[3] = {only_first};
        for (int listed = 0; listed < axes; listed++)
            along[2 - listed] =
                grid_neighbours(&call->arguments, evaluation->numbers[1][point * axes + listed],
                                x.size[2 - listed]);
        for (int64_t channel = 0; channel < channels; channel++) {
            x = volume_of(evaluation, batch, channel);
            put_interpolation(evaluation, (batch * channels + channel) * pixels + point % pixels,
                              &x, along, 1);
        }
    }
}

static neighbours linear_neighbours(double position, int64_t size) {
    neighbours found = {0};
    double low = floor(position);
    add_neighbour(&found, (int64_t)low, size, low + 1 - position);
    add_neighbour(&found, (int64_t)low + 1, size, position - low);
    return found;
}

/* y[n, c, i*kh + p, j*kw + q] is element (p, q) of window (i, j), moved by its offset. */
static void put_deformed(const weft_evaluation *evaluation, int64_t at, const int64_t *index) {
    const weft_call *call = evaluation->call;
    const weft_arguments *arguments = &call->arguments;
    const weft_shape *offsets = &call->inputs[1].shape;
    int64_t height = weft_arguments_integer_or(arguments, "kernel", 0, 1);
    int64_t width = weft_arguments_integer_or(arguments, "kernel", 1, 1);
    int64_t groups = offsets->size[1] / (2 * height * width);
    int64_t group = index[1] / (call->output.shape.size[1] / groups);
    int64_t element[] = {index[2] % height, index[3] % width};
    int64_t tap = (group * height + element[0]) * width + element[1];
    int64_t window[] = {index[0], tap, index[2] / height, index[3] / width};
    double factor = call->input_count > 2
                        ? evaluation->numbers[2][weft_dense_place(&call->inputs[2].shape, window)]
                        : 1;
    volume x = volume_of(evaluation, index[0], index[1]);
    neighbours along[3] = {only_first};
    for (int side = 0; side < 2; side++) {
        int64_t unmoved =
            window[2 + side] * weft_arguments_integer_or(arguments, "stride", side, 1) +
            element[side] * weft_arguments_integer_or(arguments, "dilation", side, 1) -
            weft_arguments_integer_or(arguments, "padding", side, 0);
        window[1] = 2 * tap + side;
        float offset = evaluation->numbers[1][weft_dense_place(offsets, window)];
        along[1 + side] = linear_neighbours(limited((float)unmoved + offset), x.size[1 + side]);
    }
    put_interpolation(evaluation, at, &x, along, factor);
}

static void deform_sample(const weft_evaluation *evaluation) {
    int64_t index[WEFT_MAX_RANK] = {0}, at = 0;
    do
        put_deformed(evaluation, at++, index);
    while (weft_shape_next(&evaluation->call->output.shape, index));
}

/* One bin of a box, along one axis. Sample k is at start + (k + 0.5) * step. */
typedef struct {
    double start, step;
    int64_t size, count;
    int64_t first, end; /* the samples outside this range lie outside x */
    /* How far from its place a kernel may put a sample, since it divides twice, to within 2.5 ulps,
     * and rounds four more times. */
    double slack;
    bool is_undetermined; /* a rounding may change the count, or move a sample into or out of x */
} bin_side;

static double position_of(const bin_side *side, int64_t sample) {
    return side->start + ((double)sample + 0.5) * side->step;
}

static bool is_in_reach(const bin_side *side, double position) {
    return position >= -1 && position <= (double)side->size;
}

static float corner_of(const weft_evaluation *evaluation, int64_t box, int number) {
    const weft_arguments *arguments = &evaluation->call->arguments;
    float scale = (float)weft_arguments_list(arguments, "spatial_scale")->values[0];
    float scaled = limited(evaluation->numbers[1][4 * box + number] * scale);
    return weft_arguments_integer(arguments, "aligned") ? scaled - 0.5F : scaled;
}

static bin_side bin_side_of(const weft_evaluation *evaluation, const int64_t *index, int axis) {
    const weft_call *call = evaluation->call;
    float start = corner_of(evaluation, index[0], 3 - axis);
    float extent = corner_of(evaluation, index[0], 5 - axis) - start;
    if (!weft_arguments_integer(&call->arguments, "aligned"))
        extent = fmaxf(extent, 1);
    double length = extent / (double)call->output.shape.size[axis];
    int64_t ratio = weft_arguments_integer(&call->arguments, "sampling_ratio");
    bin_side side = {.start = start + (double)index[axis] * length,
                     .size = call->inputs[0].shape.size[axis],
                     .count = ratio ? ratio : (int64_t)fmax(ceil(length), 0),
                     .slack = 8 * FLT_EPSILON * ((double)fabsf(start) + fabsf(extent))};
    side.step = length / (double)weft_max(side.count, 1);
    side.end = side.count;
    if (!ratio && side.count > 1) {
        side.first = weft_clamp((int64_t)((-2 - side.start) / side.step) - 1, 0, side.count);
        side.end = weft_clamp((int64_t)(((double)side.size + 2 - side.start) / side.step) + 1,
                              side.first, side.count);
    }
    double from_whole = fabs(length - round(length));
    side.is_undetermined =
        side.slack > 0.25 || (!ratio && from_whole > 0 && from_whole < 3 * FLT_EPSILON * length);
    for (int64_t sample = side.first; sample < side.end; sample++)
        side.is_undetermined |= is_in_reach(&side, position_of(&side, sample) - side.slack) !=
                                is_in_reach(&side, position_of(&side, sample) + side.slack);
    return side;
}

/* A position past an outer element's centre takes that element, as both its neighbours. */
static neighbours edge_neighbours(const bin_side *side, double position) {
    position = fmin(fmax(position, 0), (double)side->size - 1);
    int64_t low = (int64_t)position;
    double past = position - (double)low;
    return (neighbours){2, {low, weft_min(low + 1, side->size - 1)}, {1 - past, past}};
}

/* The sum of the magnitudes of the elements that a sample may read, wherever in its slack it is. No
 * weight changes faster than the position does, so this bounds the sample's slope. */
static double magnitudes_near(const volume *x, const bin_side *sides, const double *position) {
    int64_t first[2], last[2];
    for (int axis = 0; axis < 2; axis++) {
        first[axis] = edge_neighbours(&sides[axis], position[axis] - sides[axis].slack).index[0];
        last[axis] = edge_neighbours(&sides[axis], position[axis] + sides[axis].slack).index[1];
    }
    double magnitudes = 0;
    for (int64_t row = first[0]; row <= last[0]; row++)
        for (int64_t column = first[1]; column <= last[1]; column++)
            magnitudes += fabs(element_of(x, 0, row, column));
    return magnitudes;
}

static void put_bin(const weft_evaluation *evaluation, int64_t at, const volume *x,
                    const bin_side *sides) {
    weighted_sum total = {.largest = -INFINITY};
    double nearby = 0, most_nearby = 0;
    for (int64_t down = sides[0].first; down < sides[0].end; down++) {
        for (int64_t right = sides[1].first; right < sides[1].end; right++) {
            double position[] = {position_of(&sides[0], down), position_of(&sides[1], right)};
            if (!is_in_reach(&sides[0], position[0]) || !is_in_reach(&sides[1], position[1]))
                continue;
            add_taps(&total, x,
                     (neighbours[]){only_first, edge_neighbours(&sides[0], position[0]),
                                    edge_neighbours(&sides[1], position[1])});
            double magnitudes = magnitudes_near(x, sides, position);
            nearby += magnitudes;
            most_nearby = fmax(most_nearby, magnitudes);
        }
    }
    double samples = fmax((double)sides[0].count * (double)sides[1].count, 1);
    /* A sample outside x is zero. */
    if ((double)total.terms < 4 * samples && total.largest < 0)
        total.largest = 0;
    bool is_largest = weft_arguments_integer(&evaluation->call->arguments, "mode") == WEFT_ROI_MAX;
    double value = is_largest ? total.largest : total.sum / samples;
    double error = sides[0].slack + sides[1].slack + (8 + weft_sum_ulps(total.terms)) * FLT_EPSILON;
    if (sides[0].is_undetermined || sides[1].is_undetermined || !isfinite(nearby))
        weft_put_undetermined(evaluation, at, value);
    else
        weft_put_real(
            evaluation, at,
            (weft_estimate){value, error * (is_largest ? most_nearby : nearby / samples)});
}

/* A box whose batch index lies outside x gives zeros. */
static void roi_align(const weft_evaluation *evaluation) {
    const weft_shape *y = &evaluation->call->output.shape;
    weft_shape bins = WEFT_SHAPE(y->size[0], 1, y->size[2], y->size[3]);
    int64_t index[WEFT_MAX_RANK] = {0};
    do {
        int64_t batch = weft_get_integer(evaluation, 2, index[0]);
        bin_side sides[] = {bin_side_of(evaluation, index, 2), bin_side_of(evaluation, index, 3)};
        for (int64_t channel = 0; channel < y->size[1]; channel++) {
            int64_t at = weft_dense_place(y, (int64_t[]){index[0], channel, index[2], index[3]});
            if (batch < 0 || batch >= evaluation->call->inputs[0].shape.size[0]) {
                weft_put_real(evaluation, at, weft_exactly(0));
                continue;
            }
            volume x = volume_of(evaluation, batch, channel);
            put_bin(evaluation, at, &x, sides);
        }
    } while (weft_shape_next(&bins, index));
}

const weft_reference weft_warp_references[] = {
    {"grid_sample", grid_sample},
    {"deform_sample", deform_sample},
    {"roi_align", roi_align},
    {NULL},
};
