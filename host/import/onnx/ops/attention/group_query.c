/* ONNX Runtime's GroupQueryAttention: causal attention that also applies a rotary embedding and
 * keeps a cache. Each sequence of the batch has seqlens_k + 1 tokens once the new ones are added.
 *
 * The present cache is as long as the past or as total_sequence_length, whichever is more. If every
 * sequence fills it, the new tokens are appended by a concat, and the cache grows in place.
 * Otherwise tensor_scatter writes them at each sequence's own end. */
#include <inttypes.h>
#include <string.h>

#include "import/derived.h"
#include "import/onnx/ops/attention/heads.h"

enum {
    QUERY,
    KEY,
    VALUE,
    PAST_KEY,
    PAST_VALUE,
    LAST_POSITIONS, /* seqlens_k */
    TOTAL_LENGTH,
    COSINES,
    SINES,
    POSITION_IDS,
    BIAS,
    HEAD_SINK,
    KEY_SCALE,
    VALUE_SCALE,
    QUERY_NORM,
    KEY_NORM,
    QUERY_LENGTHS,
    INPUTS
};

typedef struct {
    weft_builder *b;
    const weft_onnx_call *call;
    weft_value *inputs[INPUTS];
    weft_value *heads[3]; /* the new queries, keys and values, as B,H,L,D */
    int64_t length, past_length, total_length;
    bool is_causal;
    bool is_prompt; /* the new tokens are the first, and a shorter sequence is padded at its end */
    bool appends;   /* they follow the past directly, and fill the cache, in every sequence */
} layer;

static void find_heads(layer *l) {
    weft_builder *b = l->b;
    int64_t of_queries = weft_onnx_integer(l->call, "num_heads", 0);
    int64_t of_keys = weft_onnx_integer(l->call, "kv_num_heads", 0);
    if (of_queries < 1 || of_keys < 1 || of_queries % of_keys != 0)
        WEFT_MALFORMED(b, "num_heads must be a positive multiple of kv_num_heads");
    if (!l->inputs[KEY] != !l->inputs[VALUE] || !l->inputs[PAST_KEY] != !l->inputs[PAST_VALUE])
        WEFT_MALFORMED(b, "it has keys without values, or values without keys");
    for (int past = PAST_KEY; past <= PAST_VALUE; past++)
        if (l->inputs[past] && weft_rank(l->inputs[past]) != 4)
            WEFT_MALFORMED(b, "a past is %s, and must be batch x heads x length x features",
                           weft_shape_text(weft_shape_of(l->inputs[past])).text);
    if (b->status)
        return;
    weft_value *packed =
        l->inputs[KEY] ? NULL : weft_split_heads(b, l->inputs[QUERY], of_queries + 2 * of_keys);
    for (int64_t part = QUERY, first = 0; part <= VALUE; part++) {
        int64_t heads = part == QUERY ? of_queries : of_keys;
        l->heads[part] = packed ? weft_sliced(b, packed, WEFT_HEAD_AXIS, first, first + heads, 1)
                                : weft_split_heads(b, l->inputs[part], heads);
        first += heads;
    }
}

/* Whether the host can tell that every sequence has the total length. A model computes seqlens_k
 * from its mask, which the host reads for this. */
static bool are_all_full(layer *l) {
    weft_value *lasts = l->inputs[LAST_POSITIONS];
    if (!l->b->net->fetch || !(lasts->is_knowable || lasts->follows_from_integers) ||
        (l->b->status = weft_net_evaluate(l->b->net, lasts)))
        return false;
    for (int64_t at = 0; at < weft_value_count(lasts); at++)
        if (weft_element_load_integer(WEFT_I32, lasts->data, at) != l->total_length - 1)
            return false;
    return true;
}

static void find_lengths(layer *l) {
    weft_builder *b = l->b;
    const weft_value *past = l->inputs[PAST_KEY], *lasts = l->inputs[LAST_POSITIONS];
    if (!lasts || !l->inputs[TOTAL_LENGTH] || weft_value_type(lasts) != WEFT_I32 ||
        weft_value_type(l->inputs[TOTAL_LENGTH]) != WEFT_I32 ||
        weft_value_count(lasts) != weft_size_of(l->heads[QUERY], WEFT_BATCH_AXIS)) {
        WEFT_MALFORMED(b, "it needs seqlens_k for each sequence and total_sequence_length, in i32");
        return;
    }
    l->length = weft_size_of(l->heads[QUERY], WEFT_POSITION_AXIS);
    l->past_length = past ? weft_size_of(past, WEFT_POSITION_AXIS) : 0;
    l->total_length = (int64_t)weft_build_evaluate_number(b, l->inputs[TOTAL_LENGTH], "a length");
    b->net->has_open_arguments = false; /* the heads and their sizes stay fixed */
    /* A layer that shares another's cache has no new keys. */
    int64_t new_keys = weft_size_of(l->heads[KEY], WEFT_POSITION_AXIS);
    if (new_keys != 0 && new_keys != l->length)
        WEFT_MALFORMED(b, "it has %" PRId64 " queries and %" PRId64 " keys", l->length, new_keys);
    bool may_be_padded = past && new_keys > 0;
    if (l->total_length < l->length ||
        (!may_be_padded && l->total_length > l->past_length + new_keys))
        WEFT_MALFORMED(b,
                       "total_sequence_length is %" PRId64 ", with %" PRId64
                       " new tokens and a past of %" PRId64,
                       l->total_length, l->length, l->past_length);
    l->is_prompt = l->total_length == l->length;
    l->appends = !b->status && new_keys > 0 && l->total_length == l->past_length + new_keys &&
                 ((l->is_prompt && l->is_causal) || are_all_full(l));
}

/* The i32 constant first, first + 1 and so on, with an element for each place of `shape`. */
static weft_value *counting_from(weft_builder *b, int64_t first, weft_shape shape) {
    weft_value *numbers;
    int32_t *data = weft_build_zeros(b, WEFT_I32, shape, &numbers);
    for (int64_t at = 0; data && at < weft_value_count(numbers); at++)
        data[at] = (int32_t)(first + at);
    return numbers;
}

/* seqlens_k plus a constant. All layers need the same few sums, so they share the first layer's. */
static weft_value *after_last(const layer *l, weft_value *steps) {
    weft_value *lasts = l->inputs[LAST_POSITIONS];
    for (const weft_node *node = l->b->net->first; node && !l->b->status; node = node->next) {
        const weft_value *other = node->inputs[1];
        if (node->inputs[0] == lasts && strcmp(node->op->name, "add") == 0 && other->is_constant &&
            other->data && weft_value_type(other) == WEFT_I32 &&
            weft_shape_equal(weft_shape_of(other), weft_shape_of(steps)) &&
            memcmp(other->data, steps->data, weft_value_bytes(steps)) == 0)
            return node->output;
    }
    return weft_binary(l->b, "add", lasts, steps);
}

/* seqlens_k + step, as a vector. */
static weft_value *last_plus(const layer *l, int64_t step) {
    weft_value *sums = after_last(l, weft_scalar(l->b, WEFT_I32, (double)step));
    return weft_as_shape(l->b, sums, WEFT_SHAPE(weft_value_count(sums)));
}

static weft_value *consecutive_positions(const layer *l, int64_t first, weft_shape shape) {
    weft_value *positions = counting_from(l->b, first, shape);
    positions->open_elements = WEFT_ALL_OPEN;
    return weft_with_open_axes(positions, l->heads[QUERY]->open_axes >> WEFT_POSITION_AXIS & 1);
}

/* The new tokens' positions, which broadcast to B,H,L. A prompt uses only the first position id. */
static weft_value *find_positions(const layer *l) {
    weft_builder *b = l->b;
    weft_value *ids = l->inputs[POSITION_IDS];
    int64_t batch = weft_size_of(l->heads[QUERY], WEFT_BATCH_AXIS);
    if (ids && !l->is_prompt)
        return weft_as_shape(b, ids, WEFT_SHAPE(batch, 1, l->length));
    if (l->is_prompt || l->appends) {
        weft_value *own =
            consecutive_positions(l, l->total_length - l->length, WEFT_SHAPE(l->length));
        if (!ids)
            return own;
        ids = weft_sliced(b, weft_as_shape(b, ids, WEFT_SHAPE(weft_value_count(ids))), 0, 0, 1, 1);
        return weft_binary(b, "add", weft_as_type(b, ids, WEFT_I32), own);
    }
    weft_value *steps = consecutive_positions(l, 1 - l->length, WEFT_SHAPE(l->length, 1, 1));
    weft_value *sums = weft_as_shape(b, after_last(l, steps), WEFT_SHAPE(l->length, 1, batch));
    return WEFT_APPLY(b, "permute", sums, WEFT_NUMBERS("axes", 2, 1, 0));
}

static void normalize(layer *l, int part, weft_value *weights, const char *epsilon_name) {
    double epsilon =
        weft_onnx_real(l->call, epsilon_name, weft_onnx_real(l->call, "qk_norm_epsilon", 1e-6F));
    if (weights)
        l->heads[part] = weft_build(
            l->b, "rms_norm", (weft_value *[]){l->heads[part], weights}, 2,
            WEFT_ARGUMENTS(WEFT_NUMBERS("axis", -1), WEFT_NUMBERS("eps", epsilon)), NULL);
}

static void rotate(layer *l) {
    if (!l->inputs[COSINES] || !l->inputs[SINES]) {
        WEFT_MALFORMED(l->b, "do_rotary needs cos_cache and sin_cache");
        return;
    }
    weft_value *positions = find_positions(l);
    bool interleaved = weft_onnx_integer(l->call, "rotary_interleaved", 0);
    for (int part = QUERY; part <= KEY; part++)
        if (weft_size_of(l->heads[part], WEFT_POSITION_AXIS) > 0)
            l->heads[part] = weft_build(
                l->b, "rotary_embedding",
                (weft_value *[]){l->heads[part], l->inputs[COSINES], l->inputs[SINES], positions},
                4, WEFT_ARGUMENTS(WEFT_NUMBERS("interleaved", interleaved)), NULL);
}

/* The present keys or values. */
static weft_value *add_to_cache(const layer *l, weft_value *past, weft_value *added) {
    weft_builder *b = l->b;
    if (!past)
        return added;
    if (l->appends)
        return weft_concat_pair(b, past, added, WEFT_POSITION_AXIS);
    if (weft_size_of(added, WEFT_POSITION_AXIS) == 0)
        return past;
    if (l->total_length > l->past_length) {
        weft_list pads = {2 * (WEFT_POSITION_AXIS + 2)};
        pads.values[2 * WEFT_POSITION_AXIS + 1] = (double)(l->total_length - l->past_length);
        past = weft_padded(b, past, pads, NULL);
    }
    weft_value *starts = l->is_prompt ? weft_scalar(b, WEFT_I32, 0) : last_plus(l, 1 - l->length);
    return weft_build(b, "tensor_scatter", (weft_value *[]){past, starts, added}, 3,
                      WEFT_ARGUMENTS(WEFT_NUMBERS("axis", WEFT_POSITION_AXIS)), NULL);
}

static weft_value *attend(const layer *l, weft_value *keys, weft_value *values) {
    weft_builder *b = l->b;
    weft_value *inputs[WEFT_KERNEL_INPUTS] = {l->heads[QUERY], keys, values};
    int count = 3;
    if (l->inputs[BIAS]) {
        /* The bias has no columns for the unused end of the cache. */
        for (int part = KEY; part <= VALUE; part++)
            inputs[part] = weft_sliced(b, inputs[part], WEFT_POSITION_AXIS, 0, l->total_length, 1);
        inputs[count++] = l->inputs[BIAS];
    }
    if (!l->appends)
        inputs[count++] = last_plus(l, 1);
    double scale = weft_onnx_real(l->call, "scale", 0);
    int64_t window = weft_max(weft_onnx_integer(l->call, "local_window_size", -1), 0);
    const char *causal = !l->is_causal ? "none" : l->is_prompt ? "first" : "last";
    return weft_build(b, "attention", inputs, count,
                      WEFT_ARGUMENTS(WEFT_WORD("causal", causal),
                                     WEFT_NUMBERS("window", (double)window),
                                     WEFT_NUMBERS("softcap", weft_onnx_real(l->call, "softcap", 0)),
                                     WEFT_NUMBERS(scale != 0 ? "scale" : NULL, scale)),
                      NULL);
}

static weft_value *group_query_attention(weft_builder *b, const weft_onnx_call *call) {
    layer l = {b, call, .is_causal = weft_onnx_integer(call, "causal", 1)};
    for (int index = 0; index < weft_min(call->input_count, INPUTS); index++)
        l.inputs[index] = call->inputs[index];
    if (l.inputs[HEAD_SINK] || l.inputs[QUERY_LENGTHS])
        return WEFT_LACKING(b, "the input %s", l.inputs[HEAD_SINK] ? "head_sink" : "query_seqlens");
    if (l.inputs[KEY_SCALE] || l.inputs[VALUE_SCALE])
        return WEFT_LACKING(b, "a quantized cache");
    find_heads(&l);
    if (!b->status)
        find_lengths(&l);
    if (b->status)
        return call->x;
    normalize(&l, QUERY, l.inputs[QUERY_NORM], "q_norm_epsilon");
    normalize(&l, KEY, l.inputs[KEY_NORM], "k_norm_epsilon");
    if (weft_onnx_integer(call, "do_rotary", 0))
        rotate(&l);
    weft_value *present[3] = {NULL};
    for (int part = KEY; part <= VALUE; part++) {
        present[part] = add_to_cache(&l, l.inputs[PAST_KEY + part - KEY], l.heads[part]);
        if (part < call->node->output_count)
            call->outputs[part] = present[part];
    }
    return weft_join_heads(b, attend(&l, present[KEY], present[VALUE]));
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_group_query[] = {
    {"com.microsoft.GroupQueryAttention", 1, 1, INPUTS, group_query_attention, WEFT_ONNX_FLOATS,
     "num_heads:int! kv_num_heads:int! scale:float softcap:float causal:0|1 local_window_size:int "
     "do_rotary:0|1 rotary_interleaved:0|1 qk_norm_epsilon:float q_norm_epsilon:float "
     "k_norm_epsilon:float smooth_softmax:0|-1 qk_output:0 sliding_window_cache:0 "
     "k_quant_type:NONE v_quant_type:NONE kv_cache_bit_width:0"},
    {NULL},
};
