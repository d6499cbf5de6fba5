#include "ops/gpu/tree.h"

#include "base/integers.h"

enum { WAVE = 32 };          /* the work-items whose reads a GPU joins, at the least */
enum { FEWEST_VECTORS = 4 }; /* that repay a member's share of the merging */
enum { MOST_RESULT_LANES = 8 };

typedef struct {
    weft_gpu_nest gpu_nest;
    int lane_order;
    int window_strides;     /* the bits of those that a window moves the input by */
    int64_t teams, vectors; /* for all the results, and of one result's terms */
    int size, spacing;      /* of a team */
} tree;

static int power_of_two_within(int64_t most) {
    return most < 2 ? 1 : 1 << (31 - __builtin_clz((unsigned)weft_min(most, 1 << 30)));
}

static bool moves_a_position(const weft_nest *nest, int loop) {
    for (const weft_affine_index *affine = nest->affines;
         affine < nest->affines + nest->affine_count; affine++)
        if (affine->role == WEFT_AFFINE_POSITION && affine->step[loop] != 0)
            return true;
    return false;
}

static bool moves_the_output(const weft_nest *nest, int loop) {
    return weft_nest_moves(nest, 0, loop);
}

/* The walk that has the digit along which the operand lies closest. */
static int innermost_order(const weft_nest *nest, unsigned results, int operand) {
    weft_iteration_order all = weft_order_in_memory(nest, weft_nest_all_loops(nest), operand);
    return results >> all.loops[0] & 1 ? ORDER_RESULTS : ORDER_TERMS;
}

static weft_lanes access_of(const weft_problem *problem, const tree *own, int operand, int lanes) {
    weft_lanes access = weft_gpu_access(problem, &own->gpu_nest.nest,
                                        &own->gpu_nest.orders[own->lane_order], operand, lanes);
    bool is_ruled_out =
        access == WEFT_LANES_SAME ? operand == 0 : operand == 1 && own->window_strides % lanes != 0;
    return is_ruled_out ? WEFT_LANES_APART : access;
}

/* Lanes follow the input, unless they must make a texel of the output. They lie along one digit. */
static void choose_lanes(const weft_problem *problem, int lead, tree *own) {
    weft_gpu_nest *gpu_nest = &own->gpu_nest;
    int64_t size = gpu_nest->nest.size[gpu_nest->orders[own->lane_order].loops[0]];
    int lanes = own->lane_order == ORDER_RESULTS ? MOST_RESULT_LANES : GPU_VECTOR_BYTES;
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        if (operand > 0 || weft_problem_streams(problem, 0) || own->lane_order == ORDER_RESULTS)
            lanes = (int)weft_min(lanes, weft_max(weft_gpu_lanes(problem, operand), TEXEL_LANES));
    while (lanes > 1 &&
           (size % lanes != 0 || access_of(problem, own, lead, lanes) != WEFT_LANES_RUN))
        lanes /= 2;
    gpu_nest->lanes[own->lane_order] = lanes;
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        gpu_nest->accesses[operand] = access_of(problem, own, operand, lanes);
}

static int lanes_of(const tree *own, int order) {
    return own->gpu_nest.lanes[order];
}

/* A wave should read runs, and the teams together should fill the device. */
static void choose_teams(const weft_problem *problem, int inner_order, tree *own) {
    const weft_nest *nest = &own->gpu_nest.nest;
    const weft_iteration_order *orders = own->gpu_nest.orders;
    int group_size = weft_problem_group_size(problem), wave = (int)weft_min(WAVE, group_size);
    own->teams = weft_order_places(nest, &orders[ORDER_RESULTS]) / lanes_of(own, ORDER_RESULTS);
    own->vectors = weft_order_places(nest, &orders[ORDER_TERMS]) / lanes_of(own, ORDER_TERMS);
    int64_t run = weft_order_run(nest, &orders[inner_order], 1) / lanes_of(own, inner_order);
    int across_run = power_of_two_within(weft_min(2 * run - 1, wave));
    int most = own->vectors < (int64_t)4 * FEWEST_VECTORS
                   ? 1
                   : power_of_two_within(own->vectors / FEWEST_VECTORS);
    own->spacing = inner_order == ORDER_RESULTS ? across_run : 1;
    own->size = (int)weft_min(inner_order == ORDER_RESULTS ? wave / across_run : across_run, most);
    while (own->size < most && own->size * own->spacing < group_size &&
           own->teams * own->size < weft_problem_items_to_fill(problem))
        own->size *= 2;
    own->spacing = own->size > 1 ? own->spacing : 1;
}

static bool grow(const weft_problem *problem, const weft_nest *given, const tree_args *args,
                 bool (*is_result)(const weft_nest *nest, int loop), tree *own) {
    if (!weft_problem_suits_gpu_vectors(problem))
        return false;
    *own =
        (tree){{*given, .lanes = {1, 1}}, .window_strides = args->row_stride | args->column_stride};
    weft_nest *nest = &own->gpu_nest.nest;
    weft_gpu_unblock(problem, nest);
    weft_nest_simplify(nest);
    unsigned results = 0;
    for (int loop = 0; loop < nest->loop_count; loop++)
        results |= (unsigned)is_result(nest, loop) << loop;
    int lead = weft_problem_is_image(problem, 0) ? 0 : 1;
    own->lane_order = innermost_order(nest, results, lead);
    for (int order = ORDER_RESULTS; order <= ORDER_TERMS; order++)
        own->gpu_nest.orders[order] = weft_order_in_memory(
            nest, order == ORDER_RESULTS ? results : weft_nest_all_loops(nest) & ~results,
            order == own->lane_order ? lead : 1);
    choose_lanes(problem, lead, own);
    choose_teams(problem, innermost_order(nest, results, 1), own);
    return true;
}

static bool launch_teams(const weft_problem *problem, const tree *own, const char *kernel_name,
                         tree_args args, int64_t parts, weft_launch *launch) {
    int group_size = weft_problem_group_size(problem);
    int64_t teams = weft_round_up(own->teams, group_size / own->size),
            items = teams * own->size * parts;
    float terms = args.nest.numbers.terms;
    if (items > INT32_MAX || !weft_gpu_nest_args(problem, &own->gpu_nest, &args.nest, launch))
        return false;
    args.nest.numbers.terms = terms;
    args.teams = weft_divisor_args(teams);
    weft_text_add(&launch->options, " -DITEMS_PER_OUTPUT=%d -DITEM_STRIDE=%d -DLANES_ARE_TERMS=%d",
                  own->size, own->spacing, own->lane_order == ORDER_TERMS);
    weft_launch_set(launch, kernel_name, items, group_size);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

/* Returns how many parts each result's terms go in. A second launch costs more than a member's few
 * packs. */
static int64_t cut_terms(const weft_problem *problem, const tree *own, int64_t most_parts,
                         tree_args *args) {
    const int64_t fewest_vectors = (int64_t)4 * FEWEST_VECTORS;
    int64_t wanted = weft_min(weft_problem_items_to_fill(problem) / (own->teams * own->size),
                              own->vectors / own->size / fewest_vectors);
    int64_t part_vectors =
        weft_round_up(weft_divide_up(own->vectors, weft_clamp(wanted, 1, most_parts)),
                      (int64_t)own->size * FEWEST_VECTORS);
    args->part_count = (unsigned)weft_divide_up(own->vectors, part_vectors);
    args->part_terms = (unsigned)(part_vectors * lanes_of(own, ORDER_TERMS));
    return args->part_count;
}

/* Teams that lie side by side in shorter runs can be larger, and may then need no second launch. */
static void enlarge_teams(const weft_problem *problem, tree *own) {
    const int fewest_run_bytes = 64;
    int pack_bytes = lanes_of(own, ORDER_RESULTS) * weft_problem_element_bytes(problem, 1);
    tree trial = *own;
    tree_args cut;
    while (cut_terms(problem, &trial, INT32_MAX, &cut) > 1) {
        if (trial.spacing / 2 * pack_bytes < fewest_run_bytes)
            return;
        trial.spacing /= 2;
        trial.size *= 2;
    }
    *own = trial;
}

static void add_stages(const tree *own, int64_t parts, int part_bytes, weft_launch *launch) {
    weft_text_add(&launch->options, " -DIN_TWO_STAGES=%d", parts > 1);
    weft_text_add(&launch->final_kernel->options, "%s -DFINISHES=1", launch->options.text);
    weft_text_add(&launch->options, " -DFINISHES=0");
    if (parts > 1)
        launch->scratch_bytes =
            (size_t)(parts * own->teams * lanes_of(own, ORDER_RESULTS) * part_bytes);
}

bool weft_tree_reduce(const weft_problem *problem, const weft_nest *nest, tree_args args,
                      weft_launch *launch) {
    tree own;
    if (!grow(problem, nest, &args, moves_the_output, &own))
        return false;
    enlarge_teams(problem, &own);
    int64_t parts = cut_terms(problem, &own, INT32_MAX, &args);
    add_stages(&own, parts, PARTIAL_BYTES, launch);
    if (!launch_teams(problem, &own, "reduce/gpu_tree", args, parts, launch))
        return false;
    own.size = (int)weft_min(own.size, power_of_two_within(parts));
    return parts == 1 ||
           launch_teams(problem, &own, "reduce/gpu_tree", args, 1, launch->final_kernel);
}

bool weft_tree_normalize(const weft_problem *problem, const weft_nest *nest, tree_args args,
                         weft_launch *launch) {
    /* Every item of the second stage adds them all up, within the error bound. */
    const int64_t most_parts = 48;
    tree own;
    if (weft_problem_element_bytes(problem, 0) > 4 ||
        !grow(problem, nest, &args, moves_a_position, &own))
        return false;
    int64_t parts = cut_terms(problem, &own, most_parts, &args);
    add_stages(&own, parts, SUMMARY_BYTES, launch);
    return launch_teams(problem, &own, "norm/gpu_tree", args, parts, launch) &&
           (parts == 1 ||
            launch_teams(problem, &own, "norm/gpu_tree", args, parts, launch->final_kernel));
}
