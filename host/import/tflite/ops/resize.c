/* Bilinear and nearest-neighbour resizing. A tensor's `held` is the net's value for it, whose axis
 * k is the model's axis `order.axes[k]`. */
#include <math.h>

#include "import/tflite/op.h"

enum { N, C, H, W };

/* A node's input in N,C,H,W, the result's height and width, and its options. */
typedef struct {
    weft_value *x;
    weft_list size;
    bool aligns_corners, has_half_pixels;
} resizing;

static resizing read_resizing(weft_builder *b, const weft_tflite_call *call) {
    weft_shape size = weft_integers_as_shape(b, weft_tflite_n_integers(b, call, 1, "the size", 2));
    resizing how = {weft_in_nchw(b, call->x), WEFT_LIST((double)size.size[0], (double)size.size[1]),
                    weft_tflite_option(call, "align_corners"),
                    weft_tflite_option(call, "half_pixel_centers")};
    return how;
}

static weft_permuted resize_bilinear(weft_builder *b, const weft_tflite_call *call) {
    resizing how = read_resizing(b, call);
    if (how.aligns_corners && how.has_half_pixels)
        WEFT_MALFORMED(b, "align_corners and half_pixel_centers exclude each other");
    const char *coordinates = how.aligns_corners    ? "align_corners"
                              : how.has_half_pixels ? "half_pixel"
                                                    : "asymmetric";
    weft_value *y =
        WEFT_APPLY(b, "resize", how.x, {"size", how.size}, WEFT_WORD("mode", "bilinear"),
                   WEFT_WORD("coordinates", coordinates));
    return weft_tflite_round_like(b, y, call->x.held);
}

/* The input's index that TensorFlow Lite reads for a position of the result. It computes in floats,
 * which can fall just short of a whole number or a half. */
static int64_t nearest_in_floats(const resizing *how, int64_t from, int64_t to, int64_t position) {
    int corner = how->aligns_corners && to > 1;
    float scale = (float)(from - corner) / (float)(to - corner);
    float source = ((float)position + (how->has_half_pixels ? 0.5F : 0)) * scale;
    return weft_min((int64_t)(how->aligns_corners ? roundf(source) : floorf(source)), from - 1);
}

/* The index that Weft's `resize` reads. It is exact with either option, and else in floats too. */
static int64_t nearest_in_resize(const resizing *how, int64_t from, int64_t to, int64_t position) {
    if (how->aligns_corners)
        return to > 1 ? (2 * position * (from - 1) + to - 1) / (2 * (to - 1)) : 0;
    return how->has_half_pixels ? (2 * position + 1) * from / (2 * to)
                                : nearest_in_floats(how, from, to, position);
}

/* The table of TensorFlow Lite's indices for the height (side 0) or the width (side 1). Clears
 * `agrees` if Weft's `resize` would read any other. */
static weft_value *tabulate_nearest(weft_builder *b, const resizing *how, int side, bool *agrees) {
    int64_t from = weft_sizes(how->x).size[H + side], to = (int64_t)how->size.values[side];
    weft_value *table;
    int32_t *indices = weft_tflite_table(b, to, &table);
    for (int64_t position = 0; indices && position < to; position++) {
        indices[position] = (int32_t)nearest_in_floats(how, from, to, position);
        *agrees &= indices[position] == nearest_in_resize(how, from, to, position);
    }
    return table;
}

/* Uses Weft's `resize` if it reads the same elements as TensorFlow Lite, and else two gathers. */
static weft_permuted resize_nearest(weft_builder *b, const weft_tflite_call *call) {
    resizing how = read_resizing(b, call);
    bool agrees = true;
    weft_value *rows = tabulate_nearest(b, &how, 0, &agrees);
    weft_value *columns = tabulate_nearest(b, &how, 1, &agrees);
    if (!agrees)
        return weft_from_nchw(
            weft_gather_or_zero(b, weft_gather_or_zero(b, how.x, columns, W), rows, H));
    const char *coordinates = how.aligns_corners    ? "align_corners"
                              : how.has_half_pixels ? "tf_half_pixel_for_nn"
                                                    : "asymmetric";
    return weft_from_nchw(
        WEFT_APPLY(b, "resize", how.x, {"size", how.size}, WEFT_WORD("coordinates", coordinates),
                   WEFT_WORD("rounding", how.aligns_corners ? "round_prefer_ceil" : "floor")));
}

#define CORNERS "align_corners:flag half_pixel_centers:flag"

/* Name, fewest and most inputs, translation, target_op, options as {their table's number in the
 * schema's BuiltinOptions, its fields}, and which inputs are dequantized first. */
const weft_tflite_op weft_tflite_resize[] = {
    {"RESIZE_BILINEAR", 2, 2, resize_bilinear,
     .options = {15, "old_height:int old_width:int " CORNERS}},
    {"RESIZE_NEAREST_NEIGHBOR", 2, 2, resize_nearest, .options = {74, CORNERS}},
    {NULL},
};
