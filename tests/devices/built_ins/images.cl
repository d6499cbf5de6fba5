/* Stand-ins for the image built-ins, which libclc lacks: a texel is a vector in global memory. They
 * let a kernel that uses images be measured, though a texture unit would do the addressing. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILT_IN __attribute__((overloadable, always_inline))
/* By way of an integer: on AMD an image points to constant memory, and stores would be dropped. */
#define TEXEL(type) ((global type *)__builtin_astype(image, ulong))[place.y * 2048 + place.x]

/* Clang makes every constant sampler through this. */
constant void *__translate_sampler_initializer(int flags) {
    return 0;
}

#define ACCESSES(suffix, type)                                                                     \
    BUILT_IN type read_image##suffix(read_only image2d_t image, int2 place) {                      \
        return TEXEL(type);                                                                        \
    }                                                                                              \
    BUILT_IN type read_image##suffix(read_only image2d_t image, sampler_t sampler, int2 place) {   \
        return TEXEL(type);                                                                        \
    }                                                                                              \
    BUILT_IN type read_image##suffix(read_only image2d_t image, sampler_t sampler, float2 place) { \
        return read_image##suffix(image, convert_int2(place));                                     \
    }                                                                                              \
    BUILT_IN void write_image##suffix(write_only image2d_t image, int2 place, type value) {        \
        TEXEL(type) = value;                                                                       \
    }

ACCESSES(f, float4)
ACCESSES(h, half4)
ACCESSES(i, int4)
ACCESSES(ui, uint4)
