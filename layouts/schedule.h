/* A schedule is a tiled nest with each digit given its part: the lanes, a row digit or a loop. */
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

/* Splits the digits at the tile's edges. The rows and loops are in no order yet. */
void weft_schedule_cut(weft_schedule *schedule);
/* Into the order of the operand's memory, with the digits that don't move it last. */
void weft_schedule_sort(const weft_schedule *schedule, weft_loop_list *list, int operand);
/* Runs up to `most` steps of the loop that is the operand's innermost before all other loops. */
void weft_schedule_hoist(weft_schedule *schedule, int operand, int most);
/* Moves the reduced digits to the front, and returns the product of their sizes. */
int64_t weft_schedule_reduce_first(const weft_schedule *schedule, weft_loop_list *list);
int64_t weft_schedule_product(const weft_schedule *schedule, const weft_loop_list *list);

/* Whether a tile is one run of the operand's memory, and the next tile carries it on. */
bool weft_schedule_is_one_run(const weft_schedule *schedule, int operand);
/* Whether each tile covers whole cache lines of the operand, in whole vectors. */
bool weft_schedule_fills_lines(const weft_schedule *schedule, int operand, int element_bytes);

#endif
