/* The norm before a product and the gate after it, for scalars and vectors alike.
 *
 * Options, besides those of gemm/epilogue.cl, which has NORMALIZES:
 * GATE  if defined, the gate's activation, such as op_silu. Output n is then made of two sums, its
 *       sides: those by the rows n and N + n of the weights */
#include "cl_kernels/common/blocks.cl"
#include "cl_kernels/gemm/epilogue.cl"
#include "cl_kernels/gemm/linear/args.h"

#ifdef GATE
enum { SIDES = 2 };
#else
enum { SIDES = 1 };
#endif

/* What the norm multiplies a row by, given the sum of its squares. */
INLINE float norm_factor(float squares, int depth, const numbers_args *numbers) {
    return rsqrt(squares / depth + as_float(numbers->parameters[0]));
}

/* An output from its first and its last side. */
INLINE real gated(real first, real last) {
#ifdef GATE
    return GATE(&first, 0) * last;
#else
    return first;
#endif
}
