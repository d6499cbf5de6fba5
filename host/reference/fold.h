/* Many elements of the input folded into one result, for the reductions and the pools. */
#ifndef WEFT_REFERENCE_FOLD_H
#define WEFT_REFERENCE_FOLD_H

#include "reference/evaluation.h"

typedef struct {
    const weft_evaluation *evaluation;
    int64_t count;
    int64_t place;        /* of the best element, in the order they came in */
    int64_t integer;      /* the sum or the best so far, in the integral domain */
    double real;          /* and in the floating one */
    double terms;         /* the sum of the magnitudes */
    double growth, decay; /* the products of the magnitudes above 1, and of those below */
} weft_fold;

weft_fold weft_fold_start(const weft_evaluation *evaluation);
/* Takes in element `from` of the input. */
void weft_fold_add(weft_fold *fold, int64_t from);
/* A mean is over `divisor` elements; a kernel may round `additions` times in a row for a sum. */
void weft_fold_put(const weft_fold *fold, int64_t at, int64_t divisor, int64_t additions);

#endif
