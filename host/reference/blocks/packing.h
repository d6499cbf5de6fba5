/* The reading of a row of weights by blocks, for the references of the ops that take such rows. */
#ifndef WEFT_REFERENCE_BLOCKS_PACKING_H
#define WEFT_REFERENCE_BLOCKS_PACKING_H

#include "base/blocks.h"

/* Writes the row's `count` weights. Returns the largest magnitude of a field less its zero point,
 * or infinity if a scale or a zero point is not finite. */
double weft_unpack_row(weft_block_format format, const uint32_t *words, int64_t count,
                       double *weights);

#endif
