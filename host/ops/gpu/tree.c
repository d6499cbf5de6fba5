/* Plans the `tree` variants of reductions, pools and norms on a GPU. The problem comes as a loop
 * nest (layouts/nest.h), whose loops are sorted into two orders: over the results, and over the
 * terms of one result. In a norm, a result is a normalization group. Several work-items may share a
 * result's terms, and merge their parts in a tree, through subgroups or local memory. If that
 * leaves the device idle, the terms are also cut into splits, whose partial results a final kernel
 * combines. */
#include "ops/gpu/tree.h"

#include "base/integers.h"

enum { WAVE = 32 }; /* a GPU coalesces the reads of at least this many work-items */
/* A work-item needs this many vectors of terms to repay its share of the merging. */
enum { FEWEST_VECTORS = 4 };
/* The most lanes of a vector of results, each of which needs an accumulator of its own. A norm's
 * is three times as large, and eight of those overflow the registers of Intel's GPUs. */
enum { MOST_RESULT_LANES = 8, MOST_NORM_LANES = 4 };
/* The most lanes of a vector of terms: a whole load of 1-byte elements. */
enum { MOST_TERM_LANES = GPU_VECTOR_BYTES };

/* How a nest is dealt out to work-items. */
typedef struct {
    weft_gpu_nest gpu_nest;
    int lane_order; /* ORDER_RESULTS or ORDER_TERMS: what the lanes of a vector are */
    /* Where a pool's windows are irregular, as an adaptive pool's are, the nest can't place them,
     * and the kernel moves each by whole rows and columns of the input. This is the bitwise OR of
     * those two strides, or else 0. A vector stays aligned only if its lanes divide it. */
    int window_strides;
    int64_t result_vectors; /* how many vectors all the results make */
    int64_t term_vectors;   /* how many vectors one result's terms make */
    int items_per_output;   /* the work-items that share one vector of results */
    bool may_share;         /* at another value of an open size, they may be more than one */
    int item_stride;        /* the distance between their ids */
} tree_shape;

/* The largest power of two that is at most `most`, but at least 1. */
static int power_of_two_within(int64_t most) {
    return most < 2 ? 1 : 1 << (31 - __builtin_clz((unsigned)weft_min(most, 1 << 30)));
}

/* Whether a loop of a norm goes from one normalization group to another. The nest's only POSITION
 * index is the group's number. */
static bool counts_norm_groups(const weft_nest *nest, int loop) {
    for (const weft_affine_index *affine = nest->affines;
         affine < nest->affines + nest->affine_count; affine++)
        if (affine->role == WEFT_AFFINE_POSITION && affine->step[loop] != 0)
            return true;
    return false;
}

static bool moves_the_output(const weft_nest *nest, int loop) {
    return weft_nest_moves(nest, 0, loop);
}

/* Which iteration order has the loop along which the operand's elements lie closest. Bit k of
 * `results` says that loop k counts results. */
static int innermost_order(const weft_nest *nest, unsigned results, int operand) {
    weft_iteration_order order = weft_order_in_memory(nest, weft_nest_all_loops(nest), operand);
    return results >> order.loops[0] & 1 ? ORDER_RESULTS : ORDER_TERMS;
}

/* How the operand lies along the lanes. The lanes are taken one by one where they would all be the
 * same element of the output, and where moving a window could misalign a run of the input. */
static weft_lanes access_of(const weft_problem *problem, const tree_shape *shape, int operand,
                            int lanes) {
    weft_lanes access = weft_gpu_access(problem, &shape->gpu_nest.nest,
                                        &shape->gpu_nest.orders[shape->lane_order], operand, lanes);
    bool is_ruled_out = access == WEFT_LANES_SAME
                            ? operand == 0
                            : operand == 1 && shape->window_strides % lanes != 0;
    return is_ruled_out ? WEFT_LANES_APART : access;
}

/* Chooses the widest vector that is an aligned run in the operand `lead`. The lanes lie along a
 * single loop, the fastest of `lane_order`. */
static void choose_lanes(const weft_problem *problem, int lead, tree_shape *shape) {
    weft_gpu_nest *gpu_nest = &shape->gpu_nest;
    int64_t size = gpu_nest->nest.size[gpu_nest->orders[shape->lane_order].loops[0]];
    int result_lanes =
        problem->call->op->family == WEFT_FAMILY_NORM ? MOST_NORM_LANES : MOST_RESULT_LANES;
    int lanes = shape->lane_order == ORDER_RESULTS ? result_lanes : MOST_TERM_LANES;
    /* Wider elements allow fewer lanes, down to 4. A small output does not limit a vector of terms.
     */
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        if (operand > 0 || weft_problem_is_large_operand(problem, 0) ||
            shape->lane_order == ORDER_RESULTS)
            lanes = (int)weft_min(lanes, weft_max(weft_gpu_lanes(problem, operand), TEXEL_LANES));
    if (weft_problem_has_wide_input(problem))
        lanes = weft_gpu_lanes(problem, 1);
    while (lanes > 1 &&
           (size % lanes != 0 || access_of(problem, shape, lead, lanes) != WEFT_LANES_RUN))
        lanes /= 2;
    gpu_nest->lanes[shape->lane_order] = lanes;
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        gpu_nest->accesses[operand] = access_of(problem, shape, operand, lanes);
}

static int lanes_of(const tree_shape *shape, int order) {
    return shape->gpu_nest.lanes[order];
}

/* A pool's taps step through rows of an open length, but their number is fixed. */
static bool has_open_terms(const weft_problem *problem, const tree_shape *shape) {
    const weft_iteration_order *terms = &shape->gpu_nest.orders[ORDER_TERMS];
    bool is_open = false;
    for (int place = 0; place < terms->count; place++)
        is_open |= shape->gpu_nest.nest.open_loops >> terms->loops[place] & 1;
    return is_open && weft_arguments_list(&problem->call->arguments, "kernel")->count == 0;
}

/* Chooses how many work-items share an output, and how far apart they are. First, a wave should
 * read a run of the input: neighbouring work-items take neighbouring results if the results lie
 * innermost, and else neighbouring terms. Then the number is doubled until the device is full, the
 * work-group is, or a work-item would have too few terms. */
static void choose_items_per_output(const weft_problem *problem, int inner_order,
                                    tree_shape *shape) {
    const weft_nest *nest = &shape->gpu_nest.nest;
    const weft_iteration_order *orders = shape->gpu_nest.orders;
    int group_size = weft_problem_group_size(problem), wave = (int)weft_min(WAVE, group_size);
    shape->result_vectors =
        weft_order_positions(nest, &orders[ORDER_RESULTS]) / lanes_of(shape, ORDER_RESULTS);
    shape->term_vectors =
        weft_order_positions(nest, &orders[ORDER_TERMS]) / lanes_of(shape, ORDER_TERMS);
    int64_t run = weft_order_run(nest, &orders[inner_order], 1) / lanes_of(shape, inner_order);
    /* The work-items that it takes to read one run of vectors, at most a wave. The largest power of
     * two within 2 * run - 1 is `run` rounded up to a power of two. */
    int across_run = power_of_two_within(weft_min(2 * run - 1, wave));
    /* The most work-items per output. Terms that are too few for four work-items are not shared. */
    int most = shape->term_vectors < (int64_t)4 * FEWEST_VECTORS
                   ? 1
                   : power_of_two_within(shape->term_vectors / FEWEST_VECTORS);
    shape->may_share =
        weft_problem_is_open(problem) && (most > 1 || has_open_terms(problem, shape));
    shape->item_stride = inner_order == ORDER_RESULTS ? across_run : 1;
    shape->items_per_output =
        (int)weft_min(inner_order == ORDER_RESULTS ? wave / across_run : across_run, most);
    while (shape->items_per_output < most &&
           shape->items_per_output * shape->item_stride < group_size &&
           shape->result_vectors * shape->items_per_output < weft_problem_items_to_fill(problem))
        shape->items_per_output *= 2;
    shape->item_stride = shape->items_per_output > 1 ? shape->item_stride : 1;
}

/* Simplifies the nest, sorts its loops into results and terms, and chooses the vectors and the
 * work-items per output. Fails if the problem does not suit a GPU's vectors. */
static bool choose_shape(const weft_problem *problem, const weft_nest *given, const tree_args *args,
                         bool (*is_result)(const weft_nest *nest, int loop), tree_shape *shape) {
    if (!weft_problem_suits_gpu_nests(problem))
        return false;
    *shape = (tree_shape){{*given, .lanes = {1, 1}},
                          .window_strides = args->row_stride | args->column_stride};
    weft_nest *nest = &shape->gpu_nest.nest;
    weft_gpu_unblock(problem, nest);
    weft_nest_simplify(nest);
    unsigned results = 0;
    for (int loop = 0; loop < nest->loop_count; loop++)
        results |= (unsigned)is_result(nest, loop) << loop;
    /* The vectors follow the input's memory, unless they must make texels of the output. */
    int lead = weft_problem_is_image(problem, 0) ? 0 : 1;
    shape->lane_order = innermost_order(nest, results, lead);
    for (int order = ORDER_RESULTS; order <= ORDER_TERMS; order++)
        shape->gpu_nest.orders[order] = weft_order_in_memory(
            nest, order == ORDER_RESULTS ? results : weft_nest_all_loops(nest) & ~results,
            order == shape->lane_order ? lead : 1);
    choose_lanes(problem, lead, shape);
    choose_items_per_output(problem, innermost_order(nest, results, 1), shape);
    return true;
}

static bool shares_terms(const tree_shape *shape, const tree_args *args) {
    return shape->may_share || shape->items_per_output > 1 || args->split_count > 1;
}

/* Describes one launch, which has work-items for each vector of results in each of `splits` ranges
 * of terms. The results are rounded up to whole work-groups. */
static bool describe_launch(const weft_problem *problem, const tree_shape *shape,
                            const char *kernel_name, tree_args args, int64_t splits,
                            weft_launch *launch) {
    int group_size = weft_problem_group_size(problem);
    int64_t result_vectors =
                weft_round_up(shape->result_vectors, group_size / shape->items_per_output),
            items = result_vectors * shape->items_per_output * splits;
    /* weft_gpu_nest_args() overwrites all of `numbers`, so the caller's count of terms is put back
     * after it. */
    float terms = args.nest.numbers.terms;
    if (items > INT32_MAX || !weft_gpu_nest_args(problem, &shape->gpu_nest, &args.nest, launch))
        return false;
    args.nest.numbers.terms = terms;
    args.result_vectors = weft_divisor_args(result_vectors);
    args.sharing_bits = (unsigned)((shape->items_per_output - 1) * shape->item_stride);
    weft_text_add(&launch->options, " -DSHARES_TERMS=%d -DLANES_ARE_TERMS=%d",
                  shares_terms(shape, &args), shape->lane_order == ORDER_TERMS);
    if (shares_terms(shape, &args) && problem->device->features[WEFT_SUBGROUPS] &&
        WEFT_KNOB(problem, "subgroups", 1, 0, 1))
        weft_problem_use_feature(problem, WEFT_SUBGROUPS, launch);
    weft_launch_set(launch, kernel_name, items, group_size);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

/* Split-K: cuts each result's terms into ranges, as many as it takes to fill the device, and
 * returns their number. A final kernel costs more than a few more vectors for each work-item, so
 * there is no split unless a work-item keeps at least 16. */
static int64_t split_terms(const weft_problem *problem, const tree_shape *shape,
                           int64_t most_splits, tree_args *args) {
    const int64_t fewest_vectors = (int64_t)4 * FEWEST_VECTORS;
    int64_t wanted = weft_min(weft_problem_items_to_fill(problem) /
                                  (shape->result_vectors * shape->items_per_output),
                              shape->term_vectors / shape->items_per_output / fewest_vectors);
    int64_t split_vectors =
        weft_round_up(weft_divide_up(shape->term_vectors, weft_clamp(wanted, 1, most_splits)),
                      (int64_t)shape->items_per_output * FEWEST_VECTORS);
    args->split_count = (unsigned)weft_divide_up(shape->term_vectors, split_vectors);
    args->split_terms = (unsigned)(split_vectors * lanes_of(shape, ORDER_TERMS));
    return args->split_count;
}

/* Tries to avoid split-K. Halving the item stride makes room in a work-group for twice the items
 * per output, but halves the runs that a wave reads. The change is kept only if it removes the
 * split while the runs are still 64 bytes long. */
static void try_to_avoid_split(const weft_problem *problem, tree_shape *shape) {
    const int fewest_run_bytes = 64;
    int vector_bytes = lanes_of(shape, ORDER_RESULTS) * weft_problem_element_bytes(problem, 1);
    tree_shape trial = *shape;
    tree_args unused;
    while (split_terms(problem, &trial, INT32_MAX, &unused) > 1) {
        if (trial.item_stride / 2 * vector_bytes < fewest_run_bytes)
            return;
        trial.item_stride /= 2;
        trial.items_per_output *= 2;
    }
    *shape = trial;
}

/* The scratch memory between the two launches. `split_bytes` is what one split of one result leaves
 * there. */
static size_t scratch_for(const tree_shape *shape, int64_t splits, int split_bytes) {
    return (size_t)(splits * shape->result_vectors * lanes_of(shape, ORDER_RESULTS) * split_bytes);
}

bool weft_tree_reduce(const weft_problem *problem, const weft_nest *nest, tree_args args,
                      weft_launch *launch) {
    tree_shape shape;
    if (!choose_shape(problem, nest, &args, moves_the_output, &shape))
        return false;
    try_to_avoid_split(problem, &shape);
    int64_t splits = split_terms(problem, &shape, launch->final_kernel ? INT32_MAX : 1, &args);
    /* One program serves with and without splits, so it takes scratch memory even if unused. */
    int bytes = weft_problem_has_wide_input(problem) ? WIDE_PARTIAL_BYTES : PARTIAL_BYTES;
    if (shares_terms(&shape, &args))
        launch->scratch_bytes = splits > 1 ? scratch_for(&shape, splits, bytes) : (size_t)bytes;
    if (splits > 1)
        launch->final_kernel->options = launch->options;
    if (!describe_launch(problem, &shape, "reduce/gpu_tree", args, splits, launch))
        return false;
    /* The final kernel's terms are the splits, so it has no use for more work-items than those. */
    shape.items_per_output = (int)weft_min(shape.items_per_output, power_of_two_within(splits));
    args.split_terms = 0;
    return splits == 1 ||
           describe_launch(problem, &shape, "reduce/gpu_tree", args, 1, launch->final_kernel);
}

bool weft_tree_normalize(const weft_problem *problem, const weft_nest *nest, tree_args args,
                         weft_launch *launch) {
    /* Each work-item of the final kernel adds up all the splits without compensation, and this many
     * additions stay within the error bound. */
    const int64_t most_splits = 48;
    tree_shape shape;
    if (weft_problem_element_bytes(problem, 0) > 4 ||
        !choose_shape(problem, nest, &args, counts_norm_groups, &shape))
        return false;
    int64_t splits = split_terms(problem, &shape, most_splits, &args);
    launch->scratch_bytes = splits > 1 ? scratch_for(&shape, splits, SUMMARY_BYTES) : 0;
    weft_text_add(&launch->options, " -DIN_TWO_STAGES=%d", splits > 1);
    weft_text_add(&launch->final_kernel->options, "%s -DIS_FINAL=1", launch->options.text);
    weft_text_add(&launch->options, " -DIS_FINAL=0");
    return describe_launch(problem, &shape, "norm/gpu_tree", args, splits, launch) &&
           (splits == 1 ||
            describe_launch(problem, &shape, "norm/gpu_tree", args, splits, launch->final_kernel));
}
