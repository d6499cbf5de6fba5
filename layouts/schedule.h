/* A schedule is a nest whose loops have been split at the edges of a tile (layouts/tiling.h) and
 * put in order. Each loop is then the one along the lanes, a row loop within the tile, or an outer
 * loop over the tiles. host/ops/cpu/tile.c makes schedules for the `tile` variants. */
#ifndef WEFT_LAYOUTS_SCHEDULE_H
#define WEFT_LAYOUTS_SCHEDULE_H

#include "layouts/tiling.h"

typedef struct {
    int count;
    int loops[WEFT_NEST_LOOPS]; /* the fastest first */
} weft_loop_list;

typedef struct {
    weft_nest nest;
    weft_tiling tiling;
    weft_loop_list rows, outer_loops;
} weft_schedule;

/* Given `nest` and `tiling`, splits the loops at the tile's edges and fills both lists, in no
 * particular order. */
void weft_schedule_cut(weft_schedule *schedule);
/* Sorts a list by the loops' steps in the operand's memory. Loops that do not move it come last. */
void weft_schedule_sort(const weft_schedule *schedule, weft_loop_list *list, int operand);
/* Splits up to `most` steps off the outer loop that has the smallest step in the operand, and makes
 * them the fastest outer loop. A few consecutive tiles then lie close together in that operand.
 * Unless it `may_check`, the split adds no bounds check. Returns whether it changed anything. */
bool weft_schedule_hoist(weft_schedule *schedule, int operand, int most, bool may_check);
/* Moves the reduced loops to the front of a list, and returns the product of their sizes. */
int64_t weft_schedule_reduce_first(const weft_schedule *schedule, weft_loop_list *list);
/* In a reduction whose outer loops are in the input's order, a loop over results may come before a
 * reduced one. This splits both, so that the tiles take a few steps of the reduced loop for each of
 * up to `most_runs` runs of results in turn, and so stay near the order of memory. The fastest
 * loops are then the reduced ones of one turn, whose product is `turn_tiles`, the one over the
 * runs, and the other reduced ones. Returns the number of runs, or 1 if it changed nothing. */
int weft_schedule_take_turns(weft_schedule *schedule, int most_runs, int64_t *turn_tiles);
/* The product of the sizes of a list's loops. */
int64_t weft_schedule_product(const weft_schedule *schedule, const weft_loop_list *list);

/* Whether a tile is one run of the operand's memory, and the next tile continues that run. */
bool weft_schedule_is_one_run(const weft_schedule *schedule, int operand);
/* The tiles may go through an operand from start to end, a block at a time, in any order within
 * each block. Returns the elements that such a block spans, or INT64_MAX if there are no blocks. */
int64_t weft_schedule_disorder(const weft_schedule *schedule, int operand);
/* Whether each tile covers whole cache lines of the operand, in whole vectors. */
bool weft_schedule_fills_lines(const weft_schedule *schedule, int operand, int element_bytes);

#endif
