/* Matrix products of a few rows on a CPU, the `gemv` variant. Their time goes into reading the
 * weights, so each weight goes from memory straight into its multiplications.
 *
 * A work-item computes up to ROWS rows by some panels of columns. It first copies its rows of x
 * into floats, through the norm if there is one. A panel is VECTORS vectors of 16 sums. With a
 * gate, the first half of them are the gate's, and the second half those that it multiplies.
 *
 * Options, besides those of the included files:
 * DEPTH_ROOM  K is at most this, also when it is rounded up to whole runs
 * RUN_TERMS   the terms that are summed apart, and that share a scale in weights by blocks
 * TAKES_DOTS  each output's weights are contiguous, and a vector is 16 terms of one sum. Otherwise
 *             the weights of 16 outputs are contiguous for each term */
#include "cl_kernels/gemm/cpu_rows.cl"

#include "cl_kernels/gemm/linear/cpu_blocks.cl"
#include "cl_kernels/gemm/linear/fusions.cl"

enum {
    X_PITCH = DEPTH_ROOM + LANES, /* so that the rows fall into different sets of the cache */
    OUTPUT_VECTORS = VECTORS / SIDES,
    FEW_ROWS = 2, /* a block of at most this many rows has a loop of its own */
    NEAR_LINES = 16,
    FARTHEST_LINES = 1024, /* how far ahead weights are prefetched */
};

/* The sums of a panel, which are in memory. */
typedef real panel_sums[VECTORS][ROWS];

#define EACH_OF(row, rows) UNROLLED(int row = 0; row < (rows); row++)
#define EACH_SUM(row, rows, slot) EACH_OF(row, rows) EACH_VECTOR(slot)

INLINE float sum_of_lanes(real lanes) {
    float8 eight = lanes.lo + lanes.hi;
    float4 four = eight.lo + eight.hi;
    return (four.x + four.y) + (four.z + four.w);
}

/* Loads 16 terms of x or of the norm's weight from k = `first` on, with zeros past the last. */
INLINE real load_terms(const product_args *args, int operand, global const void *data, int base,
                       int first) {
    const operand_args *axes = &args->operands[operand];
    channel_vector terms = channels_of(axes, axes->channel, first, args->channels);
    real values = decode(operand, load_channels(operand, data, base, &terms), NULL);
    return LANE_NUMBERS < terms.count ? values : 0;
}

/* Copies a row of x, and fills its last run with zeros. */
OUT_OF_LINE void copy_row(const product_args *restrict args, const buffers *restrict data, int base,
                          real *restrict row) {
    int vectors = divide_up(args->channels, LANES);
    real squares = 0;
    ROLLED(int vector = 0; vector < vectors; vector++) {
        row[vector] = load_terms(args, OPERAND_X, data->x, base, vector * LANES);
        squares += row[vector] * row[vector];
    }
    float factor =
        NORMALIZES ? norm_factor(sum_of_lanes(squares), args->channels, &args->numbers) : 1;
    ROLLED(int vector = 0; NORMALIZES && vector < vectors; vector++) {
        real weights = load_terms(args, OPERAND_EXTRA, data->extra,
                                  args->operands[OPERAND_EXTRA].offset, vector * LANES);
        row[vector] = row[vector] * factor * weights;
    }
    ROLLED(int end = divide_up(args->channels, RUN_TERMS) * RUN_TERMS; vectors * LANES < end;) {
        row[vectors++] = 0;
    }
}

/* The first row of the weights that a panel's slot reads. Slots past the end of N repeat the last
 * vector. */
INLINE int column_of(const product_args *args, int panel, int slot) {
    int vector = panel * OUTPUT_VECTORS + slot % OUTPUT_VECTORS;
    return min(vector, divide_up(args->columns, LANES) - 1) * LANES +
           slot / OUTPUT_VECTORS * args->columns;
}

#if BLOCK_BITS
/* The inner loop, which multiplies the fields of one line in each slot. */
INLINE void add_line(int rows, const float *x, global const word **lines, long line, long ahead,
                     const real *zero_points, tile_sums run) {
    word fields[VECTORS];
    EACH_VECTOR(slot) {
        fields[slot] = lines[slot][line];
        PREFETCH(lines[slot] + line + ahead);
    }
    UNROLLED(int field = 0; field < FIELDS; field++) {
        EACH_VECTOR(slot) {
            real steps = steps_in(fields[slot], field, zero_points[slot]);
            EACH_OF(row, rows) {
                run[row][slot] += x[row * X_PITCH + field] * steps;
            }
        }
    }
}

INLINE void multiply(int rows, const product_args *args, const buffers *data, const float *x,
                     int panel, panel_sums sums) {
    /* Short panels prefetch the same line of the next, which makes one stream of them all. */
    long ahead = (long)OUTPUT_VECTORS * args->operands[OPERAND_WEIGHTS].image.stride / LANES;
    ahead = ahead <= FARTHEST_LINES ? ahead : NEAR_LINES;
    global const word *lines[VECTORS];
    EACH_VECTOR(slot) {
        lines[slot] = panel_of(args, data, column_of(args, panel, slot) / LANES);
    }
    ROLLED(int term = 0; term < args->channels; term += RUN_TERMS) {
        long header = header_of_term(term), first = word_of_term(term);
        real zero_points[VECTORS];
        tile_sums run;
        EACH_VECTOR(slot) {
            zero_points[slot] = zero_point_in(lines[slot][header + HEADER_WORDS - 1]);
            UNROLLED(int line = 0; line < HEADER_WORDS; line++) {
                PREFETCH(lines[slot] + header + line + ahead);
            }
        }
        EACH_SUM(row, rows, slot) {
            run[row][slot] = 0;
        }
        ROLLED(long line = 0; line < RUN_TERMS / FIELDS; line++) {
            add_line(rows, x + term + line * FIELDS, lines, first + line, ahead, zero_points, run);
        }
        EACH_SUM(row, rows, slot) {
            sums[slot][row] += run[row][slot] * scale_in(lines[slot][header]);
        }
    }
}

#else
INLINE global const uchar *weights_of(const product_args *args, const buffers *data, int column) {
    const operand_args *axes = &args->operands[OPERAND_WEIGHTS];
    global const uchar *weights = IS_PACKED ? data->packed : data->weights;
    return weights + (long)(axes->offset + along(axes->image, column)) * bytes_of(OPERAND_WEIGHTS);
}

/* The processor's own prefetcher keeps up with packed floats. */
INLINE real load_weights(global const uchar *place, long ahead) {
    if (!IS_PACKED)
        PREFETCH(place + ahead);
    return decode(OPERAND_WEIGHTS, load_vector(OPERAND_WEIGHTS, place, 0), NULL);
}

#if TAKES_DOTS
/* Sums VECTORS columns from `first` on, each in the lanes of one vector for each row. Columns past
 * `last` repeat that one. */
INLINE void take_dots(int rows, const product_args *args, const buffers *data, const float *x,
                      int first, int last, tile_sums dots) {
    global const uchar *weights[VECTORS];
    EACH_VECTOR(slot) {
        weights[slot] = weights_of(args, data, min(first + slot, last));
    }
    EACH_SUM(row, rows, slot) {
        dots[row][slot] = 0;
    }
    long term = 0, ahead = weights_of(args, data, first + VECTORS) - weights[0];
#define ADD_TERMS(loaded)                                                                          \
    EACH_VECTOR(slot) {                                                                            \
        global const uchar *place = weights[slot] + term * bytes_of(OPERAND_WEIGHTS);              \
        real factors = loaded;                                                                     \
        EACH_OF(row, rows) {                                                                       \
            dots[row][slot] += *(const real *)(x + row * X_PITCH + term) * factors;                \
        }                                                                                          \
    }
    ROLLED(; term + LANES <= args->channels;
           term += LANES){ADD_TERMS(load_weights(place, ahead))} int16 is_left =
        LANE_NUMBERS < args->channels - (int)term;
    if (term < args->channels) {
        ADD_TERMS(
            decode(OPERAND_WEIGHTS, load_masked_vector(OPERAND_WEIGHTS, place, 0, is_left), NULL))
    }
}

/* A transposition brings each column's lanes into one lane of 16 vectors, which are then added. */
INLINE void multiply(int rows, const product_args *args, const buffers *data, const float *x,
                     int panel, panel_sums sums) {
    ROLLED(int slot = 0; slot < VECTORS; slot++) {
        words squares[ROWS][LANES], transposed[LANES];
        ROLLED(int lane = 0; lane < LANES; lane += VECTORS) {
            tile_sums dots;
            take_dots(rows, args, data, x, column_of(args, panel, slot) + lane,
                      SIDES * args->columns - 1, dots);
            EACH_SUM(row, rows, column) {
                squares[row][lane + column] = as_uint16(dots[row][column]);
            }
        }
        ROLLED(int row = 0; row < rows; row++) {
            transpose_square(squares[row], transposed);
            UNROLLED(int lane = 0; lane < LANES; lane++) {
                sums[slot][row] += as_float16(transposed[lane]);
            }
        }
    }
}

#else
INLINE void multiply(int rows, const product_args *args, const buffers *data, const float *x,
                     int panel, panel_sums sums) {
    long step = (long)args->operands[OPERAND_WEIGHTS].channel.stride * bytes_of(OPERAND_WEIGHTS);
    global const uchar *weights[VECTORS];
    EACH_VECTOR(slot) {
        weights[slot] = weights_of(args, data, column_of(args, panel, slot));
    }
    ROLLED(long term = 0; term < args->channels;) {
        tile_sums run;
        EACH_SUM(row, rows, slot) {
            run[row][slot] = 0;
        }
        ROLLED(long end = min((int)term + RUN_TERMS, args->channels); term < end; term++) {
            EACH_VECTOR(slot) {
                real factors = load_weights(weights[slot] + term * step, NEAR_LINES * step);
                EACH_OF(row, rows) {
                    run[row][slot] += x[row * X_PITCH + term] * factors;
                }
            }
        }
        EACH_SUM(row, rows, slot) {
            sums[slot][row] += run[row][slot];
        }
    }
}
#endif
#endif

/* Adds all of K to a panel's sums, for at least `count` rows. */
OUT_OF_LINE void add_panel(const product_args *restrict args, const buffers *restrict data,
                           const float *restrict x, int count, int panel,
                           real (*restrict sums)[ROWS]) {
    if (ROWS > FEW_ROWS && count <= FEW_ROWS)
        multiply(FEW_ROWS, args, data, x, panel, sums);
    else
        multiply(ROWS, args, data, x, panel, sums);
}

/* The sums start as the bias. That of the gate's second side lies where a second group's would. */
INLINE void run_panel(const product_args *args, const buffers *data, const row_block *block,
                      const float *x, int panel) {
    int first = panel * OUTPUT_VECTORS;
    int vectors = min((int)OUTPUT_VECTORS, divide_up(args->columns, LANES) - first);
    panel_sums sums;
    ROLLED(int slot = 0; slot < VECTORS; slot++) {
        int vector = first + min(slot % OUTPUT_VECTORS, vectors - 1);
        real bias = load_bias(args, data->bias, slot / OUTPUT_VECTORS, vector);
        EACH_ROW(row) {
            sums[slot][row] = bias;
        }
    }
    add_panel(args, data, x, block->count, panel, sums);
    ROLLED(int slot = 0; slot < vectors; slot++) {
        ROLLED(int row = 0; SIDES > 1 && row < block->count; row++) {
            sums[slot][row] = gated(sums[slot][row], sums[VECTORS - OUTPUT_VECTORS + slot][row]);
        }
        finish_vector(args, data, block, 0, first + slot, sums[slot]);
    }
}

/* Work-items are numbered by their block of rows (the fastest), their panels, and their subproblem,
 * so that those which read the same weights follow one another. */
OUT_OF_LINE void run_item(int item, const buffers *restrict data,
                          const product_tile_args *restrict tiles) {
    const product_args *args = &tiles->product;
    int first = take_coordinate(&item, tiles->blocks) * ROWS;
    int panel = take_coordinate(&item, tiles->items_per_block) * tiles->item_panels;
    int end = min(panel + tiles->item_panels, divide_up(args->columns, LANES * OUTPUT_VECTORS));
    subproblem sub = subproblem_numbered(args, item);
    int count = min(args->images * sub.y.outputs * sub.x.outputs - first, ROWS);
    row_block block;
    list_rows(args, &sub, first, count, &block);
    real x[ROWS][X_PITCH / LANES];
    ROLLED(int row = 0; row < (ROWS > FEW_ROWS && count <= FEW_ROWS ? FEW_ROWS : ROWS); row++) {
        copy_row(args, data, block.inputs[row], x[row]);
    }
    ROLLED(; panel < end; panel++) {
        run_panel(args, data, &block, (const float *)x, panel);
    }
}

KERNEL gemm_linear_cpu_gemv(DECLARE_BUFFERS, product_tile_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    buffers data = BUFFERS(seen);
    run_item(get_global_id(0), &data, &args);
    REPORT_PEAKS(seen);
}
