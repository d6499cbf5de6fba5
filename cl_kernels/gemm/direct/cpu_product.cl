/* Convolutions and matrix products of few terms on a CPU, the `direct` variant.
 *
 * A work-item takes its rows a block at a time. It copies the block's terms into the stage, with
 * the padding filled in, and gemm/direct/cpu_multiply.cl does the rest. The terms are copied in
 * runs (gemm/direct/args.h), and the weights are packed in the order of those.
 *
 * Options, besides those of gemm/direct/cpu_multiply.cl:
 * SHORT_RUNS  the number of runs in the window, if they are few and each fits a quarter of a
 *             vector. Otherwise 0
 * IS_NARROW   the product is multiplied by gemm/direct/cpu_narrow.cl */
#include "cl_kernels/gemm/direct/cpu_multiply.cl"
#if IS_NARROW
#include "cl_kernels/gemm/direct/cpu_narrow.cl"
#endif

enum { COPIED_TERMS = SHORT_RUNS ? VECTOR_TERMS / 4 : VECTOR_TERMS };

/* Copies COPIED_TERMS contiguous terms. */
INLINE void copy_terms(global const uchar *x, staged_term *place) {
#if REQUANTIZES && SHORT_RUNS
    UNALIGNED(private, uint4, place) = UNALIGNED(global const, uint4, x) ^ IN_EACH_BYTE(X_SHIFT);
#elif REQUANTIZES
    UNALIGNED(private, uint16, place) = UNALIGNED(global const, uint16, x) ^ IN_EACH_BYTE(X_SHIFT);
#elif SHORT_RUNS
    uint4 stored = load_consecutive4(OPERAND_X, x, 0);
    UNALIGNED(private, float4, place) = decode(OPERAND_X, stored.s0123012301230123, NULL).s0123;
#else
    UNALIGNED(private, real, place) = decode(OPERAND_X, load_vector(OPERAND_X, x, 0), NULL);
#endif
}

/* Copies 16 terms, of which only those that are `inside` are read, and the others are padding. */
INLINE void copy_padded_terms(const product_args *args, global const void *x, int address,
                              int16 inside, staged_term *place) {
    words stored = load_masked_vector(OPERAND_X, x, address, inside);
#if REQUANTIZES
    stored = inside ? stored : (words)args->operands[OPERAND_X].zero_point;
    UNALIGNED(private, uchar16, place) = convert_uchar16(stored ^ X_SHIFT);
#else
    UNALIGNED(private, real, place) = decode(OPERAND_X, stored, NULL);
#endif
}

INLINE int offset_of_line(const product_args *args, const subproblem *sub, int tap) {
    return tap * sub->y.tap_distance * args->operands[OPERAND_X].y.stride;
}

/* Copies whole vectors for all the rows, from those bases. What overhangs a run is overwritten by
 * the next. */
INLINE void copy_rows(const direct_product_args *direct, const subproblem *sub,
                      global const uchar *x, const int *bases, int count, staged_row *stage) {
    const runs_args *runs = &direct->runs;
    long length = runs->pixels * runs->depth;
#define ROW_START(row) (x + (long)bases[row] * bytes_of(OPERAND_X))
#define RUN_START(tap, run)                                                                        \
    ((long)(offset_of_line(&direct->product, sub, tap) + (run)*runs->stride) * bytes_of(OPERAND_X))
#if SHORT_RUNS
    long starts[SHORT_RUNS];
    UNROLLED(int index = 0, tap = 0, run = 0; index < SHORT_RUNS; index++) {
        starts[index] = RUN_START(tap, run);
        tap += ++run == runs->count;
        run = run == runs->count ? 0 : run;
    }
    ROLLED(long row = 0; row < count; row++) {
        global const uchar *first = ROW_START(row);
        staged_term *place = stage[row].terms;
        UNROLLED(int index = 0; index < SHORT_RUNS; index++, place += length) {
            IN_ONE_REGISTER(first);
            IN_ONE_REGISTER(place);
            copy_terms(first + starts[index], place);
        }
    }
#else
    enum { ROWS_AT_ONCE = 4 };
    ROLLED(long row = 0; row < count; row += ROWS_AT_ONCE) {
        global const uchar *firsts[ROWS_AT_ONCE];
        UNROLLED(int next = 0; next < ROWS_AT_ONCE; next++) {
            firsts[next] = ROW_START(row + next);
            IN_ONE_REGISTER(firsts[next]);
        }
        staged_term *place = stage[row].terms;
        ROLLED(int tap = 0; tap < sub->y.taps; tap++) {
            ROLLED(int run = 0; run < runs->count; run++, place += length) {
                ROLLED(long term = 0; term < length; term += COPIED_TERMS) {
                    long offset = RUN_START(tap, run) + term * bytes_of(OPERAND_X);
                    UNROLLED(int next = 0; next < ROWS_AT_ONCE; next++) {
                        copy_terms(firsts[next] + offset,
                                   place + term + next * sizeof(staged_row) / sizeof(staged_term));
                    }
                }
            }
        }
    }
#endif
}

/* Copies a row whose window reaches outside the image, or whose last vector would reach outside the
 * input. */
OUT_OF_LINE void copy_edge_row(const direct_product_args *restrict direct,
                               const subproblem *restrict sub, global const uchar *x,
                               const row_block *restrict block, int row, staged_term *place) {
    const product_args *args = &direct->product;
    const runs_args *runs = &direct->runs;
    int length = runs->pixels * runs->depth;
    int first_base = block->inputs[row] + sub->group * args->channels;
    ROLLED(int tap = 0; tap < sub->y.taps; tap++) {
        bool has_line =
            !IS_PADDED || (uint)(block->y[row] + tap * sub->y.tap_distance) < args->y.input_size;
        int base = first_base + offset_of_line(args, sub, tap);
        ROLLED(int run = 0; run < runs->count; run++, place += length) {
            int pixel = IS_PADDED ? block->x[row] + run * runs->distance : 0;
            int first = clamp(-pixel, 0, runs->pixels) * runs->depth;
            int end = clamp(args->x.input_size - pixel, 0, runs->pixels) * runs->depth;
            ROLLED(int term = 0; term < length; term += LANES) {
                copy_padded_terms(args, x, base + run * runs->stride + term,
                                  lanes_below(term - first, has_line ? end - first : 0),
                                  place + term);
            }
        }
    }
}

/* Which of the 16 rows from `first` on are not at an edge. `last_base` is the last from which
 * copy_rows() stays in the input. */
INLINE int16 are_inner_rows(const product_args *args, const subproblem *sub, const row_block *block,
                            int first, int last_base) {
    int16 is_inner = LISTED(block->inputs, first) <= last_base;
    if (!IS_PADDED)
        return is_inner;
    int16 y = LISTED(block->y, first), x = LISTED(block->x, first);
    return is_inner & (y >= 0) & (x >= 0) &
           (y < args->y.input_size - (sub->y.taps - 1) * sub->y.tap_distance) &
           (x < args->x.input_size - (sub->x.taps - 1) * sub->x.tap_distance);
}

/* Copies all rows as if none were at an edge, where those that are read another's terms, and then
 * copies those again. */
OUT_OF_LINE void fill_stage(const direct_product_args *restrict direct,
                            const subproblem *restrict sub, global const uchar *x,
                            const row_block *restrict block, staged_row *restrict stage) {
    const product_args *args = &direct->product;
    const runs_args *runs = &direct->runs;
    int first_channel = sub->group * args->channels;
    long reach = (long)first_channel + offset_of_line(args, sub, sub->y.taps - 1) +
                 (runs->count - 1) * runs->stride + runs->pixels * runs->depth + COPIED_TERMS;
    int last_base = max(args->operands[OPERAND_X].end - reach, -1L);
    ulong all_rows = (1UL << block->count) - 1, inner_rows = 0;
    ROLLED(int row = 0; row < block->count; row += LANES) {
        int16 is_inner = are_inner_rows(args, sub, block, row, last_base);
        inner_rows |= (ulong)(bits_of(is_inner.lo) | bits_of(is_inner.hi) << 8) << row & all_rows;
    }
    if (inner_rows) {
        int bases[STAGED_ROWS], inner_base = block->inputs[63 - clz(inner_rows)];
        ROLLED(int row = 0; row < block->count; row += LANES) {
            int16 is_inner = are_inner_rows(args, sub, block, row, last_base);
            LISTED(bases, row) =
                first_channel + (is_inner ? LISTED(block->inputs, row) : inner_base);
        }
        copy_rows(direct, sub, x, bases, block->count, stage);
    }
    ROLLED(ulong edge_rows = all_rows & ~inner_rows; edge_rows; edge_rows &= edge_rows - 1) {
        int row = 63 - clz(edge_rows & -edge_rows);
        copy_edge_row(direct, sub, x, block, row, stage[row].terms);
    }
}

OUT_OF_LINE void run_item(int item, const buffers *restrict data,
                          const direct_product_args *restrict direct) {
    const product_args *args = &direct->product;
    item_part part = part_of_item(args, &direct->items, item);
    /* A phase of a transposed convolution may have fewer rows than the work-items cover. */
    if (part.end_row <= part.first_row)
        return;
    column_vector columns[MOST_ITEM_VECTORS];
    staged_row stage[STAGED_ROWS];
    item_weights weights = start_item(args, data, &part, part.sub.depth,
                                      args->operands[OPERAND_X].zero_point, columns, stage);
#if IS_NARROW
    narrow_weights narrow;
    gather_narrow_weights(args, &weights, &narrow);
#endif
    row_block block;
    ROLLED(int first = part.first_row; first < part.end_row; first += block.count) {
        list_rows(args, &part.sub, first, min(part.end_row - first, (int)STAGED_ROWS), &block);
        fill_stage(direct, &part.sub, data->x, &block, stage);
#if IS_NARROW
        multiply_narrow(args, data, weights.depth, &narrow, columns, &block, stage);
#else
        multiply_stage(args, data, &weights, columns, part.vectors, &block, stage);
#endif
    }
}

KERNEL gemm_direct_cpu_product(DECLARE_BUFFERS, direct_product_args args DECLARE_STATUS) {
    TAKE_RANGE(args.product);
    peaks seen = NO_PEAKS;
    buffers data = BUFFERS(seen);
    run_item(get_global_id(0), &data, &args);
    REPORT_PEAKS(seen);
}
