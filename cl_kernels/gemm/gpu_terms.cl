/* What the GPU kernels and their weight packers share: the type `vec4`, the numbering of K, and the
 * loads of weights. `k4` is an index along K in vec4s, so a term is k = 4 * k4 + lane. A vec4 of x
 * holds four terms of one row, and a vec4 of weights holds four columns (N) of one term.
 *
 * Options, besides those of the two included files:
 * RUNS          bit i is set if each vec4 of operand i is contiguous and aligned, so that one
 *               instruction can load or store it
 * IS_DEPTHWISE  each column reads an input channel of its own, and k4 counts single taps
 * IN_HALVES     vec4s are multiplied in half precision
 * REQUANTIZES   the operands are quantized, and vec4s are integers
 * TRANSPOSED    the op is conv_transpose2d, whose weights have the input channels first */
#include "cl_kernels/gemm/subproblems.cl"
#include "cl_kernels/gpu/vectors.cl"

#define load_floats_from_image(operand, image, address) read_texel(image, address)

/* Loads four contiguous elements of f32 or f16. */
INLINE float4 load_floats_from_buffer(int operand, global const void *data, int address) {
    vector_bits stored = load_run_from_buffer(operand, data, address, VEC4);
    ushort4 halves = as_ushort4(stored.lo);
    return bytes_of(operand) == 4 ? as_float4(stored) : vload_half4(0, (const half *)&halves);
}

/* A vec4 holds four factors, in the type that they are multiplied in. */
#if REQUANTIZES
typedef int4 vec4;
#define to_vec4 convert_int4
#define load_vec4_from_buffer load_steps

/* Loads four contiguous quantized bytes as integers, with their zero point still in them. */
INLINE int4 load_steps(int operand, global const void *data, int address) {
    uint bytes = load_run_from_buffer(operand, data, address, VEC4).x;
    return types[operand] == type_qi8 ? convert_int4(as_char4(bytes))
                                      : convert_int4(as_uchar4(bytes));
}
#elif IN_HALVES
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half4 vec4;
#define to_vec4 convert_half4
#define load_vec4_from_image(operand, image, address)                                              \
    read_imageh(image, by_texel, texel_at(address))
#define load_vec4_from_buffer(operand, data, address)                                              \
    as_half4(load_run_from_buffer(operand, data, address, VEC4).lo)
#else
typedef float4 vec4;
#define to_vec4 convert_float4
#define load_vec4_from_image load_floats_from_image
#define load_vec4_from_buffer load_floats_from_buffer
#endif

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
/* Builds a float4 by applying the macro `lane` to 0, 1, 2 and 3. */
#define VEC4_OF(lane) (float4)(lane(0), lane(1), lane(2), lane(3))

enum { TERMS_PER_VEC4 = IS_DEPTHWISE ? 1 : VEC4 };

/* Where a vec4 of K lies in the window and the channels. */
typedef struct {
    int y, x;    /* the tap */
    int channel; /* the first of four, within the group */
    bool exists; /* false past the last tap of a phase that has fewer than the largest */
} k_position;

/* Inverts k4 = (y * x_taps + x) * channel_vec4s + channel / 4. */
INLINE k_position k_position_of(const terms_args *terms, const subproblem *sub, uint k4) {
    k_position position;
    position.channel = IS_DEPTHWISE ? 0 : take_index(&k4, terms->channel_vec4s) * VEC4;
    position.x = take_index(&k4, terms->x_taps);
    position.y = k4;
    position.exists = !TRANSPOSED || (position.y < sub->y.taps && position.x < sub->x.taps);
    return position;
}

/* Loads four columns of term 4 * k4 + lane from the caller's unpacked weights. A term that only
 * pads K gives zeros. The lanes past the last column must not be used. */
INLINE vec4 gather_weights(INPUT(OPERAND_WEIGHTS) weights, const gpu_product_args *args,
                           const subproblem *sub, uint k4, int lane, int column) {
    const product_args *product = &args->product;
    const operand_args *axes = &product->operands[OPERAND_WEIGHTS];
    k_position position = k_position_of(&args->terms, sub, k4);
    if (!position.exists || position.channel + lane >= product->channels)
        return 0;
    int first = TRANSPOSED ? 0 : sub->group * product->columns;
    int address = sub->offsets[OPERAND_WEIGHTS] +
                  along(axes->y, sub->y.first_tap + position.y * sub->y.tap_step) +
                  along(axes->x, sub->x.first_tap + position.x * sub->x.tap_step) +
                  along(axes->channel, (TRANSPOSED ? sub->group * product->channels : 0) +
                                           position.channel + lane);
    if (IS_RUN(OPERAND_WEIGHTS))
        return CENTRED(
            LOAD_VEC4(OPERAND_WEIGHTS, weights, address + along(axes->image, first + column)),
            axes);
#define WEIGHT(index)                                                                              \
    LOAD_NUMBER(OPERAND_WEIGHTS, weights,                                                          \
                address + along(axes->image, first + min(column + index, product->columns - 1)),   \
                &product->numbers)
    return to_vec4(VEC4_OF(WEIGHT));
}

/* Packed weights are a row-major K x N matrix for each subproblem, one below another. */
INLINE int packed_address(const terms_args *terms, const subproblem *sub, uint k4, int lane,
                          int column) {
    return (sub->number * terms->packed_terms + k4 * TERMS_PER_VEC4 + lane) * terms->packed_pitch +
           column;
}
