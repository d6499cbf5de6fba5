/* Searches for the cheapest tile of a loop nest: 16 steps of one loop, the lanes, by a few steps of
 * others, the rows. It tries each loop as the lanes with a few spans for each operand, and
 * estimates the cycles. A span is a run of consecutive elements in one lane and several rows. */
#include "layouts/tiling.h"

#include <math.h>

#include "base/integers.h"

int weft_tiling_rows(const weft_tiling *tiling) {
    int64_t rows = 1;
    for (int loop = 0; loop < WEFT_NEST_LOOPS; loop++)
        rows = weft_min(rows * tiling->extent[loop], INT32_MAX);
    return (int)rows;
}

/* Whether the kernel has room for the tile's rows and row loops. */
static bool fits(const weft_tiling *tiling) {
    int row_loops = 0;
    for (int loop = 0; loop < WEFT_NEST_LOOPS; loop++)
        row_loops += tiling->extent[loop] > 1;
    return row_loops <= WEFT_ROW_LOOPS && weft_tiling_rows(tiling) <= tiling->most_rows;
}

static bool is_power_of_two(int64_t value) {
    return (value & (value - 1)) == 0;
}

/* The loop, other than `lane`, that continues a run of `run` consecutive elements of the operand,
 * or -1. */
static int loop_after(const weft_nest *nest, int operand, int lane, int64_t run) {
    for (int loop = 0; loop < nest->loop_count; loop++)
        if (loop != lane && nest->size[loop] > 1 && nest->affines[operand].step[loop] == run &&
            weft_nest_is_linear(nest, operand, loop))
            return loop;
    return -1;
}

/* Adds the rows that give the operand a span of up to `wanted`. */
static void add_rows_for_span(const weft_nest *nest, weft_tiling *tiling, int operand,
                              int64_t wanted) {
    int64_t run = 1;
    for (int loop;
         2 * run <= wanted && (loop = loop_after(nest, operand, tiling->lane, run)) >= 0;) {
        int64_t extent = weft_min(nest->size[loop], wanted / run);
        tiling->extent[loop] = (int)weft_max(tiling->extent[loop], extent);
        run *= extent;
    }
}

/* Marks the row loops that make up the operand's span, of at most `most` elements, and returns the
 * product of their extents. */
static int mark_span_loops(const weft_nest *nest, const weft_tiling *tiling, int operand,
                           int64_t most, weft_access *access) {
    /* A strided span is rounded up to a power of two. A load may read the excess, but a store must
     * not write it. */
    bool must_fill_vectors = operand == 0 && access->mode == WEFT_ACCESS_STRIDED;
    int run = 1;
    for (int loop; (loop = loop_after(nest, operand, tiling->lane, run)) >= 0;) {
        int extent = tiling->extent[loop];
        if (extent == 1 || (int64_t)run * extent > most ||
            (must_fill_vectors && !is_power_of_two(extent)))
            break;
        access->is_inner[loop] = true;
        run *= extent;
    }
    return run;
}

/* The rough cost in cycles of loading or storing one tile of an operand. A span that is a power of
 * two takes log2(span) rounds of shuffles, and any other takes four. The rows that share their
 * spans are a span group. A packed group is `span` loads or stores. A strided one is 16, and
 * 16 - span more instructions to join or part them. */
static double access_cost(const weft_nest *nest, const weft_tiling *tiling,
                          const weft_access *access) {
    int span_groups = weft_tiling_rows(tiling), span = access->span;
    for (int loop = 0; loop < nest->loop_count; loop++)
        span_groups /= access->is_inner[loop] ? tiling->extent[loop] : 1;
    double shuffles = span * (is_power_of_two(span) ? log2(span) : 4);
    double moves = access->mode != WEFT_ACCESS_STRIDED ? span : 2 * WEFT_LANES - span;
    return span_groups * (shuffles + moves);
}

/* Chooses how the tile's rows are loaded from an input, or stored to the output. */
static weft_access cheapest_access(const weft_nest *nest, const weft_tiling *tiling, int operand) {
    int64_t step = nest->affines[operand].step[tiling->lane];
    if (step == 0 && operand > 0)
        return (weft_access){.mode = WEFT_ACCESS_BROADCAST, .span = 1};
    weft_access strided = {.mode = WEFT_ACCESS_STRIDED, .span = 1};
    for (int run = mark_span_loops(nest, tiling, operand, WEFT_LANES, &strided);
         strided.span < run;)
        strided.span *= 2;
    if (step == 0 || step > WEFT_LONGEST_SPAN)
        return strided;
    weft_access packed = {.mode = WEFT_ACCESS_PACKED, .span = (int)step};
    bool has_gaps = mark_span_loops(nest, tiling, operand, step, &packed) < step;
    bool is_cheaper = access_cost(nest, tiling, &packed) <= access_cost(nest, tiling, &strided);
    /* A packed store writes whole spans, so it would overwrite the elements that no row has. */
    return is_cheaper && !(has_gaps && operand == 0) ? packed : strided;
}

/* How many steps of a loop one tile covers. */
static int64_t tile_size(const weft_tiling *tiling, int loop) {
    return (int64_t)tiling->extent[loop] * (loop == tiling->lane ? WEFT_LANES : 1);
}

/* The cycles to store one row by itself, as at a tensor's edge: a few for a masked store, or else
 * two for each lane. The condition follows store_tile() in cl_kernels/elementwise/cpu_tile.cl. */
static double lone_row_cost(const weft_nest *nest, const weft_tiling *tiling) {
    bool is_masked = nest->affines[0].step[tiling->lane] == 1 ||
                     (tiling->access[0].mode == WEFT_ACCESS_PACKED && tiling->access[0].span <= 4);
    return is_masked ? 4 : 2 * WEFT_LANES;
}

/* Chooses each operand's access, and returns the cost of the whole nest. A tile with more rows than
 * the CPU has registers pays for spilling them. A reduction's output is not part of the tile, and
 * all its rows are stored by themselves. In other ops, only partial tiles' rows are. */
static double choose_accesses(const weft_nest *nest, bool is_reduction, weft_tiling *tiling) {
    const double tile_overhead = 2, arithmetic = 3, registers = 32;
    double tiles = 1, whole_tiles = 1, result_rows = 1;
    for (int loop = 0; loop < nest->loop_count; loop++) {
        int64_t size = nest->size[loop], step = tile_size(tiling, loop);
        int64_t count = weft_divide_up(size, step), whole = size / step;
        tiles *= (double)count;
        whole_tiles *= (double)whole;
        if (weft_nest_moves(nest, 0, loop))
            result_rows *= (double)(count * tiling->extent[loop]);
    }
    int rows = weft_tiling_rows(tiling);
    double tile_cost = tile_overhead + rows * arithmetic + (rows > registers ? rows / 4.0 : 0);
    /* A reduction starts at operand 1, here and in the search. */
    for (int operand = is_reduction; operand < nest->operand_count; operand++) {
        tiling->access[operand] = cheapest_access(nest, tiling, operand);
        tile_cost += access_cost(nest, tiling, &tiling->access[operand]);
    }
    double lone_rows = is_reduction ? result_rows : (tiles - whole_tiles) * rows;
    return tiles * tile_cost + lone_rows * lone_row_cost(nest, tiling);
}

typedef struct {
    const weft_nest *nest;
    bool is_reduction;
    weft_tiling best;
    double best_cost;
} search;

/* Tries each candidate span for this operand with every combination for the later operands. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than there are operands
static void try_spans(search *state, weft_tiling tiling, int operand) {
    const weft_nest *nest = state->nest;
    if (operand == nest->operand_count) {
        double cost = choose_accesses(nest, state->is_reduction, &tiling);
        if (cost < state->best_cost) {
            state->best = tiling;
            state->best_cost = cost;
        }
        return;
    }
    int64_t step = nest->affines[operand].step[tiling.lane];
    /* A span of 1 adds no rows, and one of `step` fills the gap between lanes. None may be longer
     * than that gap. */
    const int64_t spans[] = {1, step, 16, 8, 4};
    for (int choice = 0; choice < WEFT_LENGTH(spans); choice++) {
        weft_tiling grown = tiling;
        add_rows_for_span(nest, &grown, operand,
                          spans[choice] <= weft_min(step, WEFT_LONGEST_SPAN) ? spans[choice] : 1);
        bool is_new = weft_tiling_rows(&grown) > weft_tiling_rows(&tiling);
        if (choice == 0 || (is_new && fits(&grown)))
            try_spans(state, grown, operand + 1);
    }
}

bool weft_tiling_choose(const weft_nest *nest, bool is_reduction, weft_tiling *tiling) {
    search state = {nest, is_reduction, .best_cost = INFINITY};
    for (int lane = 0; lane < nest->loop_count; lane++) {
        weft_tiling plain = {.most_rows = tiling->most_rows, .lane = lane};
        for (int loop = 0; loop < WEFT_NEST_LOOPS; loop++)
            plain.extent[loop] = 1;
        bool is_linear = true;
        for (int operand = is_reduction; operand < nest->operand_count; operand++)
            is_linear &= weft_nest_is_linear(nest, operand, lane);
        if (is_linear)
            try_spans(&state, plain, is_reduction);
    }
    *tiling = state.best;
    return isfinite(state.best_cost);
}

void weft_tiling_add_rows(const weft_nest *nest, weft_tiling *tiling, int loop, int most) {
    const int negligible = 16; /* a partial tile is acceptable after this many whole ones */
    int64_t steps = weft_divide_up(nest->size[loop], tile_size(tiling, loop));
    for (int extent = most; extent > 1 && tiling->extent[loop] == 1; extent--) {
        weft_tiling wider = *tiling;
        wider.extent[loop] = extent;
        if (fits(&wider) && (steps % extent == 0 || steps / extent >= negligible))
            *tiling = wider;
    }
}
