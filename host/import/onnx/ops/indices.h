/* What gathers and scatters share: checking their indices, and viewing x as rows. */
#ifndef WEFT_IMPORT_ONNX_OPS_INDICES_H
#define WEFT_IMPORT_ONNX_OPS_INDICES_H

#include "import/onnx/op.h"

/* Refuses an index outside [-size, size). */
weft_status weft_onnx_check_index(int64_t index, int64_t size);
/* Checks knowable indices, which are tuples of `depth` indices into axes of those sizes, and makes
 * them fit to be a recipe's input. Returns false if that, or anything before it, has failed. */
bool weft_onnx_check_indices(weft_builder *b, weft_value *indices, const int64_t *sizes, int depth);
/* Checks the shape of GatherND's or ScatterND's indices against x. Returns the length of each tuple
 * of indices, which is the size of their last axis. */
int weft_onnx_tuple_length(weft_builder *b, const weft_onnx_call *call, int64_t batch_axes);
/* x as a matrix, whose rows merge its first `axes` axes and whose columns merge the rest. */
weft_value *weft_onnx_as_rows(weft_builder *b, weft_value *x, int axes);

#endif
