/* The reference of attention, one query at a time.
 *
 * The bound starts from the scores. If each may be off by e, each weight p may be off by a factor
 * of exp(e), and since the weights are normalized, the result y moves by at most
 *
 *   sum(p * (exp(e) - 1) * |v - y|) / sum(p * exp(-e))
 *
 * and never by more than the largest |v - y|. The rounding of the two sums comes on top. */
#include "base/attention.h"

#include "base/integers.h"
#include "reference/dense.h"
#include "reference/dot.h"

/* What the query knows of one key. */
typedef struct {
    weft_estimate score; /* -inf if the key is hidden */
    double weight;       /* exp(score - the largest score) */
    double growth;       /* by how much the weight may be too large */
} weighted_key;

/* One query, and the inputs' numbers that it reads. */
typedef struct {
    const float *q, *k, *v, *mask; /* `mask` is NULL if there is none */
    int64_t mask_step;             /* from one key to the next */
    int64_t length;                /* the valid keys */
    int64_t first, end;            /* those of them that causality and the window leave */
    int64_t depth, value_depth;
} query_row;

static int64_t size_of(const weft_call *call, int input, int from_end) {
    return weft_shape_size_from_end(&call->inputs[input].shape, from_end);
}

static size_t keys_bytes(const weft_call *call) {
    return (size_t)(size_of(call, WEFT_KEYS, 2) + 1) * sizeof(weighted_key);
}

/* The address of an input's element at `index`, which has the output's rank. */
static const float *numbers_at(const weft_evaluation *evaluation, int input, const int64_t *index) {
    const weft_shape *shape = &evaluation->call->inputs[input].shape;
    return evaluation->numbers[input] +
           weft_dense_place(shape, index + evaluation->call->output.shape.rank - shape->rank);
}

/* The first row of k or v, in the head that the query at `index` shares with its neighbours. */
static const float *shared_head(const weft_evaluation *evaluation, int input,
                                const int64_t *index) {
    const weft_shape *y = &evaluation->call->output.shape;
    int64_t first[WEFT_MAX_RANK] = {0};
    memcpy(first, index, (size_t)(y->rank - 2) * sizeof *index);
    if (y->rank > 2)
        first[y->rank - 3] /= y->size[y->rank - 3] / size_of(evaluation->call, input, 3);
    return numbers_at(evaluation, input, first);
}

static int64_t length_at(const weft_evaluation *evaluation, const int64_t *index) {
    const weft_call *call = evaluation->call;
    int64_t keys = size_of(call, WEFT_KEYS, 2);
    if (!weft_attention_has_lengths(call))
        return keys;
    int last = call->input_count - 1;
    const weft_shape *shape = &call->inputs[last].shape;
    int64_t skipped = weft_max(call->output.shape.rank - 3 - shape->rank, 0);
    return weft_clamp(weft_get_integer(evaluation, last, weft_dense_place(shape, index + skipped)),
                      0, keys);
}

static query_row row_at(const weft_evaluation *evaluation, const int64_t *index) {
    const weft_call *call = evaluation->call;
    query_row row = {
        numbers_at(evaluation, WEFT_QUERIES, index), shared_head(evaluation, WEFT_KEYS, index),
        shared_head(evaluation, WEFT_VALUES, index), .length = length_at(evaluation, index),
        .depth = size_of(call, WEFT_KEYS, 1),        .value_depth = size_of(call, WEFT_VALUES, 1)};
    if (weft_attention_has_mask(call)) {
        row.mask = numbers_at(evaluation, WEFT_MASK, index);
        row.mask_step = size_of(call, WEFT_MASK, 1) > 1;
    }
    int64_t causal = weft_arguments_integer(&call->arguments, "causal");
    int64_t window = weft_arguments_integer(&call->arguments, "window");
    int64_t last = index[call->output.shape.rank - 2] +
                   weft_arguments_integer(&call->arguments, "lookahead") +
                   (causal == WEFT_CAUSAL_LAST ? row.length - size_of(call, WEFT_QUERIES, 2) : 0);
    row.first = window ? last - window + 1 : 0;
    row.end = causal == WEFT_NOT_CAUSAL ? row.length : last + 1;
    return row;
}

/* The sum is rounded to a float, as in the source model: a mask of the lowest float swallows the
 * score. Rounding is monotonic, so the ends of the score's interval give the bound. */
static weft_estimate add_bias(weft_estimate score, float bias) {
    double sum = (float)(score.value + bias);
    return (weft_estimate){sum,
                           fmax(weft_distance((float)(score.value + score.error + bias), sum),
                                weft_distance((float)(score.value - score.error + bias), sum))};
}

static weft_estimate score_of(const weft_call *call, const query_row *row, int64_t key,
                              double scale, double softcap) {
    float bias = row->mask ? row->mask[key * row->mask_step] : 0;
    if (row->mask && call->inputs[WEFT_MASK].type == WEFT_BOOL)
        bias = bias != 0 ? 0 : -INFINITY;
    if (key < row->first || key >= row->end || bias == -INFINITY)
        return weft_exactly(-INFINITY);
    weft_dot dot = {0};
    for (int64_t feature = 0; feature < row->depth; feature++)
        weft_dot_add(&dot, row->q[feature], row->k[key * row->depth + feature]);
    weft_estimate score = weft_in_float_range(
        weft_within_ulps_of(dot.sum * scale, weft_sum_ulps(row->depth), dot.magnitudes * scale));
    if (softcap != 0) {
        /* The slope of tanh is at most 1. It may be off by 5 ulps, and the division by 2.5. */
        score.value = softcap * tanh(score.value / softcap);
        score.error = fmin(score.error, 2 * softcap) + 8 * FLT_EPSILON * fabs(score.value);
    }
    if (!isfinite(score.value))
        return weft_exactly(score.value + bias);
    return bias == 0 ? score : add_bias(score, bias);
}

/* The sums of a query's weights, and of the least that they may be. */
typedef struct {
    double total, least_total;
} weight_totals;

/* An exponential is off by 3 ulps, and by three roundings of its argument, until it is 0 in float.
 * The online softmax multiplies a weight by one more of them whenever a later key has a larger
 * score.
 */
static weight_totals weigh_keys(weighted_key *keys, int64_t count) {
    double largest = -FLT_MAX, rescaling_ulps = weft_sum_ulps(8 * count);
    weight_totals totals = {0};
    for (int64_t key = 0; key < count; key++)
        largest = fmax(largest, keys[key].score.value);
    for (weighted_key *key = keys; key < keys + count; key++) {
        double distance = key->score.value - largest;
        double error =
            key->score.error + (rescaling_ulps + 1.25 * fmin(-distance, 104)) * FLT_EPSILON;
        key->weight = exp(distance);
        /* A weight that would be a denormal may be flushed to 0. */
        key->growth = distance == -INFINITY ? 0 : exp(distance + error) - key->weight + FLT_MIN;
        totals.total += key->weight;
        totals.least_total += exp(distance - error);
    }
    return totals;
}

/* Puts one feature of the result. A value that is not finite has no sure effect if its weight may
 * be 0: a kernel may multiply the two, or skip the key. */
static void put_average(const weft_evaluation *evaluation, int64_t at, const query_row *row,
                        int64_t feature, weight_totals totals) {
    const weighted_key *keys = evaluation->scratch;
    const float *v = row->v + feature;
    weft_dot dot = {0};
    bool is_determined = true;
    for (int64_t key = 0; key < row->length; key++) {
        double value = v[key * row->value_depth];
        weft_dot_add(&dot, keys[key].weight, value);
        is_determined &= isfinite(value) || (keys[key].weight > 1e-30 && keys[key].score.error < 1);
    }
    double y = dot.sum / totals.total, moved = 0, furthest = 0;
    for (int64_t key = 0; key < row->length; key++) {
        double distance = keys[key].growth > 0 ? fabs(v[key * row->value_depth] - y) : 0;
        moved += distance > 0 ? keys[key].growth * distance : 0;
        furthest = distance > furthest ? distance : furthest;
    }
    double shift = fmin(moved / totals.least_total, furthest);
    weft_estimate result = weft_within_ulps_of(y, 2 * weft_sum_ulps(row->length),
                                               dot.magnitudes / totals.total + shift);
    result.error += shift;
    /* The sum is divided only at the end, and may overflow before that. */
    if (!is_determined || (isfinite(y) && dot.magnitudes > FLT_MAX / 2))
        weft_put_undetermined(evaluation, at, y);
    else
        weft_put_real(evaluation, at, result);
}

static void attention(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    double scale = weft_attention_scale(call), softcap = weft_attention_softcap(call);
    weighted_key *keys = evaluation->scratch;
    weft_shape rows = call->output.shape;
    rows.size[rows.rank - 1] = 1;
    int64_t index[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        query_row row = row_at(evaluation, index);
        for (int64_t key = 0; key < row.length; key++)
            keys[key].score = score_of(call, &row, key, scale, softcap);
        weight_totals totals = weigh_keys(keys, row.length);
        for (int64_t feature = 0; feature < row.value_depth; feature++, at++) {
            if (totals.total > 0)
                put_average(evaluation, at, &row, feature, totals);
            else
                weft_put_real(
                    evaluation, at,
                    weft_exactly(totals.total == 0 ? weft_attention_masked_result(call) : NAN));
        }
    } while (weft_shape_next(&rows, index));
}

const weft_reference weft_attention_references[] = {
    {"attention", attention, .scratch_bytes = keys_bytes}, {NULL}};
