/* The random number of one element, for scalars and vectors alike. The generator is Philox 2x32
 * with 10 rounds (Salmon, Moraes, Dror and Shaw, 2011). It has no state: its key is the seed, and
 * its counter is the element's row-major number and the draw. So the numbers are the same in every
 * layout, and however the work is divided.
 *
 * Options, besides those of common/functions.cl:
 *   IS_NORMAL  1 for the normal distribution, and 0 for the uniform one */
#include "cl_kernels/common/functions.cl"
#include "cl_kernels/random/args.h"

/* The top 24 bits, as a float from 0 up to 1. That is exact. */
INLINE real fraction_of(word random) {
    return CONVERT(float, AS(int, random >> 8)) * 0x1p-24f;
}

INLINE real random_number(const generator_args *generator, word element) {
    const uint multiplier = 0xd256d193, key_step = 0x9e3779b9;
    word first = element, second = generator->draw;
    UNROLLED(uint round = 0; round < 10; round++) {
        word high = mul_hi(first, (word)multiplier), low = first * multiplier;
        first = high ^ (generator->seed + round * key_step) ^ second;
        second = low;
    }
    real standard = fraction_of(first);
#if IS_NORMAL
    /* The Box-Muller transform. 1 - standard is never 0. */
    standard = sqrt(-2 * log(1 - standard)) * cospi(2 * fraction_of(second));
#endif
    return generator->offset + generator->scale * standard;
}
