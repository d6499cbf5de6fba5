/* Plans attention on a GPU: `registers` for many queries, and `tree` for few. */
#include "base/integers.h"
#include "ops/attention/planners.h"

/* Both kernels read DEPTH_STEP features of a key at a time. */
enum { VEC4 = 4, DEPTH_STEP = 16 };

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

/* Adds -DWHOLE, for a kernel that takes that many features of a key and of a value in a step. */
static void add_steps(weft_launch *launch, const attention_args *args, int of_keys, int of_values) {
    unsigned whole = args->depth % of_keys ? 0 : 1U << WEFT_Q_OPERAND | 1U << WEFT_K_OPERAND;
    whole |= args->value_depth % of_values ? 0 : 1U << WEFT_V_OPERAND;
    weft_text_add(&launch->options, " -DWHOLE=%u", whole);
}

/* Local memory must hold a second work-group too. */
static bool fits_local_memory(const weft_problem *problem, int64_t vec4s) {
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
    int group, across, rows, value_vec4s;
} tiling;

/* As gpu_registers.cl lays out its local memory. */
static int local_vec4s(tiling tile) {
    int rows = tile.group / tile.across * tile.rows, keys = tile.across * VEC4;
    int for_scores = (rows + keys) * (DEPTH_STEP / VEC4 + 1);
    int key_step = VEC4 * (4 / tile.value_vec4s);
    int for_sums = rows * (tile.across + 1) + key_step * tile.across * tile.value_vec4s;
    return (int)weft_max(for_scores, for_sums) + rows * (tile.across + VEC4 + 1) / VEC4;
}

static tiling choose_tiling(const weft_problem *problem, const attention_args *args) {
    const int most_items = 128, most_value_vec4s = 4;
    tiling tile = {(int)weft_min(weft_problem_group_size(problem), most_items),
                   args->value_depth <= 32 ? 8 : 16};
    tile.value_vec4s = (int)weft_min(weft_divide_up(args->value_depth, (int64_t)tile.across * VEC4),
                                     most_value_vec4s);
    /* A row has a vec4 of scores besides its sums. Only one of the two grows at a time, so together
     * they may be a quarter more than a GEMM's. */
    int room = problem->profile->sums_per_item * 5 / 4 / (VEC4 * (1 + tile.value_vec4s));
    tile.rows = WEFT_KNOB(problem, "rows", (int)weft_clamp(room, 1, 4), 1, 2, 3, 4, 6, 8);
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
    weft_text_add(&launch->options, " -DTRANSPOSED=%u -DACROSS=%d -DROWS=%d -DVALUE_VEC4S=%d",
                  weft_attention_transposed(problem), tile.across, tile.rows, tile.value_vec4s);
    add_steps(launch, &args, DEPTH_STEP, tile.across * VEC4 * tile.value_vec4s);
    int64_t shares = weft_attention_cut(&args, (int64_t)tile.group / tile.across * tile.rows,
                                        (int64_t)tile.across * VEC4 * tile.value_vec4s);
    return set_launch(launch, "attention/gpu_registers", &args, shares, tile.group);
}

/* The options of gpu_tree.cl that size its local memory. */
typedef struct {
    int group, rows, depth_vec4s;
} tree_shape;

/* A row has a vec4 and two floats for each work-item, its query, its facts and its target. */
static bool tree_fits(const weft_problem *problem, tree_shape tree) {
    return fits_local_memory(problem,
                             (int64_t)tree.rows * (tree.group * 3 / 2 + tree.depth_vec4s + 2));
}

/* A group of 64 still reads well, so it shrinks to that before a head group's rows are parted. */
static tree_shape choose_tree(const weft_problem *problem, const attention_args *args) {
    /* A row has a vec4 of products and one of sums. */
    tree_shape tree = {weft_problem_group_size(problem),
                       problem->profile->sums_per_item / (2 * VEC4),
                       (int)(weft_round_up(args->depth, DEPTH_STEP) / VEC4)};
    if (weft_attention_has_few_rows(problem, args))
        tree.rows = (int)weft_divide_up(args->rows, weft_divide_up(args->rows, tree.rows));
    while (!tree_fits(problem, tree) && tree.group > VEC4) {
        if (tree.group > 64 || tree.rows == 1)
            tree.group /= 2;
        else
            tree.rows--;
    }
    return tree;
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
    if (!weft_attention_has_few_rows(problem, &args) && !problem->is_forced &&
        suits_registers(problem))
        return false;
    tree_shape tree = choose_tree(problem, &args);
    if (tree.group < VEC4 || !tree_fits(problem, tree))
        return false;
    int across = VEC4, reads = 4;
    while (across * VEC4 < args.value_depth && across < tree.group)
        across *= 2;
    while (tree.depth_vec4s / VEC4 % reads != 0)
        reads--;
    weft_text_add(&launch->options, " -DACROSS=%d -DROWS=%d -DDEPTH_VEC4S=%d -DREADS=%d", across,
                  tree.rows, tree.depth_vec4s, reads);
    add_steps(launch, &args, DEPTH_STEP, across * VEC4);
    int64_t shares = weft_attention_cut(&args, tree.rows, (int64_t)across * VEC4);
    int64_t wanted = weft_divide_up(weft_problem_items_to_fill(problem), 2 * (int64_t)tree.group);
    return set_launch(launch, "attention/gpu_tree", &args,
                      weft_attention_split_keys(problem, &args, shares, wanted, launch),
                      tree.group);
}
