/* Makes the elements of the inputs that a case gives only as shapes. */
#ifndef WEFT_HARNESS_CASES_RANDOM_DATA_H
#define WEFT_HARNESS_CASES_RANDOM_DATA_H

#include <weft/ops.h>

#include "verify/array.h"

/* What the random elements must be like. {0} gives floats within 4 of zero, or integers within
 * 1000. */
typedef struct {
    bool is_positive;
    bool is_extreme;     /* floats include NaN, infinities and zeros; integers use every bit */
    bool is_mixed;       /* some floats are many powers of two larger or smaller than the rest */
    bool is_elementwise; /* the op is elementwise, so `is_mixed` makes more and larger outliers */
    bool may_stray;      /* extreme indices may lie outside their axis */
    int64_t indexed;     /* if not 0, integers are indices from -indexed to indexed - 1 */
    int64_t below;       /* if not 0, elements of any type are whole numbers from 0 to below - 1 */
    int64_t factors;     /* if not 0, the op multiplies this many floats together */
    double lowest, highest;   /* if they differ, ordinary floats lie between them */
    bool is_mask;             /* elements of any type are 0 or 1, and each row has both */
    weft_block_format blocks; /* if it has bits, the i32 elements are packed rows in this format */
} weft_data_kind;

void weft_fill_random(weft_array *array, weft_data_kind kind, uint64_t seed);
void weft_fill_constant(weft_array *array, double value);
#endif
