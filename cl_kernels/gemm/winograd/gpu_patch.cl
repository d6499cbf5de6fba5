/* Finds and loads a patch for winograd/gpu.cl: the 4x4 inputs under a tile of 2x2 outputs. It also
 * convolves a patch directly, for the outputs that fail the range test. The options are listed in
 * gemm/gpu_store.cl. */
#include "cl_kernels/gemm/gpu_store.cl"
#include "cl_kernels/gemm/winograd/gpu_transforms.cl"

/* Along one axis, the first output of the tile of that number. The second lies a dilation further
 * on, so that their windows share two taps, and the tiles between them interleave. */
INLINE int first_output_of(uint number, divisor_args dilation) {
    uint among = take_index(&number, dilation);
    return number * TILE * dilation.size + among;
}

/* A tile's first output. Tiles past the end repeat the last one. */
INLINE pixel corner_of(const gpu_winograd_args *args, uint number) {
    pixel at = pixel_numbered(&args->gemm, number);
    at.y = first_output_of(at.y, args->y_dilation);
    at.x = first_output_of(at.x, args->x_dilation);
    return at;
}

/* The tile's outputs are numbered by rows. */
INLINE pixel output_of(const product_args *product, pixel corner, int output) {
    corner.y += output / TILE * product->y.dilation;
    corner.x += output % TILE * product->x.dilation;
    return corner;
}

/* An input's address is the sum of its row's, its column's and its channel's parts. A row or column
 * in the padding gets an address that is safe to read. */
typedef struct {
    int4 rows, columns;
    uint z;     /* under the window's first plane */
    int inside; /* bit 4 * row + column is set unless that input lies in the padding */
} patch;

INLINE uint4 input_positions(const conv_axis_args *axis, uint first_output) {
    return first_output - axis->padding + (uint4)(0, 1, 2, 3) * (uint)axis->dilation;
}

INLINE int bits_where(int4 holds, int4 bits) {
    bits &= holds;
    return bits.x | bits.y | bits.z | bits.w;
}

INLINE void find_patch(const gpu_product_args *args, const gpu_tile *tile, pixel corner,
                       patch *inputs) {
    const product_args *product = &args->product;
    const operand_args *axes = &product->operands[OPERAND_X];
    uint4 y = input_positions(&product->y, corner.y), x = input_positions(&product->x, corner.x);
    int4 has_row = y < (uint)product->y.input_size, has_column = x < (uint)product->x.input_size;
    inputs->rows = address_of_pixel(args, tile, OPERAND_X, corner.image, 0, 0, 0) +
                   (as_int4(y) & has_row) * axes->y.stride;
    inputs->columns = (as_int4(x) & has_column) * axes->x.stride;
    inputs->z = (uint)corner.z * product->z.stride - product->z.padding;
    inputs->inside = bits_where(has_row, (int4)(0xF, 0xF0, 0xF00, 0xF000)) &
                     bits_where(has_column, (int4)(0x1111, 0x2222, 0x4444, 0x8888));
}

/* A buffer's pointer moves to the row first, which leaves one addition for each load. */
INLINE float4 load_row(INPUT(OPERAND_X) x, const product_args *product, int row, int4 columns) {
#if IS_IMAGE(OPERAND_X)
    columns += row;
#else
    x = (global const char *)x + (size_t)(uint)row * bytes_of(OPERAND_X);
#endif
#define INPUT_AT(lane) LOAD_NUMBER(OPERAND_X, x, columns.s##lane, &product->numbers)
    return VEC4_OF(INPUT_AT);
}

/* Loads one term of a patch, a row into each float4. The padding and the terms past the end
 * give zeros. They are loaded too, since branches would keep the loads from being issued together.
 */
INLINE void load_patch(INPUT(OPERAND_X) x, const gpu_product_args *args, const patch *inputs,
                       int number, float4 *rows) {
    const product_args *product = &args->product;
    const operand_args *axes = &product->operands[OPERAND_X];
    k_position term = term_numbered(&args->terms, number);
    uint z = inputs->z + (uint)term.z * product->z.dilation;
    bool exists = is_term(product, term) && has_plane(product, z);
    int offset = along(axes->channel, min(term.channel, product->channels - 1)) +
                 (IS_3D && exists ? (int)z * axes->z.stride : 0);
    int inside = exists ? inputs->inside : 0;
    EACH_INDEX(i, POINTS) {
        float4 loaded = load_row(x, product, LANE(inputs->rows, i) + offset, inputs->columns);
#define IF_INSIDE(lane) (inside & 1 << ((int)i * POINTS + lane) ? loaded.s##lane : 0)
        rows[i] = VEC4_OF(IF_INSIDE);
    }
}

/* Computes a tile's outputs for four filters as plain sums, from the untransformed weights. Each
 * channel's terms are added up first, which keeps a long sum within the error bound. */
INLINE void convolve_directly(INPUT(OPERAND_X) x, global const float4 *packed,
                              const gpu_product_args *args, const gpu_tile *tile, pixel corner,
                              uint vec4_number, float4 *outputs) {
    const product_args *product = &args->product;
    patch inputs;
    find_patch(args, tile, corner, &inputs);
    EACH_INDEX(output, ROWS) {
        outputs[output] = 0;
    }
    ROLLED(int term = 0; term < count_terms(args); term++) {
        float4 rows[POINTS], sums[ROWS];
        load_patch(x, args, &inputs, term, rows);
        EACH_INDEX(output, ROWS) {
            sums[output] = 0;
        }
        /* The patch moves up a row for each row of taps, so that its indices are constants. */
        ROLLED(int i = 0; i < TAPS; i++) {
            EACH_LANE(j, TAPS) {
                float4 taps =
                    packed[plane_address(&args->terms, vec4_number, SQUARE + i * TAPS + j) +
                           term * PANEL_VEC4S];
                EACH_INDEX(output, ROWS) {
                    sums[output] += LANE(rows[output / TILE], output % TILE + j) * taps;
                }
            }
            rows[0] = rows[1];
            rows[1] = rows[2];
            rows[2] = rows[3];
        }
        EACH_INDEX(output, ROWS) {
            outputs[output] += sums[output];
        }
    }
}
