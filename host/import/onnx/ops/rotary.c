/* The two ops called RotaryEmbedding: ONNX's, and ONNX Runtime's, which orders its inputs
 * otherwise. Both take x as B,H,L,D, or as B,L,H*D. */
#include <inttypes.h>

#include "import/onnx/op.h"

/* Inserts the axis of heads, with size 1, into positions (B,L) or a table (B,L,columns), so that
 * they broadcast to x once that has its heads apart. */
static weft_value *for_all_heads(weft_builder *b, const weft_onnx_call *call,
                                 weft_value *by_token) {
    weft_shape given = weft_sizes(by_token), shape = {0};
    int heads_axis = weft_rank(call->x) == 4 ? 1 : 2;
    for (int axis = 0; axis < given.rank; axis++) {
        weft_shape_append(&shape, given.size[axis]);
        if (axis + 1 == heads_axis)
            weft_shape_append(&shape, 1);
    }
    return weft_as_shape(b, by_token, shape);
}

/* `head_size` is for an x of three axes whose node does not give the number of heads, or else 0. */
static weft_value *rotate(weft_builder *b, const weft_onnx_call *call, weft_value *cosines,
                          weft_value *sines, weft_value *positions, int64_t head_size) {
    weft_shape x = weft_sizes(call->x), by_head = x;
    if (x.rank != 3 && x.rank != 4)
        return WEFT_MALFORMED(b, "x is %s, and must have 3 or 4 axes", weft_shape_text(&x).text);
    if (x.rank == 3) {
        int64_t heads = weft_onnx_integer(call, "num_heads", 0);
        heads = heads == 0 && head_size > 0 ? x.size[2] / head_size : heads;
        if (heads < 1 || x.size[2] % heads != 0)
            return WEFT_MALFORMED(b, "%" PRId64 " features don't make %" PRId64 " heads", x.size[2],
                                  heads);
        by_head = WEFT_SHAPE(x.size[0], x.size[1], heads, x.size[2] / heads);
    }
    int64_t width = weft_onnx_integer(call, "rotary_embedding_dim", 0);
    width = width ? width : by_head.size[3];
    if (weft_rank(cosines) != (positions ? 2 : 3) || weft_rank(sines) != weft_rank(cosines) ||
        2 * weft_shape_size_from_end(weft_shape_of(cosines), 1) != width)
        return WEFT_MALFORMED(b,
                              "the caches are %s and %s, and need %d axes, and a column for each "
                              "pair of the %" PRId64 " rotated elements",
                              weft_shape_text(weft_shape_of(cosines)).text,
                              weft_shape_text(weft_shape_of(sines)).text, positions ? 2 : 3, width);
    int64_t tokens = weft_shape_size_from_end(&x, 2);
    if (positions && (weft_rank(positions) != 2 || weft_sizes(positions).size[1] != tokens))
        return WEFT_MALFORMED(b, "the positions are %s, and must be batch x %" PRId64 " tokens",
                              weft_shape_text(weft_shape_of(positions)).text, tokens);
    weft_value *inputs[] = {weft_as_shape(b, call->x, by_head),
                            positions ? cosines : for_all_heads(b, call, cosines),
                            positions ? sines : for_all_heads(b, call, sines),
                            positions ? for_all_heads(b, call, positions) : NULL};
    bool is_interleaved = weft_onnx_integer(call, "interleaved", 0);
    weft_value *y = weft_build(b, "rotary_embedding", inputs, positions ? 4 : 3,
                               WEFT_ARGUMENTS(WEFT_NUMBERS("interleaved", is_interleaved)), NULL);
    return weft_as_shape(b, y, x);
}

static weft_value *standard_rotary(weft_builder *b, const weft_onnx_call *call) {
    return rotate(b, call, call->inputs[1], call->inputs[2], call->inputs[3], 0);
}

/* Positions that are a single number give the first token's, and the others follow it. */
static weft_value *runtime_rotary(weft_builder *b, const weft_onnx_call *call) {
    weft_value *positions = call->inputs[1], *cosines = call->inputs[2];
    if (weft_onnx_real(call, "scale", 1) != 1)
        return WEFT_LACKING(b, "a scale other than 1");
    if (weft_rank(positions) < 2 && weft_value_count(positions) == 1) {
        weft_type type = weft_value_type(positions);
        int64_t tokens = weft_shape_size_from_end(weft_shape_of(call->x), 2);
        weft_value *steps =
            weft_range(b, weft_scalar(b, type, 0), weft_scalar(b, type, (double)tokens),
                       weft_scalar(b, type, 1), false);
        positions =
            weft_as_shape(b, weft_binary(b, "add", steps, positions), WEFT_SHAPE(1, tokens));
    }
    return rotate(b, call, cosines, call->inputs[3], positions,
                  2 * weft_shape_size_from_end(weft_shape_of(cosines), 1));
}

#define ATTRIBUTES "interleaved:0|1 num_heads:int rotary_embedding_dim:int"

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_rotary[] = {
    {"RotaryEmbedding", 23, 3, 4, standard_rotary, WEFT_ONNX_FLOATS, ATTRIBUTES},
    {"com.microsoft.RotaryEmbedding", 1, 4, 4, runtime_rotary, WEFT_ONNX_FLOATS,
     ATTRIBUTES " scale:float is_packed_batching:0"},
    {NULL},
};
