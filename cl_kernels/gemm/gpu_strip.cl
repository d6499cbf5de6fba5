/* What gpu_registers.cl and gpu_depthwise.cl share. In both, a work-item computes a strip: ROWS
 * outputs of one line of the image, by VEC4S neighbouring vec4s of columns. It loads its own
 * operands, and relies on the caches for reuse.
 *
 * The work-group's shape is an argument, since it does not touch the loops, and so one program
 * serves all shapes. The options are listed in gemm/gpu_store.cl. */
#include "cl_kernels/gemm/gpu_store.cl"

typedef struct {
    pixel first;    /* the strip's first output */
    int first_vec4; /* along N */
    int layer;      /* which of the work-items that share the strip's K this is */
    int is_spare;   /* the tile overhangs M or N, and the whole strip lies past the end */
} strip;

INLINE uint low_bits(uint number, int count) {
    return number & ((1 << count) - 1);
}

/* Finds a work-item's strip, whose outputs are `spacing` apart. Work-items are numbered by the
 * low bits of their place across, then down, the rest across, and last their layer. */
INLINE strip find_strip(const gpu_product_args *args, const gpu_tile *tile, uint local_item,
                        uint spacing) {
    const group_shape_args *shape = &args->shape;
    uint item = low_bits(local_item, shape->down_bits + shape->across_bits);
    uint down = low_bits(item >> shape->inner_bits, shape->down_bits);
    uint across = item >> (shape->inner_bits + shape->down_bits) << shape->inner_bits |
                  low_bits(item, shape->inner_bits);
    uint row = (tile->down << shape->down_bits) + down;
    strip own;
    own.first = pixel_numbered(args, row);
    /* Strips with gaps between their outputs interleave, `spacing` of them at a time. */
    uint number = own.first.x, among = spacing > 1 ? take_index(&number, args->spacing) : 0;
    own.first.x = number * spacing * ROWS + among;
    own.first_vec4 = ((tile->across << shape->across_bits) + across) * VEC4S;
    own.layer = local_item >> (shape->down_bits + shape->across_bits);
    own.is_spare = row >= args->rows || own.first_vec4 * VEC4 >= tile->stored_columns;
    return own;
}

/* Stores the strip's sums, and uses them up. The loop over its outputs stays rolled, since the
 * epilogue would otherwise be half of the program, and of the time that it takes to compile.
 * Registers can't be indexed, so each turn stores the first row of sums and moves the others up. */
INLINE void store_strip(DECLARE_TARGET, EACH_INPUT(DECLARE_INPUT) const gpu_product_args *args,
                        const gpu_tile *tile, const strip *own, uint spacing, accumulators *sums,
                        peaks *seen) {
    const operand_args *operands = args->product.operands;
    const phase *back = &tile->sub.z, *down = &tile->sub.y, *right = &tile->sub.x;
    /* M is that of the largest phase of a transposed convolution, and another may be smaller. */
    if (TRANSPOSED && (own->first.z >= back->outputs || own->first.y >= down->outputs))
        return;
    int z = back->first_output + own->first.z * back->output_step;
    int y = down->first_output + own->first.y * down->output_step;
    int output_line = address_of_pixel(args, tile, OPERAND_OUTPUT, own->first.image, z, y, 0);
    int extra_line = address_of_pixel(args, tile, OPERAND_EXTRA, own->first.image, z, y, 0);
    by_column common[VEC4S];
    EACH_INDEX(across, VEC4S) {
        find_by_column(EACH_INPUT(PASS_INPUT) args, tile, (own->first_vec4 + (int)across) * VEC4,
                       &common[across]);
    }
    uint end = min(own->first.x + ROWS * spacing, (uint)right->outputs);
    ROLLED(uint output = own->first.x; output < end; output += spacing) {
        int x = right->first_output + output * right->output_step;
        int address = output_line + along(operands[OPERAND_OUTPUT].x, x);
        int extra_address = extra_line + along(operands[OPERAND_EXTRA].x, x);
        EACH_INDEX(across, VEC4S) {
            int column = (own->first_vec4 + (int)across) * VEC4;
            if (column < tile->stored_columns)
                store_sum(target, args, tile, address, column, sums->settled[0][across],
                          &common[across],
                          extra_of(EACH_INPUT(PASS_INPUT) args, tile, extra_address, column), seen);
            UNROLLED(int row = 1; row < ROWS; row++) {
                sums->settled[row - 1][across] = sums->settled[row][across];
            }
        }
    }
}
