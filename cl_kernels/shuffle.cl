/* Transposes in registers, between `span` vectors as they lie in memory (each lane's elements side
 * by side) and one vector for each place in the span.
 *
 * A zip of the two halves sends element e to 2e, modulo 16*span - 1. Four zips send
 * lane*span + place to place*16 + lane, whatever the span. For a power of two, log2(span) unzips
 * arrive at the same place sooner. */
#include "cl_kernels/vectors.cl"

enum { LONGEST_SPAN = 32 };

INLINE uint8 half_of(const uint16 *vectors, int index) {
    return index % 2 ? vectors[index / 2].hi : vectors[index / 2].lo;
}

INLINE void zip(uint16 *vectors, int span) {
    uint16 zipped[LONGEST_SPAN];
    UNROLLED(int index = 0; index < span; index++) {
        uint16 both = (uint16)(half_of(vectors, index), half_of(vectors, span + index));
        zipped[index] = both.s08192a3b4c5d6e7f;
    }
    UNROLLED(int index = 0; index < span; index++) {
        vectors[index] = zipped[index];
    }
}

INLINE void unzip(uint16 *vectors, int span) {
    uint8 halves[2 * LONGEST_SPAN];
    UNROLLED(int index = 0; index < span; index++) {
        halves[index] = vectors[index].even;
        halves[span + index] = vectors[index].odd;
    }
    UNROLLED(int index = 0; index < span; index++) {
        vectors[index] = (uint16)(halves[2 * index], halves[2 * index + 1]);
    }
}

INLINE void transpose(uint16 *vectors, int span, bool from_memory) {
    bool takes_shortcut = (span & (span - 1)) == 0 && span <= LANES;
    UNROLLED(int round = 0; round < 4; round++) {
        if (takes_shortcut && span >> round <= 1)
            break;
        if (takes_shortcut == from_memory)
            unzip(vectors, span);
        else
            zip(vectors, span);
    }
}
