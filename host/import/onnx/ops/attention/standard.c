/* ONNX's Attention. It is one `attention`, after a concat of any past keys and values with the new
 * ones. If the model also reads the scores, they are computed apart. */
#include <math.h>

#include "import/onnx/ops/attention/heads.h"

enum { QUERY, KEY, VALUE, MASK, PAST_KEY, PAST_VALUE, LENGTHS, INPUTS };
enum { SCORES_OUTPUT = 3 };
/* The values of qk_matmul_output_mode: how far the output of the scores has come. */
enum { PRODUCTS, CAPPED, BIASED, PROBABILITIES };

/* Which keys a query sees, in the terms of `attention`. */
typedef struct {
    weft_causal causal;
    int64_t lookahead, window;
} band;

typedef struct {
    weft_value *q, *k, *v;      /* as B,H,L,D, with the past */
    weft_value *mask, *lengths; /* either may be NULL */
    band seen;
    double scale, softcap;
} layer;

/* Query i has the position i + the past's length, or with lengths, i + length - L. */
static band band_of(const weft_onnx_call *call, const layer *l) {
    int64_t queries = weft_size_of(l->q, WEFT_POSITION_AXIS);
    int64_t keys = weft_size_of(l->k, WEFT_POSITION_AXIS), everything = queries + keys;
    int64_t left = weft_min(weft_onnx_integer(call, "left_window_size", -1), everything);
    int64_t right = weft_min(weft_onnx_integer(call, "right_window_size", -1), everything);
    right = weft_onnx_integer(call, "is_causal", 0) ? 0 : right;
    if (left < 0 && right < 0)
        return (band){WEFT_NOT_CAUSAL};
    right = right < 0 ? everything : right;
    const weft_value *past = call->inputs[PAST_KEY];
    int64_t shift = past ? weft_size_of(past, WEFT_POSITION_AXIS) + queries - keys : 0;
    return (band){past || l->lengths ? WEFT_CAUSAL_LAST : WEFT_CAUSAL_FIRST, shift + right,
                  left < 0 ? 0 : left + right + 1};
}

/* A mask of integers is added as one of floats is. One that is too short hides the last keys. */
static weft_value *whole_mask(weft_builder *b, weft_value *mask, int64_t keys) {
    bool is_bool = weft_value_type(mask) == WEFT_BOOL;
    mask = is_bool || weft_is_float(mask) ? mask : weft_as_type(b, mask, WEFT_F32);
    int64_t missing = keys - weft_shape_size_from_end(weft_shape_of(mask), 1);
    if (weft_rank(mask) == 0 || missing <= 0)
        return mask;
    weft_list pads = {2 * weft_rank(mask)};
    pads.values[pads.count - 1] = (double)missing;
    return weft_padded(b, mask, pads, is_bool ? NULL : weft_scalar(b, WEFT_F32, -INFINITY));
}

static weft_value *attend(weft_builder *b, const layer *l) {
    static const char *const alignments[] = {"none", "first", "last"};
    return weft_build(
        b, "attention",
        (weft_value *[]){l->q, l->k, l->v, l->mask ? l->mask : l->lengths, l->lengths},
        MASK + (l->mask != NULL) + (l->lengths != NULL),
        WEFT_ARGUMENTS(WEFT_NUMBERS("scale", l->scale),
                       WEFT_WORD("causal", alignments[l->seen.causal]),
                       WEFT_NUMBERS("window", (double)l->seen.window),
                       WEFT_NUMBERS("lookahead", (double)l->seen.lookahead),
                       WEFT_NUMBERS("softcap", l->softcap)),
        NULL);
}

static weft_value *hidden_unless(weft_builder *b, weft_value *is_seen, weft_value *scores) {
    return weft_choose(b, is_seen, scores, weft_scalar(b, WEFT_F32, -INFINITY));
}

/* Sets to -inf the scores of the keys that lie outside a query's band, or beyond the lengths. */
static weft_value *hide_keys(weft_builder *b, const layer *l, weft_value *scores) {
    weft_value *keys = weft_positions_along(b, l->k, WEFT_POSITION_AXIS);
    weft_value *length = weft_scalar(b, WEFT_I32, (double)weft_value_count(keys));
    if (l->lengths) {
        length = weft_along_axis(b, weft_as_type(b, l->lengths, WEFT_I32), WEFT_BATCH_AXIS, 4);
        scores = hidden_unless(b, weft_binary(b, "less", keys, length), scores);
    }
    if (l->seen.causal == WEFT_NOT_CAUSAL)
        return scores;
    weft_value *queries = weft_positions_along(b, l->q, WEFT_POSITION_AXIS);
    weft_value *last = weft_with_scalar(
        b, "add", weft_along_axis(b, queries, WEFT_POSITION_AXIS, 4), (double)l->seen.lookahead);
    if (l->seen.causal == WEFT_CAUSAL_LAST)
        last = weft_binary(b, "add", last,
                           weft_with_scalar(b, "sub", length, (double)weft_value_count(queries)));
    scores = hidden_unless(b, weft_binary(b, "less_equal", keys, last), scores);
    weft_value *too_old = weft_with_scalar(b, "sub", last, (double)l->seen.window);
    return l->seen.window ? hidden_unless(b, weft_binary(b, "less", too_old, keys), scores)
                          : scores;
}

static weft_value *scores_of(weft_builder *b, const layer *l, int64_t stage) {
    weft_value *scores = weft_scaled_products(b, l->q, l->k, l->scale);
    if (stage >= CAPPED && l->softcap > 0) {
        scores = weft_unary(b, "tanh", weft_with_scalar(b, "div", scores, l->softcap));
        scores = weft_with_scalar(b, "mul", scores, l->softcap);
    }
    if (stage < BIASED || weft_value_count(scores) == 0)
        return scores;
    if (l->mask)
        scores = weft_is_float(l->mask) ? weft_binary(b, "add", scores, l->mask)
                                        : hidden_unless(b, l->mask, scores);
    scores = hide_keys(b, l, scores);
    if (stage < PROBABILITIES)
        return scores;
    weft_value *largest = weft_reduced(b, "amax", scores, 1U << WEFT_FEATURE_AXIS, true);
    weft_value *sees_none = weft_binary(b, "equal", largest, weft_scalar(b, WEFT_F32, -INFINITY));
    return weft_choose(b, sees_none, weft_scalar(b, WEFT_F32, 0),
                       WEFT_APPLY(b, "softmax", scores, WEFT_NUMBERS("axis", -1)));
}

static void check_inputs(weft_builder *b, const weft_onnx_call *call) {
    weft_value *const *inputs = call->inputs;
    int rank = weft_rank(call->x);
    if ((rank != 3 && rank != 4) || weft_rank(inputs[KEY]) != rank ||
        weft_rank(inputs[VALUE]) != rank)
        WEFT_MALFORMED(b, "Q, K and V must all have 3 axes, or all 4");
    if (!inputs[PAST_KEY] != !inputs[PAST_VALUE] || (inputs[PAST_KEY] && inputs[LENGTHS]))
        WEFT_MALFORMED(b, "past_key and past_value go together, and not with nonpad_kv_seqlen");
    if (inputs[LENGTHS] && weft_value_type(inputs[LENGTHS]) != WEFT_I64)
        WEFT_MALFORMED(b, "nonpad_kv_seqlen must be i64");
    if (weft_onnx_integer(call, "left_window_size", -1) < -1 ||
        weft_onnx_integer(call, "right_window_size", -1) < -1)
        WEFT_MALFORMED(b, "a window's size must be -1 or more");
}

/* An input as B,H,L,D, behind its past if it has one. */
static weft_value *heads_of(weft_builder *b, const weft_onnx_call *call, int input) {
    weft_value *x = call->inputs[input];
    weft_value *past = input == QUERY ? NULL : call->inputs[PAST_KEY + input - KEY];
    if (weft_rank(x) == 3)
        x = weft_split_heads(
            b, x, weft_onnx_integer(call, input == QUERY ? "q_num_heads" : "kv_num_heads", 0));
    return past ? weft_concat_pair(b, past, x, WEFT_POSITION_AXIS) : x;
}

static weft_value *attention(weft_builder *b, const weft_onnx_call *call) {
    check_inputs(b, call);
    weft_value *heads[3];
    for (int input = QUERY; input <= VALUE; input++)
        heads[input] = heads_of(b, call, input);
    if (b->status)
        return call->x;
    layer l = {heads[QUERY], heads[KEY], heads[VALUE], .lengths = call->inputs[LENGTHS],
               .softcap = fmax(weft_onnx_real(call, "softcap", 0), 0)};
    int64_t depth = weft_max(weft_size_of(l.q, WEFT_FEATURE_AXIS), 1);
    l.scale = weft_onnx_real(call, "scale", 1 / sqrt((double)depth));
    l.seen = band_of(call, &l);
    if (call->inputs[MASK])
        l.mask = whole_mask(b, call->inputs[MASK], weft_size_of(l.k, WEFT_POSITION_AXIS));
    weft_type type = weft_value_type(l.q);
    weft_value *y = weft_as_result_type(b, attend(b, &l), type);
    for (int output = KEY; output <= VALUE && output < call->node->output_count; output++)
        call->outputs[output] = heads[output];
    if (weft_onnx_output_is_read(call, SCORES_OUTPUT) && !b->status)
        call->outputs[SCORES_OUTPUT] = weft_as_result_type(
            b, scores_of(b, &l, weft_onnx_integer(call, "qk_matmul_output_mode", PRODUCTS)), type);
    return weft_rank(call->x) == 3 ? weft_join_heads(b, y) : y;
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. The
 * softmax is computed in f32 whatever its precision is to be. */
const weft_onnx_op weft_onnx_attention[] = {
    {"Attention", 23, 3, INPUTS, attention, WEFT_ONNX_FLOATS,
     "is_causal:0|1 q_num_heads:int kv_num_heads:int scale:float softcap:float "
     "softmax_precision:int qk_matmul_output_mode:0|1|2|3 left_window_size:int "
     "right_window_size:int"},
    {NULL},
};
