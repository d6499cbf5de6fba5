/* Plans the `matrix` variant, which multiplies halves on a GPU's matrix engines. Its kernel,
 * cl_kernels/gemm/matrix/gpu.cl, has the options and the arguments of `shared`, so this file only
 * chooses the tile and the split of K, and leaves the rest to gpu.c. */
#include "ops/gemm/gpu.h"
#include "base/integers.h"
#include "ops/gemm/variants.h"

/* The work-group. Its work-items write whole memory sectors of halves, whether the output's rows or
 * its columns are contiguous. A larger one would take more than half of a compute unit's registers,
 * and no other could then multiply while it fetches. */
enum { ITEMS_DOWN = 16, ITEMS_ACROSS = 8, GROUP_SIZE = ITEMS_DOWN * ITEMS_ACROSS };
/* What the kernel needs with the largest tile, rounded up. */
enum { LOCAL_BYTES = 16 << 10 };
/* The sum of each step is added to a float. That may lose half an ulp, so this many steps stay
 * within the error bound of 800 ulps, with room for the engine's own error and for 64 splits. */
enum { MOST_STEPS = 1024 };

/* A matrix engine multiplies several times as fast as the ordinary lanes, but works on whole
 * tiles and steps. So it is taken to pay once M, N and K each fill half of the smallest, unless a
 * vec4 of K is mostly padding. M is counted from the shapes, as the uses of each weight, since a
 * layout must not decide how a result is rounded. */
static bool pays(const weft_problem *problem, const weft_gpu_planner *planner) {
    const int64_t fewest = 16;
    const weft_product *product = &planner->product;
    if (planner->typical.is_typical)
        return product->args.channels > 1 && planner->typical.term_vec4s * VEC4 >= fewest &&
               planner->typical.column_vec4s * VEC4 >= fewest &&
               weft_shape_count(&problem->call->output.shape) >
                   planner->gemm.subproblems * product->args.columns;
    int64_t depth = weft_product_depth(&product->args);
    int64_t outputs = weft_shape_count(&weft_problem_operand(problem, OPERAND_OUTPUT)->shape),
            weights = weft_shape_count(&weft_problem_operand(problem, OPERAND_WEIGHTS)->shape);
    return product->args.channels > 1 && depth >= fewest && product->args.columns >= fewest &&
           weft_multiply(outputs, depth) >= fewest * weights;
}

/* The proof runs in the profile's work-group, which must be no smaller than the kernel's. The
 * kernel reads packed weights only from a buffer. */
static bool suits_device(const weft_problem *problem) {
    return problem->largest_group >= GROUP_SIZE && problem->profile->group_size >= GROUP_SIZE &&
           problem->device->local_bytes >= LOCAL_BYTES && !problem->profile->packs_into_images;
}

static int64_t groups_of(const weft_gpu_product *gemm, const weft_gpu_tiling *tile) {
    return weft_multiply(weft_multiply(gemm->subproblems, weft_gpu_tiles_down(gemm, tile)),
                         weft_gpu_tiles_across(gemm, tile));
}

/* The engines wait for their operands, so the time goes with the rows and columns that the busiest
 * core fetches. Large tiles fetch the least, and small ones spread a small product over more
 * cores. */
static int64_t cost_of(const weft_problem *problem, const weft_gpu_product *gemm,
                       const weft_gpu_tiling *tile) {
    return weft_multiply(weft_divide_up(groups_of(gemm, tile), weft_gpu_cores(problem)),
                         tile->rows * tile->down + tile->vec4s * tile->across * VEC4);
}

static weft_gpu_tiling tile_of(int rows, int vec4s) {
    return (weft_gpu_tiling){rows,         vec4s,       ITEMS_DOWN,
                             ITEMS_ACROSS, .layers = 1, .sums_by_steps = true};
}

static weft_gpu_tiling cheapest_tile(const weft_problem *problem, const weft_gpu_product *gemm) {
    /* These have 128 x 64, 64 x 64, 128 x 32, 64 x 32 and 32 x 64 outputs. */
    const weft_gpu_tiling tiles[] = {tile_of(8, 2), tile_of(4, 2), tile_of(8, 1), tile_of(4, 1),
                                     tile_of(2, 2)};
    weft_gpu_tiling best = tiles[0];
    for (int index = 1; index < WEFT_LENGTH(tiles); index++)
        if (cost_of(problem, gemm, &tiles[index]) < cost_of(problem, gemm, &best))
            best = tiles[index];
    return best;
}

/* K is divided until each core has a few work-groups, which hide each other's waits for memory. The
 * final kernel takes about as long as 8 steps, so no split is made shorter than that. */
static int64_t usual_splits(const weft_problem *problem, const weft_gpu_product *gemm,
                            const weft_gpu_tiling *tile, int64_t steps) {
    const int64_t groups_per_core = 4, fewest_steps = 8;
    int64_t to_fill = groups_per_core * weft_gpu_cores(problem) / groups_of(gemm, tile);
    int64_t wanted = weft_min(to_fill, steps / fewest_steps);
    return weft_clamp(weft_max(wanted, weft_divide_up(steps, MOST_STEPS)), 1,
                      weft_gpu_most_splits(problem, gemm));
}

static bool choose_tiling(const weft_problem *problem, weft_gpu_planner *planner) {
    const weft_gpu_product *gemm = &planner->gemm;
    weft_gpu_tiling *tiling = &planner->tiling;
    *tiling = cheapest_tile(problem, &planner->typical);
    tiling->rows = WEFT_KNOB(problem, "rows", tiling->rows, 2, 4, 8);
    tiling->vec4s = WEFT_KNOB(problem, "quads", tiling->vec4s, 1, 2);
    int64_t steps = weft_divide_up(gemm->term_vec4s, MATRIX_STEP_VEC4S);
    int splits =
        WEFT_KNOB(problem, "parts", (int)usual_splits(problem, &planner->typical, tiling, steps), 1,
                  2, 4, 8, 16, 32, 64);
    int64_t split_steps = weft_divide_up(steps, splits);
    tiling->splits = weft_divide_up(steps, split_steps);
    tiling->split_vec4s = split_steps * MATRIX_STEP_VEC4S;
    /* A smaller tile has less than a fragment for each of Intel's subgroups. */
    return tiling->rows * tiling->vec4s >= 4 && split_steps <= MOST_STEPS &&
           splits <= weft_gpu_most_splits(problem, gemm);
}

/* The option IS_X_WIDE. */
static bool is_x_wide(const weft_product *product) {
    const int lanes = 2 * VEC4;
    const weft_problem *problem = &product->problem;
    return !weft_problem_is_image(problem, OPERAND_X) &&
           weft_problem_is_aligned(problem, OPERAND_X) && product->args.channels % lanes == 0 &&
           weft_problem_keeps_runs(problem, OPERAND_X, lanes) &&
           weft_view_lies_in_runs(&problem->views[OPERAND_X], product->channel_axis, lanes);
}

bool weft_gemm_plan_matrix(const weft_problem *problem, weft_launch *launch) {
    if (!weft_call_has_half_terms(problem->call) || !suits_device(problem) ||
        !weft_problem_use_feature(problem, WEFT_MATRIX_ENGINE, launch))
        return false;
    weft_problem in_floats = *problem;
    in_floats.multiplies_halves = false;
    weft_gpu_planner planner;
    if (!weft_gpu_describe(&in_floats, WEFT_SHARED, &planner) ||
        !(problem->is_forced || pays(problem, &planner)) || !choose_tiling(problem, &planner) ||
        !weft_gpu_plan_tiled(&in_floats, &planner, launch))
        return false;
    launch->kernel_name = "gemm/matrix/gpu";
    weft_text_add(&launch->options, " -DIS_X_WIDE=%d", is_x_wide(&planner.product));
    return true;
}
