/* ONNX Runtime's Attention, which also projects its input, and its MultiHeadAttention. Both mask a
 * key by adding mask_filter_value to its score, so a query with no valid key still gives an average
 * of the values. */
#include <float.h>
#include <math.h>

#include "import/onnx/ops/attention/heads.h"

enum { QUERY, KEY, VALUE, PARTS };

typedef struct {
    weft_value *heads[PARTS]; /* as B,H,L,D, with the past */
    int64_t past_length;
    weft_value *padding, *bias; /* as the node has them; either may be NULL */
} layer;

/* The positions of the keys from each sequence's start up to its end are 1 or more, and the others
 * 0 or less. The vector has the ends, and then the starts if it is twice as long. */
static weft_value *within_bounds(weft_builder *b, const layer *l, weft_value *bounds) {
    int64_t batch = weft_size_of(l->heads[QUERY], WEFT_BATCH_AXIS),
            count = weft_value_count(bounds);
    if (count != batch && count != 2 * batch && count != 3 * batch + 2)
        return WEFT_MALFORMED(b, "the mask has %s positions, which don't suit the batch",
                              weft_shape_text(weft_shape_of(bounds)).text);
    weft_value *keys = weft_positions_along(b, l->heads[KEY], WEFT_POSITION_AXIS);
    weft_value *ends = weft_along_axis(b, weft_sliced(b, bounds, 0, 0, batch, 1), 0, 4);
    /* In floats the subtractions can't wrap, and they fuse with what follows. */
    keys = weft_as_type(b, keys, WEFT_F32);
    weft_value *within = weft_binary(b, "sub", weft_as_type(b, ends, WEFT_F32), keys);
    if (count != 2 * batch)
        return within;
    weft_value *starts = weft_along_axis(b, weft_sliced(b, bounds, 0, batch, count, 1), 0, 4);
    weft_value *since = weft_binary(b, "sub", keys, weft_as_type(b, starts, WEFT_F32));
    return weft_binary(b, "minimum", within, weft_with_scalar(b, "add", since, 1));
}

/* The padding mask as whole floats that broadcast to B,H,L,S, and are positive for valid keys. */
static weft_value *validity_of(weft_builder *b, const layer *l) {
    weft_value *mask = l->padding;
    weft_shape shape = weft_sizes(mask);
    if (weft_value_type(mask) != WEFT_I32 || shape.rank < 1 || shape.rank > 4)
        return WEFT_MALFORMED(b, "the mask must be i32, with 1 to 4 axes");
    if (shape.rank == 1)
        return within_bounds(b, l, mask);
    if (shape.rank == 4) { /* it is that of the longest sequence */
        int64_t queries = weft_size_of(l->heads[QUERY], WEFT_POSITION_AXIS);
        mask = weft_sliced(b, mask, 2, l->past_length, l->past_length + queries, 1);
        mask = weft_sliced(b, mask, 3, 0, weft_size_of(l->heads[KEY], WEFT_POSITION_AXIS), 1);
    } else {
        mask = weft_as_shape(b, mask,
                             WEFT_SHAPE(shape.size[0], 1, shape.rank == 3 ? shape.size[1] : 1,
                                        shape.size[shape.rank - 1]));
    }
    return weft_as_type(b, mask, WEFT_F32);
}

/* All that is added to the scores, or NULL. */
static weft_value *mask_of(weft_builder *b, const weft_onnx_call *call, const layer *l) {
    if (l->bias && !weft_is_float(l->bias))
        return WEFT_MALFORMED(b, "attention_bias must be floats");
    if (!l->padding)
        return l->bias;
    double filter = weft_onnx_real(call, "mask_filter_value", -10000);
    weft_value *is_valid = weft_binary(b, "less", weft_scalar(b, WEFT_F32, 0), validity_of(b, l));
    weft_value *mask =
        weft_choose(b, is_valid, weft_scalar(b, WEFT_F32, 0), weft_scalar(b, WEFT_F32, filter));
    return l->bias ? weft_binary(b, "add", mask, l->bias) : mask;
}

/* A scale of 0 stands for the default. */
static double scale_of(const weft_onnx_call *call, const layer *l) {
    double given = weft_onnx_real(call, "scale", 0);
    int64_t depth = weft_max(weft_size_of(l->heads[QUERY], WEFT_FEATURE_AXIS), 1);
    return given != 0 ? given : 1 / sqrt((double)depth);
}

static bool is_causal(const weft_onnx_call *call, const layer *l) {
    return weft_onnx_integer(call, "unidirectional", 0) &&
           weft_size_of(l->heads[QUERY], WEFT_POSITION_AXIS) > 1;
}

/* A causal query sees the past, and the new keys up to its own index. */
static weft_value *attend(weft_builder *b, const weft_onnx_call *call, const layer *l,
                          weft_value *mask) {
    bool causal = is_causal(call, l);
    weft_value *y = weft_build(
        b, "attention", (weft_value *[]){l->heads[QUERY], l->heads[KEY], l->heads[VALUE], mask},
        PARTS + (mask != NULL),
        WEFT_ARGUMENTS(WEFT_NUMBERS("scale", scale_of(call, l)),
                       WEFT_WORD("causal", causal ? "first" : "none"),
                       WEFT_NUMBERS("lookahead", causal ? (double)l->past_length : 0)),
        NULL);
    return weft_join_heads(b, y);
}

/* Where the features of Q, K and V start among `total`, and where they end. */
static void find_starts(weft_builder *b, const weft_onnx_call *call, int64_t total,
                        int64_t *starts) {
    weft_integer_list sizes = weft_onnx_integers(b, call, "qkv_hidden_sizes", -1);
    bool is_valid = !sizes.is_given || sizes.count == PARTS;
    for (int part = 0; part < PARTS && is_valid; part++) {
        starts[part + 1] = starts[part] + (sizes.is_given ? sizes.values[part] : total / PARTS);
        is_valid = starts[part + 1] > starts[part];
    }
    if (!is_valid || starts[PARTS] != total)
        WEFT_MALFORMED(b, "the weights' columns don't add up to the sizes of Q, K and V");
}

/* The past and the present are 2,B,H,L,D, with the keys before the values. */
static weft_value *stack_behind(weft_builder *b, layer *l, weft_value *past) {
    weft_shape shape = weft_sizes(l->heads[KEY]);
    weft_shape one = WEFT_SHAPE(1, shape.size[0], shape.size[1], shape.size[2], shape.size[3]);
    weft_value *present = weft_concat_pair(b, weft_as_shape(b, l->heads[KEY], one),
                                           weft_as_shape(b, l->heads[VALUE], one), 0);
    if (!past)
        return present;
    present = weft_concat_pair(b, past, present, 1 + WEFT_POSITION_AXIS);
    l->past_length = weft_size_of(past, 1 + WEFT_POSITION_AXIS);
    shape.size[WEFT_POSITION_AXIS] += l->past_length;
    for (int part = KEY; part <= VALUE; part++)
        l->heads[part] = weft_as_shape(b, weft_sliced(b, present, 0, part - KEY, part, 1), shape);
    return present;
}

static weft_value *projecting_attention(weft_builder *b, const weft_onnx_call *call) {
    enum { WEIGHTS = 1, BIAS, MASK, PAST, ATTENTION_BIAS };
    weft_value *const *inputs = call->inputs;
    if (weft_rank(call->x) != 3 || weft_rank(inputs[WEIGHTS]) != 2)
        return WEFT_MALFORMED(b, "its input must have 3 axes, and its weights 2");
    weft_value *packed = weft_binary(b, "matmul", call->x, inputs[WEIGHTS]);
    packed = inputs[BIAS] ? weft_binary(b, "add", packed, inputs[BIAS]) : packed;
    int64_t starts[PARTS + 1] = {0};
    find_starts(b, call, weft_size_of(inputs[WEIGHTS], 1), starts);
    layer l = {.padding = inputs[MASK], .bias = inputs[ATTENTION_BIAS]};
    for (int part = 0; part < PARTS; part++)
        l.heads[part] =
            weft_split_heads(b, weft_sliced(b, packed, 2, starts[part], starts[part + 1], 1),
                             weft_onnx_integer(call, "num_heads", 0));
    if (!b->status && (inputs[PAST] || weft_onnx_output_is_read(call, 1))) {
        weft_value *present = stack_behind(b, &l, inputs[PAST]);
        if (call->node->output_count > 1)
            call->outputs[1] = present;
    }
    return b->status ? call->x : attend(b, call, &l, mask_of(b, call, &l));
}

/* One of the tensors that lie side by side in a packed B,L,H,n,D, as B,L,H*D. */
static weft_value *unpacked(weft_builder *b, weft_value *packed, int index, int count) {
    const int64_t *size = weft_shape_of(packed)->size;
    if (weft_rank(packed) != 5 || size[3] != count)
        return WEFT_MALFORMED(b, "it lacks a key or a value, and no input has them packed");
    return weft_as_shape(b, weft_sliced(b, packed, 3, index, index + 1, 1),
                         WEFT_SHAPE(size[0], size[1], weft_multiply(size[2], size[4])));
}

/* Keys and values whose heads are apart come from a cache, and have their biases already. */
static void find_heads(weft_builder *b, const weft_onnx_call *call, weft_value *bias, layer *l) {
    int first_packed = !call->inputs[KEY] ? QUERY : !call->inputs[VALUE] ? KEY : PARTS;
    for (int64_t part = QUERY, start = 0; part < PARTS; part++) {
        weft_value *x = part < first_packed
                            ? call->inputs[part]
                            : unpacked(b, call->inputs[first_packed], (int)part - first_packed,
                                       PARTS - first_packed);
        bool has_heads = part != QUERY && weft_rank(x) == 4;
        int64_t end = start + weft_shape_size_from_end(weft_shape_of(x), 1);
        if (bias && !has_heads)
            x = weft_binary(b, "add", x, weft_sliced(b, bias, 0, start, end, 1));
        l->heads[part] =
            has_heads ? x : weft_split_heads(b, x, weft_onnx_integer(call, "num_heads", 0));
        start = end;
    }
}

/* The scores before the softmax. A key that causality hides has the lowest float. */
static weft_value *scores_of(weft_builder *b, const weft_onnx_call *call, const layer *l,
                             weft_value *mask) {
    weft_value *scores = weft_scaled_products(b, l->heads[QUERY], l->heads[KEY], scale_of(call, l));
    scores = mask ? weft_binary(b, "add", scores, mask) : scores;
    if (is_causal(call, l)) {
        weft_value *queries = weft_positions_along(b, l->heads[QUERY], WEFT_POSITION_AXIS);
        weft_value *last = weft_with_scalar(
            b, "add", weft_along_axis(b, queries, WEFT_POSITION_AXIS, 4), (double)l->past_length);
        weft_value *keys = weft_positions_along(b, l->heads[KEY], WEFT_POSITION_AXIS);
        scores = weft_choose(b, weft_binary(b, "less_equal", keys, last), scores,
                             weft_scalar(b, WEFT_F32, -FLT_MAX));
    }
    return weft_as_result_type(b, scores, weft_value_type(call->x));
}

static weft_value *multi_head_attention(weft_builder *b, const weft_onnx_call *call) {
    enum { BIAS = PARTS, MASK, ATTENTION_BIAS, PAST_KEY, PAST_VALUE, PAST_LENGTH, BEAMS };
    enum { SCORES_OUTPUT = 3 };
    weft_value *const *inputs = call->inputs;
    if (inputs[PAST_LENGTH] || (call->input_count > BEAMS && inputs[BEAMS]))
        return WEFT_LACKING(b, "a past that shares its buffer with the present");
    if (!inputs[PAST_KEY] != !inputs[PAST_VALUE])
        return WEFT_MALFORMED(b, "past_key and past_value go together");
    layer l = {.padding = inputs[MASK], .bias = inputs[ATTENTION_BIAS]};
    find_heads(b, call, inputs[BIAS], &l);
    for (int part = KEY; part <= VALUE; part++) {
        weft_value *past = inputs[PAST_KEY + part - KEY];
        if (past) {
            l.heads[part] = weft_concat_pair(b, past, l.heads[part], WEFT_POSITION_AXIS);
            l.past_length = weft_size_of(past, WEFT_POSITION_AXIS);
        }
        if (part < call->node->output_count)
            call->outputs[part] = l.heads[part];
    }
    if (b->status)
        return call->x;
    weft_value *mask = mask_of(b, call, &l), *y = attend(b, call, &l, mask);
    if (weft_onnx_output_is_read(call, SCORES_OUTPUT) && !b->status)
        call->outputs[SCORES_OUTPUT] = scores_of(b, call, &l, mask);
    return y;
}

#define ATTRIBUTES "num_heads:int! unidirectional:0|1 scale:float mask_filter_value:float"

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_multi_head[] = {
    {"com.microsoft.Attention", 1, 2, 7, projecting_attention, WEFT_ONNX_FLOATS,
     ATTRIBUTES " qkv_hidden_sizes:ints do_rotary:0 rotary_embedding_dim:int "
                "past_present_share_buffer:0"},
    {"com.microsoft.MultiHeadAttention", 1, 1, 10, multi_head_attention, WEFT_ONNX_FLOATS,
     ATTRIBUTES},
    {NULL},
};
