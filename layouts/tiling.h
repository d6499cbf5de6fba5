/* Chooses the tile of the CPU's `tile` variants. A tile is a piece of a loop nest that fits the
 * vector registers: 16 steps of one loop, the lanes, by a few steps of other loops, the rows. The
 * kernel computes on one vector for each row. It reads and writes each operand in the whole vectors
 * that the operand's memory offers, and shuffles them in registers to or from rows.
 *
 * For example, to convert an nhwc image of 3 channels to nchw, the lanes can be 16 pixels and the
 * rows the 3 channels. Each row is then a plain vector of the output. In the input each lane has a
 * span of 3 consecutive elements, and the 16 spans together are 3 whole vectors. */
#ifndef WEFT_LAYOUTS_TILING_H
#define WEFT_LAYOUTS_TILING_H

#include "layouts/nest.h"

/* A span has at most WEFT_LONGEST_SPAN elements, and a tile at most WEFT_ROW_LOOPS row loops. */
enum { WEFT_LANES = 16, WEFT_LONGEST_SPAN = 32, WEFT_ROW_LOOPS = 4, WEFT_CACHE_LINE_BYTES = 64 };

typedef enum {
    WEFT_ACCESS_BROADCAST, /* all lanes are one element */
    WEFT_ACCESS_PACKED,    /* each lane's span directly follows the previous lane's */
    WEFT_ACCESS_STRIDED,   /* the lanes' spans lie apart, and their length is a power of two */
} weft_access_mode;

/* How a tile lies in one operand's memory. A span is a run of consecutive elements that belong to
 * one lane and to different rows. */
typedef struct {
    weft_access_mode mode;
    int span;                       /* its length, which may include elements that no row uses */
    bool is_inner[WEFT_NEST_LOOPS]; /* whether each loop moves within the span */
} weft_access;

typedef struct {
    int most_rows;
    int lane; /* the loop that runs along the lanes */
    /* How many rows the tile has along each loop. Along the loop `lane`, a row is 16 steps. */
    int extent[WEFT_NEST_LOOPS];
    weft_access access[WEFT_NEST_OPERANDS];
} weft_tiling;

/* Finds the cheapest tiling by an estimate of its cycles. The caller sets tiling->most_rows first.
 * A reduction's output is not part of a tile. Fails if no loop can be the lanes: such a loop
 * must have a constant step in every operand of the tile. */
bool weft_tiling_choose(const weft_nest *nest, bool is_reduction, weft_tiling *tiling);
int weft_tiling_rows(const weft_tiling *tiling);
/* Gives the tile up to `most` rows along a loop that has none yet, as far as the tile has room and
 * the last, partial tile along that loop wastes little. */
void weft_tiling_add_rows(const weft_nest *nest, weft_tiling *tiling, int loop, int most);

#endif
