/* attention on a processor, for many queries: the `tile` variant.
 *
 * Each lane of a vector is one row (attention/shares.cl), so the softmax needs nothing from other
 * lanes. A work-item transposes its queries once, into a few tiles of up to VECTORS vectors. Then
 * it copies the keys and the values to its stack as floats, a block at a time, and for each tile
 * does
 *
 *     score_keys   scores[key] = the sum over features of keys[key][feature] * queries[feature]
 *     weigh_keys   the mask, and the online softmax, which turns the scores into weights
 *     add_values   sums[feature] += the sum over keys of values[key][feature] * weights[key]
 *
 * Both products broadcast scalars from LINES keys or features at a time. A tile skips the keys that
 * none of its rows sees.
 *
 * Options, besides those of attention/cpu_lines.cl:
 *   VECTORS, LINES  the sides of the register tile
 *   TILES           the most tiles of a work-item
 *   KEY_BLOCK       the keys in a block, a multiple of 16 */
#include "cl_kernels/cpu/transpose.cl"

#include "cl_kernels/attention/cpu_lines.cl"

typedef real tile_line[VECTORS];

typedef struct {
    tile_line queries[DEPTH_ROOM], sums[VALUE_ROOM];
    tile_line largest, totals, decays; /* `decays` is the factor of the sums in this block */
    int16 positions[VECTORS];
    int mask_rows[VECTORS][LANES]; /* the addresses */
    int first_row, vectors;
    int first_key, end_key;       /* the keys that any of its rows sees */
    int first_common, end_common; /* and those that all of them see */
} tile;

/* A block's copy of k or v has the operand's own lines. These are the floats from one line to the
 * next, which are padded so that the lines fall in different sets of the cache. */
#define PITCH(operand, room) ((IS_TRANSPOSED(operand) ? KEY_BLOCK : (room)) + LANES)
#define BLOCK_VECTORS(operand, room)                                                               \
    ((IS_TRANSPOSED(operand) ? (room) : KEY_BLOCK) * PITCH(operand, room) / LANES)
#define KEY_STEP(operand, room) (IS_TRANSPOSED(operand) ? 1 : PITCH(operand, room))
#define FEATURE_STEP(operand, room) (IS_TRANSPOSED(operand) ? PITCH(operand, room) : 1)

INLINE int rounded_to_lines(int count) {
    return (count + LINES - 1) & -LINES;
}

/* Copies `keys` keys of k or v, from `first_key` on. It fills up the last LINES lines with zeros.
 */
INLINE void copy_block(const attention_args *args, int operand, global const void *data, int matrix,
                       int features, int room, int first_key, int keys, real *block) {
    bool is_transposed = IS_TRANSPOSED(operand);
    int first_line = is_transposed ? 0 : first_key, lines = is_transposed ? features : keys;
    int first = is_transposed ? first_key : 0, end = first + (is_transposed ? keys : features);
    int vectors = (is_transposed ? KEY_BLOCK : room) / LANES, line = 0;
    ROLLED(; line < lines; line++, block += vectors + 1) {
        int address = matrix + OFFSET(operand, BETWEEN(operand), first_line + line);
        UNROLLED(int vector = 0; vector < vectors; vector++) {
            block[vector] = load_numbers(args, operand, data, address, first + vector * LANES, end);
        }
    }
    ROLLED(int spare = 0; spare < (rounded_to_lines(lines) - lines) * (vectors + 1); spare++) {
        block[spare] = 0;
    }
}

/* columns[j] gets, in lane i, element first + j of the line at addresses[i]. */
INLINE void load_columns(const attention_args *args, int operand, global const void *data,
                         const int *addresses, int first, int end, word *columns) {
    word rows[LANES];
    if (IS_CONTIGUOUS(operand)) {
        UNROLLED(int row = 0; row < LANES; row++) {
            rows[row] = load_line(args, operand, data, addresses[row], first, end);
        }
    } else {
        ROLLED(int row = 0; row < LANES; row++) {
            rows[row] = load_line(args, operand, data, addresses[row], first, end);
        }
    }
    transpose_square(rows, columns);
}

/* Loads a tile's queries, times the scale. Lanes past the share's last row repeat that row. */
OUT_OF_LINE void start_tile(const attention_args *args, const share *part, global const void *q,
                            tile *rows) {
    int last_row = min(rows->first_row + rows->vectors * LANES, part->end_row) - 1;
    int first = position_of(args, *part, rows->first_row),
        last = position_of(args, *part, last_row);
    rows->first_key = first_key_of(args, first);
    rows->end_key = end_key_of(args, last, part->length);
    rows->first_common = first_key_of(args, last);
    rows->end_common = end_key_of(args, first, part->length);
    ROLLED(int vector = 0; vector < rows->vectors; vector++) {
        int addresses[LANES];
        int_lanes positions;
        ROLLED(int lane = 0; lane < LANES; lane++) {
            int row = min(rows->first_row + vector * LANES + lane, last_row);
            addresses[lane] = row_address(args, *part, Q, part->q, row);
            positions.lanes[lane] = position_of(args, *part, row);
            if (HAS_MASK)
                rows->mask_rows[vector][lane] = row_address(args, *part, MASK, part->mask, row);
        }
        ROLLED(int feature = 0; feature < DEPTH_ROOM; feature += LANES) {
            word columns[LANES];
            load_columns(args, Q, q, addresses, feature, args->depth, columns);
            UNROLLED(int column = 0; column < LANES; column++) {
                rows->queries[feature + column][vector] =
                    decode_real(Q, columns[column], &args->general.numbers) * args->scale;
            }
        }
        ROLLED(int feature = 0; feature < VALUE_ROOM; feature++) {
            rows->sums[feature][vector] = 0;
        }
        rows->positions[vector] = positions.vector;
        rows->largest[vector] = NO_SCORE;
        rows->totals[vector] = 0;
    }
}

#define EACH_PRODUCT(line, vector)                                                                 \
    UNROLLED(int line = 0; line < LINES; line++)                                                   \
    UNROLLED(int vector = 0; vector < vectors; vector++)

/* products[line] = the sum over terms of scalars[line * line_step + term * term_step] * x[term] */
INLINE void multiply(int vectors, const float *scalars, int line_step, int term_step,
                     const tile_line *x, int terms, tile_line *products) {
    EACH_PRODUCT(line, vector) {
        products[line][vector] = 0;
    }
    ROLLED(const tile_line *end = x + terms; x < end; x++, scalars += term_step) {
        EACH_PRODUCT(line, vector) {
            products[line][vector] += scalars[line * line_step] * (*x)[vector];
        }
    }
}

/* Calls the function with the tile's number of vectors as a constant. */
#define WITH_VECTORS(function, ...)                                                                \
    if (VECTORS > 2 && rows->vectors == 3)                                                         \
        function(VECTORS > 2 ? 3 : 1, __VA_ARGS__);                                                \
    else if (VECTORS > 1 && rows->vectors == 2)                                                    \
        function(VECTORS > 1 ? 2 : 1, __VA_ARGS__);                                                \
    else                                                                                           \
        function(1, __VA_ARGS__)

INLINE void score_keys_of(int vectors, const tile *rows, int depth, const float *keys, int count,
                          tile_line *scores) {
    ROLLED(int key = 0; key < count; key += LINES) {
        tile_line products[LINES];
        multiply(vectors, keys + key * KEY_STEP(K, DEPTH_ROOM), KEY_STEP(K, DEPTH_ROOM),
                 FEATURE_STEP(K, DEPTH_ROOM), rows->queries, depth, products);
        EACH_PRODUCT(line, vector) {
            scores[key + line][vector] = products[line][vector];
        }
    }
}

OUT_OF_LINE void score_keys(const tile *rows, int depth, const float *keys, int count,
                            tile_line *scores) {
    WITH_VECTORS(score_keys_of, rows, depth, keys, count, scores);
}

INLINE void add_values_of(int vectors, tile *rows, int value_depth, const float *values, int count,
                          const tile_line *weights) {
    ROLLED(int feature = 0; feature < value_depth; feature += LINES) {
        tile_line products[LINES], *sums = rows->sums + feature;
        multiply(vectors, values + feature * FEATURE_STEP(V, VALUE_ROOM),
                 FEATURE_STEP(V, VALUE_ROOM), KEY_STEP(V, VALUE_ROOM), weights, count, products);
        EACH_PRODUCT(line, vector) {
            sums[line][vector] = sums[line][vector] * rows->decays[vector] + products[line][vector];
        }
    }
}

OUT_OF_LINE void add_values(tile *rows, int value_depth, const float *values, int count,
                            const tile_line *weights) {
    WITH_VECTORS(add_values_of, rows, value_depth, values, count, weights);
}

#if HAS_MASK
/* Adds the mask to one vector's scores. A mask that is the same for all rows, as that of a padded
 * sentence is, needs no transposing. */
INLINE void add_mask(const attention_args *args, global const void *data, const int *addresses,
                     int first_key, int count, tile_line *scores, int vector) {
    int16 lanes = UNALIGNED(private const, int16, addresses);
    if (!any_lane(lanes != lanes.s0)) {
        ROLLED(int key = 0; key < count; key++) {
            int address = lanes.s0 + OFFSET(MASK, FEATURE_AXIS, first_key + key);
            scores[key][vector] =
                biased(scores[key][vector], bias_of((word)load_one(MASK, data, address), args));
        }
        return;
    }
    ROLLED(int key = 0; key < count; key += LANES) {
        word columns[LANES];
        load_columns(args, MASK, data, addresses, first_key + key, first_key + count, columns);
        UNROLLED(int column = 0; column < LANES; column++) {
            real *score = &scores[key + column][vector];
            *score = biased(*score, bias_of(columns[column], args));
        }
    }
}
#endif

/* Turns the products of `count` keys, from `first_key` on, into their weights. */
OUT_OF_LINE void weigh_keys(EACH_INPUT(DECLARE_INPUT) const attention_args *args, tile *rows,
                            int first_key, int count, tile_line *scores) {
    enum { CHAINS = 4 }; /* of maxima and of totals, which then need not wait for each other */
    bool is_common = first_key >= rows->first_common && first_key + count <= rows->end_common;
    ROLLED(int vector = 0; vector < rows->vectors; vector++) {
        ROLLED(int key = 0; HAS_SOFTCAP && key < count; key++) {
            scores[key][vector] = capped(scores[key][vector], args);
        }
#if HAS_MASK
        add_mask(args, input4, rows->mask_rows[vector], first_key, count, scores, vector);
#endif
        ROLLED(int key = 0; !is_common && key < count; key++) {
            int16 distances = first_key + key - rows->positions[vector];
            mask is_seen = distances >= args->band_first && distances < args->band_end;
            scores[key][vector] = is_seen ? scores[key][vector] : -INFINITY;
        }
        ROLLED(int key = count; key % CHAINS != 0; key++) {
            scores[key][vector] = -INFINITY;
        }
        real earlier = rows->largest[vector], chains[CHAINS] = {earlier, earlier, earlier, earlier};
        ROLLED(int key = 0; key < count; key += CHAINS) {
            UNROLLED(int chain = 0; chain < CHAINS; chain++) {
                chains[chain] = raised(chains[chain], scores[key + chain][vector]);
            }
        }
        real largest = raised(raised(chains[0], chains[1]), raised(chains[2], chains[3])),
             total = 0;
        ROLLED(int key = 0; key < count; key += CHAINS) {
            UNROLLED(int chain = 0; chain < CHAINS; chain++) {
                real *score = &scores[key + chain][vector];
                chains[chain] = *score = weight_of(*score - largest);
            }
            total += (chains[0] + chains[1]) + (chains[2] + chains[3]);
        }
        rows->decays[vector] = weight_of(earlier - largest);
        rows->totals[vector] = rows->totals[vector] * rows->decays[vector] + total;
        rows->largest[vector] = largest;
    }
}

OUT_OF_LINE void store_tile(const attention_args *args, const share *part, const tile *rows,
                            global void *output, peaks *seen) {
    ROLLED(int vector = 0; vector < rows->vectors; vector++) {
        int first_row = rows->first_row + vector * LANES;
        real totals = rows->totals[vector];
        word lines[VALUE_ROOM / LANES][LANES];
        ROLLED(int feature = 0; feature < VALUE_ROOM; feature += LANES) {
            word columns[LANES];
            UNROLLED(int column = 0; column < LANES; column++) {
                columns[column] =
                    as_uint16(mean_of(rows->sums[feature + column][vector], totals, args));
            }
            transpose_square(columns, lines[feature / LANES]);
        }
        ROLLED(int lane = 0; lane < min(part->end_row - first_row, LANES); lane++) {
            int address = row_address(args, *part, 0, part->y, first_row + lane);
            ROLLED(int feature = 0; feature < VALUE_ROOM; feature += LANES) {
                store_line(args, output, address, feature, as_float16(lines[feature / LANES][lane]),
                           seen);
            }
        }
        note_largest_scores(seen, rows->largest[vector], ALL_LANES);
    }
}

OUT_OF_LINE void run_share(global void *output,
                           EACH_INPUT(DECLARE_INPUT) const attention_args *args, uint number,
                           peaks *seen) {
    tile tiles[TILES];
    real keys[BLOCK_VECTORS(K, DEPTH_ROOM)], values[BLOCK_VECTORS(V, VALUE_ROOM)];
    tile_line scores[KEY_BLOCK + LANES]; /* the mask is added to 16 at a time */
    share part = share_numbered(EACH_INPUT(PASS_INPUT)(args), number);
    int vectors = (part.end_row - part.first_row + LANES - 1) / LANES;
    int tile_count = (vectors + VECTORS - 1) / VECTORS;
    ROLLED(int index = 0, done = 0; index < tile_count; done += tiles[index++].vectors) {
        tiles[index].first_row = part.first_row + done * LANES;
        tiles[index].vectors = (vectors - done) / (tile_count - index);
        start_tile(args, &part, input1, &tiles[index]);
    }
    ROLLED(int block = part.first_key; block < part.end_key; block += KEY_BLOCK) {
        int size = min(part.end_key - block, KEY_BLOCK);
        copy_block(args, K, input2, part.k, args->depth, DEPTH_ROOM, block, size, keys);
        copy_block(args, V, input3, part.v, args->value_depth, VALUE_ROOM, block, size, values);
        ROLLED(tile *rows = tiles; rows < tiles + tile_count; rows++) {
            int skipped = max(rows->first_key - block, 0) & -LINES;
            int count = min(rows->end_key - block, size) - skipped;
            if (count <= 0)
                continue;
            score_keys(rows, args->depth, (const float *)keys + skipped * KEY_STEP(K, DEPTH_ROOM),
                       count, scores);
            weigh_keys(EACH_INPUT(PASS_INPUT)(args), rows, block + skipped, count, scores);
            add_values(rows, args->value_depth,
                       (const float *)values + skipped * KEY_STEP(V, VALUE_ROOM), count, scores);
        }
    }
    ROLLED(int index = 0; index < tile_count; index++) {
        store_tile(args, &part, &tiles[index], output, seen);
    }
}

KERNEL attention_cpu_tile(global void *output,
                          EACH_INPUT(DECLARE_INPUT) attention_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    run_share(output, EACH_INPUT(PASS_INPUT)(&args), get_global_id(0), &seen);
    REPORT_PEAKS(seen);
}
