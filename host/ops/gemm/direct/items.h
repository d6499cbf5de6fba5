/* Deals a product out to the work-items of the `direct` variant. */
#ifndef WEFT_OPS_GEMM_DIRECT_ITEMS_H
#define WEFT_OPS_GEMM_DIRECT_ITEMS_H

#include "cl_kernels/gemm/direct/args.h"
#include "ops/gemm/cpu.h"

/* How a kernel likes its work divided. */
typedef struct {
    int64_t row_cycles; /* about how long one row takes, with all its vectors */
    int64_t row_step;   /* a work-item's rows are a multiple of this */
    /* N is divided only if M gives too few work-items, and into parts of this many vectors or
     * more. */
    int fewest_vectors;
} weft_direct_work;

/* Returns the number of work-items. */
int64_t weft_direct_cut_into_items(const weft_product *product, weft_direct_work work,
                                   item_args *items);

#endif
