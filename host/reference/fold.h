/* A fold combines many elements of the input into one result. The references of the reductions and
 * the pools use it. */
#ifndef WEFT_REFERENCE_FOLD_H
#define WEFT_REFERENCE_FOLD_H

#include "reference/evaluation.h"

typedef struct {
    const weft_evaluation *evaluation;
    int64_t count;        /* of the elements so far */
    int64_t place;        /* the number of the largest or smallest element so far */
    int64_t integer;      /* the result so far, if the op computes on integers */
    double real;          /* the result so far, if it computes on floats */
    double magnitudes;    /* the sum of the magnitudes */
    double growth, decay; /* the products of the magnitudes above 1, and of those below */
} weft_fold;

weft_fold weft_fold_start(const weft_evaluation *evaluation);
/* Adds the first input's element at the flat position `from`. */
void weft_fold_add(weft_fold *fold, int64_t from);
/* Sets element `at` of the output. A mean divides by `divisor`. For a sum's bound, `additions` is
 * how many additions in a row a kernel may round. */
void weft_fold_put(const weft_fold *fold, int64_t at, int64_t divisor, int64_t additions);

#endif
