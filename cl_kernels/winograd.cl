/* conv2d by 3x3 taps at stride 1, the `winograd` variant, in one launch.
 *
 * A work-item transforms the inputs of a few tiles of 4x4 outputs into local memory. For each panel
 * of output channels it then makes 36 small matrix products, and transforms those back. */
#include "cl_kernels/patch.cl"
#include "cl_kernels/winograd_transforms.cl"

enum { WIDEST = MOST_TILES * TILE + TAPS - 1 };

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
} stretch;

INLINE stretch stretch_from(const patch_plan *patches, int tile, int most) {
    const lattice_plan *y = &patches->y, *x = &patches->x;
    int column = next_digit(&tile, x->spacing * x->strips);
    int row = next_digit(&tile, y->spacing * y->strips);
    int tiles = min(most, x->strips - column % x->strips);
    return (stretch){tile, tiles, output_line(&patches->product.y, y, row, 1),
                     output_line(&patches->product.x, x, column, tiles)};
}

/* Down the columns first, since neighbouring tiles share two of them. */
INLINE void transform_patch(real *patch, int tiles, local real *target, matrices inputs) {
    int width = tiles * TILE + TAPS - 1;
    real points[POINTS];
    ROLLED(int column = 0; column < width; column++) {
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

OUT_OF_LINE void read_stretch(const product_plan *restrict plan, global const void *x,
                              const stretch *restrict some, int row, matrices inputs) {
    const operand_plan *axes = &plan->operands[OPERAND_X];
    line columns = input_line(&plan->x, some->x);
    int places[POINTS * WIDEST + LANES];
    real patch[POINTS * WIDEST];
    list_box(axes, some->image, input_line(&plan->y, some->y), columns, places);
    ROLLED(int vector = 0; vector < inputs.row_pitch; vector++) {
        channels read = channels_of(axes, axes->channel, vector * LANES, plan->channels, 1);
        load_places(OPERAND_X, x, places, POINTS * columns.count, &read, patch);
        transform_patch(patch, some->tiles, inputs.data + row * inputs.row_pitch + vector, inputs);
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

OUT_OF_LINE void multiply(const product_plan *restrict plan, global const real *packed, int panel,
                          int tiles, matrices inputs, matrices sums) {
    int last = divide_up(plan->columns, LANES) - 1;
    ROLLED(int point = 0; point < SQUARE; point++) {
        global const real *weights[VECTORS];
        EACH_VECTOR(place) {
            weights[place] =
                packed + transformed_address(plan, min(panel * VECTORS + place, last), point);
        }
        ROLLED(int row = 0; row < tiles; row += ROWS) {
            multiply_tile(inputs.data + point * inputs.pitch + row * inputs.row_pitch,
                          inputs.row_pitch, weights, plan->channels,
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

/* The transforms would spread a NaN or an infinity over its whole tile, so a stretch that has one
 * is done again by the definition. */
OUT_OF_LINE void convolve_directly(const product_plan *restrict plan, const buffers *restrict data,
                                   const stretch *restrict some, int vector, real *outputs) {
    const operand_plan *x = &plan->operands[OPERAND_X], *w = &plan->operands[OPERAND_WEIGHTS];
    int places[POINTS * WIDEST + LANES], width = some->x.count;
    list_box(x, some->image, input_line(&plan->y, some->y), input_line(&plan->x, some->x), places);
    channels columns = weight_columns(plan, 0, vector);
    real bias = bias_of(plan, data->bias, 0, vector);
    ROLLED(int index = 0; index < TILE * width; index++) {
        outputs[index] = bias;
    }
    ROLLED(int term = 0; term < plan->channels * TAPS * TAPS; term++) {
        int channel = term / (TAPS * TAPS), i = term / TAPS % TAPS, j = term % TAPS;
        int tap = w->offset + along(w->channel, channel) + along(w->y, i) + along(w->x, j);
        real weights = decode_term(OPERAND_WEIGHTS,
                                   load_channels(OPERAND_WEIGHTS, data->weights, tap, &columns), 0);
        ROLLED(int index = 0; index < TILE * width; index++) {
            int place = places[(index / width + i) * (width + TAPS - 1) + index % width + j];
            if (place == OUTSIDE)
                continue;
            bits stored = load_one(OPERAND_X, data->x, place + along(x->channel, channel));
            outputs[index] += decode(OPERAND_X, stored, NULL) * weights;
        }
    }
}

OUT_OF_LINE void write_stretch(const product_plan *restrict plan, const buffers *restrict data,
                               const stretch *restrict some, int row, int panel, matrices sums) {
    int places[TILE * WIDEST + LANES], extras[TILE * WIDEST + LANES], width = some->x.count;
    real outputs[TILE * WIDEST];
    list_box(&plan->operands[0], some->image, some->y, some->x, places);
    if (HAS_EXTRA)
        list_box(&plan->operands[OPERAND_EXTRA], some->image, some->y, some->x, extras);
    int end = min((panel + 1) * VECTORS, divide_up(plan->columns, LANES));
    ROLLED(int vector = panel * VECTORS; vector < end; vector++) {
        channels written = output_columns(plan, 0, 0, vector);
        real bias = bias_of(plan, data->bias, 0, vector), faults = 0;
        ROLLED(int tile = 0; tile < some->tiles; tile++) {
            faults += transform_tile(sums.data + (row + tile) * VECTORS + vector % VECTORS,
                                     sums.pitch, bias, outputs + tile * TILE, width);
        }
        int16 is_spoilt = faults != 0 && LANE_NUMBERS < written.count;
        if (bits_of(is_spoilt.lo | is_spoilt.hi))
            convolve_directly(plan, data, some, vector, outputs);
        if (HAS_EXTRA)
            finish_sums(plan, data->bias, data->extra, 0, vector, extras, TILE * width, outputs);
        finish_places(data->output, places, TILE * width, &written, padding_after(plan, 0, vector),
                      &plan->numbers, outputs);
    }
}

OUT_OF_LINE void run_item(int item, const buffers *restrict data,
                          const patch_plan *restrict patches, local real *scratch) {
    const product_plan *plan = &patches->product;
    int panel = next_digit(&item, patches->items_per_block) * patches->item_panels;
    int end = min(panel + patches->item_panels, divide_up(plan->columns, LANES * VECTORS));
    int first = item * patches->item_tiles, count = 0;
    int all = plan->images * patches->y.spacing * patches->y.strips * patches->x.spacing *
              patches->x.strips;
    int tiles = min(all - first, patches->item_tiles);
    matrices sums = matrices_at(scratch, patches->item_tiles, VECTORS);
    matrices inputs = matrices_at(scratch + SQUARE * sums.pitch, patches->item_tiles,
                                  divide_up(plan->channels, LANES));
    stretch stretches[MOST_TILES];
    ROLLED(int row = 0; row < tiles; row += stretches[count++].tiles) {
        stretches[count] = stretch_from(patches, first + row, tiles - row);
        read_stretch(plan, data->x, &stretches[count], row, inputs);
    }
    ROLLED(; panel < end; panel++) {
        multiply(plan, data->packed, panel, tiles, inputs, sums);
        ROLLED(int index = 0, row = 0; index < count; row += stretches[index++].tiles) {
            write_stretch(plan, data, &stretches[index], row, panel, sums);
        }
    }
}

KERNEL winograd(DECLARE_BUFFERS, patch_plan plan) {
    local real scratch[LOCAL_VECTORS];
    buffers data = BUFFERS;
    /* The id is 0. Without it the address is a constant, which LLVM moves into the functions, and
     * there PoCL leaves all groups sharing one array. */
    run_item(get_global_id(0), &data, &plan, scratch + get_local_id(0));
}
