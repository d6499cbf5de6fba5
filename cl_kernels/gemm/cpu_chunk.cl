/* Adds a chunk of K to a block's sums in floats, for cpu_tile.cl.
 *
 * Each term multiplies a vector of weights by one input, which is broadcast from wherever it lies,
 * so the input's layout costs nothing. An input's address is its row's base plus its term's offset.
 * The options are listed in gemm/cpu_tile.cl. */
#include "cl_kernels/gemm/cpu_rows.cl"
#include "cl_kernels/gemm/linear/cpu_blocks.cl"

/* The terms from k = `first` on, with their weights for one panel. */
typedef struct {
    int first, count, panel;
    int offsets[CHUNK + LANES]; /* in the input, from a row's base */
#if IS_PACKED
    /* These are pointers, since LLVM would keep offsets in vector registers to add to them. */
    global const uchar *packed[VECTORS];
    long bytes_to_next; /* from each of those to the weights that the next chunk will read */
#else
    real weights[VECTORS][CHUNK];
#endif
} chunk;

/* A row of converted halves has room for a chunk, and for the last vector to overhang it. */
enum { CHUNK_TERMS = CHUNK, CONVERTED_PITCH = CHUNK + LANES };

/* The fewest contiguous terms that are worth a vector load. Only AVX-512 has masked loads of narrow
 * elements. */
#ifdef HAS_AVX512
enum { SHORTEST_LOAD = 3 };
#else
enum { SHORTEST_LOAD = LANES };
#endif

/* How many lanes are set before the first that is not. */
INLINE int leading_lanes(int16 chosen) {
    uint others = ~(bits_of(chosen.lo) | bits_of(chosen.hi) << 8);
    return 31 - clz(others & -others);
}

/* Sets converted[row * CONVERTED_PITCH + term] from rows[row][offsets[term]], for the ROWS rows and
 * the terms from `first` to `end`. Each turn loads a run of contiguous terms, or else gathers 16
 * one by one. Broadcasting and converting each half singly would take longer than its
 * multiplications. */
OUT_OF_LINE void convert_inputs(global const uchar *const *rows, const int *offsets, int first,
                                int end, float *restrict converted) {
#define CONVERTED(row) UNALIGNED(private, real, converted + (row)*CONVERTED_PITCH + term)
    ROLLED(int term = first, run; term < end; term += run) {
        int16 term_offsets = UNALIGNED(private const, int16, offsets + term);
        int16 is_wanted = term + LANE_NUMBERS < end;
        run = leading_lanes(is_wanted & (term_offsets == term_offsets.s0 + LANE_NUMBERS));
        if (run >= min((int)SHORTEST_LOAD, end - term)) {
            UNROLLED(int row = 0; row < ROWS; row++) {
                CONVERTED(row) = decode(
                    OPERAND_X,
                    load_masked_vector(OPERAND_X, rows[row], term_offsets.s0, LANE_NUMBERS < run),
                    NULL);
            }
            continue;
        }
        term_offsets = is_wanted ? term_offsets : term_offsets.s0;
        run = LANES;
#define ONE(lane) load_one(OPERAND_X, rows[row], term_offsets.s##lane)
        ROLLED(int row = 0; row < ROWS; row++) {
            words stored = (words)(ONE(0), ONE(1), ONE(2), ONE(3), ONE(4), ONE(5), ONE(6), ONE(7),
                                   ONE(8), ONE(9), ONE(a), ONE(b), ONE(c), ONE(d), ONE(e), ONE(f));
            CONVERTED(row) = decode(OPERAND_X, stored, NULL);
        }
    }
}

INLINE real weights_of(const product_args *args, const chunk *terms, int vector, long term) {
#if IS_PACKED
    return packed_weights(args, terms->packed[vector], term * LANES);
#else
    return terms->weights[vector][term];
#endif
}

/* The weights that the block's register tile number `tile` prefetches. Each of the first few takes
 * one vector of the next chunk, which would otherwise stall the first tile to read it. The others
 * are given weights that are already in the cache, which costs less than a branch. */
INLINE global const uchar *weights_to_prefetch(const chunk *terms, int tile) {
#if IS_PACKED
    return tile < VECTORS ? terms->packed[tile] + terms->bytes_to_next : terms->packed[0];
#else
    return NULL;
#endif
}

/* The inner loop: adds the chunk's terms from `term` to `end` to `products`. */
INLINE void multiply(const product_args *args, const buffers *data, const chunk *terms, int tile,
                     global const uchar **rows, long term, long end, tile_sums products) {
    global const uchar *ahead = weights_to_prefetch(terms, tile);
    bool are_halves = types[OPERAND_X] == type_f16;
    float converted[ROWS * CONVERTED_PITCH];
    if (are_halves)
        convert_inputs(rows, terms->offsets, term, end, converted);
    ROLLED(; term < end; term += TERM_RUN) {
        long offset = terms->offsets[term];
        UNROLLED(int step = 0; step < TERM_RUN; step++) {
            real weights[VECTORS];
            if (IS_PACKED)
                PREFETCH(ahead + (term + step) * LANES * bytes_of(OPERAND_WEIGHTS));
            EACH_VECTOR(vector) {
                weights[vector] = weights_of(args, terms, vector, term + step);
            }
            EACH_ROW(row) {
                float x = are_halves ? converted[row * CONVERTED_PITCH + term + step]
                                     : ((global const float *)rows[row])[offset + step];
                EACH_VECTOR(vector) {
                    products[row][vector] =
                        multiply_add_in_order(x, weights[vector], products[row][vector]);
                }
            }
        }
    }
}

/* Adds the terms from `term` to `end` to the sums of the rows in the mask `inside`. The other rows
 * read the inputs of a row that is inside, and their products are dropped. */
INLINE void add_terms(const product_args *args, const buffers *data, const chunk *terms, int tile,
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
    multiply(args, data, terms, tile, rows, term, end, products);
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
    bool is_edge = is_at_edge(args, sub, block, row);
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
            add_terms(args, data, terms, row / ROWS, block->inputs + row,
                      IS_PADDED ? inside : ALL_ROWS, term, min(end, terms->count), sums + row);
    }
}

/* Adds a chunk to every register tile of the block. */
OUT_OF_LINE void add_chunk(const product_args *restrict args, const subproblem *restrict sub,
                           const buffers *restrict data, const row_block *restrict block,
                           const chunk *restrict terms, summed *restrict sums) {
    window_tap tap = tap_numbered(sub, terms->first / args->channels);
    int channel = terms->first % args->channels;
    ROLLED(int row = 0; row < block->count; row += ROWS) {
        if (terms->first + terms->count == sub->depth)
            prefetch_results(args, sub, data, block, row, terms->panel);
        add_tile(args, sub, data, block, row, terms, tap, channel, sums);
    }
}

/* Fills in a chunk's input offsets and weights. Vectors past the end of N repeat the last one. */
INLINE void list_chunk(const product_args *args, const subproblem *sub, const buffers *data,
                       int panel, chunk *terms) {
    list_terms(args, sub, OPERAND_X, sub->group * args->channels, terms->first, terms->count,
               terms->offsets);
    terms->panel = panel;
#if IS_PACKED
    bool is_last = terms->first + terms->count == sub->depth;
    long terms_to_next = is_last ? (long)VECTORS * largest_depth(args) - terms->first : CHUNK;
    terms->bytes_to_next = terms_to_next * LANES * bytes_of(OPERAND_WEIGHTS);
#endif
    ROLLED(int slot = 0; slot < VECTORS; slot++) {
        int vector = min(panel * VECTORS + slot, divide_up(args->columns, LANES) - 1);
#if IS_PACKED
        long address = packed_address(args, sub, vector, terms->first);
        terms->packed[slot] =
            (global const uchar *)data->packed + address * bytes_of(OPERAND_WEIGHTS);
#elif BLOCK_BITS
        unpack_weights(panel_of(args, data, vector), terms->first, terms->count,
                       terms->weights[slot]);
#else
        gather_weights(args, sub, data->weights, vector, terms->first, terms->count,
                       terms->weights[slot]);
#endif
    }
}
