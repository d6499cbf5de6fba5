/* Takes a tensor's heads apart and joins them again, by view ops, which need no launch. */
#include "import/onnx/ops/attention/heads.h"

#include <inttypes.h>

#include "import/derived.h"

weft_value *weft_swap_heads_and_positions(weft_builder *b, weft_value *x) {
    return WEFT_APPLY(b, "permute", x, WEFT_NUMBERS("axes", 0, 2, 1, 3));
}

weft_value *weft_split_heads(weft_builder *b, weft_value *x, int64_t heads) {
    if (weft_rank(x) != 3 || heads < 1 || weft_size_of(x, 2) % heads != 0)
        return WEFT_MALFORMED(b, "an input of %s is not batch x length x %" PRId64 " heads",
                              weft_shape_text(weft_shape_of(x)).text, heads);
    weft_shape shape =
        WEFT_SHAPE(weft_size_of(x, 0), weft_size_of(x, 1), heads, weft_size_of(x, 2) / heads);
    return weft_swap_heads_and_positions(b, weft_as_shape(b, x, shape));
}

weft_value *weft_join_heads(weft_builder *b, weft_value *x) {
    weft_value *y = weft_swap_heads_and_positions(b, x);
    weft_shape shape = weft_sizes(y);
    return weft_as_shape(
        b, y, WEFT_SHAPE(shape.size[0], shape.size[1], weft_shape_product(&shape, 2, shape.rank)));
}

weft_value *weft_positions_along(weft_builder *b, const weft_value *x, int axis) {
    weft_value *positions;
    int32_t *data = weft_build_zeros(b, WEFT_I32, WEFT_SHAPE(weft_size_of(x, axis)), &positions);
    if (!data)
        return &b->placeholder;
    for (int32_t at = 0; at < weft_value_count(positions); at++)
        data[at] = at;
    return weft_with_open_axes(positions, x->open_axes >> axis & 1);
}

/* The heads of q that share one of k get an axis of their own, along which k broadcasts. */
weft_value *weft_scaled_products(weft_builder *b, weft_value *q, weft_value *k, double scale) {
    weft_shape queries = weft_sizes(q), keys = weft_sizes(k);
    const int64_t *of_q = queries.size, *of_k = keys.size;
    weft_shape grouped =
        WEFT_SHAPE(of_q[0], of_k[1], of_q[1] / weft_max(of_k[1], 1), of_q[2], of_q[3]);
    weft_value *columns = weft_as_shape(b, k, WEFT_SHAPE(of_k[0], of_k[1], 1, of_k[2], of_k[3]));
    columns = WEFT_APPLY(b, "permute", columns, WEFT_NUMBERS("axes", 0, 1, 2, 4, 3));
    weft_value *products =
        weft_build(b, "matmul", (weft_value *[]){weft_as_shape(b, q, grouped), columns}, 2, NULL,
                   WEFT_RESULT(.type = WEFT_F32));
    return weft_as_shape(b, weft_with_scalar(b, "mul", products, scale),
                         WEFT_SHAPE(of_q[0], of_q[1], of_q[2], of_k[2]));
}
