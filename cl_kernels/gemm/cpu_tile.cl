/* Convolutions and matrix products on a CPU, the `tile` variant: an implicit GEMM (gemm/args.h).
 *
 * A work-item computes a block of up to BLOCK_ROWS rows (M) by some panels of columns (N). A panel
 * is VECTORS vectors of 16 output channels. The loops are, from the outermost:
 *
 *     run_item         the panels
 *     add_every_chunk  chunks of K, whose weights stay in the L1 cache
 *     add_chunk        register tiles of ROWS rows by one panel
 *     multiply         the chunk's terms
 *
 * The last two are in gemm/cpu_chunk.cl for floats, and in gemm/quantized/cpu_chunk.cl for bytes.
 *
 * Options, besides those of gemm/cpu_rows.cl and gemm/cpu_terms.cl:
 * IS_PACKED       the kernel takes packed weights
 * IS_PADDED       a tap may lie outside the input
 * TERM_RUN        K is made of runs of this many terms whose inputs are contiguous
 * REQUANTIZES     the operands are quantized, and the sums are integers
 * HAS_WIDE_SUMS   such a sum needs 64 bits
 * ZEROES_PADDING  the output has padding lanes that the vector stores don't write */
#include "cl_kernels/gemm/cpu_rows.cl"
#if REQUANTIZES
#include "cl_kernels/gemm/quantized/cpu_chunk.cl"
#else
#include "cl_kernels/gemm/cpu_chunk.cl"
#endif

/* A float sum of more terms than this needs compensated addition to stay within its error bound. */
enum { PLAIN_TERMS = 256 * CHUNK };

#if HAS_WIDE_SUMS
/* Adds all of K to one panel's sums. A chunk's sums fit in 32 bits, and are moved into 64-bit
 * totals after each chunk. The totals are requantized here, so `sums` ends up holding the results'
 * bits. */
INLINE void add_every_chunk(const product_args *args, const subproblem *sub, const buffers *data,
                            const row_block *block, int panel, summed *sums) {
    total totals[VECTORS * SUMS_PITCH];
    chunk terms;
    ROLLED(terms.first = 0; true; terms.first += CHUNK_TERMS) {
        EACH_VECTOR(slot) {
            ROLLED(int row = 0, at = slot * SUMS_PITCH; row < block->count; row++, at++) {
                totals[at] = add_to_total(terms.first ? totals[at] : 0, sums[at]);
                sums[at] = 0;
            }
        }
        if (terms.first >= sub->depth)
            break;
        terms.count = min(sub->depth - terms.first, CHUNK_TERMS);
        list_chunk(args, sub, data, panel, &terms);
        add_chunk(args, sub, data, block, &terms, sums);
    }
    int vectors = min(VECTORS, divide_up(args->columns, LANES) - panel * VECTORS);
    ROLLED(int slot = 0; slot < vectors; slot++) {
        requantize_totals(args, data, sub->group, panel * VECTORS + slot, block->count,
                          totals + slot * SUMS_PITCH, sums + slot * SUMS_PITCH);
    }
}

#else
/* Compensated addition: adds the sums to the totals, and leaves the rounding errors in the sums. */
OUT_OF_LINE void carry(real *restrict sums, real *restrict totals, bool is_first) {
    ROLLED(int index = 0; index < VECTORS * SUMS_PITCH; index++) {
        real before = is_first ? 0 : totals[index], after = before + sums[index];
        sums[index] = fabs(after) < INFINITY ? sums[index] - (after - before) : 0;
        totals[index] = after;
    }
}

/* Adds all of K to one panel's sums. */
INLINE void add_every_chunk(const product_args *args, const subproblem *sub, const buffers *data,
                            const row_block *block, int panel, summed *sums) {
    summed totals[VECTORS * SUMS_PITCH];
    bool is_long = !REQUANTIZES && sub->depth > PLAIN_TERMS;
    chunk terms;
    ROLLED(terms.first = 0; terms.first < sub->depth; terms.first += CHUNK_TERMS) {
        if (is_long && terms.first > 0 && terms.first % PLAIN_TERMS == 0)
            carry((real *)sums, (real *)totals, terms.first == PLAIN_TERMS);
        terms.count = min(sub->depth - terms.first, CHUNK_TERMS);
        list_chunk(args, sub, data, panel, &terms);
        add_chunk(args, sub, data, block, &terms, sums);
    }
    ROLLED(int index = 0; is_long && index < VECTORS * SUMS_PITCH; index++) {
        sums[index] += totals[index];
    }
}
#endif

/* Computes and stores one panel of a block. The sums start as the bias. */
INLINE void run_panel(const product_args *args, const subproblem *sub, const buffers *data,
                      const row_block *block, int panel) {
    int vectors = min(VECTORS, divide_up(args->columns, LANES) - panel * VECTORS);
    summed sums[VECTORS * SUMS_PITCH];
    ROLLED(int slot = 0; slot < vectors; slot++) {
        summed bias = bias_of(args, data->bias, sub->group, panel * VECTORS + slot);
        ROLLED(int row = 0; row < block->count; row++) {
            sums[slot * SUMS_PITCH + row] = bias;
        }
    }
    add_every_chunk(args, sub, data, block, panel, sums);
    ROLLED(int slot = 0; slot < vectors; slot++) {
        finish_vector(args, data, block, sub->group, panel * VECTORS + slot,
                      sums + slot * SUMS_PITCH);
    }
}

/* Work-items are numbered by their panels (the fastest), their block, and their subproblem. */
OUT_OF_LINE void run_item(int item, const buffers *restrict data,
                          const product_tile_args *restrict tiles) {
    const product_args *args = &tiles->product;
    int panel = take_coordinate(&item, tiles->items_per_block) * tiles->item_panels;
    int end = min(panel + tiles->item_panels, divide_up(args->columns, LANES * VECTORS));
    int first = take_coordinate(&item, tiles->blocks) * tiles->block_rows;
    subproblem sub = subproblem_numbered(args, item);
    int count = min(args->images * sub.z.outputs * sub.y.outputs * sub.x.outputs - first,
                    tiles->block_rows);
    /* A phase of a transposed convolution may have fewer rows than the blocks cover. */
    if (count <= 0)
        return;
    row_block block;
    list_rows(args, &sub, first, count, &block);
    ROLLED(; panel < end; panel++) {
        run_panel(args, &sub, data, &block, panel);
    }
}

KERNEL gemm_cpu_tile(DECLARE_BUFFERS, product_tile_args args DECLARE_STATUS) {
    TAKE_RANGE(args.product);
    peaks seen = NO_PEAKS;
    buffers data = BUFFERS(seen);
    run_item(get_global_id(0), &data, &args);
    REPORT_PEAKS(seen);
}
