/* A product as calls of a BLAS's GEMM. */
#ifndef WEFT_OPS_GEMM_BLAS_CALLS_H
#define WEFT_OPS_GEMM_BLAS_CALLS_H

#include "ops/gemm/product.h"

enum { WEFT_MATRICES = OPERAND_WEIGHTS + 1 };

/* One of the steps is 1. */
typedef struct {
    int64_t offset, row_step, column_step;
} weft_matrix;

/* One call. The operands are rows x columns, rows x depth, and depth x columns. */
typedef struct {
    int64_t rows, columns, depth;
    weft_matrix operands[WEFT_MATRICES];
    bool adds_to_output;
} weft_gemm;

typedef struct {
    int64_t size, steps[WEFT_MATRICES];
} weft_gemm_loop;

typedef struct {
    weft_gemm first;
    int loop_count;
    int64_t calls;
    weft_gemm_loop loops[MAX_BATCH_AXES + 3];
} weft_gemm_batch;

/* False if the job is not in f32, or GEMM's steps can't express it. */
bool weft_as_gemms(const weft_problem *problem, weft_product *product, weft_gemm_batch *batch);
weft_gemm weft_gemm_numbered(const weft_gemm_batch *batch, int64_t number);
/* The part of `whole` from that place on, of at most the sizes of `part`. */
weft_gemm weft_gemm_part(const weft_gemm *whole, const weft_gemm *part, int64_t row, int64_t column,
                         int64_t term);

#endif
