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
 * Each term multiplies a vector of weights by one input, which is broadcast from wherever it lies,
 * so the input's layout costs nothing. An input's address is its row's base plus its term's
 * offset.
 *
 * Options, besides those of gemm/cpu_rows.cl and gemm/cpu_terms.cl:
 * IS_PACKED       the kernel takes packed weights
 * IS_PADDED       a tap may lie outside the input
 * REQUANTIZES     the operands are quantized, and the sums are integers
 * HAS_WIDE_SUMS   such a sum needs 64 bits
 * ZEROES_PADDING  the output has padding lanes that the vector stores don't write */
#include "cl_kernels/gemm/cpu_rows.cl"
#if REQUANTIZES
#include "cl_kernels/gemm/quantized/cpu_pairs.cl"
#endif
#include "cl_kernels/gemm/cpu_convert_inputs.cl"

/* ALL_ROWS is the mask of a whole register tile. A panel's sums are kept as sums[vector *
 * SUMS_PITCH + row]. */
enum { ALL_ROWS = (1 << ROWS) - 1, SUMS_PITCH = BLOCK_ROWS + 1 };
/* A float sum of more terms than this needs compensated addition to stay within its error bound. */
enum { PLAIN_TERMS = 256 * CHUNK };

#define EACH_ROW(row) UNROLLED(int row = 0; row < ROWS; row++)
#define EACH_VECTOR(vector) UNROLLED(int vector = 0; vector < VECTORS; vector++)

/* The terms from k = `first` on, with their weights for one panel. */
typedef struct {
    int first, count;
    int offsets[CHUNK + LANES]; /* in the input, from a row's base */
#if REQUANTIZES
    int16 pairs[VECTORS][CHUNK / 2];
#elif IS_PACKED
    /* These are pointers, since LLVM would keep offsets in vector registers to add to them. */
    global const uchar *packed[VECTORS];
#else
    real weights[VECTORS][CHUNK];
#endif
} chunk;

typedef summed tile_sums[ROWS][VECTORS];

#if REQUANTIZES
/* The inner loop for quantized operands: adds the chunk's terms from `term` to `end` to `products`,
 * two at a time. Where the range starts or ends inside a pair, the other term gets an input of
 * 0. */
INLINE void multiply(const product_args *args, const buffers *data, const chunk *terms,
                     global const uchar **rows, long term, long end, tile_sums products) {
    union {
        short terms[ROWS * CONVERTED_PITCH];
        int pairs[ROWS * CONVERTED_PITCH / 2];
    } x;
    convert_inputs(rows, terms->offsets, term, end, args->operands[OPERAND_X].zero_point, x.terms);
    /* An odd `term` zeroes the input before it. The one at `end` is zeroed in any case. */
    if ((term | end) & 1)
        EACH_ROW(row) {
            x.terms[row * CONVERTED_PITCH + end] = 0;
            x.terms[row * CONVERTED_PITCH + (term & 1 ? term - 1 : end)] = 0;
        }
    ROLLED(long pair = term / 2; pair < (end + 1) / 2; pair++) {
        EACH_ROW(row) {
            EACH_VECTOR(vector) {
                products[row][vector] =
                    add_pairs(products[row][vector], x.pairs[row * CONVERTED_PITCH / 2 + pair],
                              terms->pairs[vector][pair]);
            }
        }
    }
}

#else
/* The inner loop for floats: adds the chunk's terms from `term` to `end` to `products`. */
INLINE void multiply(const product_args *args, const buffers *data, const chunk *terms,
                     global const uchar **rows, long term, long end, tile_sums products) {
    bool are_halves = types[OPERAND_X] == type_f16;
    float converted[ROWS * CONVERTED_PITCH];
    if (are_halves)
        convert_inputs(rows, terms->offsets, term, end, 0, converted);
    ROLLED(; term < end; term++) {
        real weights[VECTORS];
        EACH_VECTOR(vector) {
#if IS_PACKED
            weights[vector] = packed_weights(args, terms->packed[vector], term * LANES);
#else
            weights[vector] = terms->weights[vector][term];
#endif
        }
        EACH_ROW(row) {
            float x = are_halves ? converted[row * CONVERTED_PITCH + term]
                                 : ((global const float *)rows[row])[terms->offsets[term]];
            EACH_VECTOR(vector) {
                products[row][vector] += x * weights[vector];
            }
        }
    }
}
#endif

/* Adds the terms from `term` to `end` to the sums of the rows in the mask `inside`. The other rows
 * read the inputs of a row that is inside, and their products are dropped. */
INLINE void add_terms(const product_args *args, const buffers *data, const chunk *terms,
                      const int *bases, int inside, long term, long end, summed *sums) {
    global const uchar *rows[ROWS];
    tile_sums products;
    int inside_base = bases[31 - clz(inside)];
    EACH_ROW(row) {
        long base = inside >> row & 1 ? bases[row] : inside_base;
        rows[row] = (global const uchar *)data->x + base * bytes_of(OPERAND_X);
        EACH_VECTOR(vector) {
            products[row][vector] = 0;
        }
    }
    multiply(args, data, terms, rows, term, end, products);
    EACH_ROW(row) {
        if (inside >> row & 1)
            EACH_VECTOR(vector) {
                sums[vector * SUMS_PITCH + row] += products[row][vector];
            }
    }
}

/* Adds a chunk to the register tile that starts at `row`. The chunk's first term is at `tap` and
 * `channel`. At the image's edge, the chunk is cut into runs of taps for which the
 * same rows lie inside the image. */
INLINE void add_tile(const product_args *args, const subproblem *sub, const buffers *data,
                     const row_block *block, int row, const chunk *terms, window_tap tap,
                     int channel, summed *sums) {
#define INSIDE(tap) rows_inside(args, sub, block, row, tap)
    window_tap first = {0, 0, 0}, last = {sub->z.taps - 1, sub->y.taps - 1, sub->x.taps - 1};
    /* If the first and the last tap of every row are inside, so are all the others. */
    bool is_edge = IS_PADDED && (INSIDE(first) & INSIDE(last)) != ALL_ROWS;
    /* At an edge, `end` starts where the first tap does, which may be before the chunk, and grows
     * by whole taps. */
    int end = is_edge ? -channel : terms->count;
    ROLLED(int term = 0, next = is_edge ? INSIDE(tap) : ALL_ROWS; term < terms->count; term = end) {
        int inside = next;
        ROLLED(; next == inside && end < terms->count; end += args->channels) {
            next_tap(sub, &tap);
            next = INSIDE(tap);
        }
        if (inside)
            add_terms(args, data, terms, block->inputs + row, IS_PADDED ? inside : ALL_ROWS, term,
                      min(end, terms->count), sums + row);
    }
}

/* Adds a chunk to every register tile of the block. */
OUT_OF_LINE void add_chunk(const product_args *restrict args, const subproblem *restrict sub,
                           const buffers *restrict data, const row_block *restrict block,
                           const chunk *restrict terms, summed *restrict sums) {
    window_tap tap = tap_numbered(sub, terms->first / args->channels);
    int channel = terms->first % args->channels;
    ROLLED(int row = 0; row < block->count; row += ROWS) {
        add_tile(args, sub, data, block, row, terms, tap, channel, sums);
    }
}

/* Fills in a chunk's input offsets and weights. Vectors past the end of N repeat the last one. */
INLINE void list_chunk(const product_args *args, const subproblem *sub, const buffers *data,
                       int panel, chunk *terms) {
    list_terms(args, sub, OPERAND_X, sub->group * args->channels, terms->first, terms->count,
               terms->offsets);
    ROLLED(int slot = 0; slot < VECTORS; slot++) {
        int vector = min(panel * VECTORS + slot, divide_up(args->columns, LANES) - 1);
#if REQUANTIZES
        pair_weights(args, sub, data, vector, terms->first, terms->count, terms->pairs[slot]);
#elif IS_PACKED
        long address = packed_address(args, sub, vector, terms->first);
        terms->packed[slot] =
            (global const uchar *)data->packed + address * bytes_of(OPERAND_WEIGHTS);
#else
        gather_weights(args, sub, data->weights, vector, terms->first, terms->count,
                       terms->weights[slot]);
#endif
    }
}

#if HAS_WIDE_SUMS
/* Adds all of K to one panel's sums. A chunk's sums fit in 32 bits, and are moved into 64-bit
 * totals after each chunk. The totals are requantized here, so `sums` ends up holding the results'
 * bits. */
INLINE void add_every_chunk(const product_args *args, const subproblem *sub, const buffers *data,
                            const row_block *block, int panel, summed *sums) {
    total totals[VECTORS * SUMS_PITCH];
    chunk terms;
    ROLLED(terms.first = 0; true; terms.first += CHUNK) {
        EACH_VECTOR(slot) {
            ROLLED(int row = 0, at = slot * SUMS_PITCH; row < block->count; row++, at++) {
                totals[at] = add_to_total(terms.first ? totals[at] : 0, sums[at]);
                sums[at] = 0;
            }
        }
        if (terms.first >= sub->depth)
            break;
        terms.count = min(sub->depth - terms.first, CHUNK);
        list_chunk(args, sub, data, panel, &terms);
        add_chunk(args, sub, data, block, &terms, sums);
    }
    int vectors = min(VECTORS, divide_up(args->columns, LANES) - panel * VECTORS);
    ROLLED(int slot = 0; slot < vectors; slot++) {
        requantize_totals(args, data->bias, data->extra, sub->group, panel * VECTORS + slot,
                          block->count, totals + slot * SUMS_PITCH, sums + slot * SUMS_PITCH);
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
    ROLLED(terms.first = 0; terms.first < sub->depth; terms.first += CHUNK) {
        if (is_long && terms.first > 0 && terms.first % PLAIN_TERMS == 0)
            carry((real *)sums, (real *)totals, terms.first == PLAIN_TERMS);
        terms.count = min(sub->depth - terms.first, CHUNK);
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
        int vector = panel * VECTORS + slot, padding = padding_after(args, sub->group, vector);
        channel_vector columns = output_columns(args, OPERAND_OUTPUT, sub->group, vector);
        finish_sums(args, data->bias, data->extra, sub->group, vector, block->extras, block->count,
                    sums + slot * SUMS_PITCH, data->seen);
        finish_and_store(data->output, block->outputs, block->count, &columns, padding,
                         &args->numbers, sums + slot * SUMS_PITCH, data->seen);
        if (ZEROES_PADDING)
            zero_padding(args, block, &columns, padding > 0, data->output);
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
    peaks seen = NO_PEAKS;
    buffers data = BUFFERS(seen);
    run_item(get_global_id(0), &data, &args);
    REPORT_PEAKS(seen);
}
