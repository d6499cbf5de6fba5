/* transpose(), which shuffles `span` vectors in registers between two arrangements. In memory's
 * arrangement the `span` elements of each lane lie side by side. In the other, vector p holds
 * element p of every lane:
 *
 *   rows[p][lane] = memory[lane * span + p]
 *
 * cpu/tile_memory.cl and gemm/cpu_channels.cl use it. Its options are those of cpu/vectors.cl.
 *
 * A piece is the part of a vector within which the CPU shuffles cheaply. That is 16 bytes, but at
 * least 4 lanes. With AVX-512 it is all 16 lanes, unless they are 2 bytes wide. Whole pieces are
 * first dealt out among the vectors, so that what is left is a separate small transpose of PIECE *
 * span elements for each piece. A zip interleaves the two halves of those elements, which sends
 * element e to the place 2e, taken modulo PIECE * span - 1. So log2(PIECE) zips send lane * span +
 * p to p * PIECE + lane, whatever the span. An unzip is the inverse of a zip. If the span is a
 * power of two of at most PIECE, log2(span) unzips do the same in no more rounds. */
#include "cl_kernels/cpu/vectors.cl"

#ifdef HAS_AVX512
enum { PIECE = sizeof(WORD) == 2 ? 8 : LANES };
#else
enum { PIECE = sizeof(WORD) < 8 ? 16 / sizeof(WORD) : 4 };
#endif
enum { LONGEST_SPAN = 32, PIECES = LANES / PIECE, HALF = PIECE / 2 };

/* The 16 lane numbers of a shuffle, each computed by the macro `pick`. */
#define EACH_LANE(pick, i, j)                                                                      \
    pick(0, i, j), pick(1, i, j), pick(2, i, j), pick(3, i, j), pick(4, i, j), pick(5, i, j),      \
        pick(6, i, j), pick(7, i, j), pick(8, i, j), pick(9, i, j), pick(10, i, j),                \
        pick(11, i, j), pick(12, i, j), pick(13, i, j), pick(14, i, j), pick(15, i, j)
/* Clang's builtin is one instruction, where PoCL's shuffle2 is a loop. */
#ifdef __clang__
#define SHUFFLE(a, b, pick, i, j) __builtin_shufflevector(a, b, EACH_LANE(pick, i, j))
#else
#define SHUFFLE(a, b, pick, i, j) shuffle2(a, b, (words)(EACH_LANE(pick, i, j)))
#endif
/* The lane that each lane of a shuffle takes, where the second vector's lanes count from LANES.
 * Within each piece, ZIP alternates between the first vector's elements from i on and the second's
 * from j on. UNZIP takes every other element of the first vector from i on, and then of the second
 * from j on. */
#define ZIP(lane, i, j) (lane - lane % PIECE + lane % PIECE / 2 + (lane % 2 ? LANES + j : i))
#define UNZIP(lane, i, j)                                                                          \
    (lane - lane % PIECE + lane % HALF * 2 + (lane % PIECE < HALF ? i : LANES + j))

/* Vector `index` after one zip, which interleaves half-piece `index` with half-piece span +
 * index. */
INLINE words zipped(const words *vectors, int span, int index) {
    words a = vectors[index / 2], b = vectors[(span + index) / 2];
    if (index % 2)
        return span % 2 ? SHUFFLE(a, b, ZIP, HALF, 0) : SHUFFLE(a, b, ZIP, HALF, HALF);
    return span % 2 ? SHUFFLE(a, b, ZIP, 0, HALF) : SHUFFLE(a, b, ZIP, 0, 0);
}

/* Vector `index` after one unzip, which puts all the even elements before all the odd ones. */
INLINE words unzipped(const words *vectors, int span, int index) {
    words a = vectors[2 * index % span], b = vectors[(2 * index + 1) % span];
    if (2 * index >= span)
        return SHUFFLE(a, b, UNZIP, 1, 1);
    return 2 * index + 1 < span ? SHUFFLE(a, b, UNZIP, 0, 0) : SHUFFLE(a, b, UNZIP, 0, 1);
}

/* Four consecutive elements, starting at element `first` of the vectors laid end to end. */
INLINE JOIN(WORD, 4) four_from(const words *vectors, int first) {
    words from = vectors[first / LANES];
    switch (first % LANES) {
    case 0: return from.s0123;
    case 4: return from.s4567;
    case 8: return from.s89ab;
    default: return from.scdef;
    }
}

/* The four elements from `first` on, after dealing. Piece k of dealt vector j is piece k * span + j
 * in memory. */
INLINE JOIN(WORD, 4) dealt(const words *vectors, int span, bool from_memory, int first) {
    int piece = first / PIECE;
    int source =
        from_memory ? piece % PIECES * span + piece / PIECES : piece % span * PIECES + piece / span;
    return four_from(vectors, source * PIECE + first % PIECE);
}

/* Deals whole pieces out among the vectors if `from_memory`, and otherwise collects them again. */
INLINE void deal_pieces(words *vectors, int span, bool from_memory) {
    words next[LONGEST_SPAN];
#define DEALT(lane) dealt(vectors, span, from_memory, index *LANES + lane)
    UNROLLED(int index = 0; index < span; index++) {
        next[index] = (words)(DEALT(0), DEALT(4), DEALT(8), DEALT(12));
    }
    UNROLLED(int index = 0; index < span; index++) {
        vectors[index] = next[index];
    }
}

/* The logarithm of a power of two up to 16. */
INLINE int log2_of(int power) {
    return (power > 1) + (power > 2) + (power > 4) + (power > 8);
}

/* Transposes in place: from memory's arrangement to rows if `from_memory`, and otherwise back. */
INLINE void transpose(words *vectors, int span, bool from_memory) {
    /* From memory, the shortcut is log2(span) unzips, and the general way log2(PIECE) zips. The way
     * back swaps zips and unzips. */
    bool takes_shortcut = (span & (span - 1)) == 0 && span <= PIECE;
    if (PIECES > 1 && span > 1 && from_memory)
        deal_pieces(vectors, span, true);
    UNROLLED(int round = 0; round < log2_of(takes_shortcut ? span : PIECE); round++) {
        words next[LONGEST_SPAN];
        UNROLLED(int index = 0; index < span; index++) {
            next[index] = takes_shortcut == from_memory ? unzipped(vectors, span, index)
                                                        : zipped(vectors, span, index);
        }
        UNROLLED(int index = 0; index < span; index++) {
            vectors[index] = next[index];
        }
    }
    if (PIECES > 1 && span > 1 && !from_memory)
        deal_pieces(vectors, span, false);
}

/* Transposes 16 by 16 elements: lane j of transposed[i] is lane i of square[j]. */
INLINE void transpose_square(const words *square, words *transposed) {
    words vectors[LONGEST_SPAN];
    UNROLLED(int index = 0; index < LANES; index++) {
        vectors[index] = square[index];
    }
    transpose(vectors, LANES, true);
    UNROLLED(int index = 0; index < LANES; index++) {
        transposed[index] = vectors[index];
    }
}
