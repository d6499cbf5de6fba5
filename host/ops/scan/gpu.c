/* Plans the scans' `tree` variant for GPUs, cl_kernels/scan/gpu_tree.cl. How the work-items share
 * the lines is all in the arguments, so one program serves every size. */
#include "base/integers.h"
#include "ops/gpu/nest.h"
#include "ops/scan/lines.h"
#include "ops/scan/planners.h"

enum {
    /* The neighbouring work-items that should read neighbouring memory. */
    COALESCED_ITEMS = 16,
    /* Segments cost a second launch and a second read, which a shorter line does not repay. */
    FEWEST_ROUNDS_TO_SPLIT = 8,
    /* Each segment sums the totals of those before it, in at most this many turns. */
    MOST_SEGMENTS_PER_ITEM = 8,
};

/* The kernel keeps two partial results for each work-item in local memory. */
static int group_size(const weft_problem *problem) {
    int size = weft_problem_group_size(problem);
    while (size > 1 && 2 * (size_t)size * PARTIAL_BYTES > problem->device->local_bytes / 2)
        size /= 2;
    return size;
}

static bool has_vectors(const weft_scan *scan, int run) {
    const weft_problem *problem = &scan->problem;
    for (int operand = 0; operand < 2; operand++)
        if (!weft_view_lies_in_runs(&problem->views[operand], scan->axis, run) ||
            !weft_problem_keeps_runs(problem, operand, run) ||
            !weft_problem_is_aligned(problem, operand))
            return false;
    return true;
}

/* Gives a line more work-items while it has runs for them and the device is not full. */
static void share_lines(const weft_scan *scan, int group, int64_t runs, scan_tree_args *args) {
    int64_t lines = args->scan.general.order.count;
    int64_t fill = weft_problem_items_to_fill(&scan->problem);
    const weft_view *output = &scan->problem.views[0];
    bool are_runs_adjacent = output->block_axis < 0 && output->stride[scan->axis] == 1;
    int64_t items = 1, adjacent_lines = are_runs_adjacent ? 1 : weft_min(lines, COALESCED_ITEMS);
    while (2 * items * adjacent_lines <= group && items < runs &&
           (lines * items < fill || (are_runs_adjacent && items < COALESCED_ITEMS)))
        items *= 2;
    args->items = (unsigned)items;
    args->lines = (unsigned)(group / items);
    if (are_runs_adjacent)
        args->line_shift = (unsigned)__builtin_ctz(args->items);
    else
        args->item_shift = (unsigned)__builtin_ctz(args->lines);
}

/* Returns the number of segments. Each is a whole number of rounds. */
static int64_t split_lines(const weft_problem *problem, int run, scan_tree_args *args) {
    int64_t items = args->items, lines = args->scan.general.order.count;
    int64_t rounds = weft_divide_up(args->scan.steps, items * run);
    int64_t wanted = weft_clamp(weft_problem_items_to_fill(problem) / (lines * items), 1,
                                items * MOST_SEGMENTS_PER_ITEM);
    int64_t rounds_each = rounds < FEWEST_ROUNDS_TO_SPLIT ? rounds : weft_divide_up(rounds, wanted);
    int64_t segments = weft_divide_up(rounds, rounds_each);
    args->segment_steps = (unsigned)(rounds_each * items * run);
    args->segments = weft_divisor_args(segments);
    return segments;
}

bool weft_scan_plan_tree(const weft_problem *problem, weft_launch *launch) {
    if (!weft_problem_suits_gpu_nests(problem) || weft_problem_is_image(problem, 0))
        return false;
    weft_scan scan = weft_scan_of(problem);
    scan_tree_args args = {.scan = weft_scan_args(&scan, launch)};
    int group = group_size(problem), run = weft_problem_has_wide_input(problem) ? 2 : 4;
    share_lines(&scan, group, weft_divide_up(args.scan.steps, run), &args);
    int64_t segments = split_lines(problem, run, &args), lines = args.scan.general.order.count;
    /* One program serves with and without segments, so it takes scratch memory even if unused. */
    launch->scratch_bytes = (size_t)(segments > 1 ? lines * segments : 1) * PARTIAL_BYTES;
    launch->passes = segments > 1 ? 2 : 1;
    weft_text_add(&launch->options, " -DRUN=%d -DHAS_VECTORS=%d", run, has_vectors(&scan, run));
    weft_launch_set(launch, "scan/gpu_tree", weft_divide_up(lines, args.lines) * segments * group,
                    group);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
