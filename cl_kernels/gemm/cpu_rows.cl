/* The rows of a product, which are a convolution's output pixels: where a block of them lies. */
#include "cl_kernels/gemm/cpu_terms.cl"

/* Each list has room for a vector past its end. */
typedef struct {
    int count;
    int inputs[BLOCK_ROWS + LANES], outputs[BLOCK_ROWS + LANES]; /* of the first tap and channel */
    int y[BLOCK_ROWS + LANES], x[BLOCK_ROWS + LANES];            /* that tap's place in the image */
    int ends_block[BLOCK_ROWS + LANES]; /* padding lanes follow its outputs */
    int extras[HAS_EXTRA ? BLOCK_ROWS + LANES : 1];
} row_block;

#define LISTED(list, index) UNALIGNED(private, int16, (list) + (index))
#define ENDS_BLOCK(axis, index, size) (args->operands[0].axis.shift > 0 && (index) == (size)-1)

INLINE int16 line_in(const product_args *args, const subproblem *own, int operand, int image, int y,
                     int16 x) {
    const operand_args *axes = &args->operands[operand];
    return own->offsets[operand] + along(axes->image, image) + along(axes->y, y) +
           OFFSET_ALONG(axes->x, x);
}

/* Adds 16 rows that lie side by side in the image, from output (i, j) of the problem on. */
INLINE void list_line(const product_args *args, const subproblem *own, int image, int i, int j,
                      int index, row_block *block) {
    int y = own->y.first_input + i * own->y.input_step;
    int output_y = own->y.first_output + i * own->y.output_step;
    int16 x = own->x.first_input + (j + LANE_NUMBERS) * own->x.input_step;
    int16 output_x = own->x.first_output + (j + LANE_NUMBERS) * own->x.output_step;
    LISTED(block->inputs, index) = line_in(args, own, OPERAND_X, image, y, x);
    LISTED(block->outputs, index) = line_in(args, own, OPERAND_OUTPUT, image, output_y, output_x);
    if (HAS_EXTRA)
        LISTED(block->extras, index) = line_in(args, own, OPERAND_EXTRA, image, output_y, output_x);
    if (IS_PADDED) {
        LISTED(block->y, index) = y;
        LISTED(block->x, index) = x;
    }
    if (ZEROES_PADDING) {
        int line_ends = own->ends_block || ENDS_BLOCK(image, image, args->images) ||
                        ENDS_BLOCK(y, output_y, args->y.output_size);
        int last_x = args->operands[0].x.shift > 0 ? args->x.output_size - 1 : -1;
        LISTED(block->ends_block, index) = (output_x == last_x) | line_ends;
    }
}

/* The last row is repeated, to fill the last tile. */
INLINE void list_rows(const product_args *args, const subproblem *own, int first, int count,
                      row_block *block) {
    int j = take_coordinate(&first, own->x.outputs), i = take_coordinate(&first, own->y.outputs);
    ROLLED(int done = 0, image = first; done < count;) {
        int run = min(min(own->x.outputs - j, count - done), LANES);
        list_line(args, own, image, i, j, done, block);
        done += run;
        j = j + run == own->x.outputs ? 0 : j + run;
        i += j == 0;
        image += i == own->y.outputs;
        i = i == own->y.outputs ? 0 : i;
    }
    block->count = count;
    LISTED(block->inputs, count) = block->inputs[count - 1];
    if (IS_PADDED) {
        LISTED(block->y, count) = block->y[count - 1];
        LISTED(block->x, count) = block->x[count - 1];
    }
}

/* Bit r is set if tap (i, j) of the tile's row r lies inside the image. */
INLINE int rows_inside(const product_args *args, const subproblem *own, const row_block *block,
                       int first, int i, int j) {
    int8 y = UNALIGNED(private const, int8, block->y + first) + i * own->y.tap_reach;
    int8 x = UNALIGNED(private const, int8, block->x + first) + j * own->x.tap_reach;
    int8 is_inside =
        (as_uint8(y) < (uint)args->y.input_size) & (as_uint8(x) < (uint)args->x.input_size);
    return bits_of(is_inside) & ((1 << ROWS) - 1);
}

/* For the padding lanes that finish_places() can't reach. */
INLINE void zero_padding(const product_args *args, const row_block *block, const channels *columns,
                         bool ends_channels, global void *output) {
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
