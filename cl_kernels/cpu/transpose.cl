/* Transposes in registers, between `span` vectors as they lie in memory (each lane's elements side
 * by side) and one vector for each place in the span.
 *
 * A piece is the part of a vector within which the processor shuffles cheaply. Pieces are dealt out
 * whole, so that each piece's lanes are a transpose of their own. There, a zip of the two halves
 * sends element e to 2e, modulo PIECE*span - 1, so log2(PIECE) zips send lane*span + place to
 * place*PIECE + lane, whatever the span. For a short power of two, log2(span) unzips are fewer. */
#include "cl_kernels/cpu/vectors.cl"

#ifdef HAS_AVX512
enum { PIECE = LANES };
#else
enum { PIECE = 16 / sizeof(WORD) };
#endif
enum { LONGEST_SPAN = 32, PIECES = LANES / PIECE, HALF = PIECE / 2 };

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
/* Half of each piece of two vectors, from places i and j on: in turns, or every second one. */
#define ZIP(lane, i, j) (lane - lane % PIECE + lane % PIECE / 2 + (lane % 2 ? LANES + j : i))
#define UNZIP(lane, i, j)                                                                          \
    (lane - lane % PIECE + lane % HALF * 2 + (lane % PIECE < HALF ? i : LANES + j))

/* Vector `index` after one zip. Half-piece k meets half-piece span + k. */
INLINE words zipped(const words *vectors, int span, int index) {
    words a = vectors[index / 2], b = vectors[(span + index) / 2];
    if (index % 2)
        return span % 2 ? SHUFFLE(a, b, ZIP, HALF, 0) : SHUFFLE(a, b, ZIP, HALF, HALF);
    return span % 2 ? SHUFFLE(a, b, ZIP, 0, HALF) : SHUFFLE(a, b, ZIP, 0, 0);
}

/* And after one unzip, which puts all the even elements before all the odd ones. */
INLINE words unzipped(const words *vectors, int span, int index) {
    words a = vectors[2 * index % span], b = vectors[(2 * index + 1) % span];
    if (2 * index >= span)
        return SHUFFLE(a, b, UNZIP, 1, 1);
    return 2 * index + 1 < span ? SHUFFLE(a, b, UNZIP, 0, 0) : SHUFFLE(a, b, UNZIP, 0, 1);
}

/* Four elements, from element `first` of all the vectors on. */
INLINE JOIN(WORD, 4) four_from(const words *vectors, int first) {
    words from = vectors[first / LANES];
    switch (first % LANES) {
    case 0: return from.s0123;
    case 4: return from.s4567;
    case 8: return from.s89ab;
    default: return from.scdef;
    }
}

/* Piece k of vector j is piece k*span + j in memory. */
INLINE JOIN(WORD, 4) dealt(const words *vectors, int span, bool from_memory, int first) {
    int piece = first / PIECE;
    int source =
        from_memory ? piece % PIECES * span + piece / PIECES : piece % span * PIECES + piece / span;
    return four_from(vectors, source * PIECE + first % PIECE);
}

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

INLINE int log2_of(int power) {
    return (power > 1) + (power > 2) + (power > 4) + (power > 8);
}

INLINE void transpose(words *vectors, int span, bool from_memory) {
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

/* Lane j of `turned[i]` is lane i of `square[j]`. */
INLINE void transpose_square(const words *square, words *turned) {
    words vectors[LONGEST_SPAN];
    UNROLLED(int index = 0; index < LANES; index++) {
        vectors[index] = square[index];
    }
    transpose(vectors, LANES, true);
    UNROLLED(int index = 0; index < LANES; index++) {
        turned[index] = vectors[index];
    }
}
