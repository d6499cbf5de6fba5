/* Emulates the matrix engines' instructions on any device, in place of the kernel file of this
 * name. It follows the specifications' descriptions, and knows nothing of how the kernels load:
 * the PTX ISA's "Matrix Fragments for mma.m16n8k16" and "for mma.m16n8k8", and the extension
 * cl_intel_subgroup_matrix_multiply_accumulate.
 *
 * Each lane writes its elements of A and B to their rows and columns in local memory, and after a
 * barrier works out its elements of D. So the whole work-group must reach an instruction together.
 * The memory is the start of the caller's `memory`.
 *
 * Options, besides those of the real file, each of which makes an engine that the proof must
 * refuse: SWAPS_LANES        two lanes' results are exchanged FLUSHES_DENORMALS  denormal halves
 * count as zero SATURATES          an infinite half counts as the largest finite one LOSES_A_BIT
 * the adder has no bit beyond a float's */
#include "cl_kernels/common/language.cl"

/* PoCL takes long to compile each copy of a barrier, and of what lies between two. */
#define OUT_OF_LINE static __attribute__((noinline))
#undef UNROLLED
#define UNROLLED ROLLED

#ifdef MMA_TERMS
enum { LANES = 32, A_ROWS = 16, B_COLUMNS = 8, DEPTH = MMA_TERMS };
#else
enum { LANES = MAD_LANES, A_ROWS = 8, B_COLUMNS = MAD_LANES, DEPTH = 16 };
#endif

typedef struct {
    float a[A_ROWS][DEPTH], b[DEPTH][B_COLUMNS];
} matrices;

enum { EMULATION_MEMORY = GROUP_SIZE / LANES * sizeof(matrices) / sizeof(uint4) };

#define ENGINE_KERNEL KERNEL
#define SUBGROUP_NUMBER ((uint)get_local_id(0) / LANES)
#define SUBGROUP_LANE ((uint)get_local_id(0) % LANES)
#define OWN_MATRICES ((local matrices *)memory + SUBGROUP_NUMBER)
#ifdef SWAPS_LANES
#define RESULT_LANE (SUBGROUP_LANE == 5 || SUBGROUP_LANE == 6 ? 11 - SUBGROUP_LANE : SUBGROUP_LANE)
#else
#define RESULT_LANE SUBGROUP_LANE
#endif

OUT_OF_LINE float factor_of(ushort bits) {
    float value = vload_half(0, (const half *)&bits);
#if defined(FLUSHES_DENORMALS)
    return fabs(value) < 0x1p-14f ? 0 : value;
#elif defined(SATURATES)
    return isinf(value) ? copysign(65504.0f, value) : value;
#else
    return value;
#endif
}

/* Neither specification says how the sum is rounded, so this adder is a poor one, and always errs
 * toward zero. It takes 8 products and the sum so far, cuts off what lies more than 24 bits below
 * the leading bit of the largest, adds exactly, and cuts the result to a float. */
static float add_truncating(const float *addends) {
#ifdef LOSES_A_BIT
    const int kept_bits = 23;
#else
    const int kept_bits = 24;
#endif
    float plain = 0, largest = 0;
    ROLLED(int index = 0; index < 9; index++) {
        plain += addends[index];
        largest = fmax(largest, fabs(addends[index]));
    }
    if (!isfinite(plain) || largest == 0)
        return plain;
    float unit = as_float((as_int(largest) & 0x7f800000) - (kept_bits << 23));
    int units = 0;
    ROLLED(int index = 0; index < 9; index++) {
        units += (int)(addends[index] / unit);
    }
    int excess = max(8 - (int)clz(abs(units)), 0);
    return units / (1 << excess) * (1 << excess) * unit;
}

OUT_OF_LINE float element_of_d(local const matrices *own, int row, int column, float sum) {
    ROLLED(int first = 0; first < DEPTH; first += 8) {
        float addends[9];
        ROLLED(int k = 0; k < 8; k++) {
            addends[k] = own->a[row][first + k] * own->b[first + k][column];
        }
        addends[8] = sum;
        sum = add_truncating(addends);
    }
    return sum;
}

/* Element i of a fragment of halves, which the specifications list from low bits to high. */
#define ELEMENT(words, i) factor_of(((const uint *)&(words))[(i) / 2] >> (i) % 2 * 16)

#ifdef MMA_TERMS
typedef uint4 a_bits;
typedef uint2 b_bits;
typedef float4 results;

OUT_OF_LINE void put_fragments(local matrices *own, int lane, uint4 a, uint2 b) {
    int group = lane >> 2, thread = lane % 4;
#if MMA_TERMS == 16
    ROLLED(int i = 0; i < 8; i++) {
        int row = i < 2 || (4 <= i && i < 6) ? group : group + 8;
        own->a[row][thread * 2 + (i & 1) + (i < 4 ? 0 : 8)] = ELEMENT(a, i);
    }
    ROLLED(int i = 0; i < 4; i++) {
        own->b[thread * 2 + (i & 1) + (i < 2 ? 0 : 8)][group] = ELEMENT(b, i);
    }
#else
    ROLLED(int i = 0; i < 4; i++) {
        own->a[i < 2 ? group : group + 8][thread * 2 + (i & 1)] = ELEMENT(a, i);
    }
    ROLLED(int i = 0; i < 2; i++) {
        own->b[thread * 2 + i][group] = ELEMENT(b, i);
    }
#endif
}

OUT_OF_LINE float4 fragment_of_d(local const matrices *own, int lane, float4 c) {
    int group = lane >> 2, thread = lane % 4;
#define D(i) element_of_d(own, i < 2 ? group : group + 8, thread * 2 + (i & 1), c.s##i)
    return (float4)(D(0), D(1), D(2), D(3));
}

#define mma_m16n8k16(a, b, c) emulate(OWN_MATRICES, a, b, c)
#define mma_m16n8k8(a, b, c) emulate(OWN_MATRICES, (uint4)(a, 0, 0), (uint2)(b, 0), c)

#else
/* Component m of `a` is a lane's share of A's row m, and the lanes' shares follow each other along
 * K. A lane has a whole column of B, C and D. */
typedef int8 a_bits;
typedef int8 b_bits;
typedef float8 results;

OUT_OF_LINE void put_fragments(local matrices *own, int lane, int8 a, int8 b) {
    const int share = DEPTH / LANES;
    ROLLED(int i = 0; i < A_ROWS * share; i++) {
        own->a[i / share][lane * share + i % share] = ELEMENT(a, i);
    }
    ROLLED(int k = 0; k < DEPTH; k++) {
        own->b[k][lane] = ELEMENT(b, k);
    }
}

OUT_OF_LINE float8 fragment_of_d(local const matrices *own, int lane, float8 c) {
#define D(m) element_of_d(own, m, lane, c.s##m)
    return (float8)(D(0), D(1), D(2), D(3), D(4), D(5), D(6), D(7));
}

#if MAD_LANES == 8
#define matrix_mad(a, b, c) emulate(OWN_MATRICES, a, b, c)
#else
#define matrix_mad(a, b, c) emulate(OWN_MATRICES, (int8)(as_int4(a), (int4)0), b, c)
#endif
#endif

INLINE results emulate(local matrices *own, a_bits a, b_bits b, results c) {
    put_fragments(own, SUBGROUP_LANE, a, b);
    barrier(CLK_LOCAL_MEM_FENCE);
    results d = fragment_of_d(own, RESULT_LANE, c);
    barrier(CLK_LOCAL_MEM_FENCE);
    return d;
}
