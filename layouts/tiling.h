/* A tile is a piece of a nest that fits a processor's vector registers: 16 steps of one digit, the
 * lanes, by a few steps of others, the rows. Each operand is read or written in the whole vectors
 * that its memory offers, and shuffled in registers to or from one vector per row. */
#ifndef WEFT_LAYOUTS_TILING_H
#define WEFT_LAYOUTS_TILING_H

#include "layouts/nest.h"

enum { WEFT_LANES = 16, WEFT_LONGEST_SPAN = 32, WEFT_ROW_LOOPS = 4, WEFT_CACHE_LINE_BYTES = 64 };

typedef enum {
    WEFT_ACCESS_BROADCAST, /* all lanes are one element */
    WEFT_ACCESS_PACKED,  /* a lane's span follows the last lane's: the two are one run of memory */
    WEFT_ACCESS_STRIDED, /* each lane's span is a run of its own, of a power of two */
} weft_access_mode;

/* A span is neighbouring elements of one lane, which belong to different rows. */
typedef struct {
    weft_access_mode mode;
    int span;
    bool is_inner[WEFT_NEST_LOOPS]; /* the digit moves within the span */
} weft_access;

typedef struct {
    int most_rows;
    int lane;                    /* a digit */
    int extent[WEFT_NEST_LOOPS]; /* the rows along each digit; along the lanes', the vectors */
    weft_access access[WEFT_NEST_OPERANDS];
} weft_tiling;

/* The cheapest tiling, by a count of instructions. A reduction's output is not part of a tile.
 * Fails if no digit can be the lanes. The caller sets `most_rows`. */
bool weft_tiling_choose(const weft_nest *nest, bool is_reduction, weft_tiling *tiling);
int weft_tiling_rows(const weft_tiling *tiling);
/* Grows the tile up to `most` times along a digit that has no rows yet, as far as the tile has
 * room and the digit's last tile is not wasteful. */
void weft_tiling_widen(const weft_nest *nest, weft_tiling *tiling, int loop, int most);

#endif
