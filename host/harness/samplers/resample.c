/* Draws random input shapes and parameters (a weft_sample) for concat, pad, resize and the pool's
 * gradient. */
#include "harness/samplers/draw.h"

/* Sometimes there are more inputs than two launches take, and some of them may be empty. */
void weft_sample_concat(weft_random *random, weft_sample *sample) {
    int64_t count = weft_random_between(random, 1, weft_random_one_in(random, 3) ? 12 : 3);
    weft_shape shape = weft_draw_features(random, 1, WEFT_SAMPLE_ELEMENTS / count);
    weft_draw_emptiness(random, &shape, shape.rank);
    int axis =
        (int)(weft_random_one_in(random, 2) ? weft_min(1, shape.rank - 1)
                                            : weft_random_between(random, 0, shape.rank - 1));
    int64_t longest = 2 * shape.size[axis];
    for (; count > 0; count--) {
        weft_sample_add_input(sample, shape);
        shape.size[axis] = weft_random_between(random, 0, longest);
    }
    weft_sample_add_integer(sample, "axis", weft_draw_signed_axis(random, axis, shape.rank));
}

/* Draws the padding of one side. A negative one is a crop, and is subtracted from `size`. With
 * `is_bounded`, the padding is smaller than the axis, as reflection needs. */
static int64_t draw_pad(weft_random *random, int64_t *size, bool is_bounded) {
    if (*size > 1 && weft_random_one_in(random, 5)) {
        int64_t crop = weft_random_between(random, 1, *size / 2);
        *size -= crop;
        return -crop;
    }
    return weft_random_between(random, 0, is_bounded ? weft_clamp(*size - 1, 0, 5) : 3);
}

void weft_sample_pad(weft_random *random, weft_sample *sample) {
    static const char *const modes[] = {"constant", "constant", "reflect", "replicate"};
    int mode = (int)weft_random_between(random, 0, WEFT_LENGTH(modes) - 1);
    bool is_constant = mode < 2;
    weft_shape shape = weft_draw_features(random, 1, WEFT_SAMPLE_ELEMENTS / 2);
    weft_draw_emptiness(random, &shape, shape.rank);
    weft_sample_add_input(sample, shape);
    int64_t pads[WEFT_MAX_LIST] = {0};
    int count = 0;
    for (int axis = 0; axis < shape.rank; axis++, count += 2) {
        weft_shape widest = shape;
        /* draw_pad() adds at most 5 on each side. */
        widest.size[axis] += 10;
        if (weft_random_one_in(random, 3) || weft_shape_count(&widest) > 2L * WEFT_SAMPLE_ELEMENTS)
            continue;
        int64_t remaining = shape.size[axis];
        pads[count] = draw_pad(random, &remaining, !is_constant);
        pads[count + 1] = draw_pad(random, &remaining, !is_constant);
        shape.size[axis] += pads[count] + pads[count + 1];
    }
    weft_sample_add_list(sample, "pads", pads, count);
    weft_text_add(&sample->arguments, " mode=%s", modes[mode]);
    /* Every type can store a 1, even bool. */
    if (is_constant && weft_random_one_in(random, 2))
        weft_sample_add_integer(sample, "value", 1);
}

/* A new size for an axis: larger or smaller, and often `factor` times the old one. */
static int64_t draw_side(weft_random *random, int64_t size, int64_t factor) {
    switch (weft_random_between(random, 0, 5)) {
    case 0: return weft_random_between(random, 1, weft_min(size, 3));
    case 1: return weft_random_between(random, 1, size);
    case 2: return weft_random_between(random, size, 3 * size);
    default: return size * factor;
    }
}

/* Adds an input, and a parameter called `name` with new sizes for its spatial axes. */
static void add_planes(weft_random *random, weft_sample *sample, const char *name) {
    int sides = weft_sample_spatial_axes(sample);
    weft_shape shape = sides == 2 ? weft_draw_features(random, 2, WEFT_SAMPLE_ELEMENTS / 3)
                                  : weft_draw_shape(random, weft_draw_spatial_rank(random, sides),
                                                    WEFT_SAMPLE_ELEMENTS / 9);
    weft_draw_emptiness(random, &shape, shape.rank - sides);
    int64_t factor = weft_random_between(random, 1, 3), size[3];
    for (int side = 0; side < sides; side++)
        size[side] = draw_side(random, shape.size[shape.rank - sides + side], factor);
    weft_sample_add_input(sample, shape);
    weft_sample_add_list(sample, name, size, sides);
}

void weft_sample_resize(weft_random *random, weft_sample *sample) {
    static const char *const coordinates[] = {"half_pixel", "pytorch_half_pixel", "align_corners",
                                              "asymmetric", "tf_half_pixel_for_nn"};
    static const char *const roundings[] = {"floor", "ceil", "round_prefer_floor",
                                            "round_prefer_ceil"};
    add_planes(random, sample, "size");
    bool is_bilinear = weft_random_one_in(random, 2), is_onnx = weft_random_one_in(random, 2);
    const char *linear = weft_sample_spatial_axes(sample) == 3 ? "trilinear" : "bilinear";
    weft_text_add(&sample->arguments, " mode=%s", is_bilinear ? linear : "nearest");
    /* The last kind of coordinates is drawn only for nearest. */
    int last = WEFT_LENGTH(coordinates) - (is_bilinear ? 2 : 1);
    if (is_onnx)
        weft_text_add(&sample->arguments, " coordinates=%s",
                      coordinates[weft_random_between(random, 0, last)]);
    if (is_onnx && !is_bilinear)
        weft_text_add(&sample->arguments, " rounding=%s",
                      roundings[weft_random_between(random, 0, WEFT_LENGTH(roundings) - 1)]);
    if (!is_onnx && is_bilinear && weft_random_one_in(random, 2))
        weft_sample_add_integer(sample, "align_corners", 1);
}

void weft_sample_pool_gradient(weft_random *random, weft_sample *sample) {
    add_planes(random, sample, "input_size");
}
