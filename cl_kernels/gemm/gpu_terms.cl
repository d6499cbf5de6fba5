/* What the GPU kernels and their weight packers share: the type `vec4`, the numbering of K, and the
 * loads of unpacked weights. `k4` is an index along K in vec4s, so a term is k = 4 * k4 + lane. A
 * vec4 of x holds four terms of one row, and a vec4 of weights holds four columns (N) of one term.
 *
 * Options, besides those of the two included files:
 * RUNS         bit i is set if each vec4 of operand i is contiguous and aligned, so that one
 *              instruction can load or store it
 * IN_HALVES    vec4s are multiplied in half precision
 * REQUANTIZES  the operands are quantized, and vec4s are integers
 * TRANSPOSED   the op is a transposed convolution, whose weights have the input channels first */
#include "cl_kernels/gemm/subproblems.cl"
#include "cl_kernels/gpu/vectors.cl"

#define load_floats_from_image(operand, image, address) read_texel(image, address)

/* Loads four contiguous elements of f32 or f16. */
INLINE float4 load_floats_from_buffer(int operand, global const void *data, uint address) {
    if (bytes_of(operand) == 4)
        return ((global const float4 *)data)[address / VEC4];
    ushort4 halves = as_ushort4(((global const uint2 *)data)[address / VEC4]);
    return (float4)(from_halves(halves.x), from_halves(halves.y), from_halves(halves.z),
                    from_halves(halves.w));
}

/* A vec4 holds four factors, in the type that they are multiplied in. */
#if REQUANTIZES
typedef int4 vec4;
#define to_vec4 convert_int4
#define load_vec4_from_buffer load_steps

/* Loads four contiguous quantized bytes as integers, with their zero point still in them. */
INLINE int4 load_steps(int operand, global const void *data, uint address) {
    uint bytes = ((global const uint *)data)[address / VEC4];
    return types[operand] == type_qi8 ? convert_int4(as_char4(bytes))
                                      : convert_int4(as_uchar4(bytes));
}
#elif IN_HALVES
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half4 vec4;
#define to_vec4 convert_half4
#define read_vec4 read_imageh
#define load_vec4_from_buffer(operand, data, address)                                              \
    as_half4(((global const uint2 *)(data))[(uint)(address) / VEC4])
#else
typedef float4 vec4;
#define to_vec4 convert_float4
#define read_vec4 read_imagef
#define load_vec4_from_buffer load_floats_from_buffer
#endif
#define load_vec4_from_image(operand, image, address) read_vec4(image, by_texel, texel_at(address))

/* CENTRED subtracts a quantized operand's zero point. */
#if REQUANTIZES
#define CENTRED(values, axes) ((values) - (axes)->zero_point)
#else
#define CENTRED(values, axes) (values)
#endif
#define LOAD_VEC4(operand, memory, address)                                                        \
    BY_KIND(load_vec4_from_, operand)(operand, memory, address)
/* Whether the operand's vec4s can each be moved by one instruction. */
#define IS_RUN(operand) (RUNS >> (operand)&1)
/* A vec4's lane, for a `lane` that is constant once loops are unrolled. */
#define LANE(four, lane)                                                                           \
    ((lane) == 0 ? (four).x : (lane) == 1 ? (four).y : (lane) == 2 ? (four).z : (four).w)
/* Builds a float4 by applying the macro `lane` to 0, 1, 2 and 3. */
#define VEC4_OF(lane) (float4)(lane(0), lane(1), lane(2), lane(3))

/* Where a vec4 of K lies in the window and the channels. */
typedef struct {
    int z, y, x; /* the tap */
    int channel; /* the first of four, within the group */
} k_position;

/* Inverts k4 = ((z * y_taps + y) * x_taps + x) * channel_vec4s + channel / 4. */
INLINE k_position k_position_of(const terms_args *terms, uint k4) {
    k_position position;
    position.channel = take_index(&k4, terms->channel_vec4s) * VEC4;
    position.x = take_index(&k4, terms->x_taps);
    position.y = IS_3D ? take_index(&k4, terms->y_taps) : k4;
    position.z = IS_3D ? k4 : 0;
    return position;
}

/* K is numbered by the taps of a transposed convolution's largest phase, and another phase may lack
 * the last of them. */
INLINE bool has_tap(const subproblem *sub, k_position position) {
    return !TRANSPOSED || ((!IS_3D || position.z < sub->z.taps) && position.y < sub->y.taps &&
                           position.x < sub->x.taps);
}

/* An address in the caller's unpacked weights is the sum of three parts, for the tap, the term's
 * channel and the column, so that a kernel can work each out in the outermost loop where it
 * changes. What lies past the end of any of them gets an address that is safe to read. */
INLINE int address_of_tap(const product_args *product, const subproblem *sub, k_position position) {
    const operand_args *axes = &product->operands[OPERAND_WEIGHTS];
    if (!has_tap(sub, position))
        return sub->offsets[OPERAND_WEIGHTS];
    return sub->offsets[OPERAND_WEIGHTS] +
           offset_of_plane(axes, sub->z.first_tap + position.z * sub->z.tap_step) +
           along(axes->y, sub->y.first_tap + position.y * sub->y.tap_step) +
           along(axes->x, sub->x.first_tap + position.x * sub->x.tap_step);
}

INLINE int offset_of_channel(const product_args *product, const subproblem *sub, int channel) {
    return along(product->operands[OPERAND_WEIGHTS].channel,
                 (TRANSPOSED ? sub->group * product->channels : 0) +
                     min(channel, product->channels - 1));
}

/* For four columns from `column` on. A run needs only its first lane's. */
INLINE int4 offsets_of_columns(const product_args *product, const subproblem *sub, int column) {
    axis_args axis = product->operands[OPERAND_WEIGHTS].image;
    int first = TRANSPOSED ? 0 : sub->group * product->columns, last = product->columns - 1;
    if (IS_RUN(OPERAND_WEIGHTS))
        return along(axis, first + min(column, last & -VEC4));
    int4 columns = first + min(column + (int4)(0, 1, 2, 3), (int4)last);
    return OFFSET_ALONG(axis, columns);
}

/* Loads four columns of the term at `address`. */
INLINE vec4 load_unpacked(INPUT(OPERAND_WEIGHTS) weights, const product_args *product, int address,
                          int4 columns) {
#if IS_RUN(OPERAND_WEIGHTS)
    return CENTRED(LOAD_VEC4(OPERAND_WEIGHTS, weights, address + columns.x),
                   &product->operands[OPERAND_WEIGHTS]);
#else
#define WEIGHT(lane)                                                                               \
    LOAD_NUMBER(OPERAND_WEIGHTS, weights, address + columns.s##lane, &product->numbers)
    return to_vec4(VEC4_OF(WEIGHT));
#endif
}

/* Loads four columns of the term `lane` of a vec4, by all of the steps above. A term that only pads
 * K gives zeros. */
INLINE vec4 gather_weights(INPUT(OPERAND_WEIGHTS) weights, const product_args *product,
                           const subproblem *sub, k_position position, int lane, int column) {
    if (!has_tap(sub, position) || position.channel + lane >= product->channels)
        return 0;
    int address = address_of_tap(product, sub, position) +
                  offset_of_channel(product, sub, position.channel + lane);
    return load_unpacked(weights, product, address, offsets_of_columns(product, sub, column));
}
