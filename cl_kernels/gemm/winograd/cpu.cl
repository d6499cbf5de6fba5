/* conv2d by 3x3 taps at stride 1, the `winograd` variant, in one launch.
 *
 * A work-item transforms the inputs of a few tiles of 4x4 outputs into local memory. For each panel
 * of output channels it then makes 36 small matrix products, and transforms those back. The tiles
 * that would be rounded too coarsely that way are summed by the definition. */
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

/* Tiles that lie side by side, as the outputs that they cover. */
typedef struct {
    int image, tiles;
    line y, x;
    float *shares; /* the least of each tile: see gemm/winograd/cpu_range.cl */
} stretch;

INLINE stretch stretch_from(const patch_args *patches, int tile, int most) {
    const lattice_args *y = &patches->y, *x = &patches->x;
    int column = take_coordinate(&tile, x->spacing * x->strips);
    int row = take_coordinate(&tile, y->spacing * y->strips);
    int tiles = min(most, x->strips - column % x->strips);
    return (stretch){tile, tiles, output_line(&patches->product.y, y, row, 1),
                     output_line(&patches->product.x, x, column, tiles)};
}

/* Down the columns first, since neighbouring tiles share two of them. */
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

/* How many outputs lie in the image, from the first on. */
INLINE int count_inside(line outputs) {
    return divide_up(max(outputs.size - outputs.first, 0), outputs.step);
}

OUT_OF_LINE void read_stretch(const product_args *restrict args, const buffers *restrict data,
                              const stretch *restrict some, int row, matrices inputs) {
    const operand_args *axes = &args->operands[OPERAND_X];
    line columns = input_line(&args->x, some->x);
    int places[POINTS * WIDEST + LANES];
    real patch[POINTS * WIDEST];
    column_sums sums;
    list_box(axes, some->image, input_line(&args->y, some->y), columns, places);
    ROLLED(int vector = 0; vector < inputs.row_pitch; vector++) {
        channels read = channels_of(axes, axes->channel, vector * LANES, args->channels, 1);
        load_places(OPERAND_X, data->x, places, POINTS * columns.count, &read, patch);
        if (read.count < LANES)
            ROLLED(int index = 0; index < POINTS * columns.count; index++) {
                patch[index] = LANE_NUMBERS < read.count ? patch[index] : 0;
            }
        real gains = ((global const real *)data->packed)[gains_address(args, vector)];
        transform_patch(patch, some->tiles, inputs.data + row * inputs.row_pitch + vector, inputs,
                        gains, vector == 0, &sums);
    }
    int rows = count_inside(some->y), all_columns = count_inside(some->x);
    ROLLED(int tile = 0; tile < some->tiles; tile++) {
        some->shares[tile] = least_share(&sums, tile, rows, all_columns - tile * TILE);
    }
}

INLINE void multiply_tile(local const real *inputs, int row_pitch, global const real **weights,
                          long depth, local real *sums) {
    real products[ROWS][VECTORS];
    EACH_ROW(row) {
        EACH_VECTOR(vector) {
            products[row][vector] = 0;
        }
    }
    ROLLED(long channel = 0; channel < depth; channel++) {
        EACH_ROW(row) {
            float x = ((local const float *)(inputs + row * row_pitch))[channel];
            EACH_VECTOR(vector) {
                products[row][vector] += x * weights[vector][channel];
            }
        }
    }
    EACH_ROW(row) {
        EACH_VECTOR(vector) {
            sums[row * VECTORS + vector] = products[row][vector];
        }
    }
}

OUT_OF_LINE void multiply(const product_args *restrict args, global const real *packed, int panel,
                          int tiles, matrices inputs, matrices sums) {
    int last = divide_up(args->columns, LANES) - 1;
    ROLLED(int point = 0; point < SQUARE; point++) {
        global const real *weights[VECTORS];
        EACH_VECTOR(place) {
            weights[place] =
                packed + transformed_address(args, min(panel * VECTORS + place, last), point);
        }
        ROLLED(int row = 0; row < tiles; row += ROWS) {
            multiply_tile(inputs.data + point * inputs.pitch + row * inputs.row_pitch,
                          inputs.row_pitch, weights, args->channels,
                          sums.data + point * sums.pitch + row * VECTORS);
        }
    }
}

/* Returns zero in the lanes whose outputs are all finite. */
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

/* Adds the terms of `count` channels to a tile's outputs. */
INLINE void add_taps(const real *patch, const real *taps, int count, real *outputs, int width) {
    real sums[TILE * TILE] = {0};
    ROLLED(int term = 0; term < count * WINDOW; term++) {
        const float *x =
            (const float *)(patch + term % WINDOW / TAPS * POINTS + term % TAPS) + term / WINDOW;
        UNROLLED(int place = 0; place < TILE * TILE; place++) {
            sums[place] += x[(place / TILE * POINTS + place % TILE) * LANES] * taps[term];
        }
    }
    UNROLLED(int place = 0; place < TILE * TILE; place++) {
        outputs[place / TILE * width + place % TILE] += sums[place];
    }
}

/* The tiles that have a bit in `chosen`, by the definition. */
OUT_OF_LINE void convolve_directly(const product_args *restrict args, const buffers *restrict data,
                                   const stretch *restrict some, uint chosen, int vector,
                                   real *outputs) {
    const operand_args *axes = &args->operands[OPERAND_X];
    int places[SQUARE + LANES], width = some->x.count;
    real bias = bias_of(args, data->bias, 0, vector), taps[LANES * WINDOW], patch[SQUARE];
    ROLLED(int index = 0; index < TILE * width; index++) {
        outputs[index] = chosen >> index % width / TILE & 1 ? bias : outputs[index];
    }
    ROLLED(int first = 0; first < args->channels; first += LANES) {
        int count = load_taps(args, data->weights, vector, first, taps);
        channels read = channels_of(axes, axes->channel, first, args->channels, 1);
        ROLLED(int tile = 0; tile < some->tiles; tile++) {
            if (!(chosen >> tile & 1))
                continue;
            line own = {some->x.first + tile * TILE * some->x.step, some->x.step, TILE};
            list_box(axes, some->image, input_line(&args->y, some->y), input_line(&args->x, own),
                     places);
            load_places(OPERAND_X, data->x, places, SQUARE, &read, patch);
            add_taps(patch, taps, count, outputs + tile * TILE, width);
        }
    }
}

OUT_OF_LINE void write_stretch(const product_args *restrict args, const buffers *restrict data,
                               const stretch *restrict some, int row, int panel, matrices sums) {
    int places[TILE * WIDEST + LANES], extras[TILE * WIDEST + LANES], width = some->x.count;
    real outputs[TILE * WIDEST];
    list_box(&args->operands[0], some->image, some->y, some->x, places);
    if (HAS_EXTRA)
        list_box(&args->operands[OPERAND_EXTRA], some->image, some->y, some->x, extras);
    int end = min((panel + 1) * VECTORS, divide_up(args->columns, LANES));
    ROLLED(int vector = panel * VECTORS; vector < end; vector++) {
        channels written = output_columns(args, 0, 0, vector);
        real bias = bias_of(args, data->bias, 0, vector), spoilt = 0;
        int16 is_filter = LANE_NUMBERS < written.count;
        real needed = ((global const real *)data->packed)[shares_address(args, vector)];
        uint direct = 0;
        ROLLED(int tile = 0; tile < some->tiles; tile++) {
            if (any_lane(is_filter && needed > some->shares[tile]))
                direct |= 1U << tile;
            else
                spoilt += transform_tile(sums.data + (row + tile) * VECTORS + vector % VECTORS,
                                         sums.pitch, bias, outputs + tile * TILE, width);
        }
        /* The transforms may overflow where a plain sum does not, and spread a weight's NaN. */
        direct = any_lane(is_filter && spoilt != 0) ? UINT_MAX : direct;
        if (direct)
            convolve_directly(args, data, some, direct, vector, outputs);
        if (HAS_EXTRA)
            finish_sums(args, data->bias, data->extra, 0, vector, extras, TILE * width, outputs,
                        data->seen);
        finish_places(data->output, places, TILE * width, &written, padding_after(args, 0, vector),
                      &args->numbers, outputs, data->seen);
    }
}

OUT_OF_LINE void run_item(int item, const buffers *restrict data,
                          const patch_args *restrict patches, local real *scratch) {
    const product_args *args = &patches->product;
    int panel = take_coordinate(&item, patches->items_per_block) * patches->item_panels;
    int end = min(panel + patches->item_panels, divide_up(args->columns, LANES * VECTORS));
    int first = item * patches->item_tiles, count = 0;
    int all = args->images * patches->y.spacing * patches->y.strips * patches->x.spacing *
              patches->x.strips;
    int tiles = min(all - first, patches->item_tiles);
    matrices sums = matrices_at(scratch, patches->item_tiles, VECTORS);
    matrices inputs = matrices_at(scratch + SQUARE * sums.pitch, patches->item_tiles,
                                  divide_up(args->channels, LANES));
    stretch stretches[MOST_TILES];
    float shares[MOST_TILES];
    ROLLED(int row = 0; row < tiles; row += stretches[count++].tiles) {
        stretches[count] = stretch_from(patches, first + row, tiles - row);
        stretches[count].shares = shares + row;
        read_stretch(args, data, &stretches[count], row, inputs);
    }
    ROLLED(; panel < end; panel++) {
        multiply(args, data->packed, panel, tiles, inputs, sums);
        ROLLED(int index = 0, row = 0; index < count; row += stretches[index++].tiles) {
            write_stretch(args, data, &stretches[index], row, panel, sums);
        }
    }
}

KERNEL gemm_winograd_cpu(DECLARE_BUFFERS, patch_args args DECLARE_STATUS) {
    local real scratch[LOCAL_VECTORS];
    peaks seen = NO_PEAKS;
    buffers data = BUFFERS(seen);
    /* The id is 0. Without it the address is a constant, which LLVM moves into the functions, and
     * there PoCL leaves all groups sharing one array. */
    run_item(get_global_id(0), &data, &args, scratch + get_local_id(0));
    REPORT_PEAKS(seen);
}
