/* A product's terms and weights as quads, for GPUs. Weights are quads of columns.
 *
 * RUNS          bit k: operand k's quads are aligned runs
 * IS_PACKED     the weights come from a packed copy: for each problem and term, its columns
 * IS_DEPTHWISE  a term is one tap, and each column has a channel of its own
 * IN_HALVES     quads are multiplied as halves */
#include "cl_kernels/packs.cl"
#include "cl_kernels/problems.cl"

#define load_floats_from_image(operand, image, address) read_texel(image, address)

INLINE float4 load_floats_from_buffer(int operand, global const void *data, int address) {
    pack all = load_run_from_buffer(operand, data, address, QUAD);
    ushort4 halves = as_ushort4(all.lo);
    return bytes_of(operand) == 4 ? as_float4(all) : vload_half4(0, (const half *)&halves);
}

/* The type of a quad, since OpenCL C reserves that name. */
#if REQUANTIZES
typedef int4 quartet;
#define to_quad convert_int4
#define load_quad_from_buffer load_steps

INLINE int4 load_steps(int operand, global const void *data, int address) {
    uint bytes = load_run_from_buffer(operand, data, address, QUAD).x;
    return types[operand] == type_qi8 ? convert_int4(as_char4(bytes))
                                      : convert_int4(as_uchar4(bytes));
}
#elif IN_HALVES
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half4 quartet;
#define to_quad convert_half4
#define load_quad_from_image(operand, image, address)                                              \
    read_imageh(image, by_texel, texel_at(address))
#define load_quad_from_buffer(operand, data, address)                                              \
    as_half4(load_run_from_buffer(operand, data, address, QUAD).lo)
#else
typedef float4 quartet;
#define to_quad convert_float4
#define load_quad_from_image load_floats_from_image
#define load_quad_from_buffer load_floats_from_buffer
#endif

/* A quantized term is its steps from the zero point. */
#if REQUANTIZES
#define CENTRED(quad, axes) ((quad) - (axes)->zero_point)
#else
#define CENTRED(quad, axes) (quad)
#endif
#define LOAD_QUAD(operand, memory, address)                                                        \
    BY_KIND(load_quad_from_, operand)(operand, memory, address)
#define IS_RUN(operand) (RUNS >> (operand)&1)
#define QUAD_OF(lane) (float4)(lane(0), lane(1), lane(2), lane(3))

enum { TERMS_PER_QUAD = IS_DEPTHWISE ? 1 : QUAD };

typedef struct {
    int y, x;    /* the tap */
    int channel; /* the first, within the group */
    bool exists; /* a phase may have fewer taps than the others */
} term;

INLINE term term_numbered(const terms_plan *terms, const problem *own, uint number) {
    term one;
    one.channel = IS_DEPTHWISE ? 0 : take_digit(&number, terms->channel_quads) * QUAD;
    one.x = take_digit(&number, terms->x_taps);
    one.y = number;
    one.exists = !TRANSPOSED || (one.y < own->y.taps && one.x < own->x.taps);
    return one;
}

/* Of lane `lane` of a quad of terms. Columns past the last repeat it. */
INLINE quartet gather_weights(INPUT(OPERAND_WEIGHTS) weights, const quads_plan *plan,
                              const problem *own, uint number, int lane, int column) {
    const product_plan *product = &plan->product;
    const operand_plan *axes = &product->operands[OPERAND_WEIGHTS];
    term one = term_numbered(&plan->terms, own, number);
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
            LOAD_QUAD(OPERAND_WEIGHTS, weights, address + along(axes->image, first + column)),
            axes);
#define WEIGHT(index)                                                                              \
    LOAD_NUMBER(OPERAND_WEIGHTS, weights,                                                          \
                address + along(axes->image, first + min(column + index, product->columns - 1)),   \
                &product->numbers)
    return to_quad(QUAD_OF(WEIGHT));
}

INLINE int packed_address(const terms_plan *terms, const problem *own, uint number, int lane,
                          int column) {
    return (own->number * terms->packed_terms + number * TERMS_PER_QUAD + lane) *
               terms->packed_pitch +
           column;
}
