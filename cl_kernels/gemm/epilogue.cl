/* A product's last step: the bias, a chain that may read an extra input or else the way back to a
 * quantized type, and a shuffle.
 *
 * SCATTERS  if defined, the output's channels lie where the plan's scatter says, and not a stride
 *           apart */
#include "cl_kernels/common/functions.cl"
#include "cl_kernels/gemm/args.h"

#define HAS_BIAS (INPUT_COUNT >= OPERAND_BIAS)
#define HAS_FOURTH (INPUT_COUNT >= OPERAND_EXTRA)
#define HAS_EXTRA (HAS_FOURTH && !REQUANTIZES)

/* An ending is what a sum's last step needs of the bias and of the fourth input, which is 1 where
 * there is none. */
#if REQUANTIZES
#include "cl_kernels/gemm/quantized/requantize.cl"

#define SUMMED uint /* which may wrap on the way to a sum that fits */
#define decode_bias(stored, numbers) (stored)
typedef rescaler ending;
#define ending_of rescaler_for
#define finish_sum(sum, rescaling, numbers, is_result, seen) requantize(sum, rescaling, numbers)

#else
#define SUMMED float
#define decode_bias(stored, numbers) decode(OPERAND_BIAS, stored, numbers)
typedef number ending;
#define ending_of(extra, bias, numbers) (extra)

INLINE result_bits finish_sum(number sum, ending extra, const numbers_args *numbers,
                              whole is_result, peaks *seen) {
#ifdef MAY_SUM_HALVES
    /* Terms that were added as halves may have overflowed before they reached the float. */
    raise_peak(&seen->condition, FLT_MAX, is_result && !isfinite(sum));
#endif
    number x[OPERAND_EXTRA];
    x[OPERAND_EXTRA - 1] = extra;
    return finish_with(sum, x, numbers, is_result, seen);
}
#endif

typedef VECTOR(SUMMED) summed;

/* The whole of a sum, to which a bias or the sum of some of its terms is added. */
#if HAS_WIDE_SUMS
typedef wide total;
#define add_to_total(sum, part) wide_sum(sum, widened(AS(int, part)))
#else
typedef summed total;
#define add_to_total(sum, part) ((sum) + (part))
#endif

/* What a channel adds to an address. */
INLINE int scattered(const scatter_args *scatter, uint channel) {
    int offset = take_index(&channel, scatter->sizes[0]) * scatter->strides[0];
    offset += take_index(&channel, scatter->sizes[1]) * scatter->strides[1];
    return offset + channel * scatter->strides[2];
}
