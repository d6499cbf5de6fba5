/* Ops that change a picture's height and width: pools, resizes and shuffles. */
#include <math.h>

#include "import/tflite/op.h"

enum { N, C, H, W };

static weft_value *pool_of(weft_builder *b, const weft_tflite_call *call, weft_value *x,
                           bool is_last) {
    int64_t height = weft_tflite_option(call, "filter_height");
    int64_t width = weft_tflite_option(call, "filter_width");
    bool averages = strcmp(call->word, "avg_pool2d") == 0;
    const weft_argument *arguments =
        WEFT_ARGUMENTS(WEFT_NUMBERS("kernel", (double)height, (double)width),
                       {"stride", weft_tflite_strides(call)},
                       {"padding", weft_tflite_padding(b, call, weft_sizes(x), height, width)},
                       WEFT_NUMBERS(averages ? "count_include_pad" : NULL, 0));
    return is_last ? weft_tflite_finish(b, call, call->word, &x, 1, arguments)
                   : weft_build(b, call->word, &x, 1, arguments, NULL);
}

/* A blend of integers that have no scale is rounded, where a conversion would truncate it. */
static weft_arranged rounded_like(weft_builder *b, weft_value *y, const weft_value *x) {
    if (y && weft_is_float(y) && !weft_is_float(x) && !weft_has_scale(x))
        y = weft_unary(b, "floor", weft_by_number(b, "add", y, 0.5));
    return weft_from_planes(y);
}

static weft_arranged pool(weft_builder *b, const weft_tflite_call *call) {
    return rounded_like(b, pool_of(b, call, weft_planes(b, call->x), true), call->x.held);
}

static weft_arranged l2_pool(weft_builder *b, const weft_tflite_call *call) {
    weft_value *x = weft_planes(b, call->x);
    weft_value *means = pool_of(b, call, weft_binary(b, "mul", x, x), false);
    return weft_from_planes(weft_tflite_finish(b, call, "sqrt", &means, 1, NULL));
}

typedef struct {
    weft_value *x;
    weft_list size;
    bool aligns_corners, has_half_pixels;
} resizing;

static resizing read_resizing(weft_builder *b, const weft_tflite_call *call) {
    weft_shape size = weft_tflite_shape(b, weft_tflite_exactly(b, call, 1, "the size", 2));
    resizing own = {weft_planes(b, call->x), WEFT_LIST((double)size.size[0], (double)size.size[1]),
                    weft_tflite_option(call, "align_corners"),
                    weft_tflite_option(call, "half_pixel_centers")};
    return own;
}

static weft_arranged resize_bilinear(weft_builder *b, const weft_tflite_call *call) {
    resizing own = read_resizing(b, call);
    if (own.aligns_corners && own.has_half_pixels)
        WEFT_MALFORMED(b, "align_corners and half_pixel_centers exclude each other");
    const char *coordinates = own.aligns_corners    ? "align_corners"
                              : own.has_half_pixels ? "half_pixel"
                                                    : "asymmetric";
    weft_value *y =
        WEFT_APPLY(b, "resize", own.x, {"size", own.size}, WEFT_WORD("mode", "bilinear"),
                   WEFT_WORD("coordinates", coordinates));
    return rounded_like(b, y, call->x.held);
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

static weft_arranged resize_nearest(weft_builder *b, const weft_tflite_call *call) {
    resizing own = read_resizing(b, call);
    bool agrees = true;
    weft_value *rows = tabulate_nearest(b, &own, 0, &agrees);
    weft_value *columns = tabulate_nearest(b, &own, 1, &agrees);
    if (!agrees)
        return weft_from_planes(weft_gathered(b, weft_gathered(b, own.x, columns, W), rows, H));
    const char *coordinates = own.aligns_corners    ? "align_corners"
                              : own.has_half_pixels ? "tf_half_pixel_for_nn"
                                                    : "asymmetric";
    return weft_from_planes(
        WEFT_APPLY(b, "resize", own.x, {"size", own.size}, WEFT_WORD("coordinates", coordinates),
                   WEFT_WORD("rounding", own.aligns_corners ? "round_prefer_ceil" : "floor")));
}

static weft_arranged shuffle_depth(weft_builder *b, const weft_tflite_call *call) {
    return weft_from_planes(
        WEFT_APPLY(b, call->word, weft_planes(b, call->x),
                   WEFT_NUMBERS("block", weft_tflite_real_option(call, "block_size"))));
}

static weft_list list_of(weft_tflite_list given) {
    weft_list list = {0};
    for (; list.count < given.count; list.count++)
        list.values[list.count] = (double)given.values[list.count];
    return list;
}

static weft_arranged shuffle_batch(weft_builder *b, const weft_tflite_call *call) {
    const char *margins = strcmp(call->word, "space_to_batch_nd") == 0 ? "paddings" : "crops";
    weft_tflite_list block = weft_tflite_integers(b, call, 1, "the block");
    int rank = weft_rank(call->x.held);
    if (block.count >= rank)
        return weft_from_ordered(WEFT_MALFORMED(b, "it blocks %d axes of %d", block.count, rank));
    weft_list sides = list_of(weft_tflite_exactly(b, call, 2, margins, 2 * block.count));
    bool is_picture = rank == 4 && block.count == 2;
    weft_order order = is_picture ? WEFT_PLANES_ORDER : WEFT_MODELS_ORDER;
    return (weft_arranged){WEFT_APPLY(b, call->word, weft_rearranged(b, call->x, order),
                                      {"block", list_of(block)}, {margins, sides},
                                      WEFT_NUMBERS("axis", is_picture ? H : 1)),
                           order};
}

#define POOL                                                                                       \
    { 5, WEFT_TFLITE_WINDOW " filter_width:int filter_height:int " WEFT_TFLITE_ACTIVATION }
#define CORNERS "align_corners:flag half_pixel_centers:flag"

const weft_tflite_op weft_tflite_resamplings[] = {
    {"AVERAGE_POOL_2D", 1, 1, pool, "avg_pool2d", POOL},
    {"BATCH_TO_SPACE_ND", 3, 3, shuffle_batch, "batch_to_space_nd"},
    {"DEPTH_TO_SPACE", 1, 1, shuffle_depth, "depth_to_space", {94, "block_size:int"}},
    {"L2_POOL_2D", 1, 1, l2_pool, "avg_pool2d", POOL, WEFT_TFLITE_REALS},
    {"MAX_POOL_2D", 1, 1, pool, "max_pool2d", POOL},
    {"RESIZE_BILINEAR", 2, 2, resize_bilinear,
     .options = {15, "old_height:int old_width:int " CORNERS}},
    {"RESIZE_NEAREST_NEIGHBOR", 2, 2, resize_nearest, .options = {74, CORNERS}},
    {"SPACE_TO_BATCH_ND", 3, 3, shuffle_batch, "space_to_batch_nd"},
    {"SPACE_TO_DEPTH", 1, 1, shuffle_depth, "space_to_depth", {19, "block_size:int"}},
    {NULL},
};
