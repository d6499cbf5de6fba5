/* Conversions of halves by the hardware's instructions, as the vendors' libraries have them. These
 * are linked ahead of libclc, which rounds in software, takes about 80 instructions an element, and
 * ignores the alignment that vloada_half and vstorea_half promise. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILT_IN __attribute__((overloadable, always_inline))

BUILT_IN float2 convert_float2(half2 value) {
#ifdef __NVPTX__
    /* Clang 15 would fold a plain conversion into the load before it, and split that load. */
    float low, high;
    __asm__("{.reg .b16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h;}"
            : "=f"(low), "=f"(high)
            : "r"(as_uint(value)));
    return (float2)(low, high);
#else
    return __builtin_convertvector(value, float2);
#endif
}

#define WIDEN(width, part)                                                                         \
    BUILT_IN float##width convert_float##width(half##width value) {                                \
        return (float##width)(convert_float##part(value.lo), convert_float##part(value.hi));       \
    }

#define SCALAR_STORE(name, space)                                                                  \
    BUILT_IN void name(float value, size_t offset, space half *data) {                             \
        data[offset] = (half)value;                                                                \
    }

#define SCALARS(space)                                                                             \
    BUILT_IN float vload_half(size_t offset, const space half *data) {                             \
        return data[offset];                                                                       \
    }                                                                                              \
    SCALAR_STORE(vstore_half, space)                                                               \
    SCALAR_STORE(vstore_half_rte, space)

#define LOAD(name, type, width, space)                                                             \
    BUILT_IN float##width name(size_t offset, const space half *data) {                            \
        return convert_float##width(((const space type *)data)[offset]);                           \
    }

#define STORE(name, type, width, space)                                                            \
    BUILT_IN void name(float##width value, size_t offset, space half *data) {                      \
        ((space type *)data)[offset] = convert_half##width(value);                                 \
    }

#define ACCESSES(width, space)                                                                     \
    LOAD(vload_half##width, unaligned##width, width, space)                                        \
    LOAD(vloada_half##width, half##width, width, space)                                            \
    STORE(vstore_half##width, unaligned##width, width, space)                                      \
    STORE(vstore_half##width##_rte, unaligned##width, width, space)                                \
    STORE(vstorea_half##width, half##width, width, space)                                          \
    STORE(vstorea_half##width##_rte, half##width, width, space)

#define VECTORS(width)                                                                             \
    typedef half##width unaligned##width __attribute__((aligned(2)));                              \
    BUILT_IN half##width convert_half##width(float##width value) {                                 \
        return __builtin_convertvector(value, half##width);                                        \
    }                                                                                              \
    ACCESSES(width, global)                                                                        \
    ACCESSES(width, local)                                                                         \
    ACCESSES(width, private)

WIDEN(4, 2)
WIDEN(8, 4)
WIDEN(16, 8)
SCALARS(global)
SCALARS(local)
SCALARS(private)
VECTORS(2)
VECTORS(4)
VECTORS(8)
VECTORS(16)
