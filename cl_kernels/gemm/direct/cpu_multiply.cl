/* Multiplies staged rows by the packed weights, and stores the results, for the `direct` variant.
 *
 * The stage holds each row's terms side by side, as floats or as quads of unsigned bytes, and its
 * rows are a constant apart. The inner loop thus needs one address for all its inputs. It runs over
 * the whole of K, and a register tile is stored as soon as it is summed, so the stores overlap the
 * next tile's multiplications. There is a register tile for each width of a panel, so that one
 * program wastes no vector at any N.
 *
 * In a quantized product, the zero points are taken off as in gemm/quantized/cpu_chunk.cl.
 *
 * Options, besides those of gemm/direct/cpu_results.cl and gemm/quantized/cpu_dot.cl:
 * STAGED_WORDS  the most floats or quads in a row of the stage, in whole pairs of vectors */
#include "cl_kernels/gemm/direct/cpu_results.cl"
#if REQUANTIZES
#include "cl_kernels/gemm/quantized/cpu_dot.cl"
#define TERMS_PER_WORD QUAD
typedef uchar staged_term;
#else
#define TERMS_PER_WORD 1
typedef float staged_term;
#endif

enum { VECTOR_TERMS = LANES * TERMS_PER_WORD };

/* A row has room for a vector that starts at its last term. That also makes its length an odd
 * number of cache lines, so that the rows do not share a few sets of the cache. */
typedef union {
    staged_term terms[(STAGED_WORDS + LANES) * TERMS_PER_WORD];
    SUMMED words[STAGED_WORDS + LANES];
    summed vectors[STAGED_WORDS / LANES + 1];
} staged_row;

/* A work-item's weights, and their inputs' zero point as it is in the stage. */
typedef struct {
    global const uchar *packed; /* those of its first vector */
    int depth, words;           /* K, and the floats or quads that it takes */
    uint zero_point;
} item_weights;

#ifdef HAS_AVX512
enum { WIDEST_PANEL = 4, FEWEST_PAIRED_WORDS = 6 };
#define TILE_ROWS(vectors) ((vectors) <= 2 ? 12 : 24 / (vectors))
#else
enum { WIDEST_PANEL = 1 };
#define TILE_ROWS(vectors) (REQUANTIZES ? 4 : 6)
#endif

#define WORD_BYTES (TERMS_PER_WORD * bytes_of(OPERAND_WEIGHTS))

INLINE summed weights_at(const product_args *args, const item_weights *weights, int slot,
                         long word) {
    global const uchar *vector = weights->packed + (long)slot * weights->words * LANES * WORD_BYTES;
#if REQUANTIZES
    return UNALIGNED(global const, uint16, vector + word * sizeof(uint16));
#else
    return packed_weights(args, vector, word * LANES);
#endif
}

/* The sums of neighbouring lanes, those of `low` first. LLVM must not see the pattern, since x86's
 * instruction for it is slow and reaches only half the registers. */
INLINE summed add_neighbours(summed low, summed high) {
    real even = kept_in_order(as_float16((summed)(low.even, high.even)));
    return AS(SUMMED, even) + (summed)(low.odd, high.odd);
}

/* Lane i of the result is the sum of the lanes of vectors[i]. The vectors are overwritten. */
INLINE summed sum_each_vector(summed *vectors) {
    UNROLLED(int count = LANES / 2; count > 0; count /= 2) {
        UNROLLED(int index = 0; index < count; index++) {
            vectors[index] = add_neighbours(vectors[2 * index], vectors[2 * index + 1]);
        }
    }
    return vectors[0];
}

INLINE summed multiply_add(summed x, summed weights, summed sum) {
#if REQUANTIZES
    EACH_PART(part) {
        sum = add_products(sum, x, weights, part);
    }
    return as_uint16(kept_in_order(as_float16(sum)));
#else
    return kept_in_order(sum + x * weights);
#endif
}

/* Finds a work-item's weights and prepares its columns. A register tile reads all its rows, so the
 * stage gets zeros for those that a short block lacks: stale bits could be denormals, which are
 * slow. */
INLINE item_weights start_item(const product_args *args, const buffers *data, const item_part *part,
                               int depth, int zero_point, column_vector *columns,
                               staged_row *stage) {
    item_weights weights = {data->packed, depth, divide_up(depth, TERMS_PER_WORD)};
    long vector = part->sub.number * divide_up(args->columns, LANES) + part->first_vector;
    weights.packed += vector * weights.words * LANES * WORD_BYTES;
    prepare_columns(args, data, part, columns);
#if REQUANTIZES
    weights.zero_point = zero_point + X_SHIFT;
    ROLLED(int slot = 0; weights.zero_point != 0 && slot < part->vectors; slot++) {
        uint16 sum = 0;
        ROLLED(long word = 0; word < weights.words; word++) {
            sum = multiply_add(IN_EACH_BYTE(1), weights_at(args, &weights, slot, word), sum);
        }
        columns[slot].start -= weights.zero_point * sum;
    }
#else
    ROLLED(int row = part->end_row - part->first_row; row < TALLEST_TILE; row++) {
        ROLLED(int vector = 0; vector * LANES < depth; vector++) {
            stage[row].vectors[vector] = 0;
        }
    }
#endif
    return weights;
}

#if REQUANTIZES
/* The weights' zero point times the sum of (x - its zero point), for each row. */
OUT_OF_LINE void sum_rows(const staged_row *restrict stage, int count,
                          const item_weights *restrict weights, int zero_point,
                          uint *restrict by_row) {
    ROLLED(int first = 0; first < count; first += LANES) {
        uint16 sums[LANES];
        UNROLLED(int row = 0; row < LANES; row++) {
            sums[row] = 0;
        }
        ROLLED(int vector = 0; vector * VECTOR_TERMS < weights->depth; vector++) {
            int16 left = weights->depth - vector * VECTOR_TERMS - LANE_NUMBERS * QUAD;
            uint16 ones = (uint16)IN_EACH_BYTE(1) >> as_uint16(QUAD - within(left, 1, QUAD)) * 8;
            ones = left > 0 ? ones : 0;
            UNROLLED(int row = 0; row < LANES; row++) {
                EACH_PART(part) {
                    sums[row] =
                        add_products(sums[row], stage[first + row].vectors[vector], ones, part);
                }
            }
        }
        UNALIGNED(private, uint16, by_row + first) =
            zero_point * (sum_each_vector(sums) - weights->depth * weights->zero_point);
    }
}
#endif

/* A register tile's inputs and weights. Its vectors are the work-item's from `slot` on. */
typedef struct {
    const staged_row *rows;
    const uint *by_row;
    const column_vector *columns; /* from that slot on */
    int slot;
    /* If the tile is stored straight from the registers, its rows' bases. Otherwise NULL. */
    const int *bases;
    global void *output;
} tile_place;

/* Whether all that is left to do with a sum is to keep it above a limit: 0 for a relu, and minus
 * infinity with no activation. That is short enough to be unrolled for each sum of a tile. */
INLINE bool only_has_floor(const numbers_args *numbers) {
#if defined(HAS_USUAL_THEN) && !defined(STEP_COUNT)
    return type_of(OPERAND_OUTPUT) == type_f32 && channel_spans[OPERAND_OUTPUT] == LANES &&
           usual_activation(numbers) <= USUAL_RELU;
#else
    return false;
#endif
}

#define EACH_TILE_ROW(row, vectors) UNROLLED(int row = 0; row < TILE_ROWS(vectors); row++)
#define EACH_OF(vector, vectors) UNROLLED(int vector = 0; vector < (vectors); vector++)
#define IN_ROW(x, row) ((x) + (row) * (STAGED_WORDS + LANES))

#ifdef HAS_AVX512
/* A tile of one vector would load an input for each multiplication, and half its lanes are idle if
 * it has only 8 columns. So it takes two terms at once, by 8 columns in each of its `halves`, and
 * adds neighbouring lanes at the end. Returns how many words it has added to `products`. */
INLINE long add_pairs(int halves, const product_args *args, const item_weights *weights,
                      tile_place at, summed (*products)[WIDEST_PANEL]) {
    summed pairs[TALLEST_TILE][2];
    EACH_TILE_ROW(row, 1) {
        pairs[row][0] = pairs[row][1] = 0;
    }
    const SUMMED *x = at.rows->words;
    long word = 0;
    ROLLED(; word + 1 < weights->words; word += 2, x += 2) {
        summed first = weights_at(args, weights, at.slot, word), factors[2];
        summed second = weights_at(args, weights, at.slot, word + 1);
        factors[0].even = first.lo, factors[0].odd = second.lo;
        factors[1].even = first.hi, factors[1].odd = second.hi;
        IN_ONE_REGISTER(x);
        EACH_TILE_ROW(row, 1) {
            summed terms =
                __builtin_astype((ulong8)UNALIGNED(const, ulong, IN_ROW(x, row)), summed);
            EACH_OF(part, halves) {
                pairs[row][part] = multiply_add(terms, factors[part], pairs[row][part]);
            }
        }
    }
    EACH_TILE_ROW(row, 1) {
        products[row][0] = add_neighbours(pairs[row][0], pairs[row][halves - 1]);
    }
    return word;
}
#endif

/* The inner loop: sums a register tile of that many vectors into sums[vector * TALLEST_TILE + row].
 */
INLINE void multiply_tile(int vectors, const product_args *args, const item_weights *weights,
                          tile_place at, summed *sums) {
    summed products[TALLEST_TILE][WIDEST_PANEL];
    EACH_TILE_ROW(row, vectors) {
        EACH_OF(vector, vectors) {
            products[row][vector] = 0;
        }
    }
    long word = 0;
#ifdef HAS_AVX512
    if (vectors == 1 && weights->words >= FEWEST_PAIRED_WORDS)
        FOR_CHOSEN(is_whole, 2, at.columns->output.count > LANES / 2) {
            word = add_pairs(1 + is_whole, args, weights, at, products);
        }
#endif
    EACH_TILE_ROW(row, vectors) {
        EACH_OF(vector, vectors) {
            summed start = at.columns[vector].start - (REQUANTIZES ? at.by_row[row] : 0);
            products[row][vector] = vectors == 1 ? products[row][vector] + start : start;
        }
    }
    ROLLED(const SUMMED *x = at.rows->words + word; word < weights->words; word++, x++) {
        summed factors[WIDEST_PANEL];
        EACH_OF(vector, vectors) {
            factors[vector] = weights_at(args, weights, at.slot + vector, word);
        }
        IN_ONE_REGISTER(x);
        EACH_TILE_ROW(row, vectors) {
            summed term = *IN_ROW(x, row);
            EACH_OF(vector, vectors) {
                products[row][vector] = multiply_add(term, factors[vector], products[row][vector]);
            }
        }
    }
#if !REQUANTIZES
    if (only_has_floor(&args->numbers) && at.bases) {
        real lowest = usual_activation(&args->numbers) == USUAL_RELU ? 0 : -INFINITY;
        column_vector columns[WIDEST_PANEL]; /* copies that no store can alias */
        EACH_OF(vector, vectors) {
            columns[vector] = at.columns[vector];
        }
        EACH_TILE_ROW(row, vectors) {
            global float *pixel = (global float *)at.output + at.bases[row];
            EACH_OF(vector, vectors) {
                real sum = products[row][vector];
                store_result(pixel, 0, columns + vector, as_uint16(sum < lowest ? lowest : sum));
            }
        }
        return;
    }
#endif
    EACH_TILE_ROW(row, vectors) {
        EACH_OF(vector, vectors) {
            sums[vector * TALLEST_TILE + row] = products[row][vector];
        }
    }
}

/* This has a function of its own, since it needs nearly all the registers. */
OUT_OF_LINE void multiply_any_tile(int vectors, const product_args *restrict args,
                                   const item_weights *restrict weights,
                                   const tile_place *restrict at, summed *restrict sums) {
    FOR_CHOSEN(last, WIDEST_PANEL, vectors - 1) {
        multiply_tile(last + 1, args, weights, *at, sums);
    }
}

/* Computes and stores one panel of a block. A last tile that is not full starts earlier, where it
 * can. */
OUT_OF_LINE void run_panel(const product_args *restrict args, const buffers *restrict data,
                           const item_weights *restrict weights,
                           const column_vector *restrict columns, int slot, int vectors,
                           const row_block *restrict block, const staged_row *restrict stage,
                           const uint *restrict by_row) {
    int tile_rows = TILE_ROWS(vectors);
    bool stores_itself = only_has_floor(&args->numbers) && block->count >= tile_rows;
    ROLLED(int row = 0; row < block->count; row += tile_rows) {
        int first = max(min(row, block->count - tile_rows), 0);
        summed sums[WIDEST_PANEL * TALLEST_TILE];
        tile_place at = {stage + first,
                         by_row + first,
                         columns + slot,
                         slot,
                         stores_itself ? block->outputs + first : NULL,
                         data->output};
        multiply_any_tile(vectors, args, weights, &at, sums);
        if (stores_itself)
            continue;
        row_range rows = {row, 1, min(block->count - row, tile_rows)};
        ROLLED(int vector = 0; vector < vectors; vector++) {
            store_sums(args, data, block, rows, columns + slot + vector,
                       sums + vector * TALLEST_TILE + row - first);
        }
    }
}

/* Computes and stores all the work-item's vectors of a staged block, in panels of nearly equal
 * widths. */
INLINE void multiply_stage(const product_args *args, const buffers *data,
                           const item_weights *weights, const column_vector *columns, int vectors,
                           const row_block *block, const staged_row *stage) {
    uint by_row[STAGED_ROWS];
#if REQUANTIZES
    int zero_point = args->operands[OPERAND_WEIGHTS].zero_point - WEIGHTS_SHIFT;
    UNROLLED(int row = 0; row < STAGED_ROWS; row += LANES) {
        UNALIGNED(private, uint16, by_row + row) = 0;
    }
    if (zero_point != 0)
        sum_rows(stage, block->count, weights, zero_point, by_row);
#endif
    ROLLED(int slot = 0, width; slot < vectors; slot += width) {
        int left = vectors - slot;
        width = left > WIDEST_PANEL && left < 2 * WIDEST_PANEL ? divide_up(left, 2)
                                                               : min(left, (int)WIDEST_PANEL);
        run_panel(args, data, weights, columns, slot, width, block, stage, by_row);
    }
}
