/* Expresses a product as a batch of calls of a BLAS's GEMM, for clblast.c. */
#ifndef WEFT_OPS_GEMM_BLAS_CALLS_H
#define WEFT_OPS_GEMM_BLAS_CALLS_H

#include "ops/gemm/product.h"

/* The output, x and the weights, which are BLAS's C, A and B. */
enum { WEFT_MATRICES = OPERAND_WEIGHTS + 1 };

/* Where a matrix lies, in elements. One of the steps is 1, and the other is the leading
 * dimension. */
typedef struct {
    int64_t offset, row_step, column_step;
} weft_matrix;

/* One call: C = A B, or C += A B. */
typedef struct {
    int64_t rows, columns, depth; /* M, N and K */
    weft_matrix operands[WEFT_MATRICES];
    bool adds_to_output;
} weft_blas_call;

/* A loop over calls, and how far each turn moves each matrix. */
typedef struct {
    int64_t size, steps[WEFT_MATRICES];
} weft_blas_loop;

/* Calls that differ from the first only in their matrices' offsets. */
typedef struct {
    weft_blas_call first;
    int loop_count;
    int64_t calls;
    weft_blas_loop
        loops[MAX_BATCH_AXES + 3]; /* the batch axes, and the axes of M that can't be merged */
} weft_blas_batch;

/* Returns false if the problem is not in f32, or if strided matrices can't express it. */
bool weft_as_blas_calls(const weft_problem *problem, weft_product *product, weft_blas_batch *batch);
/* One of the batch's calls. The first loop is the fastest. */
weft_blas_call weft_blas_call_numbered(const weft_blas_batch *batch, int64_t number);
/* The block of `whole` that starts at (m, n, k) = (row, column, term), and has at most the sizes of
 * `block`. It adds to the output unless it is the first along K. */
weft_blas_call weft_blas_call_block(const weft_blas_call *whole, const weft_blas_call *block,
                                    int64_t row, int64_t column, int64_t term);

#endif
