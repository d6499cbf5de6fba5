/* Adds a chunk of K to a block's sums in a quantized product, for cpu_tile.cl.
 *
 * It multiplies unsigned inputs by signed weights a quad at a time, which is one instruction with
 * AVX-512 VNNI. The zero points, a of x and b of the weights, are taken off afterwards:
 *
 *     sum (x - a)(w - b) = sum xw - a * sum w - b * sum (x - a)
 *
 * The options are listed in gemm/cpu_tile.cl and gemm/quantized/cpu_dot.cl. */
#include "cl_kernels/gemm/quantized/cpu_inputs.cl"

/* The terms from k = `first` on, with their weights for one panel. */
typedef struct {
    int first, count;
    term_list inputs;
#if IS_PACKED
    global const uint16 *quads[VECTORS];
#else
    uint16 quads[VECTORS][CHUNK_TERMS / QUAD];
#endif
} chunk;

#if IS_PACKED
#define WEIGHTS_AT(terms, vector, quad)                                                            \
    UNALIGNED(global const, uint16, (terms)->quads[vector] + (quad))
#else
#define WEIGHTS_AT(terms, vector, quad) (terms)->quads[vector][quad]
#endif

/* a * sum w, for each column of the panel. */
INLINE void sum_columns(const product_args *args, const chunk *terms, uint16 *totals) {
    uint16 zero_points = IN_EACH_BYTE(copied_zero_point(args));
    EACH_VECTOR(vector) {
        totals[vector] = 0;
    }
    ROLLED(long quad = 0; zero_points.s0 != 0 && quad * QUAD < terms->count; quad++) {
        EACH_PART(part) {
            EACH_VECTOR(vector) {
                totals[vector] = add_products(totals[vector], zero_points,
                                              WEIGHTS_AT(terms, vector, quad), part);
            }
        }
    }
}

/* b * sum (x - a), for each row of the register tile. */
INLINE void sum_rows(const product_args *args, const copied_row *rows, int count, uint *totals) {
    int zero_point = args->operands[OPERAND_WEIGHTS].zero_point - WEIGHTS_SHIFT;
    uint16 sums[ROWS];
    EACH_ROW(row) {
        totals[row] = 0;
        sums[row] = 0;
    }
    if (zero_point == 0)
        return;
    ROLLED(int vector = 0; vector * VECTOR_BYTES < count; vector++) {
        EACH_PART(part) {
            EACH_ROW(row) {
                sums[row] =
                    add_products(sums[row], rows[row].vectors[vector], IN_EACH_BYTE(1), part);
            }
        }
    }
    EACH_ROW(row) {
        uint8 eight = sums[row].lo + sums[row].hi;
        uint4 four = eight.lo + eight.hi;
        uint2 two = four.lo + four.hi;
        totals[row] = zero_point * (two.lo + two.hi - count * copied_zero_point(args));
    }
}

/* The inner loop: adds the chunk to a register tile's sums. */
OUT_OF_LINE void multiply(const chunk *restrict terms, const copied_row *restrict rows,
                          const uint *restrict by_row, const uint16 *restrict by_column,
                          summed *restrict sums) {
    tile_sums products;
    EACH_ROW(row) {
        EACH_VECTOR(vector) {
            products[row][vector] =
                sums[vector * SUMS_PITCH + row] - by_column[vector] - by_row[row];
        }
    }
    ROLLED(long quad = 0, quads = divide_up(terms->count, QUAD); quad < quads; quad++) {
        EACH_PART(part) {
            EACH_ROW(row) {
                EACH_VECTOR(vector) {
                    products[row][vector] =
                        add_products(products[row][vector], rows[row].quads[quad],
                                     WEIGHTS_AT(terms, vector, quad), part);
                }
            }
        }
    }
    EACH_ROW(row) {
        EACH_VECTOR(vector) {
            sums[vector * SUMS_PITCH + row] = products[row][vector];
        }
    }
}

/* Adds a chunk to every register tile of the block. */
OUT_OF_LINE void add_chunk(const product_args *restrict args, const subproblem *restrict sub,
                           const buffers *restrict data, const row_block *restrict block,
                           const chunk *restrict terms, summed *restrict sums) {
    uint16 by_column[VECTORS];
    sum_columns(args, terms, by_column);
    ROLLED(int first = 0; first < block->count; first += ROWS) {
        copied_row rows[ROWS];
        uint by_row[ROWS];
        copy_inputs(args, sub, data->x, block, first, &terms->inputs, terms->count, rows);
        sum_rows(args, rows, terms->count, by_row);
        multiply(terms, rows, by_row, by_column, sums + first);
    }
}

/* Fills in a chunk's inputs and weights. Vectors past the end of N repeat the last one. */
INLINE void list_chunk(const product_args *args, const subproblem *sub, const buffers *data,
                       int panel, chunk *terms) {
    terms->inputs.tap = tap_numbered(sub, terms->first / args->channels);
    terms->inputs.channel = terms->first % args->channels;
    list_terms(args, sub, OPERAND_X, sub->group * args->channels, terms->first, terms->count,
               terms->inputs.offsets);
    ROLLED(int slot = 0; slot < VECTORS; slot++) {
        int vector = min(panel * VECTORS + slot, divide_up(args->columns, LANES) - 1);
#if IS_PACKED
        terms->quads[slot] =
            (global const uint16 *)data->packed + packed_quad(args, sub, vector, terms->first);
#else
        ROLLED(int done = 0; done < terms->count; done += CHUNK) {
            gather_quads(args, sub, data->weights, vector, terms->first + done,
                         min(terms->count - done, CHUNK), terms->quads[slot] + done / QUAD);
        }
#endif
    }
}
