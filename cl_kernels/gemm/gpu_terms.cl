/* A product's terms and weights as quads, for GPUs. Weights are quads of columns.
 *
 * RUNS          bit k: operand k's quads are aligned runs
 * IS_PACKED     the weights come from a packed copy: for each problem and term, its columns
 * IS_DEPTHWISE  a term is one tap, and each column has a channel of its own
 * IN_HALVES     quads are multiplied as halves */
#include "cl_kernels/gemm/subproblems.cl"
#include "cl_kernels/gpu/vectors.cl"

#define load_floats_from_image(operand, image, address) read_texel(image, address)

INLINE float4 load_floats_from_buffer(int operand, global const void *data, int address) {
    vector_bits all = load_run_from_buffer(operand, data, address, VEC4);
    ushort4 halves = as_ushort4(all.lo);
    return bytes_of(operand) == 4 ? as_float4(all) : vload_half4(0, (const half *)&halves);
}

/* The type of a quad, since OpenCL C reserves that name. */
#if REQUANTIZES
typedef int4 quartet;
#define to_vec4 convert_int4
#define load_vec4_from_buffer load_steps

INLINE int4 load_steps(int operand, global const void *data, int address) {
    uint bytes = load_run_from_buffer(operand, data, address, VEC4).x;
    return types[operand] == type_qi8 ? convert_int4(as_char4(bytes))
                                      : convert_int4(as_uchar4(bytes));
}
#elif IN_HALVES
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half4 quartet;
#define to_vec4 convert_half4
#define load_vec4_from_image(operand, image, address)                                              \
    read_imageh(image, by_texel, texel_at(address))
#define load_vec4_from_buffer(operand, data, address)                                              \
    as_half4(load_run_from_buffer(operand, data, address, VEC4).lo)
#else
typedef float4 quartet;
#define to_vec4 convert_float4
#define load_vec4_from_image load_floats_from_image
#define load_vec4_from_buffer load_floats_from_buffer
#endif

/* A quantized term is its steps from the zero point. */
#if REQUANTIZES
#define CENTRED(vec4, axes) ((vec4) - (axes)->zero_point)
#else
#define CENTRED(vec4, axes) (vec4)
#endif
#define LOAD_VEC4(operand, memory, address)                                                        \
    BY_KIND(load_vec4_from_, operand)(operand, memory, address)
#define IS_RUN(operand) (RUNS >> (operand)&1)
#define VEC4_OF(lane) (float4)(lane(0), lane(1), lane(2), lane(3))

enum { TERMS_PER_VEC4 = IS_DEPTHWISE ? 1 : VEC4 };

typedef struct {
    int y, x;    /* the tap */
    int channel; /* the first, within the group */
    bool exists; /* a phase may have fewer taps than the others */
} term;

INLINE term term_numbered(const terms_args *terms, const subproblem *own, uint number) {
    term one;
    one.channel = IS_DEPTHWISE ? 0 : take_index(&number, terms->channel_vec4s) * VEC4;
    one.x = take_index(&number, terms->x_taps);
    one.y = number;
    one.exists = !TRANSPOSED || (one.y < own->y.taps && one.x < own->x.taps);
    return one;
}

/* Of lane `lane` of a quad of terms. Columns past the last repeat it. */
INLINE quartet gather_weights(INPUT(OPERAND_WEIGHTS) weights, const gpu_product_args *args,
                              const subproblem *own, uint number, int lane, int column) {
    const product_args *product = &args->product;
    const operand_args *axes = &product->operands[OPERAND_WEIGHTS];
    term one = term_numbered(&args->terms, own, number);
    if (!one.exists || one.channel + lane >= product->channels)
        return 0;
    int first = TRANSPOSED ? 0 : own->group * product->columns;
    int address = own->offsets[OPERAND_WEIGHTS] +
                  along(axes->y, own->y.first_tap + one.y * own->y.tap_step) +
                  along(axes->x, own->x.first_tap + one.x * own->x.tap_step) +
                  along(axes->channel,
                        (TRANSPOSED ? own->group * product->channels : 0) + one.channel + lane);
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

INLINE int packed_address(const terms_args *terms, const subproblem *own, uint number, int lane,
                          int column) {
    return (own->number * terms->packed_terms + number * TERMS_PER_VEC4 + lane) *
               terms->packed_pitch +
           column;
}
