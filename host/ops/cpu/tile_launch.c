/* Turns a schedule, a loop nest that is cut into tiles and put in order, into a `tile` kernel's -D
 * options and arguments. Each of its loops runs along a vector's lanes, over a tile's rows, or over
 * the tiles (an outer loop). An affine index is an address or a bounds check: a start plus the sum
 * of each loop's index times a step. */
#include "ops/cpu/tile_launch.h"

#include "base/integers.h"
#include "ops/cpu/sweep.h"

_Static_assert((int)MAX_ROW_LOOPS == WEFT_ROW_LOOPS, "tile_args must have room for any tile");

/* How many vectors the prefetches run ahead of the loads: enough to cover memory's latency when a
 * tile's cache lines are scattered. A CPU with narrow registers takes longer over each vector, so
 * it needs fewer. */
static int vectors_ahead(const weft_problem *problem) {
    return WEFT_KNOB(problem, "ahead", problem->device->vector_floats < WEFT_LANES ? 128 : 256, 32,
                     64, 128, 256, 512, 1024);
}

static void add_list(weft_text *options, const char *name, const int *values, int count) {
    weft_text_add(options, " -D%s=", name);
    for (int index = 0; index < count; index++)
        weft_text_add(options, "%s%d", index ? "," : "", values[index]);
}

/* Adds the number of rows, the size of each row loop, and INNER_STEPS: for each operand, the steps
 * of those row loops that move within a span. A span is a run of consecutive elements that belong
 * to one lane and to different rows. */
static void add_rows(const weft_schedule *schedule, weft_text *options) {
    const weft_nest *nest = &schedule->nest;
    int sizes[MAX_ROW_LOOPS] = {1, 1, 1, 1}, inner_steps[MAX_OPERANDS * MAX_ROW_LOOPS] = {0};
    for (int place = 0; place < schedule->rows.count; place++) {
        int loop = schedule->rows.loops[place];
        sizes[place] = (int)nest->size[loop];
        for (int operand = 0; operand < nest->operand_count; operand++)
            if (schedule->tiling.access[operand].is_inner[loop])
                inner_steps[operand * MAX_ROW_LOOPS + place] =
                    (int)nest->affines[operand].step[loop];
    }
    weft_text_add(options, " -DROWS=%d", weft_tiling_rows(&schedule->tiling));
    add_list(options, "ROW_SIZES", sizes, MAX_ROW_LOOPS);
    add_list(options, "INNER_STEPS", inner_steps, nest->operand_count * MAX_ROW_LOOPS);
}

/* Adds how each operand lies along the lanes, the length of its spans, and the number of the affine
 * index that counts along its blocked axis, or 0. */
static void add_operands(const weft_schedule *schedule, weft_text *options) {
    static const char *const modes[] = {[WEFT_ACCESS_BROADCAST] = "BROADCAST",
                                        [WEFT_ACCESS_PACKED] = "PACKED",
                                        [WEFT_ACCESS_STRIDED] = "STRIDED"};
    int count = schedule->nest.operand_count, spans[MAX_OPERANDS], channels[MAX_OPERANDS];
    for (int operand = 0; operand < count; operand++) {
        const weft_access *access = &schedule->tiling.access[operand];
        weft_text_add(options, "%s%s", operand ? "," : " -DMODES=", modes[access->mode]);
        spans[operand] = access->span;
        channels[operand] = weft_nest_channel(&schedule->nest, operand);
    }
    add_list(options, "SPANS", spans, count);
    add_list(options, "CHANNELS", channels, count);
}

static void add_affines(const weft_nest *nest, weft_text *options) {
    weft_text_add(options, " -DAFFINES=%d", nest->affine_count);
    for (int affine = 0; affine < nest->affine_count; affine++)
        weft_text_add(options, "%s%s", affine ? "," : " -DROLES=",
                      weft_affine_role_name(nest->affines[affine].role));
}

static tile_affine_args tile_affine_args_of(const weft_schedule *schedule, int index) {
    const weft_nest *nest = &schedule->nest;
    const weft_affine_index *affine = &nest->affines[index];
    tile_affine_args args = {.start = (int)affine->start,
                             .limit = (int)affine->limit,
                             .lane_step = (int)affine->step[schedule->tiling.lane]};
    const weft_access *access =
        index < nest->operand_count ? &schedule->tiling.access[index] : NULL;
    /* `reach` is how much the index grows from a tile's first element to its last: over the lanes,
     * over one span, and over the row loops that are not inside that span. */
    args.reach =
        (WEFT_LANES - 1) * args.lane_step + (access && access->span ? access->span - 1 : 0);
    for (int place = 0; place < schedule->rows.count; place++) {
        int loop = schedule->rows.loops[place];
        args.row_step[place] = (int)affine->step[loop];
        if (!access || !access->is_inner[loop])
            args.reach += (int)(nest->size[loop] - 1) * args.row_step[place];
    }
    for (int place = 0; place < schedule->outer_loops.count; place++)
        args.outer_loop_step[place] = (int)affine->step[schedule->outer_loops.loops[place]];
    return args;
}

/* A work-item takes enough tiles to repay the divisions that find its first one, and few enough to
 * keep every core busy. It takes all the tiles of a result, or of none. */
static int64_t tiles_per_item(const weft_problem *problem, const weft_schedule *schedule,
                              int64_t tiles_per_result) {
    const int64_t fewest_vectors = 256;
    int64_t tiles = weft_schedule_product(schedule, &schedule->outer_loops);
    int64_t even_part = weft_divide_up(tiles, weft_problem_cpu_items(problem, 256));
    return weft_round_up(weft_max(even_part, fewest_vectors / weft_tiling_rows(&schedule->tiling)),
                         tiles_per_result);
}

/* Into how many splits to divide the tiles of each result, if the results are too few to keep the
 * cores busy. A split must be long enough to repay the final launch. */
static int64_t splits_of(const weft_problem *problem, const weft_schedule *schedule,
                         const tile_args *args) {
    const int64_t fewest_vectors = 8192, fewest_items = 4, items = 16;
    int64_t runs = args->tile_count / args->tiles_per_result,
            cores = problem->device->compute_units;
    int64_t vectors = (int64_t)args->tiles_per_result * weft_tiling_rows(&schedule->tiling);
    if (weft_problem_is_open(problem) || runs >= fewest_items * cores)
        return 1;
    return weft_clamp(vectors / fewest_vectors, 1, weft_divide_up(items * cores, runs));
}

/* Describes the two launches of a reduction whose work-items each take one split. */
static void split_terms(const weft_schedule *schedule, const char *kernel_name, int64_t splits,
                        tile_args args, weft_launch *launch) {
    /* A lane's partial result is at most 12 bytes, which a struct of vectors pads to 16. */
    const int64_t partial_bytes = 16L * WEFT_LANES;
    int64_t runs = args.tile_count / args.tiles_per_result;
    args.tiles_per_item = (int)weft_round_up(weft_divide_up(args.tiles_per_result, splits),
                                             (int64_t)args.runs_at_once * args.tiles_per_turn);
    args.splits = (int)weft_divide_up(args.tiles_per_result, args.tiles_per_item);
    launch->scratch_bytes = (size_t)(runs * args.splits * args.runs_at_once *
                                     weft_tiling_rows(&schedule->tiling) * partial_bytes);
    weft_text_add(&launch->options, " -DSPLITS_TERMS");
    launch->final_kernel->options = launch->options;
    weft_launch_set(launch, kernel_name, runs * args.splits, 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    args.tiles_per_item = 0;
    weft_launch_set(launch->final_kernel, kernel_name, runs, 1);
    WEFT_LAUNCH_SET_ARGS(launch->final_kernel, args);
}

/* The hardware prefetches a single run of memory by itself, and a small operand is already in the
 * cache. With open sizes, only what holds at all of them counts. */
static bool gains_from_prefetches(const weft_problem *problem, const weft_schedule *schedule,
                                  int operand) {
    const int64_t small_bytes = 512 << 10;
    weft_access_mode mode = schedule->tiling.access[operand].mode;
    if (weft_problem_is_open(problem))
        return mode == WEFT_ACCESS_STRIDED && problem->open.fixed_runs[operand];
    /* With fixed sizes, a loop is open only in the tile that small problems share (tile.c). Its
     * options must not depend on their sizes. */
    if (schedule->nest.open_loops)
        return false;
    return weft_problem_bytes(problem, operand) > small_bytes && mode != WEFT_ACCESS_BROADCAST &&
           !weft_schedule_is_one_run(schedule, operand);
}

bool weft_tile_sweeps(const weft_problem *problem, const weft_schedule *schedule, int operand) {
    return weft_sweep_pays(problem, operand, weft_schedule_disorder(schedule, operand));
}

/* Adds the options that say which operands are prefetched by a sweep, and which a tile at a
 * time. */
static void add_prefetches(const weft_problem *problem, const weft_schedule *schedule,
                           weft_tile_kernel kernel, tile_args *args, weft_text *options) {
    int prefetched = 0, swept = 0;
    /* The output, operand 0, is prefetched only if it is stored through the cache. */
    for (int operand = !kernel.stores_through_cache; operand < weft_problem_operands(problem);
         operand++) {
        if (weft_tile_sweeps(problem, schedule, operand)) {
            args->sweep_reach[operand] = (int)weft_schedule_disorder(schedule, operand);
            swept |= 1 << operand;
        } else {
            prefetched |= gains_from_prefetches(problem, schedule, operand) << operand;
        }
    }
    if (prefetched && !WEFT_KNOB(problem, "prefetches", 1, 0, 1))
        prefetched = 0;
    weft_text_add(options, " -DPREFETCHED=%d -DSWEPT=%d", prefetched, swept);
}

bool weft_tile_launch(const weft_problem *problem, const weft_schedule *schedule,
                      weft_tile_kernel kernel, weft_launch *launch) {
    const weft_nest *nest = &schedule->nest;
    int64_t tiles = weft_schedule_product(schedule, &schedule->outer_loops);
    if (nest->affine_count > MAX_AFFINES || schedule->outer_loops.count > MAX_OUTER_LOOPS ||
        !weft_nest_fits_32_bits(nest) || tiles > INT32_MAX / 2)
        return false;
    tile_args args = {.numbers = weft_problem_arithmetic(problem, launch),
                      .tile_count = (int)tiles,
                      .tiles_per_item =
                          (int)tiles_per_item(problem, schedule, kernel.tiles_per_result),
                      .tiles_ahead = vectors_ahead(problem) / weft_tiling_rows(&schedule->tiling),
                      .tiles_per_result = (int)kernel.tiles_per_result,
                      .runs_at_once = (int)kernel.runs_at_once,
                      .tiles_per_turn = (int)kernel.tiles_per_turn};
    args.numbers.terms = (float)kernel.terms;
    for (int affine = 0; affine < nest->affine_count; affine++) {
        args.affines[affine] = tile_affine_args_of(schedule, affine);
        if (nest->affines[affine].role == WEFT_AFFINE_CHANNEL)
            args.block_shift[nest->affines[affine].operand] =
                __builtin_ctz(nest->affines[affine].block);
    }
    for (int place = 0; place < MAX_OUTER_LOOPS; place++)
        args.outer_loop_size[place] = place < schedule->outer_loops.count
                                          ? (int)nest->size[schedule->outer_loops.loops[place]]
                                          : 1;
    add_prefetches(problem, schedule, kernel, &args, &launch->options);
    weft_problem_add_word(problem, launch);
    add_rows(schedule, &launch->options);
    add_operands(schedule, &launch->options);
    add_affines(nest, &launch->options);
    int64_t splits = splits_of(problem, schedule, &args);
    if (splits > 1) {
        split_terms(schedule, kernel.kernel_name, splits, args, launch);
        return true;
    }
    weft_launch_set(launch, kernel.kernel_name, weft_divide_up(tiles, args.tiles_per_item), 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
