/* What the proofs share. A proof is a known-answer test of a feature, such as an extension or
 * inline assembly, which the host runs before any op may use that feature: see
 * host/runtime/programs/proof.c.
 *
 * A proof includes the same file as the ops' kernels do, and runs as a single work-group. Each
 * work-item compares the feature's results with those of plain arithmetic, and sets its mark to 1
 * if they all agree. The marks start as 0, so a kernel that does nothing fails. */
#include "cl_kernels/common/language.cl"

/* A proof's parameters. Its inputs come from `seed`, which the compiler does not know, so that the
 * device's instructions compute the results and constant folding does not. */
#define PROOF_PARAMETERS global uchar *marks, uint seed

/* Pseudo-random bits, the same in every work-item that asks for that `number`. */
INLINE uint random_bits(uint seed, uint number) {
    uint mixed = (seed + number) * 0x9e3779b1;
    mixed = (mixed ^ mixed >> 15) * seed;
    return mixed ^ mixed >> 13;
}
