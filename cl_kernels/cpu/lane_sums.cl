/* sums_of_lanes(), which adds up the lanes of 16 vectors at once. Its options are those of
 * cpu/vectors.cl. */
#include "cl_kernels/cpu/vectors.cl"

/* Lane k of the result is the sum of the lanes of vectors[k], which are overwritten. */
INLINE real sums_of_lanes(real *vectors) {
    UNROLLED(int count = LANES / 2; count > 0; count /= 2) {
        UNROLLED(int index = 0; index < count; index++) {
            real a = vectors[2 * index], b = vectors[2 * index + 1];
            vectors[index] = (real)(a.even, b.even) + (real)(a.odd, b.odd);
        }
    }
    return vectors[0];
}
