/* attention: its shape rule, its row of the op table, and its typed call. The last three axes of q,
 * k and v are the heads, the positions and the features, and any before those are the batch. */
#include <inttypes.h>

#include "base/attention.h"
#include "base/integers.h"
#include "base/type.h"
#include "ops/attention/planners.h"
#include "ops/core/families.h"

static int64_t size_of(const weft_call *call, int input, int from_end) {
    return weft_shape_size_from_end(&call->inputs[input].shape, from_end);
}

static weft_status refuse_shapes(const weft_call *call, const char *rule) {
    return WEFT_REFUSE("q is %s, k is %s and v is %s; %s",
                       weft_shape_text(&call->inputs[WEFT_QUERIES].shape).text,
                       weft_shape_text(&call->inputs[WEFT_KEYS].shape).text,
                       weft_shape_text(&call->inputs[WEFT_VALUES].shape).text, rule);
}

/* The size that both broadcast to, or -1. */
static int64_t broadcast(int64_t a, int64_t b) {
    return a == 1 ? b : b == 1 || a == b ? a : -1;
}

/* Appends the result's batch axes and heads to its shape. */
static weft_status infer_heads(weft_call *call, int rank) {
    for (int from_end = rank; from_end >= 3; from_end--) {
        int64_t queries = size_of(call, WEFT_QUERIES, from_end);
        int64_t keys =
            broadcast(size_of(call, WEFT_KEYS, from_end), size_of(call, WEFT_VALUES, from_end));
        bool is_grouped = from_end == 3 && keys > 0 && queries % keys == 0;
        int64_t size = is_grouped ? queries : broadcast(queries, keys);
        if (size < 0)
            return refuse_shapes(call, from_end == 3
                                           ? "k and v must have as many heads, and q a multiple"
                                           : "the sizes before the heads must be equal, or 1");
        weft_shape_append(&call->output.shape, size);
    }
    return WEFT_OK;
}

static bool broadcasts_to(const weft_shape *shape, const weft_shape *whole) {
    for (int from_end = 1; from_end <= shape->rank; from_end++) {
        int64_t size = weft_shape_size_from_end(shape, from_end);
        if (size != 1 && size != weft_shape_size_from_end(whole, from_end))
            return false;
    }
    return shape->rank <= whole->rank;
}

static weft_status check_mask(const weft_call *call) {
    const weft_description *mask = &call->inputs[WEFT_MASK];
    weft_shape scores = call->output.shape;
    scores.size[scores.rank - 1] = size_of(call, WEFT_KEYS, 2);
    if (mask->type != WEFT_BOOL && !weft_type_of(mask->type)->is_float)
        return WEFT_REFUSE("the fourth input is %s; a mask must be bool, f32 or f16, and lengths "
                           "i32 or i64",
                           weft_type_of(mask->type)->name);
    if (!broadcasts_to(&mask->shape, &scores))
        return WEFT_REFUSE("the mask is %s, and must broadcast to the scores, which are %s",
                           weft_shape_text(&mask->shape).text, weft_shape_text(&scores).text);
    return WEFT_OK;
}

static weft_status check_lengths(const weft_call *call) {
    const weft_description *lengths = &call->inputs[call->input_count - 1];
    weft_shape batch = call->output.shape;
    batch.rank = (int)weft_max(batch.rank - 3, 0);
    if (call->input_count > WEFT_MASK + 1 && !weft_attention_has_mask(call))
        return WEFT_REFUSE("the mask is %s; convert it to bool",
                           weft_type_of(call->inputs[WEFT_MASK].type)->name);
    if (!weft_attention_is_lengths(lengths->type))
        return WEFT_REFUSE("the lengths are %s, and must be i32 or i64",
                           weft_type_of(lengths->type)->name);
    if (!broadcasts_to(&lengths->shape, &batch))
        return WEFT_REFUSE("the lengths are %s, and must broadcast to the axes before the heads, "
                           "which are %s; if they are meant as a mask, convert them to bool",
                           weft_shape_text(&lengths->shape).text, weft_shape_text(&batch).text);
    return WEFT_OK;
}

static weft_status check_arguments(const weft_call *call) {
    const weft_arguments *arguments = &call->arguments;
    if (!isfinite(weft_attention_scale(call)) || !isfinite(weft_attention_softcap(call)))
        return WEFT_REFUSE("scale and softcap must be finite floats");
    if (weft_arguments_integer(arguments, "causal") == WEFT_NOT_CAUSAL &&
        (weft_arguments_integer(arguments, "window") ||
         weft_arguments_integer(arguments, "lookahead")))
        return WEFT_REFUSE("window and lookahead count from a query's position among the keys; "
                           "give causal=first or causal=last");
    return WEFT_OK;
}

static weft_status infer(weft_call *call) {
    int rank = 0;
    for (int input = WEFT_QUERIES; input <= WEFT_VALUES; input++) {
        if (call->inputs[input].shape.rank < 2)
            return refuse_shapes(call, "each needs an axis of positions and one of features");
        rank = (int)weft_max(rank, call->inputs[input].shape.rank);
    }
    if (size_of(call, WEFT_QUERIES, 1) != size_of(call, WEFT_KEYS, 1))
        return refuse_shapes(call, "q and k must have the same last size, so permute k if it is "
                                   "transposed");
    if (size_of(call, WEFT_KEYS, 2) != size_of(call, WEFT_VALUES, 2))
        return refuse_shapes(call, "k and v must have as many positions, on the last axis but one");
    if (weft_max(size_of(call, WEFT_QUERIES, 2), size_of(call, WEFT_KEYS, 2)) > WEFT_MOST_POSITIONS)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "over %d queries or keys", WEFT_MOST_POSITIONS);
    call->output.shape = WEFT_SCALAR;
    WEFT_TRY(infer_heads(call, rank));
    weft_shape_append(&call->output.shape, size_of(call, WEFT_QUERIES, 2));
    weft_shape_append(&call->output.shape, size_of(call, WEFT_VALUES, 1));
    if (weft_attention_has_mask(call))
        WEFT_TRY(check_mask(call));
    if (weft_attention_has_lengths(call))
        WEFT_TRY(check_lengths(call));
    return check_arguments(call);
}

/* The multiplications of both products, if every query sees every key. */
static double count_terms(const weft_call *call) {
    const weft_shape *y = &call->output.shape;
    return (double)weft_shape_product(y, 0, y->rank - 1) * (double)size_of(call, WEFT_KEYS, 2) *
           (double)(size_of(call, WEFT_KEYS, 1) + size_of(call, WEFT_VALUES, 1));
}

static const weft_variant variants[] = {
    {"general", weft_attention_plan_general},     {"tile", weft_attention_plan_tile},
    {"rows", weft_attention_plan_rows},           {"tree", weft_attention_plan_tree},
    {"registers", weft_attention_plan_registers}, {NULL}};

static const char *const alignments[] = {"none", "first", "last", NULL};
static const char *const masked_results[] = {"zeros", "nans", NULL};

const weft_op weft_attention_ops[] = {
    {.name = "attention",
     .summary = "softmax(q k^T * scale + mask) v, on [..., heads, positions, features]",
     .family = WEFT_FAMILY_ATTENTION,
     .input_names = "q k v [mask] [lengths]",
     .fewest_inputs = 3,
     .most_inputs = 5,
     .parameters = WEFT_PARAMETERS(
         {"scale", "of the scores; by default 1 / sqrt(q's last size)", WEFT_REAL,
          .presence = WEFT_OPTIONAL, .shares_tunings = true},
         {"causal",
          "a query sees no later key; the first query lines up with the first key, or the last "
          "with the last valid key",
          WEFT_CHOICE, .choices = alignments},
         {"window", "a causal query sees only the last so many of its keys; 0 for all",
          WEFT_INTEGER, WEFT_NOT_NEGATIVE},
         {"lookahead", "a causal query sees so many keys after its own position", WEFT_INTEGER},
         {"softcap", "unless 0, scores become softcap * tanh(score / softcap) before the mask",
          WEFT_REAL, WEFT_NOT_NEGATIVE},
         {"masked_rows", "the result of a query that sees no key", WEFT_CHOICE,
          .choices = masked_results, .shares_tunings = true}),
     .arithmetic = WEFT_FLOATS_ONLY,
     .types = "f32, f16; the mask is bool (true keeps) or floats, and the lengths i32 or i64",
     .infer = infer,
     .variants = variants,
     .count_terms = count_terms},
    {NULL},
};

weft_status weft_attention(weft_tensor *q, weft_tensor *k, weft_tensor *v, weft_tensor *mask,
                           weft_tensor *lengths, weft_list scale, weft_causal causal,
                           const weft_result *result, weft_tensor **y) {
    weft_argument arguments[3] = {WEFT_CHOSEN(causal, alignments)};
    if (scale.count)
        arguments[1] = (weft_argument)WEFT_GIVEN_LIST(scale);
    return weft_run("attention", (weft_tensor *[]){q, k, v, mask ? mask : lengths, lengths},
                    WEFT_MASK + (mask != NULL) + (lengths != NULL), arguments, result, y);
}
