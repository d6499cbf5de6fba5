/* Plans the `tile` variants, for CPUs, from a loop nest: an op and its layouts as nested loops
 * (layouts/nest.h). A tile is the piece of the nest that is in registers at once: 16 steps of one
 * loop, a vector's lanes, by a few steps of other loops, the rows. To widen a tile is to give it
 * more rows. The loops that are left, the outer loops, go from tile to tile. */
#include "ops/cpu/tile.h"

#include "base/integers.h"
#include "ops/cpu/sweep.h"
#include "ops/cpu/tile_launch.h"

/* The most rows in a tile. A tall tile spills registers and is slow to compile, but some changes of
 * layout need one to write whole cache lines. */
enum { TILE = 32, TALL_TILE = 64 };

/* The operand number of the input that has the most bytes to read. */
static int largest_input(const weft_problem *problem) {
    int largest = 1;
    int64_t most = 0;
    for (int operand = 1; operand < weft_problem_operands(problem); operand++) {
        int64_t bytes = weft_problem_bytes(problem, operand);
        largest = bytes > most ? operand : largest;
        most = weft_max(most, bytes);
    }
    return largest;
}

/* The loop along which more rows continue the operand's run of memory. That is the lanes' own loop,
 * unless one vector already covers it and another loop continues where it ends. */
static int loop_for_more_rows(const weft_nest *nest, int lane, int operand) {
    const int64_t *step = nest->affines[operand].step;
    for (int loop = 0; loop < nest->loop_count && nest->size[lane] <= WEFT_LANES; loop++)
        if (loop != lane && step[loop] == step[lane] * nest->size[lane])
            return loop;
    return lane;
}

/* Adds rows until a tile has enough work to repay its bookkeeping, and covers whole cache lines of
 * the output. */
static void widen_elementwise_tile(const weft_problem *problem, const weft_nest *nest,
                                   weft_tiling *tiling) {
    /* A tile has more bookkeeping if the nest has affine indices besides the addresses, such as
     * bounds checks, and less work if its elements are narrow. Either way it needs more rows. */
    bool has_extra_affines = nest->affine_count > nest->operand_count;
    int fewest_rows = WEFT_KNOB(
        problem, "fewest_rows",
        has_extra_affines || weft_problem_element_bytes(problem, 0) < 4 ? 8 : 4, 1, 4, 8, 16);
    const weft_access *access = &tiling->access[0];
    int run_bytes = WEFT_LANES * access->span * weft_problem_element_bytes(problem, 0);
    int rows_for_whole_lines = 1;
    while (access->mode == WEFT_ACCESS_PACKED &&
           rows_for_whole_lines * run_bytes % WEFT_CACHE_LINE_BYTES != 0)
        rows_for_whole_lines *= 2;
    int most = (int)weft_max(rows_for_whole_lines, fewest_rows / weft_tiling_rows(tiling));
    weft_tiling_add_rows(nest, tiling, loop_for_more_rows(nest, tiling->lane, 0), most);
}

/* Whether to store past the cache, which is fast only if each tile writes whole cache lines. */
static bool should_stream(const weft_problem *problem, const weft_schedule *schedule) {
    return weft_problem_may_stream(problem) &&
           weft_schedule_fills_lines(schedule, 0, weft_problem_element_bytes(problem, 0));
}

/* Bit k is set if operand k is the same in every row of a tile. No bit is set for an op with one
 * input. */
static int shared_by_rows(const weft_schedule *schedule) {
    const weft_nest *nest = &schedule->nest;
    int operands = 0;
    for (int operand = 1; operand < nest->operand_count && nest->operand_count > 2; operand++) {
        bool is_shared = true;
        for (int place = 0; place < schedule->rows.count; place++)
            is_shared &= !weft_nest_moves(nest, operand, schedule->rows.loops[place]);
        operands |= is_shared << operand;
    }
    return operands;
}

/* A model has many small problems that differ only in their number of channels. A tile that is
 * fitted to each number would need a program for each, and gains little on data that is in the
 * cache. So they all get `rows` rows along the lanes' loop, which is then checked against its end
 * as if its size were open. Returns whether that applies. */
static bool take_shared_tile(const weft_problem *problem, int rows, weft_schedule *schedule) {
    const int64_t small_bytes = 2 << 20;
    weft_nest *nest = &schedule->nest;
    int lane = schedule->tiling.lane;
    if (weft_problem_is_open(problem) || nest->loop_count < 2 || !weft_nest_moves(nest, 0, lane) ||
        weft_tiling_rows(&schedule->tiling) > 1 || nest->size[lane] <= rows * WEFT_LANES / 2 ||
        weft_problem_bytes(problem, largest_input(problem)) > small_bytes ||
        !WEFT_KNOB(problem, "shared_tile", 1, 0, 1))
        return false;
    schedule->tiling.extent[lane] = rows;
    nest->open_loops |= 1U << lane;
    return true;
}

/* Where two large operands lie in different orders, the tiles can follow one and still take the
 * other in runs of several tiles. The runs are as long as they can be while a sweep prefetches the
 * first. Returns whether the operands allow that. */
static bool order_for_both(const weft_problem *problem, weft_schedule *schedule, int one,
                           int other) {
    bool has_room =
        schedule->outer_loops.count < MAX_OUTER_LOOPS && schedule->nest.affine_count < MAX_AFFINES;
    for (int steps = 16; has_room && steps >= 4; steps /= 2) {
        for (int turn = 0; turn < 2; turn++) {
            int followed = turn ? other : one, hoisted = turn ? one : other;
            weft_schedule trial = *schedule;
            weft_schedule_sort(&trial, &trial.outer_loops, followed);
            if (weft_schedule_hoist(&trial, hoisted, steps, true) &&
                weft_tile_sweeps(problem, &trial, followed)) {
                *schedule = trial;
                return true;
            }
        }
    }
    return false;
}

/* Orders the outer loops. An output that `streams` does not pass through the cache. */
static void order_tiles(const weft_problem *problem, weft_schedule *schedule, bool streams) {
    /* A store that misses the cache costs little, but such a load stalls the CPU. So by default the
     * tiles are taken in the memory order of the largest input. */
    int followed = WEFT_KNOB(problem, "follows_reads", 1, 0, 1) ? largest_input(problem) : 0;
    weft_schedule_sort(schedule, &schedule->outer_loops, followed);
    for (int other = streams; other < schedule->nest.operand_count; other++)
        if (weft_sweep_pays(problem, followed, 0) && weft_sweep_pays(problem, other, 0) &&
            !weft_tile_sweeps(problem, schedule, other) &&
            order_for_both(problem, schedule, followed, other))
            return;
    /* CPUs with narrow vectors are slow to write cache lines that lie apart, so there a few
     * consecutive tiles follow the output's order. */
    int hoisted = WEFT_KNOB(problem, "hoisted",
                            problem->device->vector_floats < WEFT_LANES ? 16 : 0, 0, 4, 16, 64);
    if (hoisted)
        weft_schedule_hoist(schedule, 0, hoisted, false);
}

bool weft_tile_elementwise(const weft_problem *given, weft_nest *nest, weft_launch *launch) {
    weft_nest_set_fixed_runs(nest, given->open.fixed_runs);
    for (int operand = 0; operand < nest->operand_count; operand++)
        weft_nest_unblock(nest, operand);
    weft_nest_simplify(nest);
    const weft_problem paired = weft_problem_pair_elements(given, nest), *problem = &paired;
    weft_schedule schedule = {.nest = *nest,
                              .tiling.most_rows =
                                  WEFT_KNOB(problem, "most_rows",
                                            weft_problem_may_stream(problem) ? TALL_TILE : TILE, 8,
                                            16, 32, 64)};
    const weft_nest typical = weft_nest_typical(nest);
    if (!weft_tiling_choose(&typical, false, &schedule.tiling))
        return false;
    if (!take_shared_tile(problem, 4, &schedule))
        widen_elementwise_tile(problem, &typical, &schedule.tiling);
    weft_schedule_cut(&schedule);
    bool streams = should_stream(problem, &schedule);
    weft_schedule_sort(&schedule, &schedule.rows, 0);
    order_tiles(problem, &schedule, streams);
    weft_text_add(&launch->options, " -DFUNCTION=op_%s -DSTREAMS=%d -DSHARED_BY_ROWS=%d",
                  weft_problem_function(problem), streams, shared_by_rows(&schedule));
    return weft_tile_launch(problem, &schedule,
                            (weft_tile_kernel){"elementwise/cpu_tile", .tiles_per_result = 1,
                                               .tiles_per_turn = 1, .runs_at_once = 1, .terms = 1,
                                               .stores_through_cache = !streams},
                            launch);
}

/* Turns the SKIP bounds checks on reduced loops into FILL checks. Where a SKIP check fails nothing
 * is stored, and where a FILL check fails the input is only not read. A result must still be stored
 * where one of its terms does not exist, so SKIP is left to mean that the result itself does not
 * exist. */
static void fill_missing_terms(weft_nest *nest) {
    for (weft_affine_index *affine = nest->affines; affine < nest->affines + nest->affine_count;
         affine++)
        for (int loop = 0; loop < nest->loop_count && affine->role == WEFT_AFFINE_SKIP; loop++)
            if (affine->step[loop] != 0 && !weft_nest_moves(nest, 0, loop))
                affine->role = WEFT_AFFINE_FILL;
}

/* Orders the outer loops, the reduced ones first. If that would take a large input far out of its
 * own order, several runs of results take turns. */
static void order_reducing_tiles(const weft_problem *problem, weft_schedule *schedule,
                                 weft_tile_kernel *kernel) {
    weft_schedule_sort(schedule, &schedule->outer_loops, 1);
    weft_schedule in_turns = *schedule;
    kernel->tiles_per_result = weft_schedule_reduce_first(schedule, &schedule->outer_loops);
    kernel->tiles_per_turn = 1;
    kernel->runs_at_once = 1;
    if (!weft_sweep_pays(problem, 1, 0) || weft_tile_sweeps(problem, schedule, 1) ||
        schedule->outer_loops.count + 2 > MAX_OUTER_LOOPS ||
        schedule->nest.affine_count + 2 > MAX_AFFINES)
        return;
    /* Turns pay if a sweep can follow them, or if each reads runs of terms. */
    bool has_runs_of_terms = !weft_nest_moves(&in_turns.nest, 0, in_turns.outer_loops.loops[0]);
    int64_t turn_tiles;
    int runs = weft_schedule_take_turns(&in_turns, MOST_RUNS_AT_ONCE, &turn_tiles);
    if (runs == 1 || !(has_runs_of_terms || weft_tile_sweeps(problem, &in_turns, 1)))
        return;
    kernel->runs_at_once = runs;
    kernel->tiles_per_turn = turn_tiles;
    *schedule = in_turns;
    weft_loop_list loops = schedule->outer_loops;
    kernel->tiles_per_result = runs * weft_schedule_reduce_first(schedule, &loops);
}

bool weft_tile_reduce(const weft_problem *problem, weft_nest *nest, int64_t terms,
                      weft_launch *launch) {
    weft_nest_set_fixed_runs(nest, problem->open.fixed_runs);
    /* The output stays blocked: it is small, and its blocks would cut up the input's runs. */
    weft_nest_unblock(nest, 1);
    weft_nest_simplify(nest);
    weft_schedule schedule = {.nest = *nest, .tiling.most_rows = TILE};
    const weft_nest typical = weft_nest_typical(nest);
    if (!weft_tiling_choose(&typical, true, &schedule.tiling))
        return false;
    /* Rows that are different results make the reads long runs, so many of them pay. Rows that are
     * terms of the same results only need to hide an addition's latency. */
    int loop = loop_for_more_rows(&typical, schedule.tiling.lane, 1),
        rows = WEFT_KNOB(problem, "rows", weft_nest_moves(nest, 0, loop) ? 16 : 4, 2, 4, 8, 16);
    if (!take_shared_tile(problem, 8, &schedule))
        weft_tiling_add_rows(&typical, &schedule.tiling, loop,
                             rows / weft_tiling_rows(&schedule.tiling));
    weft_schedule_cut(&schedule);
    weft_schedule_sort(&schedule, &schedule.rows, 1);
    weft_tile_kernel kernel = {"reduce/cpu_tile", .terms = terms};
    order_reducing_tiles(problem, &schedule, &kernel);
    fill_missing_terms(&schedule.nest);
    weft_text_add(
        &launch->options, " -DREDUCE_%s -DREDUCED_ROWS=%d -DREDUCES_LANES=%d -DTAKES_TURNS=%d",
        weft_problem_function(problem), (int)weft_schedule_reduce_first(&schedule, &schedule.rows),
        !weft_nest_moves(nest, 0, schedule.tiling.lane), kernel.runs_at_once > 1);
    return weft_tile_launch(problem, &schedule, kernel, launch);
}
