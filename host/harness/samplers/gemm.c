/* Draws random input shapes and parameters (a weft_sample) for matrix products and convolutions. */
#include "harness/samplers/draw.h"

void weft_sample_linear(weft_random *random, weft_sample *sample) {
    int leading_axes = weft_random_one_in(random, 2) ? 1 : weft_draw_rank(random, 1) - 1;
    weft_shape weight = weft_draw_shape(random, 2, WEFT_SAMPLE_ELEMENTS);
    int64_t most_rows = WEFT_SAMPLE_ELEMENTS / weft_max(weight.size[0], weight.size[1]);
    weft_shape x = weft_draw_shape(random, leading_axes, weft_min(most_rows, 300));
    weft_draw_emptiness(random, &weight, 2);
    weft_draw_emptiness(random, &x, leading_axes);
    weft_shape_append(&x, weight.size[1]);
    weft_sample_add_input(sample, x);
    weft_sample_add_input(sample, weight);
    if (!weft_random_one_in(random, 3))
        weft_sample_add_input(sample, WEFT_SHAPE(weight.size[0]));
}

/* A shape that broadcasts to the batch's, followed by the two axes of a matrix. */
static weft_shape draw_matrices(weft_random *random, const weft_shape *batch, int64_t rows,
                                int64_t columns) {
    weft_shape shape = WEFT_SCALAR;
    int first =
        weft_random_one_in(random, 3) ? (int)weft_random_between(random, 0, batch->rank) : 0;
    for (int axis = first; axis < batch->rank; axis++)
        weft_shape_append(&shape, weft_random_one_in(random, 4) ? 1 : batch->size[axis]);
    weft_shape_append(&shape, rows);
    weft_shape_append(&shape, columns);
    return shape;
}

void weft_sample_matmul(weft_random *random, weft_sample *sample) {
    int64_t rows = weft_draw_size(random), columns = weft_draw_size(random);
    int64_t depth = weft_random_one_in(random, 25) ? 0 : weft_draw_size(random);
    int64_t longest = weft_max(weft_max(rows, columns), depth);
    int batch_rank = weft_random_one_in(random, 3) ? 0 : weft_draw_rank(random, 3) - 2;
    weft_shape batch =
        weft_draw_shape(random, batch_rank, weft_min(WEFT_SAMPLE_ELEMENTS / longest / longest, 40));
    weft_draw_emptiness(random, &batch, batch_rank);
    weft_shape a = draw_matrices(random, &batch, rows, depth);
    weft_shape b = draw_matrices(random, &batch, depth, columns);
    weft_sample_add_input(sample, weft_random_one_in(random, 8) ? WEFT_SHAPE(depth) : a);
    weft_sample_add_input(sample, weft_random_one_in(random, 8) ? WEFT_SHAPE(depth) : b);
}

typedef struct {
    int64_t groups, inputs, outputs; /* `inputs` and `outputs` count the channels of one group */
    int sides;                       /* the spatial axes: 2 or 3 */
    /* Each has a number for each side. The padding has all those before, then all those after. */
    int64_t taps[3], stride[3], dilation[3], padding[6];
} layer;

static int64_t draw_channels(weft_random *random) {
    if (weft_random_one_in(random, 2))
        return weft_draw_awkward_channels(random);
    return weft_min(weft_draw_size(random), 100);
}

/* Depthwise, pointwise and 3x3 layers have variants of their own, so they come up often. */
static layer draw_layer(weft_random *random, int sides) {
    enum { DEPTHWISE, POINTWISE, THREE_BY_THREE, GROUPED, ANY };
    int64_t kind = weft_random_between(random, DEPTHWISE, ANY);
    layer drawn = {1, draw_channels(random), draw_channels(random)};
    if (kind == DEPTHWISE)
        drawn = (layer){drawn.inputs, 1, weft_random_one_in(random, 4) ? 3 : 1};
    if (kind == GROUPED)
        drawn = (layer){weft_random_between(random, 2, 4), drawn.inputs % 40 + 1,
                        drawn.outputs % 40 + 1};
    drawn.sides = sides;
    int64_t widest = sides == 2 ? 7 : 5;
    weft_draw_numbers(random,
                      kind == POINTWISE               ? 1
                      : weft_random_one_in(random, 4) ? widest
                                                      : 3,
                      drawn.taps, sides);
    weft_draw_numbers(random, kind == THREE_BY_THREE || weft_random_one_in(random, 2) ? 1 : 3,
                      drawn.stride, sides);
    weft_draw_numbers(random, weft_random_one_in(random, 3) ? 3 : 1, drawn.dilation, sides);
    if (kind == THREE_BY_THREE)
        drawn.taps[sides - 2] = drawn.taps[sides - 1] = 3;
    /* A pointwise layer is padded one time in five, and any other four times in five. */
    bool is_padded = weft_random_one_in(random, 5) == (kind == POINTWISE);
    bool is_uneven = weft_random_one_in(random, 3);
    for (int side = 0; side < 2 * sides && is_padded; side++)
        drawn.padding[side] = side < sides || is_uneven ? weft_random_between(random, 0, 3)
                                                        : drawn.padding[side - sides];
    return drawn;
}

/* The size of the dilated window along one side. */
static int64_t extent_of(const layer *drawn, int side) {
    return (drawn->taps[side] - 1) * drawn->dilation[side] + 1;
}

/* An input shape that is small enough for the reference to take a few milliseconds. */
static weft_shape draw_input_shape(weft_random *random, const layer *drawn) {
    const int64_t most_terms = 8000000;
    int64_t channels = drawn->groups * weft_max(drawn->inputs, drawn->outputs);
    int64_t terms = drawn->groups * drawn->inputs * drawn->outputs;
    for (int side = 0; side < drawn->sides; side++)
        terms *= drawn->taps[side];
    weft_shape pixels = weft_draw_shape(
        random, 1 + drawn->sides, weft_min(WEFT_SAMPLE_ELEMENTS / channels, most_terms / terms));
    weft_draw_emptiness(random, &pixels, 1);
    int64_t inputs = drawn->groups * drawn->inputs;
    weft_shape x =
        weft_random_one_in(random, 10) ? WEFT_SHAPE(inputs) : WEFT_SHAPE(pixels.size[0], inputs);
    for (int side = 0; side < drawn->sides; side++)
        weft_shape_append(&x, pixels.size[1 + side]);
    return x;
}

/* An upper bound on the elements of the input or the output, with padding and windows added. */
static int64_t elements_of(const layer *drawn, const weft_shape *x) {
    int64_t count = weft_shape_product(x, 0, x->rank - 1 - drawn->sides) * drawn->groups *
                    weft_max(drawn->inputs, drawn->outputs);
    for (int side = 0; side < drawn->sides; side++)
        count *= x->size[x->rank - drawn->sides + side] + drawn->padding[side] +
                 drawn->padding[side + drawn->sides] + extent_of(drawn, side) +
                 2 * (drawn->stride[side] - 1);
    return count;
}

static layer draw_layer_and_input(weft_random *random, int sides, weft_shape *x) {
    const int64_t most_elements = 250000;
    layer drawn;
    do {
        drawn = draw_layer(random, sides);
        *x = draw_input_shape(random, &drawn);
    } while (elements_of(&drawn, x) > most_elements);
    return drawn;
}

static void add_layer(weft_random *random, const layer *drawn, weft_shape x, weft_shape weight,
                      weft_sample *sample) {
    for (int side = 0; side < drawn->sides; side++)
        weft_shape_append(&weight, drawn->taps[side]);
    weft_sample_add_input(sample, x);
    weft_sample_add_input(sample, weight);
    if (!weft_random_one_in(random, 3))
        weft_sample_add_input(sample, WEFT_SHAPE(drawn->groups * drawn->outputs));
    weft_sample_add_by_axis(sample, "stride", drawn->stride);
    weft_sample_add_list(sample, "padding", drawn->padding, 2 * drawn->sides);
    weft_sample_add_by_axis(sample, "dilation", drawn->dilation);
    weft_sample_add_integer(sample, "groups", drawn->groups);
}

/* The input is enlarged where the window would not fit it once. */
void weft_sample_conv(weft_random *random, weft_sample *sample) {
    weft_shape x;
    layer drawn = draw_layer_and_input(random, weft_sample_spatial_axes(sample), &x);
    for (int side = 0; side < drawn.sides; side++) {
        int64_t *size = &x.size[x.rank - drawn.sides + side];
        *size = weft_max(*size, extent_of(&drawn, side) - drawn.padding[side] -
                                    drawn.padding[side + drawn.sides]);
    }
    add_layer(random, &drawn, x, WEFT_SHAPE(drawn.groups * drawn.outputs, drawn.inputs), sample);
}

/* The input shrinks by the stride, so that the output has about the size that was drawn. It stays
 * large enough for the padding, which is cut off the output, to leave something. */
void weft_sample_conv_transpose(weft_random *random, weft_sample *sample) {
    weft_shape x;
    layer drawn = draw_layer_and_input(random, weft_sample_spatial_axes(sample), &x);
    int64_t extra[3];
    for (int side = 0; side < drawn.sides; side++) {
        int64_t *size = &x.size[x.rank - drawn.sides + side], stride = drawn.stride[side];
        int64_t cut = drawn.padding[side] + drawn.padding[side + drawn.sides];
        *size = weft_max(weft_divide_up(*size, stride), cut / stride + (cut > 0 ? 2 : 0));
        extra[side] = weft_random_between(random, 0, weft_max(stride, drawn.dilation[side]) - 1);
    }
    add_layer(random, &drawn, x, WEFT_SHAPE(drawn.groups * drawn.inputs, drawn.outputs), sample);
    weft_sample_add_by_axis(sample, "output_padding", extra);
}
