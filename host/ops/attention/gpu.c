/* Plans attention on a GPU: `registers` for many queries, and `tree` for few. */
#include "base/integers.h"
#include "ops/attention/planners.h"

enum { VEC4 = 4 };

/* Fills in the arguments and the options of cl_kernels/attention/gpu_vec4s.cl. */
static attention_args describe(const weft_problem *problem, weft_launch *launch) {
    unsigned aligned = 0;
    for (int operand = WEFT_Y_OPERAND; operand <= WEFT_V_OPERAND; operand++) {
        const weft_view *view = &problem->views[operand];
        bool is_aligned = weft_attention_is_contiguous(problem, operand, 1) &&
                          weft_view_lies_in_runs(view, view->shape.rank - 1, VEC4) &&
                          weft_problem_keeps_runs(problem, operand, VEC4) &&
                          weft_problem_is_aligned(problem, operand);
        aligned |= (unsigned)is_aligned << operand;
    }
    weft_text_add(&launch->options, " -DALIGNED=%u", aligned);
    return weft_attention_args(problem, launch);
}

/* Local memory must hold a second work-group too. */
static bool fits_local_memory(const weft_problem *problem, int vec4s) {
    return (size_t)vec4s * sizeof(cl_float4) <= problem->device->local_bytes / 2;
}

static bool set_launch(weft_launch *launch, const char *kernel_name, const attention_args *args,
                       int64_t shares, int group) {
    if (shares == 0 || shares * group > INT32_MAX)
        return false;
    weft_launch_set(launch, kernel_name, shares * group, group);
    WEFT_LAUNCH_SET_ARGS(launch, *args);
    return true;
}

/* The options of gpu_registers.cl that shape its tiles. */
typedef struct {
    int group, across, rows, value_vec4s, depth_step, key_step;
} tiling;

/* As gpu_registers.cl lays out its local memory. */
static int local_vec4s(tiling tile) {
    int rows = tile.group / tile.across * tile.rows, keys = tile.across * VEC4;
    int for_scores = (rows + keys) * (tile.depth_step / VEC4 + 1);
    int for_sums = rows * (tile.across + 1) + tile.key_step * tile.across * tile.value_vec4s;
    return (int)weft_max(for_scores, for_sums) + rows * tile.across / VEC4;
}

static tiling choose_tiling(const weft_problem *problem, const attention_args *args) {
    const int most_items = 128, most_value_vec4s = 4, longest_step = 32;
    tiling tile = {(int)weft_min(weft_problem_group_size(problem), most_items),
                   args->value_depth <= 32 ? 8 : 16};
    tile.value_vec4s = (int)weft_min(weft_divide_up(args->value_depth, (int64_t)tile.across * VEC4),
                                     most_value_vec4s);
    /* A row has a vec4 of scores besides its sums. */
    int room = problem->profile->sums_per_item / (VEC4 * (1 + tile.value_vec4s));
    tile.rows = WEFT_KNOB(problem, "rows", room >= 4 ? 4 : room >= 2 ? 2 : 1, 1, 2, 4, 8);
    tile.depth_step = args->depth > longest_step / 2 ? longest_step : longest_step / 2;
    tile.key_step = longest_step;
    /* The steps shrink first, since that costs only barriers. */
    while (tile.key_step > VEC4 && !fits_local_memory(problem, local_vec4s(tile))) {
        tile.key_step /= 2;
        tile.depth_step = (int)weft_min(tile.depth_step, weft_max(2 * tile.key_step, 16));
    }
    return tile;
}

bool weft_attention_plan_registers(const weft_problem *problem, weft_launch *launch) {
    if (problem->profile->is_processor || !weft_attention_has_work(problem) ||
        !weft_attention_has_plain_output(problem))
        return false;
    attention_args args = describe(problem, launch);
    tiling tile = choose_tiling(problem, &args);
    if (tile.group < tile.across || !fits_local_memory(problem, local_vec4s(tile)))
        return false;
    weft_text_add(&launch->options,
                  " -DTRANSPOSED=%u -DACROSS=%d -DROWS=%d -DVALUE_VEC4S=%d -DDEPTH_STEP=%d"
                  " -DKEY_STEP=%d",
                  weft_attention_transposed(problem), tile.across, tile.rows, tile.value_vec4s,
                  tile.depth_step, tile.key_step);
    int64_t shares = weft_attention_cut(&args, (int64_t)tile.group / tile.across * tile.rows,
                                        (int64_t)tile.across * VEC4 * tile.value_vec4s);
    return set_launch(launch, "attention/gpu_registers", &args, shares, tile.group);
}

/* As gpu_tree.cl lays out its local memory: for each row, a vec4 and two floats for each work-item.
 */
static bool tree_fits(const weft_problem *problem, int group, int rows) {
    return fits_local_memory(problem, rows * (group + group / 2));
}

/* Whether `registers`, which every profile tries later, would take the problem. */
static bool suits_registers(const weft_problem *problem) {
    weft_problem untuned = *problem;
    untuned.knobs = NULL;
    return weft_attention_plan_registers(&untuned, &(weft_launch){0});
}

bool weft_attention_plan_tree(const weft_problem *problem, weft_launch *launch) {
    if (problem->profile->is_processor || !weft_attention_has_work(problem))
        return false;
    attention_args args = describe(problem, launch);
    bool has_few_rows = weft_attention_has_few_rows(problem, &args);
    if (!has_few_rows && !problem->is_forced && suits_registers(problem))
        return false;
    /* A row has a vec4 of products and one of sums. */
    int most_rows = problem->profile->sums_per_item / (2 * VEC4);
    int rows = has_few_rows ? (int)weft_divide_up(args.rows, weft_divide_up(args.rows, most_rows))
                            : most_rows;
    int group = weft_problem_group_size(problem), across = VEC4;
    while (!tree_fits(problem, group, rows) && group > 64)
        group /= 2;
    while (!tree_fits(problem, group, rows) && rows > 1)
        rows--;
    while (!tree_fits(problem, group, rows) && group > VEC4)
        group /= 2;
    if (group < VEC4 || !tree_fits(problem, group, rows))
        return false;
    while (across * VEC4 < args.value_depth && across < group)
        across *= 2;
    weft_text_add(&launch->options, " -DACROSS=%d -DROWS=%d", across, rows);
    int64_t shares = weft_attention_cut(&args, rows, (int64_t)across * VEC4);
    int64_t wanted = weft_divide_up(weft_problem_items_to_fill(problem), 2 * (int64_t)group);
    return set_launch(launch, "attention/gpu_tree", &args,
                      weft_attention_split_keys(problem, &args, shares, wanted, launch), group);
}
