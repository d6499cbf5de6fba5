/* The types and macros that every kernel is written in. Read this file first.
 *
 * The shared files compile both for scalars and for vectors of 16 lanes, so that one text serves
 * all variants. WIDTH selects which. cpu/vectors.cl defines it as 16 before it includes this file.
 * In any other kernel it is empty, and IS_SCALAR is defined. The basic types follow WIDTH:
 *
 *            scalar  vector
 *   word     uint    uint16   raw bits
 *   whole    int     int16    a signed integer, or the result of a comparison
 *   real     float   float16  a float (float16 is OpenCL's vector of 16 floats, not a half)
 *
 * A comparison that holds gives 1 for scalars and -1 in a vector's lane, and `a ? b : c` selects
 * lane by lane. common/element.cl adds `bits`, an element as it is stored, and `number`, the type
 * that an op computes with.
 *
 * The host expands `#include` itself and takes each file once, so .cl files need no include guards.
 *
 * Options:
 *   GROUP_SIZE     the work-items in a work-group
 *   IS_LLVMPIPE    defined on Mesa's device for processors
 *   REQUANTIZES    1 if the kernel is a quantized GEMM, whose sums are integers; by default 0
 *   HAS_WIDE_SUMS  1 if such a GEMM has so many terms that a sum needs 64 bits; by default 0 */
#ifdef __clang__
/* Despite -w, NVIDIA's compiler prints a count of its warnings to the caller's standard error. */
#pragma clang diagnostic ignored "-Weverything"
#endif

#include "cl_kernels/common/args.h"

#ifndef WIDTH
#define WIDTH
#define IS_SCALAR
#endif

#ifndef REQUANTIZES
#define REQUANTIZES 0
#endif
#ifndef HAS_WIDE_SUMS
#define HAS_WIDE_SUMS 0
#endif

/* JOIN pastes two tokens together, after it has expanded any macros in them. */
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
/* VECTOR(int) is int or int16. CONVERT, SATURATE and AS are OpenCL's convert_T, convert_T_sat and
 * as_T at the same width. */
#define VECTOR(type) JOIN(type, WIDTH)
#define CONVERT(type, value) JOIN(convert_, VECTOR(type))(value)
#define SATURATE(type, value) JOIN(JOIN(convert_, VECTOR(type)), _sat)(value)
#define AS(type, value) JOIN(as_, VECTOR(type))(value)
/* Mesa is known by its unoptimised SPIR-V. If a kernel reads its global id, Mesa compiles it twice,
 * for launches with and without an offset. Adding up the id's parts saves that time. */
#if (defined(__SPIRV64__) || defined(__SPIRV32__)) && !defined(__OPTIMIZE__)
#define IS_MESA
#define get_global_id(axis)                                                                        \
    ((uint)get_global_offset(axis) + (uint)get_group_id(axis) * (uint)get_local_size(axis) +       \
     (uint)get_local_id(axis))
#endif
/* Helpers are always inlined, so that their constant arguments fold away. Mesa inlines them by
 * itself. Where clang has done so first, a struct's first member is read through a cast, and Mesa
 * then keeps the whole struct in private memory. Only Mesa's llvmpipe makes real calls, and it can
 * hand a callee private memory that lies beyond the top of the stack, so there clang must inline.
 */
#if defined(IS_MESA) && !defined(IS_LLVMPIPE)
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void

typedef VECTOR(uint) word;
typedef VECTOR(int) whole;
typedef VECTOR(float) real;

/* UNROLLED(...) and ROLLED(...) stand for `for (...)`, with the loop unrolled fully or not at all.
 * Clang gets its own pragma because, given a plain `unroll`, it unrolls partly before inlining has
 * told it the count. Drivers that are built on clang 3 may ignore that pragma. */
#if defined(__clang__) && __clang_major__ >= 4
#define UNROLLED _Pragma("clang loop unroll(full)") for
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)") for
#else
#define UNROLLED _Pragma("unroll") for
#define ROLLED _Pragma("unroll 1") for
#endif

/* An unrolled loop whose counter indexes a private array of exactly `count` elements. Mesa drops
 * the pragmas, and leaves a long loop rolled and its array in memory, unless it sees the counter
 * itself as the index. It does so only if the counter is as wide as a pointer. */
#define EACH_INDEX(index, count) UNROLLED(ptrdiff_t index = 0; index < (count); index++)

/* Reads local memory, for a value that is still in use after a barrier lets others overwrite it.
 * PoCL 7.1 would repeat a plain load after that barrier, to save itself from keeping the value. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define READ_ONCE(type, element) (*(volatile local const type *)&(element))
#else
#define READ_ONCE(type, element) (element)
#endif

/* Moves a variable that all work-items share, and what is computed from it, to vector registers.
 * AMD's GPUs have about 100 scalar registers, and a kernel with many arguments runs out of those
 * while it has vector registers to spare. */
#ifdef __AMDGCN__
#define TO_VECTOR_REGISTER(variable) __asm__("" : "+v"(variable))
#else
#define TO_VECTOR_REGISTER(variable) (void)0
#endif

/* Defined where an x86 CPU's compiler offers these instructions as builtins. Every use has a
 * portable fallback. */
#if defined(__clang__) && defined(__AVX512BW__) && defined(__AVX512VL__) && defined(__AVX512DQ__)
#define HAS_AVX512
#elif defined(__clang__) && defined(__AVX2__)
#define HAS_AVX2
#endif

/* OUT_OF_LINE marks a function that holds a kernel's whole body. PoCL makes three copies of each
 * kernel, but compiles such a function only once. Without min_vector_width, LLVM may split the
 * function's vectors into halves and run out of registers. */
#ifdef HAS_AVX512
#define OUT_OF_LINE static __attribute__((noinline, min_vector_width(512)))
#else
#define OUT_OF_LINE static __attribute__((noinline))
#endif

/* rint(), which for a vector takes PoCL over a dozen instructions, and x86 one. */
INLINE real round_to_even(real value) {
    enum { TO_NEAREST_QUIETLY = 8, CURRENT_MODE = 4 };
#if defined(HAS_AVX512) && !defined(IS_SCALAR)
    return __builtin_ia32_rndscaleps_mask(value, TO_NEAREST_QUIETLY, value, -1, CURRENT_MODE);
#elif defined(HAS_AVX2) && !defined(IS_SCALAR)
    return (real)(__builtin_ia32_roundps256(value.lo, TO_NEAREST_QUIETLY),
                  __builtin_ia32_roundps256(value.hi, TO_NEAREST_QUIETLY));
#else
    return rint(value);
#endif
}

/* Returns number / divisor.size without a division, for a number below 2^31. */
INLINE uint quotient_of(uint number, divisor_args divisor) {
    return (mul_hi(number, divisor.magic) + number) >> divisor.shift;
}

/* Returns *number % size and leaves *number / size in *number. Repeated calls split a flat number
 * into the indices of nested loops, the fastest first. */
INLINE uint take_index(uint *number, divisor_args divisor) {
    uint rest = quotient_of(*number, divisor), index = *number - rest * divisor.size;
    *number = rest;
    return index;
}
