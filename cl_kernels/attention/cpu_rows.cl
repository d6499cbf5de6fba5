/* attention on a processor, for few queries, as in a decoder's step: the `rows` variant.
 *
 * A work-item takes a few rows (attention/shares.cl) and goes through their keys a block at a time.
 * It reads k and v where they lie. The first row brings a block into the cache, and the others find
 * it there. For one row, both products are a matrix times a vector, which multiply() computes with
 * the lanes along the matrix's lines, whichever way those run.
 *
 * Options, besides those of attention/cpu_lines.cl:
 *   MOST_ROWS  the most rows of a work-item */
#include "cl_kernels/attention/cpu_lines.cl"
#include "cl_kernels/cpu/lane_sums.cl"

enum { KEY_BLOCK = 64, KEY_VECTORS = KEY_BLOCK / LANES };
enum { DEPTH_VECTORS = DEPTH_ROOM / LANES, VALUE_VECTORS = VALUE_ROOM / LANES };

typedef struct {
    real query[DEPTH_VECTORS], sums[VALUE_VECTORS];
    real totals; /* of each lane's keys */
    float largest;
} row_state;

/* A part of k or v: its lines from `first_line` up to `end_line`, and their elements from `first`
 * up to `end`. */
typedef struct {
    int matrix, first_line, end_line, first, end;
} block_lines;

INLINE block_lines lines_of(int operand, int matrix, int features, int first_key, int end_key) {
    return IS_TRANSPOSED(operand) ? (block_lines){matrix, 0, features, first_key, end_key}
                                  : (block_lines){matrix, first_key, end_key, 0, features};
}

#define LINE_ADDRESS(line) (lines.matrix + OFFSET(operand, BETWEEN(operand), line))
#define LOAD_VECTOR(line, vector)                                                                  \
    load_numbers(args, operand, data, LINE_ADDRESS(line), lines.first + (vector)*LANES, lines.end)

/* y[line] = the sum over the line's elements of each times x[element]. The lines have `vectors`
 * vectors. */
INLINE void multiply_along(const attention_args *args, int operand, global const void *data,
                           block_lines lines, int vectors, const real *x, real *y) {
    ROLLED(int first_line = lines.first_line; first_line < lines.end_line; first_line += LANES) {
        real products[LANES];
        ROLLED(int index = 0; index < LANES; index++) {
            int line = min(first_line + index, lines.end_line - 1);
            real sum = 0;
            UNROLLED(int vector = 0; vector < vectors; vector++) {
                sum += LOAD_VECTOR(line, vector) * x[vector];
            }
            products[index] = sum;
        }
        *y++ = sums_of_lanes(products);
    }
}

/* y[element] = the sum over the lines of their element times x[line]. Up to eight vectors of sums
 * stay in registers. */
INLINE void multiply_between(const attention_args *args, int operand, global const void *data,
                             block_lines lines, int vectors, const real *x, real *y) {
    enum { MOST_SUMS = 8 };
    UNROLLED(int first = 0; first < vectors; first += MOST_SUMS) {
        real sums[MOST_SUMS] = {0};
        ROLLED(int line = lines.first_line; line < lines.end_line; line++) {
            float factor = ((const float *)x)[line - lines.first_line];
            UNROLLED(int index = 0; index < MOST_SUMS && first + index < vectors; index++) {
                sums[index] += LOAD_VECTOR(line, first + index) * factor;
            }
        }
        UNROLLED(int index = 0; index < MOST_SUMS && first + index < vectors; index++) {
            y[first + index] = sums[index];
        }
    }
}

/* Multiplies a block of k by a query, or a block of v by its keys' weights. */
INLINE void multiply(const attention_args *args, int operand, global const void *data,
                     block_lines lines, const real *x, real *y) {
    int vectors = IS_TRANSPOSED(operand) ? KEY_VECTORS
                  : operand == K         ? DEPTH_VECTORS
                                         : VALUE_VECTORS;
    if (IS_TRANSPOSED(operand) == (operand == V))
        multiply_along(args, operand, data, lines, vectors, x, y);
    else
        multiply_between(args, operand, data, lines, vectors, x, y);
}

INLINE float largest_score(real scores) {
    float8 eight = scores.lo > scores.hi ? scores.lo : scores.hi;
    float4 four = eight.lo > eight.hi ? eight.lo : eight.hi;
    float2 two = four.lo > four.hi ? four.lo : four.hi;
    return two.x > two.y ? two.x : two.y;
}

/* Adds to a row the keys from `first_key` up to `end_key`, which it all sees. */
OUT_OF_LINE void add_keys(EACH_INPUT(DECLARE_INPUT) const attention_args *args, const share *part,
                          int row, int first_key, int end_key, row_state *state) {
    real scores[KEY_VECTORS] = {0}, sums[VALUE_VECTORS], largest = state->largest;
    multiply(args, K, input2, lines_of(K, part->k, args->depth, first_key, end_key), state->query,
             scores);
    ROLLED(int vector = 0, key = first_key; vector < KEY_VECTORS; vector++, key += LANES) {
        real score = capped(scores[vector], args);
#if HAS_MASK
        int address = row_address(args, *part, MASK, part->mask, row);
        score = biased(score, bias_of(load_line(args, MASK, input4, address, key, end_key), args));
#endif
        scores[vector] = key + LANE_NUMBERS < end_key ? score : -INFINITY;
        largest = raised(largest, scores[vector]);
    }
    largest = largest_score(largest);
    real decay = weight_of(state->largest - largest);
    state->largest = largest.s0;
    state->totals *= decay;
    UNROLLED(int vector = 0; vector < KEY_VECTORS; vector++) {
        scores[vector] = weight_of(scores[vector] - largest);
        state->totals += scores[vector];
    }
    multiply(args, V, input3, lines_of(V, part->v, args->value_depth, first_key, end_key), scores,
             sums);
    ROLLED(int vector = 0; vector < VALUE_VECTORS; vector++) {
        state->sums[vector] = state->sums[vector] * decay + sums[vector];
    }
}

INLINE void store_row(OUTPUT output, DECLARE_PARTIALS const attention_args *args, share part,
                      int row, const row_state *state, peaks *seen) {
    float8 eight = state->totals.lo + state->totals.hi;
    float4 four = eight.lo + eight.hi;
    float total = (four.x + four.y) + (four.z + four.w);
#if HAS_PARTIALS
    partials += partial_address(args, part, row);
    partials[PARTIAL_LARGEST] = state->largest;
    partials[PARTIAL_TOTAL] = total;
    ROLLED(int feature = 0; feature < args->value_depth; feature++) {
        partials[PARTIAL_SUMS + feature] = ((const float *)state->sums)[feature];
    }
#else
    int address = row_address(args, part, 0, part.y, row);
    ROLLED(int vector = 0; vector < VALUE_VECTORS; vector++) {
        store_line(args, output, address, vector * LANES, mean_of(state->sums[vector], total, args),
                   seen);
    }
    note_largest_scores(seen, state->largest, ALL_LANES);
#endif
}

OUT_OF_LINE void run_share(OUTPUT output,
                           EACH_INPUT(DECLARE_INPUT) DECLARE_PARTIALS const attention_args *args,
                           uint number, peaks *seen) {
    row_state states[MOST_ROWS];
    share part = share_numbered(EACH_INPUT(PASS_INPUT)(args), number);
    ROLLED(int row = part.first_row; row < part.end_row; row++) {
        row_state *state = &states[row - part.first_row];
        int address = row_address(args, part, Q, part.q, row);
        *state = (row_state){.largest = NO_SCORE};
        ROLLED(int vector = 0; vector < DEPTH_VECTORS; vector++) {
            state->query[vector] =
                load_numbers(args, Q, input1, address, vector * LANES, args->depth) * args->scale;
        }
    }
    ROLLED(int block = part.first_key; block < part.end_key; block += KEY_BLOCK) {
        ROLLED(int row = part.first_row; row < part.end_row; row++) {
            int position = position_of(args, part, row);
            int first = max(first_key_of(args, position), block);
            int end = end_key_of(args, position, min(block + KEY_BLOCK, part.end_key));
            if (first < end)
                add_keys(EACH_INPUT(PASS_INPUT)(args), &part, row, first, end,
                         &states[row - part.first_row]);
        }
    }
    ROLLED(int row = part.first_row; row < part.end_row; row++) {
        store_row(output, PASS_PARTIALS args, part, row, &states[row - part.first_row], seen);
    }
}

KERNEL attention_cpu_rows(OUTPUT output, EACH_INPUT(DECLARE_INPUT)
                                             DECLARE_PARTIALS attention_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    run_share(output, EACH_INPUT(PASS_INPUT) PASS_PARTIALS(&args), get_global_id(0), &seen);
    REPORT_PEAKS(seen);
}
