/* The planning that the CPU variants share: the register tile, the kernels' options, and the
 * packing of weights. */
#ifndef WEFT_OPS_GEMM_CPU_H
#define WEFT_OPS_GEMM_CPU_H

#include "ops/gemm/product.h"

/* The sums that a kernel keeps in registers: rows of M, by vectors of 16 columns of N. */
typedef struct {
    int rows, vectors;
} weft_register_tile;

/* Makes the problem's product. Returns false if no CPU variant can take it. */
bool weft_product_for_cpu(const weft_problem *problem, weft_product *product);
/* N, in vectors. */
int64_t weft_product_vectors(const product_args *args);
/* The register tile with the least estimated time for that M, or the tuner's choice. */
weft_register_tile weft_register_tile_for(const weft_product *product, int64_t rows);

/* Adds the options that cl_kernels/gemm/cpu_terms.cl reads, and fills in the product's `numbers`.
 * Call it after deciding whether to pack the weights. Bit i of `as_vectors` says that the kernel
 * reads operand i as vectors of channels, and so is specialised for its layout. That is implied for
 * all operands but x and packed weights. */
void weft_product_add_cpu_options(weft_product *product, weft_register_tile tile,
                                  unsigned as_vectors, weft_launch *launch);
/* Gives the launch a kernel of `items` work-items that packs the weights into `bytes` bytes. */
void weft_product_set_cpu_pack_kernel(const weft_product *product, const char *kernel_name,
                                      int64_t items, int64_t bytes, weft_launch *launch);
/* Has the weights packed, unless the copy would be over twice the size of all the operands, and
 * returns whether it has. `in_quads` asks for the layout of cl_kernels/gemm/quantized/cpu_quads.cl.
 */
bool weft_product_pack(const weft_product *product, bool in_quads, weft_launch *launch);
/* The same, but only for constant weights. */
void weft_product_pack_if_constant(const weft_product *product, bool in_quads, weft_launch *launch);
/* Adds the option HAS_VNNI, if the product is quantized and the processor has that extension. */
void weft_product_use_vnni(const weft_product *product, weft_launch *launch);

#endif
