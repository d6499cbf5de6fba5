/* Convolutions and matrix products, the `tile` variant: an implicit matrix product.
 *
 * Registers hold ROWS rows by VECTORS vectors of output channels. Each term is a vector of weights
 * times one input, broadcast from wherever it lies, so the input's layout costs nothing. */
#include "cl_kernels/gemm/cpu_rows.cl"
#if REQUANTIZES
#include "cl_kernels/gemm/quantized/cpu_pairs.cl"
#endif
#include "cl_kernels/gemm/cpu_widening.cl"

enum { ALL_ROWS = (1 << ROWS) - 1, SUMS_PITCH = BLOCK_ROWS + 1 };
enum { PLAIN_TERMS = 256 * CHUNK }; /* that can be added up with no care for the rounding */

#define EACH_ROW(row) UNROLLED(int row = 0; row < ROWS; row++)
#define EACH_VECTOR(vector) UNROLLED(int vector = 0; vector < VECTORS; vector++)

/* Some terms of one panel of VECTORS vectors. */
typedef struct {
    int first, count;
    int offsets[CHUNK + LANES]; /* in the input */
#if REQUANTIZES
    int16 pairs[VECTORS][CHUNK / 2];
#elif IS_PACKED
    global const uchar *packed[VECTORS]; /* LLVM would add to offsets in vector registers */
#else
    real weights[VECTORS][CHUNK];
#endif
} chunk;

typedef summed tile_sums[ROWS][VECTORS];

#if REQUANTIZES
/* A term that is outside the range, in a pair that is not, gets an input of 0. */
INLINE void multiply(const product_args *args, const buffers *data, const chunk *terms,
                     global const uchar **rows, long term, long end, tile_sums products) {
    union {
        short terms[ROWS * WIDENED_PITCH];
        int pairs[ROWS * WIDENED_PITCH / 2];
    } x;
    widen_inputs(rows, terms->offsets, term, end, args->operands[OPERAND_X].zero_point, x.terms);
    if ((term | end) & 1)
        EACH_ROW(row) {
            x.terms[row * WIDENED_PITCH + end] = 0;
            x.terms[row * WIDENED_PITCH + (term & 1 ? term - 1 : end)] = 0;
        }
    ROLLED(long pair = term / 2; pair < (end + 1) / 2; pair++) {
        EACH_ROW(row) {
            EACH_VECTOR(vector) {
                products[row][vector] =
                    add_pairs(products[row][vector], x.pairs[row * WIDENED_PITCH / 2 + pair],
                              terms->pairs[vector][pair]);
            }
        }
    }
}

#else
INLINE void multiply(const product_args *args, const buffers *data, const chunk *terms,
                     global const uchar **rows, long term, long end, tile_sums products) {
    bool are_halves = types[OPERAND_X] == type_f16;
    float widened[ROWS * WIDENED_PITCH];
    if (are_halves)
        widen_inputs(rows, terms->offsets, term, end, 0, widened);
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
            float x = are_halves ? widened[row * WIDENED_PITCH + term]
                                 : ((global const float *)rows[row])[terms->offsets[term]];
            EACH_VECTOR(vector) {
                products[row][vector] += x * weights[vector];
            }
        }
    }
}
#endif

/* Adds the terms from `term` to `end` to the sums of the tile's rows that are `inside`. The others
 * go along, on the inputs of a row that is. */
INLINE void add_terms(const product_args *args, const buffers *data, const chunk *terms,
                      const int *places, int inside, long term, long end, summed *sums) {
    global const uchar *rows[ROWS];
    tile_sums products;
    int spare = places[31 - clz(inside)];
    EACH_ROW(row) {
        long place = inside >> row & 1 ? places[row] : spare;
        rows[row] = (global const uchar *)data->x + place * bytes_of(OPERAND_X);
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

/* At the image's edge, the terms go in runs of taps that have the same rows inside it. */
INLINE void add_tile(const product_args *args, const subproblem *own, const buffers *data,
                     const row_block *block, int row, const chunk *terms, int3 first,
                     summed *sums) {
#define INSIDE(i, j) rows_inside(args, own, block, row, i, j)
    bool is_edge =
        IS_PADDED && (INSIDE(0, 0) & INSIDE(own->y.taps - 1, own->x.taps - 1)) != ALL_ROWS;
    int i = first.s0, j = first.s1, end = is_edge ? -first.s2 : terms->count;
    ROLLED(int term = 0, next = is_edge ? INSIDE(i, j) : ALL_ROWS; term < terms->count;
           term = end) {
        int inside = next;
        ROLLED(; next == inside && end < terms->count; end += args->channels) {
            i += ++j == own->x.taps;
            j = j == own->x.taps ? 0 : j;
            next = INSIDE(i, j);
        }
        if (inside)
            add_terms(args, data, terms, block->inputs + row, IS_PADDED ? inside : ALL_ROWS, term,
                      min(end, terms->count), sums + row);
    }
}

OUT_OF_LINE void add_chunk(const product_args *restrict args, const subproblem *restrict own,
                           const buffers *restrict data, const row_block *restrict block,
                           const chunk *restrict terms, summed *restrict sums) {
    int tap = terms->first / args->channels;
    int3 first = (int3)(tap / own->x.taps, tap % own->x.taps, terms->first % args->channels);
    ROLLED(int row = 0; row < block->count; row += ROWS) {
        add_tile(args, own, data, block, row, terms, first, sums);
    }
}

INLINE void list_chunk(const product_args *args, const subproblem *own, const buffers *data,
                       int panel, chunk *terms) {
    list_terms(args, own, OPERAND_X, own->group * args->channels, (int2)(0, own->y.tap_reach),
               (int2)(0, own->x.tap_reach), terms->first, terms->count, terms->offsets);
    ROLLED(int place = 0; place < VECTORS; place++) {
        int vector = min(panel * VECTORS + place, divide_up(args->columns, LANES) - 1);
#if REQUANTIZES
        pair_weights(args, own, data, vector, terms->first, terms->count, terms->pairs[place]);
#elif IS_PACKED
        long address = packed_address(args, own, vector, terms->first);
        terms->packed[place] =
            (global const uchar *)data->packed + address * bytes_of(OPERAND_WEIGHTS);
#else
        gather_weights(args, own, data->weights, vector, terms->first, terms->count,
                       terms->weights[place]);
#endif
    }
}

#if HAS_WIDE_SUMS
/* A chunk's sums fit in 32 bits, and are then moved into totals of 64. Those never leave here, so
 * `sums` ends with the results. */
INLINE void add_every_chunk(const product_args *args, const subproblem *own, const buffers *data,
                            const row_block *block, int panel, summed *sums) {
    total totals[VECTORS * SUMS_PITCH];
    chunk terms;
    ROLLED(terms.first = 0; true; terms.first += CHUNK) {
        EACH_VECTOR(place) {
            ROLLED(int row = 0, at = place * SUMS_PITCH; row < block->count; row++, at++) {
                totals[at] = add_to_total(terms.first ? totals[at] : 0, sums[at]);
                sums[at] = 0;
            }
        }
        if (terms.first >= own->depth)
            break;
        terms.count = min(own->depth - terms.first, CHUNK);
        list_chunk(args, own, data, panel, &terms);
        add_chunk(args, own, data, block, &terms, sums);
    }
    int vectors = min(VECTORS, divide_up(args->columns, LANES) - panel * VECTORS);
    ROLLED(int place = 0; place < vectors; place++) {
        requantize_totals(args, data->bias, data->extra, own->group, panel * VECTORS + place,
                          block->count, totals + place * SUMS_PITCH, sums + place * SUMS_PITCH);
    }
}

#else
/* Moves the sums into the totals, and leaves in them what the totals could not hold. */
OUT_OF_LINE void carry(real *restrict sums, real *restrict totals, bool is_first) {
    ROLLED(int index = 0; index < VECTORS * SUMS_PITCH; index++) {
        real before = is_first ? 0 : totals[index], after = before + sums[index];
        sums[index] = fabs(after) < INFINITY ? sums[index] - (after - before) : 0;
        totals[index] = after;
    }
}

INLINE void add_every_chunk(const product_args *args, const subproblem *own, const buffers *data,
                            const row_block *block, int panel, summed *sums) {
    summed totals[VECTORS * SUMS_PITCH];
    bool is_long = !REQUANTIZES && own->depth > PLAIN_TERMS;
    chunk terms;
    ROLLED(terms.first = 0; terms.first < own->depth; terms.first += CHUNK) {
        if (is_long && terms.first > 0 && terms.first % PLAIN_TERMS == 0)
            carry((real *)sums, (real *)totals, terms.first == PLAIN_TERMS);
        terms.count = min(own->depth - terms.first, CHUNK);
        list_chunk(args, own, data, panel, &terms);
        add_chunk(args, own, data, block, &terms, sums);
    }
    ROLLED(int index = 0; is_long && index < VECTORS * SUMS_PITCH; index++) {
        sums[index] += totals[index];
    }
}
#endif

INLINE void run_panel(const product_args *args, const subproblem *own, const buffers *data,
                      const row_block *block, int panel) {
    int vectors = min(VECTORS, divide_up(args->columns, LANES) - panel * VECTORS);
    summed sums[VECTORS * SUMS_PITCH];
    ROLLED(int place = 0; place < vectors; place++) {
        summed bias = bias_of(args, data->bias, own->group, panel * VECTORS + place);
        ROLLED(int row = 0; row < block->count; row++) {
            sums[place * SUMS_PITCH + row] = bias;
        }
    }
    add_every_chunk(args, own, data, block, panel, sums);
    ROLLED(int place = 0; place < vectors; place++) {
        int vector = panel * VECTORS + place, padding = padding_after(args, own->group, vector);
        channels columns = output_columns(args, 0, own->group, vector);
        finish_sums(args, data->bias, data->extra, own->group, vector, block->extras, block->count,
                    sums + place * SUMS_PITCH, data->seen);
        finish_places(data->output, block->outputs, block->count, &columns, padding, &args->numbers,
                      sums + place * SUMS_PITCH, data->seen);
        if (ZEROES_PADDING)
            zero_padding(args, block, &columns, padding > 0, data->output);
    }
}

OUT_OF_LINE void run_item(int item, const buffers *restrict data,
                          const product_tile_args *restrict tiles) {
    const product_args *args = &tiles->product;
    int panel = take_coordinate(&item, tiles->items_per_block) * tiles->item_panels;
    int end = min(panel + tiles->item_panels, divide_up(args->columns, LANES * VECTORS));
    int first = take_coordinate(&item, tiles->blocks) * tiles->block_rows;
    subproblem own = subproblem_numbered(args, item);
    int count = min(args->images * own.y.outputs * own.x.outputs - first, tiles->block_rows);
    if (count <= 0)
        return;
    row_block block;
    list_rows(args, &own, first, count, &block);
    ROLLED(; panel < end; panel++) {
        run_panel(args, &own, data, &block, panel);
    }
}

KERNEL gemm_cpu_tile(DECLARE_BUFFERS, product_tile_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    buffers data = BUFFERS(seen);
    run_item(get_global_id(0), &data, &args);
    REPORT_PEAKS(seen);
}
