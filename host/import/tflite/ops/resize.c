/* Ops that change a picture's height and width: pools, resizes and shuffles. */
#include <math.h>

#include "import/tflite/op.h"

enum { N, C, H, W };

typedef struct {
    weft_value *x;
    weft_list size;
    bool aligns_corners, has_half_pixels;
} resizing;

static resizing read_resizing(weft_builder *b, const weft_tflite_call *call) {
    weft_shape size = weft_integers_as_shape(b, weft_tflite_n_integers(b, call, 1, "the size", 2));
    resizing own = {weft_in_nchw(b, call->x), WEFT_LIST((double)size.size[0], (double)size.size[1]),
                    weft_tflite_option(call, "align_corners"),
                    weft_tflite_option(call, "half_pixel_centers")};
    return own;
}

static weft_permuted resize_bilinear(weft_builder *b, const weft_tflite_call *call) {
    resizing own = read_resizing(b, call);
    if (own.aligns_corners && own.has_half_pixels)
        WEFT_MALFORMED(b, "align_corners and half_pixel_centers exclude each other");
    const char *coordinates = own.aligns_corners    ? "align_corners"
                              : own.has_half_pixels ? "half_pixel"
                                                    : "asymmetric";
    weft_value *y =
        WEFT_APPLY(b, "resize", own.x, {"size", own.size}, WEFT_WORD("mode", "bilinear"),
                   WEFT_WORD("coordinates", coordinates));
    return weft_tflite_round_like(b, y, call->x.held);
}

/* TensorFlow Lite works this out in floats, which can fall short of a whole number or a half. */
static int64_t nearest_in_floats(const resizing *own, int64_t from, int64_t to, int64_t place) {
    int corner = own->aligns_corners && to > 1;
    float scale = (float)(from - corner) / (float)(to - corner);
    float source = ((float)place + (own->has_half_pixels ? 0.5F : 0)) * scale;
    return weft_min((int64_t)(own->aligns_corners ? roundf(source) : floorf(source)), from - 1);
}

/* What Weft's resize takes. It too uses floats if there is neither option. */
static int64_t nearest_in_resize(const resizing *own, int64_t from, int64_t to, int64_t place) {
    if (own->aligns_corners)
        return to > 1 ? (2 * place * (from - 1) + to - 1) / (2 * (to - 1)) : 0;
    return own->has_half_pixels ? (2 * place + 1) * from / (2 * to)
                                : nearest_in_floats(own, from, to, place);
}

static weft_value *tabulate_nearest(weft_builder *b, const resizing *own, int side, bool *agrees) {
    int64_t from = weft_sizes(own->x).size[H + side], to = (int64_t)own->size.values[side];
    weft_value *table;
    int32_t *places = weft_tflite_table(b, to, &table);
    for (int64_t place = 0; places && place < to; place++) {
        places[place] = (int32_t)nearest_in_floats(own, from, to, place);
        *agrees &= places[place] == nearest_in_resize(own, from, to, place);
    }
    return table;
}

static weft_permuted resize_nearest(weft_builder *b, const weft_tflite_call *call) {
    resizing own = read_resizing(b, call);
    bool agrees = true;
    weft_value *rows = tabulate_nearest(b, &own, 0, &agrees);
    weft_value *columns = tabulate_nearest(b, &own, 1, &agrees);
    if (!agrees)
        return weft_from_nchw(
            weft_gather_or_zero(b, weft_gather_or_zero(b, own.x, columns, W), rows, H));
    const char *coordinates = own.aligns_corners    ? "align_corners"
                              : own.has_half_pixels ? "tf_half_pixel_for_nn"
                                                    : "asymmetric";
    return weft_from_nchw(
        WEFT_APPLY(b, "resize", own.x, {"size", own.size}, WEFT_WORD("coordinates", coordinates),
                   WEFT_WORD("rounding", own.aligns_corners ? "round_prefer_ceil" : "floor")));
}

#define CORNERS "align_corners:flag half_pixel_centers:flag"

const weft_tflite_op weft_tflite_resize[] = {
    {"RESIZE_BILINEAR", 2, 2, resize_bilinear,
     .options = {15, "old_height:int old_width:int " CORNERS}},
    {"RESIZE_NEAREST_NEIGHBOR", 2, 2, resize_nearest, .options = {74, CORNERS}},
    {NULL},
};
