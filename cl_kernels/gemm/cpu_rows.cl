/* Lists the addresses of a block of rows (M) for cpu_tile.cl. A row is an output pixel, and its
 * base in an operand is its address at channel 0. A line is the pixels of an image that have one y.
 *
 * Options, besides those of gemm/cpu_terms.cl:
 * BLOCK_ROWS      the most rows in a block
 * IS_PADDED       a tap may lie outside the input
 * ZEROES_PADDING  the output has padding lanes that the vector stores don't write */
#include "cl_kernels/gemm/cpu_terms.cl"

/* Each list has an entry for each row, and room for a vector past its end. */
typedef struct {
    int count;
    /* The base addresses of the input under the first tap, and of the output. */
    int inputs[BLOCK_ROWS + LANES], outputs[BLOCK_ROWS + LANES];
    int y[BLOCK_ROWS + LANES], x[BLOCK_ROWS + LANES]; /* the first tap's position in the input */
    int z[IS_3D ? BLOCK_ROWS + LANES : 1];
    int ends_block[BLOCK_ROWS + LANES]; /* a padding lane follows each of the row's outputs */
    int extras[HAS_EXTRA ? BLOCK_ROWS + LANES : 1]; /* the extra input's base addresses */
} row_block;

/* ALL_ROWS is the mask of a whole register tile. A panel's sums are kept as sums[vector *
 * SUMS_PITCH + row]. */
enum { ALL_ROWS = (1 << ROWS) - 1, SUMS_PITCH = BLOCK_ROWS + 1 };
typedef summed tile_sums[ROWS][VECTORS];

#define EACH_ROW(row) UNROLLED(int row = 0; row < ROWS; row++)
#define EACH_VECTOR(vector) UNROLLED(int vector = 0; vector < VECTORS; vector++)

/* 16 entries of a list, as a vector. */
#define LISTED(list, index) UNALIGNED(private, int16, (list) + (index))
/* Whether `axis` is the output's blocked axis, and `index` is its last. */
#define ENDS_BLOCK(axis, index, size) (args->operands[0].axis.shift > 0 && (index) == (size)-1)

/* An operand's base addresses for 16 pixels of one line of an image. */
INLINE int16 bases_in_line(const product_args *args, const subproblem *sub, int operand, int image,
                           int z, int y, int16 x) {
    const operand_args *axes = &args->operands[operand];
    return sub->offsets[operand] + along(axes->image, image) + offset_of_plane(axes, z) +
           along(axes->y, y) + OFFSET_ALONG(axes->x, x);
}

/* Lists 16 rows from entry `index` on: the subproblem's output pixels (h, i, j) to (h, i, j + 15).
 */
INLINE void list_line(const product_args *args, const subproblem *sub, int image, int h, int i,
                      int j, int index, row_block *block) {
    int z = sub->z.first_input + h * sub->z.input_step;
    int output_z = sub->z.first_output + h * sub->z.output_step;
    int y = sub->y.first_input + i * sub->y.input_step;
    int output_y = sub->y.first_output + i * sub->y.output_step;
    int16 x = sub->x.first_input + (j + LANE_NUMBERS) * sub->x.input_step;
    int16 output_x = sub->x.first_output + (j + LANE_NUMBERS) * sub->x.output_step;
    LISTED(block->inputs, index) = bases_in_line(args, sub, OPERAND_X, image, z, y, x);
    LISTED(block->outputs, index) =
        bases_in_line(args, sub, OPERAND_OUTPUT, image, output_z, output_y, output_x);
    if (HAS_EXTRA)
        LISTED(block->extras, index) =
            bases_in_line(args, sub, OPERAND_EXTRA, image, output_z, output_y, output_x);
    if (IS_PADDED) {
        LISTED(block->y, index) = y;
        LISTED(block->x, index) = x;
        if (IS_3D)
            LISTED(block->z, index) = z;
    }
    /* In a matrix product the output's blocked axis may be one of M's, or a batch axis. */
    if (ZEROES_PADDING) {
        int line_ends = sub->ends_block || ENDS_BLOCK(image, image, args->images) ||
                        ENDS_BLOCK(y, output_y, args->y.output_size);
        int last_x = args->operands[0].x.shift > 0 ? args->x.output_size - 1 : -1;
        LISTED(block->ends_block, index) = (output_x == last_x) | line_ends;
    }
}

/* Lists the `count` rows from m = `first` on. The last row is repeated after them, so that
 * a partly filled register tile reads valid addresses. */
INLINE void list_rows(const product_args *args, const subproblem *sub, int first, int count,
                      row_block *block) {
    int j = take_coordinate(&first, sub->x.outputs), i = take_coordinate(&first, sub->y.outputs);
    int h = IS_3D ? take_coordinate(&first, sub->z.outputs) : 0;
    ROLLED(int done = 0, image = first; done < count;) {
        int run = min(min(sub->x.outputs - j, count - done), LANES);
        list_line(args, sub, image, h, i, j, done, block);
        done += run;
        j = j + run == sub->x.outputs ? 0 : j + run;
        i += j == 0;
        h += i == sub->y.outputs;
        i = i == sub->y.outputs ? 0 : i;
        image += h == sub->z.outputs;
        h = h == sub->z.outputs ? 0 : h;
    }
    block->count = count;
    LISTED(block->inputs, count) = block->inputs[count - 1];
    LISTED(block->outputs, count) = block->outputs[count - 1];
    if (HAS_EXTRA)
        LISTED(block->extras, count) = block->extras[count - 1];
    if (IS_PADDED) {
        LISTED(block->y, count) = block->y[count - 1];
        LISTED(block->x, count) = block->x[count - 1];
        if (IS_3D)
            LISTED(block->z, count) = block->z[count - 1];
    }
}

/* Returns a mask for the ROWS rows from `first` on. Bit r is set if the tap of row first + r
 * lies inside the input. */
INLINE int rows_inside(const product_args *args, const subproblem *sub, const row_block *block,
                       int first, window_tap tap) {
    int8 y = UNALIGNED(private const, int8, block->y + first) + tap.y * sub->y.tap_distance;
    int8 x = UNALIGNED(private const, int8, block->x + first) + tap.x * sub->x.tap_distance;
    int8 is_inside =
        (as_uint8(y) < (uint)args->y.input_size) & (as_uint8(x) < (uint)args->x.input_size);
    if (IS_3D) {
        int8 z = UNALIGNED(private const, int8, block->z + first) + tap.z * sub->z.tap_distance;
        is_inside &= as_uint8(z) < (uint)args->z.input_size;
    }
    return bits_of(is_inside) & ALL_ROWS;
}

/* Whether a tap of those rows lies outside the input. If the first and the last tap of every row
 * are inside, so are all the others. */
INLINE bool is_at_edge(const product_args *args, const subproblem *sub, const row_block *block,
                       int first) {
    window_tap last = {sub->z.taps - 1, sub->y.taps - 1, sub->x.taps - 1};
    return IS_PADDED && (rows_inside(args, sub, block, first, (window_tap){0, 0, 0}) &
                         rows_inside(args, sub, block, first, last)) != ALL_ROWS;
}

/* Prefetches an operand's elements for one register tile, if each vector of them is contiguous.
 * A vector past the last column only fetches a line that is not needed. */
INLINE void prefetch_tile(const product_args *args, int operand, global const void *data,
                          const int *bases, int first_channel) {
    if (channel_spans[operand] < LANES)
        return;
    EACH_VECTOR(vector) {
        long offset = along(args->operands[operand].channel, first_channel + vector * LANES);
        EACH_ROW(row) {
            PREFETCH((global const uchar *)data + (bases[row] + offset) * bytes_of(operand));
        }
    }
}

/* Prefetches what the register tile at `row` will be stored over, and its extra input. A panel is
 * stored a column at a time, and the processor's own prefetcher does not follow such strides. */
INLINE void prefetch_results(const product_args *args, const subproblem *sub, const buffers *data,
                             const row_block *block, int row, int panel) {
    int first_channel = sub->group * args->columns + panel * VECTORS * LANES;
    prefetch_tile(args, OPERAND_OUTPUT, data->output, block->outputs + row, first_channel);
    if (HAS_EXTRA)
        prefetch_tile(args, OPERAND_EXTRA, data->extra, block->extras + row, first_channel);
}

/* Zeroes the padding lanes that finish_and_store() does not: those of a blocked axis other than the
 * channels, and, if `ends_channels`, those after the last channel. */
INLINE void zero_padding(const product_args *args, const row_block *block,
                         const channel_vector *columns, bool ends_channels, global void *output) {
    ROLLED(int row = 0; row < block->count; row++) {
        int first = block->ends_block[row] ? 0 : columns->count - ends_channels;
        ROLLED(int lane = first; lane < columns->count; lane++) {
            int address = block->outputs[row] + columns->offsets.lanes[lane];
            ROLLED(int after = 1; after <= args->padding_lanes; after++) {
                store_one(output, address + after, 0);
            }
        }
    }
}

/* Finishes the block's sums for one vector of a group's columns, and stores them. */
INLINE void finish_vector(const product_args *args, const buffers *data, const row_block *block,
                          int group, int vector, summed *sums) {
    int padding = padding_after(args, group, vector);
    channel_vector columns = output_columns(args, OPERAND_OUTPUT, group, vector);
    finish_sums(args, data, group, vector, block->extras, block->count, sums);
    finish_and_store(data->output, block->outputs, block->count, &columns, padding, &args->numbers,
                     sums, data->seen);
    if (ZEROES_PADDING)
        zero_padding(args, block, &columns, padding > 0, data->output);
}
