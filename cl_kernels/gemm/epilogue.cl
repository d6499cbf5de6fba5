/* What every product kernel does with a finished sum, and the types that sums are kept in. A float
 * sum goes through the fused activation and the epilogue, which may read an extra input. A
 * quantized sum is requantized. A fused shuffle then decides where each channel is stored.
 *
 * Options, besides those of gemm/quantized/fifth_input.cl:
 * INPUT_COUNT     3 with a bias, and 4 with an extra input or the weights' scales too
 * REQUANTIZES     the operands are quantized, and the sums are integers
 * HAS_WIDE_SUMS   a quantized sum needs 64 bits
 * NORMALIZES      the fourth input is instead the weight of a norm before the product; by default 0
 * MAY_SUM_HALVES  if defined, terms may have been added in half precision, and a sum that is not
 *                 finite is reported to the host
 * SCATTERS        if defined, the output's channels lie where the arguments' `scatter` says, and
 *                 not a stride apart */
#include "cl_kernels/gemm/quantized/fifth_input.cl"

/* The fourth input is the epilogue's extra input in a float product, and the weights' scale for
 * each output channel in a quantized one. */
#define HAS_BIAS (INPUT_COUNT >= OPERAND_BIAS)
#define HAS_FOURTH (INPUT_COUNT >= OPERAND_EXTRA)
#define HAS_EXTRA (HAS_FOURTH && !REQUANTIZES && !NORMALIZES)
#ifndef NORMALIZES
#define NORMALIZES 0
#endif

/* Both branches define the same names:
 * SUMMED         the scalar type of an accumulator
 * decode_bias()  a stored bias as a SUMMED
 * ending         what finish_sum() needs besides the sum: the extra input's value, or the channel's
 *                requantization factors
 * ending_of()    makes an ending from the fourth input, or 1 if there is none, and the bias
 * finish_sum()   turns a sum, with its bias already added, into the result's bits
 *
 * finish_sum() is note_overflow(), activated() and finish_activated_sum() in turn. A GPU kernel
 * takes each of those steps for several sums at once. */
#if REQUANTIZES
#include "cl_kernels/gemm/quantized/requantize.cl"

#define SUMMED uint /* unsigned, since it may wrap on the way to a sum that fits */
#define decode_bias(stored, numbers) (stored)
typedef rescaler ending;
#define ending_of rescaler_for
#define finish_sum(sum, rescaling, numbers, is_result, seen) requantize(sum, rescaling, numbers)
#define note_overflow(sum, is_result, seen)
#define finish_activated_sum finish_sum

#else
#define SUMMED float
#define decode_bias(stored, numbers) decode(OPERAND_BIAS, stored, numbers)
typedef number ending;
#define ending_of(extra, bias, numbers) (extra)

/* Terms that were added as halves may have overflowed before they reached the float. */
INLINE void note_overflow(number sum, whole is_result, peaks *seen) {
#ifdef MAY_SUM_HALVES
    raise_peak(&seen->condition, FLT_MAX, is_result && !isfinite(sum));
#endif
}

INLINE result_bits finish_activated_sum(number value, ending extra, const numbers_args *numbers,
                                        whole is_result, peaks *seen) {
    /* The epilogue indexes the op's inputs from 0, and reads none but the extra one. */
    number x[OPERAND_EXTRA];
    x[OPERAND_EXTRA - 1] = extra;
    return finish_activated(value, x, numbers, is_result, seen);
}

INLINE result_bits finish_sum(number sum, ending extra, const numbers_args *numbers,
                              whole is_result, peaks *seen) {
    note_overflow(sum, is_result, seen);
    return finish_activated_sum(activated(sum, numbers), extra, numbers, is_result, seen);
}
#endif

typedef VECTOR(SUMMED) summed;

/* What a bias adds to a sum. A dynamic product's is a float, which its `ending` adds later. */
#define SUMMAND_OF(bias) (IS_DYNAMIC ? 0 : (bias))

/* A total holds a complete sum. add_to_total() adds a bias or a partial sum to it. */
#if HAS_WIDE_SUMS
typedef wide total;
#define add_to_total(sum, addend) wide_sum(sum, sign_extended(AS(int, addend)))
#else
typedef summed total;
#define add_to_total(sum, addend) ((sum) + (addend))
#endif

/* What an output channel adds to an address, when the output is stored through a shuffle. */
INLINE int scattered(const scatter_args *scatter, uint channel) {
    int offset = take_index(&channel, scatter->sizes[0]) * scatter->strides[0];
    offset += take_index(&channel, scatter->sizes[1]) * scatter->strides[1];
    return offset + channel * scatter->strides[2];
}
