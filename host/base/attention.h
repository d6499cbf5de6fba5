/* The inputs and the parameters of `attention`, for its planners, its reference and the graph. */
#ifndef WEFT_BASE_ATTENTION_H
#define WEFT_BASE_ATTENTION_H

#include <math.h>

#include "base/call.h"

/* The positions among the inputs. The lengths come last, and so fourth if there is no mask. */
enum { WEFT_QUERIES, WEFT_KEYS, WEFT_VALUES, WEFT_MASK };

/* Whether an input after v is the lengths, and not the mask. */
static inline bool weft_attention_is_lengths(weft_type type) {
    return type == WEFT_I32 || type == WEFT_I64;
}

static inline bool weft_attention_has_mask(const weft_call *call) {
    return call->input_count > WEFT_MASK &&
           !weft_attention_is_lengths(call->inputs[WEFT_MASK].type);
}

static inline bool weft_attention_has_lengths(const weft_call *call) {
    return call->input_count > WEFT_MASK + weft_attention_has_mask(call);
}

/* The factor on the products of queries and keys. */
static inline float weft_attention_scale(const weft_call *call) {
    const weft_list *given = weft_arguments_list(&call->arguments, "scale");
    int64_t depth = weft_shape_size_from_end(&call->inputs[WEFT_QUERIES].shape, 1);
    return (float)(given->count ? given->values[0] : depth ? 1 / sqrt((double)depth) : 1);
}

static inline float weft_attention_softcap(const weft_call *call) {
    return (float)weft_arguments_list(&call->arguments, "softcap")->values[0];
}

/* The result of a query that sees no key. With no keys at all it is a sum of no terms. */
static inline float weft_attention_masked_result(const weft_call *call) {
    bool has_keys = weft_shape_size_from_end(&call->inputs[WEFT_KEYS].shape, 2) > 0;
    return has_keys && weft_arguments_integer(&call->arguments, "masked_rows") ? NAN : 0;
}

#endif
