/* What the translations of the attention ops share. Their tensors are B,H,L,D with the heads apart,
 * or B,L,H*D with the heads joined. Each function follows the builder's rule for failures. */
#ifndef WEFT_IMPORT_ONNX_OPS_ATTENTION_HEADS_H
#define WEFT_IMPORT_ONNX_OPS_ATTENTION_HEADS_H

#include "import/onnx/op.h"

/* Of B,H,L,D. */
enum { WEFT_BATCH_AXIS, WEFT_HEAD_AXIS, WEFT_POSITION_AXIS, WEFT_FEATURE_AXIS };

static inline int64_t weft_size_of(const weft_value *x, int axis) {
    return weft_shape_of(x)->size[axis];
}

weft_value *weft_swap_heads_and_positions(weft_builder *b, weft_value *x);
weft_value *weft_split_heads(weft_builder *b, weft_value *x, int64_t heads);
weft_value *weft_join_heads(weft_builder *b, weft_value *x);

/* The i32 positions from 0 along an axis of x, as a vector. */
weft_value *weft_positions_along(weft_builder *b, const weft_value *x, int axis);
/* q k^T * scale in f32, as B,H,L,S, for an op that gives its scores as an output. The heads of q
 * must be a multiple of k's. */
weft_value *weft_scaled_products(weft_builder *b, weft_value *q, weft_value *k, double scale);

#endif
