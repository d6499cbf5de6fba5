/* What all of attention's kernels share: which keys a query sees, how a product becomes a score,
 * and how a weighted sum becomes a result. It compiles for scalars and vectors alike.
 *
 * Every kernel uses an online softmax. A query keeps the largest score so far, the total of
 * exp(score - largest), and the sums of the values with those weights. When the largest score
 * grows, the total and the sums are multiplied by exp(old - new). The result is sum / total.
 *
 * Options, besides those of common/functions.cl and layouts/accessors.cl:
 *   BLOCKED      bit n: operand n has a blocked axis
 *   HAS_MASK     1 if the fourth input is a mask. Any other input after v is the lengths.
 *   HAS_SOFTCAP  1 if the scores are capped */
#include "cl_kernels/attention/args.h"
#include "cl_kernels/common/functions.cl"
#include "layouts/accessors.cl"

/* The operands' numbers. They are macros, as common/memory.cl needs. */
#define Q 1
#define K 2
#define V 3
#define MASK 4
#define LENGTHS INPUT_COUNT
#define HAS_LENGTHS (INPUT_COUNT == 4 + HAS_MASK)

enum { HEAD_AXIS = RANK - 3, POSITION_AXIS, FEATURE_AXIS };

/* The largest score starts as the lowest float and not as -inf, so that a hidden key's weight is
 * exp(-inf) and never exp(-inf + inf). */
#define NO_SCORE (-FLT_MAX)

/* What an index along one of an operand's axes adds to its address. It uses the caller's `args`. */
#define OFFSET(operand, axis, index)                                                               \
    (IS_BLOCKED(operand) ? offset_along(&args->general.views[operand], axis, index)                \
                         : (index)*args->general.views[operand].stride[axis])
#define IS_BLOCKED(operand) (BLOCKED >> (operand)&1)

/* The address at which an operand's part for one index of the batch starts. */
INLINE int batch_address(const view_args *view, const int *index) {
    int address = view->offset;
    EACH_AXIS(axis) {
        address += axis < HEAD_AXIS ? offset_along(view, axis, index[axis]) : 0;
    }
    return address;
}

/* How many keys are valid at that index of the batch. An i64 is read as its two words. */
INLINE int length_at(EACH_INPUT(DECLARE_INPUT) const attention_args *args, const int *index) {
#if HAS_LENGTHS
    global const int *lengths = JOIN(input, LENGTHS);
    int address = batch_address(&args->general.views[LENGTHS], index);
    if (type_of(LENGTHS) == type_i32)
        return clamp(lengths[address], 0, args->keys);
    int2 length = ((global const int2 *)lengths)[address];
    return length.hi < 0 ? 0 : length.hi > 0 ? args->keys : min((uint)length.lo, (uint)args->keys);
#else
    return args->keys;
#endif
}

/* The position of query 0 among the keys. */
INLINE int first_position(const attention_args *args, int length) {
    return args->is_aligned_to_last ? length - args->queries : 0;
}

/* The query at `position` sees the keys from first_key_of() up to end_key_of(). */
INLINE int first_key_of(const attention_args *args, int position) {
    return max(position + args->band_first, 0);
}

INLINE int end_key_of(const attention_args *args, int position, int length) {
    return min(position + args->band_end, length);
}

/* Turns a scaled product of a query and a key into a score. */
INLINE real capped(real product, const attention_args *args) {
#if HAS_SOFTCAP
    real ratio = product / args->softcap;
    return op_tanh(&ratio, 0) * args->softcap;
#else
    return product;
#endif
}

/* A mask's element as a number to add to a score. */
INLINE real bias_of(word stored, const attention_args *args) {
    real value = decode_real(MASK, stored, &args->general.numbers);
    return type_of(MASK) != type_bool ? value : value != 0 ? (real)0 : (real)(-INFINITY);
}

/* A bias of -inf hides a key even if its score is NaN. */
INLINE real biased(real score, real bias) {
    return bias == -INFINITY ? bias : score + bias;
}

/* exp(distance) for a distance of at most 0, in half the instructions of exp(). It is 2^n times a
 * polynomial of the fraction that n leaves, which is within 1e-7 of 2^fraction. A result that would
 * be a denormal is 0. */
INLINE real weight_of(real distance) {
    real exponent = distance * M_LOG2E_F;
#if defined(HAS_AVX512) && !defined(IS_SCALAR)
    enum { DOWNWARD_QUIETLY = 9, CURRENT_MODE = 4 };
    real x =
        __builtin_ia32_reduceps512_mask(exponent, DOWNWARD_QUIETLY, exponent, -1, CURRENT_MODE);
#else
    /* The addition leaves the biased exponent in the low bits, which is 0 for n = -127. */
    real within = exponent < -127 ? -127 : exponent, n = floor(within), x = within - n;
    real power = AS(float, AS(uint, n + (0x1.8p23f + 127)) << 23);
#endif
    real series = (1.86713052e-3f * x + 9.01702978e-3f) * x + 5.57999127e-2f;
    series = ((series * x + 0.240164444f) * x + 0.693151295f) * x + 1;
#if defined(HAS_AVX512) && !defined(IS_SCALAR)
    ushort is_normal = __builtin_ia32_cvtd2mask512(!(exponent < -126));
    return __builtin_ia32_scalefps512_mask(series, exponent, (real)0, is_normal, CURRENT_MODE);
#else
    return series * power;
#endif
}

/* The larger of two scores. A NaN is passed over, and spoils its own weight later. */
INLINE real raised(real largest, real score) {
#ifdef IS_SCALAR
    return fmax(largest, score);
#else
    return score > largest ? score : largest;
#endif
}

/* Raises the condition in `seen`, for queries with those largest scores. Rounding q, k or the mask
 * to halves moves a score by a fraction of its magnitude, and that becomes the relative error of
 * its weight. A score that is far below 0 belongs to a hidden key, and tells nothing. */
INLINE void note_largest_scores(peaks *seen, real largest, whole is_result) {
    if (type_of(Q) == type_f16 || type_of(K) == type_f16 || (HAS_MASK && type_of(MASK) == type_f16))
        raise_peak(&seen->condition, largest < -1000 ? 0 : largest, is_result);
}

/* The total is 0 only if the query sees no key. */
INLINE real mean_of(real sum, real total, const attention_args *args) {
    return total == 0 ? (real)args->masked_result : sum * (1 / total);
}

/* One result, ready to store. */
INLINE result_bits averaged(real sum, real total, const attention_args *args, whole is_result,
                            peaks *seen) {
    return finish_with(mean_of(sum, total, args), 0, &args->general.numbers, is_result, seen);
}
