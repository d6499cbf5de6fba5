/* Declares the built-in functions that Weft's kernels call. PoCL parses clang's header of some
 * 14,000 declarations for every program, which takes longer than compiling most kernels. On PoCL,
 * the host switches that header off and puts this file in front (host/runtime/programs/pocl.h).
 *
 * A function has every overload that a call could reach by an implicit conversion, so the call
 * picks the same one as with the header. A program that calls a function which is missing here is
 * built again with the header, which is slower and prints the first build's count of errors. So add
 * a function here when a kernel starts to use it. */
#define BUILTIN __attribute__((overloadable))
#define CONST_BUILTIN __attribute__((overloadable, const))
#define PURE_BUILTIN __attribute__((overloadable, pure))
#define CONVERGENT_BUILTIN __attribute__((overloadable, convergent))

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define IF_HALF(...) __VA_ARGS__
#else
#define IF_HALF(...)
#endif
#ifdef cl_khr_fp64
#define IF_DOUBLE(...) __VA_ARGS__
#else
#define IF_DOUBLE(...)
#endif

// clang-format off
/* Each of these calls `apply` for a family of types, and passes its other arguments on. No kernel
 * has vectors of doubles, but a literal may be a double. */
#define FOR_VECTORS(apply, ...)                                                                    \
    apply(2, __VA_ARGS__) apply(3, __VA_ARGS__) apply(4, __VA_ARGS__) apply(8, __VA_ARGS__)        \
    apply(16, __VA_ARGS__)
#define FOR_WIDTHS(apply, ...) apply(, __VA_ARGS__) FOR_VECTORS(apply, __VA_ARGS__)
#define FOR_INTEGERS(each, apply, ...)                                                             \
    each(apply, char, __VA_ARGS__) each(apply, uchar, __VA_ARGS__)                                 \
    each(apply, short, __VA_ARGS__) each(apply, ushort, __VA_ARGS__)                               \
    each(apply, int, __VA_ARGS__) each(apply, uint, __VA_ARGS__)                                   \
    each(apply, long, __VA_ARGS__) each(apply, ulong, __VA_ARGS__)
#define FOR_FLOATS(each, apply, ...)                                                               \
    each(apply, float, __VA_ARGS__) IF_HALF(each(apply, half, __VA_ARGS__))
#define FOR_NUMBERS(...) FOR_INTEGERS(__VA_ARGS__) FOR_FLOATS(__VA_ARGS__)

#define UNARY(n, T, name) T##n CONST_BUILTIN name(T##n);
#define BINARY(n, T, name) T##n CONST_BUILTIN name(T##n, T##n);
#define TERNARY(n, T, name) T##n CONST_BUILTIN name(T##n, T##n, T##n);
#define WITH_SCALAR(n, T, name) T##n CONST_BUILTIN name(T##n, T);
#define WITH_SCALARS(n, T, name) T##n CONST_BUILTIN name(T##n, T, T);
#define MATH(apply, name) FOR_FLOATS(FOR_WIDTHS, apply, name) IF_DOUBLE(apply(, double, name))

MATH(UNARY, atan) MATH(UNARY, ceil) MATH(UNARY, cos) MATH(UNARY, exp)
MATH(UNARY, expm1) MATH(UNARY, fabs) MATH(UNARY, floor) MATH(UNARY, log) MATH(UNARY, log1p)
MATH(UNARY, rint) MATH(UNARY, round) MATH(UNARY, rsqrt) MATH(UNARY, sin) MATH(UNARY, sqrt)
MATH(UNARY, tanh) MATH(BINARY, fmod) MATH(BINARY, pow) MATH(TERNARY, fma)
MATH(UNARY, acosh) MATH(UNARY, asinh) MATH(UNARY, atanh) MATH(UNARY, cosh) MATH(UNARY, sinh)
MATH(UNARY, cospi)
MATH(BINARY, fmax) FOR_FLOATS(FOR_VECTORS, WITH_SCALAR, fmax)
MATH(BINARY, fmin) FOR_FLOATS(FOR_VECTORS, WITH_SCALAR, fmin)

MATH(BINARY, max) FOR_INTEGERS(FOR_WIDTHS, BINARY, max) FOR_NUMBERS(FOR_VECTORS, WITH_SCALAR, max)
MATH(BINARY, min) FOR_INTEGERS(FOR_WIDTHS, BINARY, min) FOR_NUMBERS(FOR_VECTORS, WITH_SCALAR, min)
MATH(TERNARY, clamp) FOR_INTEGERS(FOR_WIDTHS, TERNARY, clamp)
FOR_NUMBERS(FOR_VECTORS, WITH_SCALARS, clamp)
MATH(TERNARY, bitselect) FOR_INTEGERS(FOR_WIDTHS, TERNARY, bitselect)
FOR_INTEGERS(FOR_WIDTHS, UNARY, clz) FOR_INTEGERS(FOR_WIDTHS, UNARY, popcount)
FOR_INTEGERS(FOR_WIDTHS, BINARY, mul_hi)
FOR_WIDTHS(TERNARY, int, mad24) FOR_WIDTHS(TERNARY, uint, mad24)

#define ABS(n, T) u##T##n CONST_BUILTIN abs(T##n); u##T##n CONST_BUILTIN abs(u##T##n);
FOR_WIDTHS(ABS, char) FOR_WIDTHS(ABS, short) FOR_WIDTHS(ABS, int) FOR_WIDTHS(ABS, long)

#define VECTOR_TEST(n, name)                                                                       \
    int##n CONST_BUILTIN name(float##n); IF_HALF(short##n CONST_BUILTIN name(half##n);)
#define TEST(name)                                                                                 \
    int CONST_BUILTIN name(float); IF_HALF(int CONST_BUILTIN name(half);)                          \
    IF_DOUBLE(int CONST_BUILTIN name(double);) FOR_VECTORS(VECTOR_TEST, name)
TEST(isfinite) TEST(isnan)

#define FOR_USUAL_WIDTHS(apply, ...)                                                               \
    apply(, __VA_ARGS__) apply(2, __VA_ARGS__) apply(4, __VA_ARGS__) apply(8, __VA_ARGS__)         \
    apply(16, __VA_ARGS__)
#define CONVERSION(n, From, To, mode) To##n CONST_BUILTIN convert_##To##n##mode(From##n);
#define CONVERSIONS(To, mode)                                                                      \
    FOR_NUMBERS(FOR_USUAL_WIDTHS, CONVERSION, To, mode) IF_DOUBLE(CONVERSION(, double, To, mode))
CONVERSIONS(char, ) CONVERSIONS(uchar, ) CONVERSIONS(short, ) CONVERSIONS(ushort, )
CONVERSIONS(int, ) CONVERSIONS(uint, ) CONVERSIONS(long, ) CONVERSIONS(ulong, )
CONVERSIONS(float, ) IF_HALF(CONVERSIONS(half, )) CONVERSIONS(int, _sat) CONVERSIONS(long, _sat)

#define HALVES_IN(n, space)                                                                        \
    float##n PURE_BUILTIN vload_half##n(size_t, const space half *);                               \
    void BUILTIN vstore_half##n##_rte(float##n, size_t, space half *);
#if defined(__opencl_c_generic_address_space) || __OPENCL_C_VERSION__ == 200
FOR_WIDTHS(HALVES_IN, generic)
uint8 PURE_BUILTIN vload8(size_t, const generic uint *);
#else
FOR_WIDTHS(HALVES_IN, private) FOR_WIDTHS(HALVES_IN, global)
uint8 PURE_BUILTIN vload8(size_t, const local uint *);
#endif

#define SHUFFLE_OF(T) T##16 CONST_BUILTIN shuffle2(T##16, T##16, T##16);
SHUFFLE_OF(uchar) SHUFFLE_OF(ushort) SHUFFLE_OF(uint) SHUFFLE_OF(ulong)

#define IMAGE_READS(T, name)                                                                       \
    T PURE_BUILTIN name(read_only image2d_t, int2);                                                \
    T PURE_BUILTIN name(read_only image2d_t, sampler_t, int2);                                     \
    T PURE_BUILTIN name(read_only image2d_t, sampler_t, float2);
IMAGE_READS(float4, read_imagef) IF_HALF(IMAGE_READS(half4, read_imageh))
    // clang-format on

    size_t CONST_BUILTIN get_global_id(uint);
size_t CONST_BUILTIN get_global_offset(uint);
size_t CONST_BUILTIN get_group_id(uint);
size_t CONST_BUILTIN get_local_id(uint);
void CONVERGENT_BUILTIN barrier(cl_mem_fence_flags);
int BUILTIN atomic_max(volatile global int *, int);
uint BUILTIN atomic_max(volatile global uint *, uint);
uint BUILTIN atomic_cmpxchg(volatile global uint *, uint, uint);
uint BUILTIN atomic_or(volatile local uint *, uint);
int BUILTIN atomic_xchg(volatile global int *, int);
uint BUILTIN atomic_xchg(volatile global uint *, uint);
void BUILTIN write_imagef(write_only image2d_t, int2, float4);
