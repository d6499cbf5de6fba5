/* What the gather family's ops share. Each defines GATHERED, which gives the output's element at
 * `index` where that is `wanted`, for scalars and vectors alike. */
#include "cl_kernels/functions.cl"
#include "cl_kernels/gather_plans.h"
#include "cl_kernels/places.cl"

#define GATHERED                                                                                   \
    INLINE number gathered(EACH_INPUT(DECLARE_INPUT) const gather_plan *plan, const place *index,  \
                           mask wanted)

enum { ROW = RANK - 2, COLUMN };

/* Memory is touched only where it is wanted. */
INLINE bits fetch(int operand, global const void *data, const gather_plan *plan, place address,
                  mask wanted) {
#ifdef IS_SCALAR
    return wanted ? load_one(operand, data, address) : 0;
#else
    return load_lanes(operand, data, address, wanted, plan->rows.input_end[operand]);
#endif
}

INLINE number fetch_number(int operand, global const void *data, const gather_plan *plan,
                           place address, mask wanted) {
    return decode(operand, fetch(operand, data, plan, address, wanted), &plan->map.numbers);
}

typedef struct {
    place down, left_over;
} quotient;

/* Neither vectors nor GPUs divide integers well. Within the sizes that the host allows, the guess
 * is at most 1 off, and its remainder, which is right modulo 2^32, tells which way. */
INLINE quotient divided(const ratio_plan *ratio, place index) {
    place guess = CONVERT(int, CONVERT(float, index) * ratio->slope + ratio->intercept);
    place left_over = AS(int, AS(uint, index) * (uint)ratio->times + (uint)ratio->plus -
                                  AS(uint, guess) * (uint)ratio->over);
    place correction = left_over < 0 ? (place)-1 : left_over >= ratio->over ? (place)1 : (place)0;
    quotient result = {guess + correction, left_over - correction * ratio->over};
    return result;
}
