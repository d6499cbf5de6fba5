/* Convolution by 3x3 taps at stride 1 on a CPU, the `winograd` variant: F(4x4, 3x3) in one launch.
 *
 * A tile of 4x4 outputs reads 6x6 inputs. The transforms of winograd/cpu_transforms.cl turn those
 * inputs, and each filter, into 36 points. For each point p, a GEMM sums over the input channels:
 *
 *     sums[p][tile, n] = the sum over c of inputs[p][tile, c] * packed[p][c, n]
 *
 * A 3-D convolution is transformed along y and x only. Each plane of its window brings the input
 * channels once more, so c runs over the window's depth too.
 *
 * A work-item transforms the inputs of a few tiles into local memory. For each of its panels, which
 * are VECTORS vectors of 16 output channels, it then computes the 36 GEMMs and transforms their
 * sums back into outputs. Tiles that this would round too coarsely (winograd/cpu_range.cl) are
 * convolved directly instead. The measure of that is a tile's least share: how much of the tile's
 * magnitude its weakest 3x3 window holds. Each filter has a share that it needs.
 *
 * Options, besides those of gemm/cpu_terms.cl:
 * MOST_TILES     the most tiles that a work-item takes
 * LOCAL_VECTORS  the size of the local memory, in vectors of 16 floats */
#include "cl_kernels/gemm/cpu_patch.cl"
#include "cl_kernels/gemm/winograd/cpu_range.cl"

#define EACH_ROW(row) UNROLLED(int row = 0; row < ROWS; row++)
#define EACH_VECTOR(vector) UNROLLED(int vector = 0; vector < VECTORS; vector++)
#define EACH_POINT(point) UNROLLED(int point = 0; point < POINTS; point++)

/* A matrix for each point, with a row for each tile. A spare vector after each matrix spreads them
 * over the cache's sets. */
typedef struct {
    local real *data;
    int row_pitch, pitch;
} matrices;

INLINE matrices matrices_at(local real *data, int rows, int vectors) {
    return (matrices){data, vectors, rows * vectors + 1};
}

/* A run: tiles that lie side by side in one plane. `y` and `x` are the outputs that they cover. */
typedef struct {
    plane at;
    int tiles;
    range y, x;
    float *shares; /* each tile's least share: see gemm/winograd/cpu_range.cl */
} tile_run;

/* The run that starts at tile number `tile`. It ends with its row of tiles, or after `most` tiles.
 * A dilated convolution has separate rows for each lattice (gemm/cpu_patch.cl). */
INLINE tile_run run_from(const patch_args *patches, int tile, int most) {
    const lattice_args *y = &patches->y, *x = &patches->x;
    int column = take_coordinate(&tile, x->spacing * x->strips);
    int row = take_coordinate(&tile, y->spacing * y->strips);
    int tiles = min(most, x->strips - column % x->strips);
    return (tile_run){plane_numbered(&patches->product, tile), tiles,
                      output_range(&patches->product.y, y, row, 1),
                      output_range(&patches->product.x, x, column, tiles)};
}

/* Transforms a run's inputs for one vector of channels into `target`, and adds their magnitudes to
 * `sums`. The columns are transformed first and in place, since neighbouring tiles share two. */
INLINE void transform_patch(real *patch, int tiles, local real *target, matrices inputs, real gains,
                            bool is_first, column_sums *sums) {
    int width = tiles * TILE + TAPS - 1;
    real points[POINTS];
    ROLLED(int column = 0; column < width; column++) {
        add_column(patch + column, width, gains, is_first, column, sums);
        transform_inputs(patch + column, width, points);
        EACH_POINT(i) {
            patch[i * width + column] = points[i];
        }
    }
    ROLLED(int i = 0; i < POINTS; i++) {
        ROLLED(int tile = 0; tile < tiles; tile++) {
            transform_inputs(patch + i * width + tile * TILE, 1, points);
            EACH_POINT(j) {
                target[(i * POINTS + j) * inputs.pitch + tile * inputs.row_pitch] = points[j];
            }
        }
    }
}

/* How many positions, from the range's first on, come before the end of the image. */
INLINE int count_inside(range outputs) {
    return divide_up(max(outputs.size - outputs.first, 0), outputs.step);
}

/* Transforms a run's inputs into the matrices from `row` on, and finds each tile's least share. */
OUT_OF_LINE void read_run(const product_args *restrict args, const buffers *restrict data,
                          const tile_run *restrict run, int row, matrices inputs) {
    const operand_args *axes = &args->operands[OPERAND_X];
    range columns = input_range(&args->x, run->x);
    int bases[POINTS * WIDEST + LANES];
    real patch[POINTS * WIDEST];
    column_sums sums;
    ROLLED(int vector = 0; vector < inputs.row_pitch; vector++) {
        input_vector from = input_vector_numbered(args, vector);
        if (from.channel == 0)
            list_inputs(args, run->at, from.tap_z, run->y, run->x, bases);
        channel_vector read = channels_of(axes, axes->channel, from.channel, args->channels);
        load_at_bases(OPERAND_X, data->x, bases, POINTS * columns.count, &read, patch);
        if (read.count < LANES)
            ROLLED(int index = 0; index < POINTS * columns.count; index++) {
                patch[index] = LANE_NUMBERS < read.count ? patch[index] : 0;
            }
        real gains = ((global const real *)data->packed)[gains_address(args, vector)];
        transform_patch(patch, run->tiles, inputs.data + row * inputs.row_pitch + vector, inputs,
                        gains, vector == 0, &sums);
    }
    int rows = count_inside(run->y), all_columns = count_inside(run->x);
    ROLLED(int tile = 0; tile < run->tiles; tile++) {
        run->shares[tile] = least_share(&sums, tile, rows, all_columns - tile * TILE);
    }
}

/* The inner loop: a register tile of ROWS Winograd tiles by VECTORS vectors, for one point. It
 * prefetches as many weights from `ahead` on as it reads for one vector. */
INLINE void multiply_tile(const product_args *args, local const real *inputs, int row_pitch,
                          global const real **weights, global const real *ahead, local real *sums) {
    long channels = args->channels;
    real products[ROWS][VECTORS];
    EACH_ROW(row) {
        EACH_VECTOR(vector) {
            products[row][vector] = 0;
        }
    }
    ROLLED(int tap_z = 0; tap_z < planes_of_taps(args); tap_z++) {
        ROLLED(long channel = 0; channel < channels; channel++) {
            long term = tap_z * channels + channel;
            real factors[VECTORS];
            PREFETCH(ahead + term);
            EACH_VECTOR(vector) {
                factors[vector] = weights[vector][term];
            }
            EACH_ROW(row) {
                float x = ((local const float *)(inputs + row * row_pitch))[channel];
                EACH_VECTOR(vector) {
                    products[row][vector] =
                        multiply_add_in_order(x, factors[vector], products[row][vector]);
                }
            }
        }
        inputs += divide_up(args->channels, LANES);
    }
    EACH_ROW(row) {
        EACH_VECTOR(vector) {
            sums[row * VECTORS + vector] = products[row][vector];
        }
    }
}

/* The 36 GEMMs of one panel. Vectors past the end of N repeat the last one. */
OUT_OF_LINE void multiply(const product_args *restrict args, global const real *packed, int panel,
                          int tiles, matrices inputs, matrices sums) {
    int last = divide_up(args->columns, LANES) - 1;
    ROLLED(int point = 0; point < SQUARE; point++) {
        global const real *weights[VECTORS];
        EACH_VECTOR(slot) {
            weights[slot] =
                packed + transformed_address(args, min(panel * VECTORS + slot, last), point);
        }
        ROLLED(int row = 0; row < tiles; row += ROWS) {
            /* Each register tile prefetches one vector's weights for the next point. */
            int vector = min(panel * VECTORS + row / ROWS % VECTORS, last);
            global const real *ahead = packed + transformed_address(args, vector, point + 1);
            multiply_tile(args, inputs.data + point * inputs.pitch + row * inputs.row_pitch,
                          inputs.row_pitch, weights, ahead,
                          sums.data + point * sums.pitch + row * VECTORS);
        }
    }
}

/* Transforms one tile's 36 sums into its 4x4 outputs, and adds the bias. Returns zero in the lanes
 * whose outputs add up to a finite number, and NaN in the others. */
INLINE real transform_tile(local const real *sums, int pitch, real bias, real *outputs, int width) {
    real points[POINTS], columns[POINTS][TILE], row[TILE], total = 0;
    ROLLED(int j = 0; j < POINTS; j++) {
        EACH_POINT(i) {
            points[i] = sums[(i * POINTS + j) * pitch];
        }
        transform_products(points, columns[j]);
    }
    ROLLED(int i = 0; i < TILE; i++) {
        EACH_POINT(j) {
            points[j] = columns[j][i];
        }
        transform_products(points, row);
        total += (row[0] + row[1]) + (row[2] + row[3]);
        UNROLLED(int j = 0; j < TILE; j++) {
            outputs[i * width + j] = row[j] + bias;
        }
    }
    return total - total;
}

/* Adds the terms of `count` channels to a tile's outputs. `patch` is its 6x6 inputs, with a channel
 * in each lane, and term = channel * WINDOW + tap. */
INLINE void add_taps(const real *patch, const real *taps, int count, real *outputs, int width) {
    real sums[TILE * TILE] = {0};
    ROLLED(int term = 0; term < count * WINDOW; term++) {
        const float *x =
            (const float *)(patch + term % WINDOW / TAPS * POINTS + term % TAPS) + term / WINDOW;
        UNROLLED(int output = 0; output < TILE * TILE; output++) {
            sums[output] += x[(output / TILE * POINTS + output % TILE) * LANES] * taps[term];
        }
    }
    UNROLLED(int output = 0; output < TILE * TILE; output++) {
        outputs[output / TILE * width + output % TILE] += sums[output];
    }
}

/* Computes the tiles that have a bit in `chosen` as plain sums, from the untransformed weights. */
OUT_OF_LINE void convolve_directly(const product_args *restrict args, const buffers *restrict data,
                                   const tile_run *restrict run, uint chosen, int vector,
                                   real *outputs) {
    const operand_args *axes = &args->operands[OPERAND_X];
    int bases[SQUARE + LANES], width = run->x.count;
    real bias = bias_of(args, data->bias, 0, vector), taps[LANES * WINDOW], patch[SQUARE];
    ROLLED(int index = 0; index < TILE * width; index++) {
        outputs[index] = chosen >> index % width / TILE & 1 ? bias : outputs[index];
    }
    ROLLED(int inputs = 0; inputs < input_vectors(args); inputs++) {
        input_vector from = input_vector_numbered(args, inputs);
        int count = load_taps(args, data->weights, vector, inputs, taps);
        channel_vector read = channels_of(axes, axes->channel, from.channel, args->channels);
        ROLLED(int tile = 0; tile < run->tiles; tile++) {
            if (!(chosen >> tile & 1))
                continue;
            range outputs_x = {run->x.first + tile * TILE * run->x.step, run->x.step, TILE};
            list_inputs(args, run->at, from.tap_z, run->y, outputs_x, bases);
            load_at_bases(OPERAND_X, data->x, bases, SQUARE, &read, patch);
            add_taps(patch, taps, count, outputs + tile * TILE, width);
        }
    }
}

/* Transforms a run's sums for one panel back, applies the epilogue, and stores the outputs. */
OUT_OF_LINE void write_run(const product_args *restrict args, const buffers *restrict data,
                           const tile_run *restrict run, int row, int panel, matrices sums) {
    int bases[TILE * WIDEST + LANES], extras[TILE * WIDEST + LANES], width = run->x.count;
    real outputs[TILE * WIDEST];
    list_box(&args->operands[OPERAND_OUTPUT], run->at, run->y, run->x, bases);
    if (HAS_EXTRA)
        list_box(&args->operands[OPERAND_EXTRA], run->at, run->y, run->x, extras);
    int end = min((panel + 1) * VECTORS, divide_up(args->columns, LANES));
    ROLLED(int vector = panel * VECTORS; vector < end; vector++) {
        channel_vector written = output_columns(args, OPERAND_OUTPUT, 0, vector);
        real bias = bias_of(args, data->bias, 0, vector), non_finite = 0;
        int16 is_filter = LANE_NUMBERS < written.count;
        real needed = ((global const real *)data->packed)[shares_address(args, vector)];
        /* `direct` has a bit for each tile that must be convolved directly. */
        uint direct = 0;
        ROLLED(int tile = 0; tile < run->tiles; tile++) {
            if (any_lane(is_filter && needed > run->shares[tile]))
                direct |= 1U << tile;
            else
                non_finite += transform_tile(sums.data + (row + tile) * VECTORS + vector % VECTORS,
                                             sums.pitch, bias, outputs + tile * TILE, width);
        }
        /* The transforms may overflow where a plain sum does not, and spread a weight's NaN. */
        direct = any_lane(is_filter && non_finite != 0) ? UINT_MAX : direct;
        if (direct)
            convolve_directly(args, data, run, direct, vector, outputs);
        if (HAS_EXTRA)
            finish_sums(args, data, 0, vector, extras, TILE * width, outputs);
        finish_and_store(data->output, bases, TILE * width, &written,
                         padding_after(args, 0, vector), &args->numbers, outputs, data->seen);
    }
}

/* Work-items are numbered by their panels (the fastest) and their block of tiles. A tile's `row` is
 * its row in the matrices. */
OUT_OF_LINE void run_item(int item, const buffers *restrict data,
                          const patch_args *restrict patches, local real *scratch) {
    const product_args *args = &patches->product;
    int panel = take_coordinate(&item, patches->items_per_block) * patches->item_panels;
    int end = min(panel + patches->item_panels, divide_up(args->columns, LANES * VECTORS));
    int first = item * patches->item_tiles, count = 0;
    int all_tiles = args->images * args->z.output_size * patches->y.spacing * patches->y.strips *
                    patches->x.spacing * patches->x.strips;
    int tiles = min(all_tiles - first, patches->item_tiles);
    matrices sums = matrices_at(scratch, patches->item_tiles, VECTORS);
    matrices inputs =
        matrices_at(scratch + SQUARE * sums.pitch, patches->item_tiles, input_vectors(args));
    tile_run runs[MOST_TILES];
    float shares[MOST_TILES];
    ROLLED(int row = 0; row < tiles; row += runs[count++].tiles) {
        runs[count] = run_from(patches, first + row, tiles - row);
        runs[count].shares = shares + row;
        read_run(args, data, &runs[count], row, inputs);
    }
    ROLLED(; panel < end; panel++) {
        multiply(args, data->packed, panel, tiles, inputs, sums);
        ROLLED(int index = 0, row = 0; index < count; row += runs[index++].tiles) {
            write_run(args, data, &runs[index], row, panel, sums);
        }
    }
}

KERNEL gemm_winograd_cpu(DECLARE_BUFFERS, patch_args args DECLARE_STATUS) {
    local real scratch[LOCAL_VECTORS];
    peaks seen = NO_PEAKS;
    buffers data = BUFFERS(seen);
    /* The local id is always 0. Without it the address is a constant, which LLVM propagates into
     * the out-of-line functions, and there PoCL leaves all work-groups sharing one array. */
    run_item(get_global_id(0), &data, &args, scratch + get_local_id(0));
    REPORT_PEAKS(seen);
}
