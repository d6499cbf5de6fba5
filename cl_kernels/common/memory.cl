/* Lets one kernel read and write buffers and images alike, and take any number of inputs. Kernels
 * have it through common/functions.cl.
 *
 * Buffers and images have different types in OpenCL, so the preprocessor chooses between them. The
 * `operand` of these macros must therefore be a literal number, not a variable. An image is
 * addressed in elements like a buffer: see layouts/image.h.
 *
 * Options:
 *   KIND_0, KIND_1, ...  `buffer` or `image`, for each operand
 *   HAS_IMAGES           defined if any of them is an image
 *   INPUT_COUNT          the number of inputs */
#include "cl_kernels/common/element.cl"

/* Appends the operand's kind to a name: BY_KIND(READABLE_, 1) is READABLE_buffer or
 * READABLE_image. */
#define BY_KIND(name, operand) JOIN(name, JOIN(KIND_, operand))

#define READABLE_buffer global const void *
#define READABLE_image read_only image2d_t
#define WRITABLE_buffer global void *
#define WRITABLE_image write_only image2d_t
#define IS_IMAGE_buffer 0
#define IS_IMAGE_image 1

/* The types of a kernel's parameters, as in `KERNEL name(OUTPUT output, INPUT(1) input, ...)`. */
#define INPUT(operand) BY_KIND(READABLE_, operand)
#define OUTPUT BY_KIND(WRITABLE_, 0)
#define IS_IMAGE(operand) BY_KIND(IS_IMAGE_, operand)

/* EACH_INPUT(F) expands to F(1) F(2) ... F(INPUT_COUNT). */
#define EACH_INPUT(apply) JOIN(EACH_OF_, INPUT_COUNT)(apply)
#define EACH_OF_1(apply) apply(1)
#define EACH_OF_2(apply) EACH_OF_1(apply) apply(2)
#define EACH_OF_3(apply) EACH_OF_2(apply) apply(3)
#define EACH_OF_4(apply) EACH_OF_3(apply) apply(4)
#define EACH_OF_5(apply) EACH_OF_4(apply) apply(5)
#define EACH_OF_6(apply) EACH_OF_5(apply) apply(6)
#define EACH_OF_7(apply) EACH_OF_6(apply) apply(7)
#define EACH_OF_8(apply) EACH_OF_7(apply) apply(8)
/* EACH_INPUT(DECLARE_INPUT) declares the parameters input1, input2 and so on, and
 * EACH_INPUT(PASS_INPUT) passes them to a function. Both end in a comma, so the next parameter
 * follows without one: `f(EACH_INPUT(PASS_INPUT)(&args))` is `f(input1, input2, (&args))`. The
 * parentheses only keep the & from looking like a bitwise and. */
#define DECLARE_INPUT(operand) INPUT(operand) input##operand,
#define PASS_INPUT(operand) input##operand,

/* LOAD_ONE gives the bits of one element of a buffer or an image, and LOAD_NUMBER its decoded
 * value. */
#define LOAD_ONE(operand, memory, address)                                                         \
    BY_KIND(load_one_from_, operand)(operand, memory, address)
#define LOAD_NUMBER(operand, memory, address, numbers)                                             \
    decode(operand, LOAD_ONE(operand, memory, address), numbers)
#define load_one_from_buffer load_one

/* This part is compiled only where it is needed, since a device without images may lack their
 * types. */
#ifdef HAS_IMAGES
constant sampler_t by_texel = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

/* The x and y of the texel that holds an address. */
INLINE int2 texel_at(uint address) {
    uint texel = address / TEXEL_LANES;
    return (int2)(texel % TEXELS_PER_ROW, texel / TEXELS_PER_ROW);
}

INLINE float4 read_texel(read_only image2d_t image, int address) {
    return read_imagef(image, by_texel, texel_at(address));
}

/* Images are read as floats. This gives the bits that the element would have in a buffer. */
INLINE uint bits_of_lane(int operand, float lane) {
    return bytes_of(operand) == 2 ? to_halves(lane) : as_uint(lane);
}

/* The reverse, for the output. A half is already rounded when it gets here, so it does not matter
 * that write_imagef() may round toward zero. */
INLINE float lane_of_bits(uint stored) {
    return bytes_of(0) == 2 ? from_halves(stored) : as_float(stored);
}

INLINE uint load_one_from_image(int operand, read_only image2d_t image, int address) {
    float4 texel = read_texel(image, address);
    float2 pair = address & 2 ? texel.hi : texel.lo;
    return bits_of_lane(operand, address & 1 ? pair.hi : pair.lo);
}

INLINE void write_texel(write_only image2d_t image, int address, uint4 stored) {
    write_imagef(image, texel_at(address),
                 (float4)(lane_of_bits(stored.x), lane_of_bits(stored.y), lane_of_bits(stored.z),
                          lane_of_bits(stored.w)));
}
#endif
