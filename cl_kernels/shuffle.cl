/* Transposes in registers, between `span` vectors as they lie in memory (each lane's elements side
 * by side) and one vector for each place in the span.
 *
 * A zip of the two halves sends element e to 2e, modulo 16*span - 1. Four zips send
 * lane*span + place to place*16 + lane, whatever the span. For a power of two, log2(span) unzips
 * arrive at the same place sooner. */
#include "cl_kernels/vectors.cl"

enum { LONGEST_SPAN = 32 };

/* Clang's builtin is one instruction, where PoCL's shuffle2 is a loop. */
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) shuffle2(a, b, (words)(__VA_ARGS__))
#endif
/* Eight elements of each vector, from places i and j on: in turns, or every second one. */
#define ZIP(a, b, i, j)                                                                            \
    SHUFFLE(a, b, i, j + 16, i + 1, j + 17, i + 2, j + 18, i + 3, j + 19, i + 4, j + 20, i + 5,    \
            j + 21, i + 6, j + 22, i + 7, j + 23)
#define UNZIP(a, b, i, j)                                                                          \
    SHUFFLE(a, b, i, i + 2, i + 4, i + 6, i + 8, i + 10, i + 12, i + 14, j + 16, j + 18, j + 20,   \
            j + 22, j + 24, j + 26, j + 28, j + 30)

/* Vector `index` after one zip. Half-vector k meets half-vector span + k. */
INLINE words zipped(const words *vectors, int span, int index) {
    words a = vectors[index / 2], b = vectors[(span + index) / 2];
    if (index % 2)
        return span % 2 ? ZIP(a, b, 8, 0) : ZIP(a, b, 8, 8);
    return span % 2 ? ZIP(a, b, 0, 8) : ZIP(a, b, 0, 0);
}

/* And after one unzip, which puts all the even elements before all the odd ones. */
INLINE words unzipped(const words *vectors, int span, int index) {
    words a = vectors[2 * index % span], b = vectors[(2 * index + 1) % span];
    if (2 * index >= span)
        return UNZIP(a, b, 1, 1);
    return 2 * index + 1 < span ? UNZIP(a, b, 0, 0) : UNZIP(a, b, 0, 1);
}

INLINE void transpose(words *vectors, int span, bool from_memory) {
    bool takes_shortcut = (span & (span - 1)) == 0 && span <= LANES;
    int rounds = takes_shortcut ? (span > 1) + (span > 2) + (span > 4) + (span > 8) : 4;
    UNROLLED(int round = 0; round < rounds; round++) {
        words next[LONGEST_SPAN];
        UNROLLED(int index = 0; index < span; index++) {
            next[index] = takes_shortcut == from_memory ? unzipped(vectors, span, index)
                                                        : zipped(vectors, span, index);
        }
        UNROLLED(int index = 0; index < span; index++) {
            vectors[index] = next[index];
        }
    }
}
