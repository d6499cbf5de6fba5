/* The elements of tensors that a case gives only a shape for. */
#ifndef WEFT_HARNESS_CASES_RANDOM_DATA_H
#define WEFT_HARNESS_CASES_RANDOM_DATA_H

#include "verify/array.h"

typedef struct {
    bool is_positive;
    bool is_extreme; /* floats have NaN, infinities and zeros among them; integers use every bit */
    bool is_mixed;   /* some floats are many powers of two larger or smaller than the rest */
    bool is_for_function; /* each result reads one element, so many can be so, and further off */
    bool may_stray;       /* extreme indices may lie outside their axis */
    int64_t indexed;      /* unless it is 0, integers are indices of an axis of this size */
    int64_t below;   /* unless it is 0, elements of any type are whole numbers from 0 up to it */
    int64_t factors; /* floats are multiplied together, this many at a time */
    bool is_mask;    /* elements of any type are 0 or 1, and each row has both */
} weft_data_kind;

void weft_fill_random(weft_array *array, weft_data_kind kind, uint64_t seed);
void weft_fill_constant(weft_array *array, double value);
#endif
