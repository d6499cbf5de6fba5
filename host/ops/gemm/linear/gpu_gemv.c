/* Plans the `gemv` variant for GPUs, cl_kernels/gemm/linear/gpu_gemv.cl: the shape of its
 * work-groups, and how it reads the weights. */
#include "cl_kernels/gemm/linear/args.h"
#include "ops/core/general.h"
#include "ops/gemm/gpu.h"
#include "ops/gemm/linear/product.h"
#include "ops/gemm/matmul_product.h"
#include "ops/gpu/nest.h"

enum { MOST_ROWS = 8, LARGEST_GROUP = 128, BLOCK_RUN_TERMS = 32, FLOAT_RUN_TERMS = 8 };

/* Mesa 22 counts local memory twice, so a work-group takes at most half. */
static int group_size_for(const weft_problem *problem) {
    const size_t bytes_per_item = (VEC4 + 1) * sizeof(float);
    int size = (int)weft_min(weft_problem_group_size(problem), LARGEST_GROUP);
    while (size > 1 && 2 * bytes_per_item * (size_t)size > problem->device->local_bytes)
        size /= 2;
    return size;
}

/* The rows that a work-item sums. With open sizes, M stands for its class. */
static int item_rows_for(const weft_problem *problem, int64_t rows) {
    int64_t typical = weft_problem_is_open(problem) ? weft_size_class(rows) : rows;
    int most = (int)weft_clamp(problem->profile->sums_per_item / VEC4, 1, MOST_ROWS), count = 1;
    while (count < weft_min(typical, most))
        count *= 2;
    return count;
}

static int64_t groups_of(const gemv_args *args, int sides) {
    return args->row_groups.size *
           weft_divide_up(args->columns, (VEC4 << args->across_bits) / sides);
}

/* A work-group starts as wide as it can finish with a work-item for each column. It trades width
 * for layers until the device is full, or each layer has one run, or neighbours no longer read a
 * whole line of a panel. It goes on if a work-item's sum would be too long. */
static bool choose_width(const weft_problem *problem, int group_size, int run_terms,
                         gemv_args *args) {
    int sides = weft_linear_sides(problem->call);
    for (int across = group_size / VEC4; across >= sides; across /= 2) {
        int layers = group_size / across;
        args->across_bits = __builtin_ctz((unsigned)across);
        bool is_enough =
            groups_of(args, sides) * group_size >= weft_problem_items_to_fill(problem) ||
            layers * run_terms >= args->depth || across * VEC4 <= PANEL_ROWS * sides;
        if (is_enough && args->depth / layers <= LONGEST_RUN_OF_TERMS - run_terms)
            return true;
    }
    return false;
}

static bool has_terms_in_runs(const weft_problem *problem, int operand, int run_terms) {
    const weft_view *view = &problem->views[operand];
    return view->shape.rank > 0 && view->block_axis < 0 &&
           !weft_problem_is_image(problem, operand) && weft_problem_is_aligned(problem, operand) &&
           weft_view_lies_in_runs(view, view->shape.rank - 1, VEC4) &&
           weft_problem_keeps_runs(problem, operand, run_terms) &&
           weft_matmul_depth(problem->call) % run_terms == 0;
}

/* Has constant floats packed into the copy that `shared` reads for `linear`, whose rows are the
 * terms. Returns whether the vec4s of columns that the kernel then reads are runs. */
static bool use_floats(const weft_problem *problem, gemv_args *args, weft_launch *launch) {
    weft_call call;
    weft_problem plain = weft_linear_as_plain(problem, &call);
    weft_gpu_planner planner = {0};
    if (problem->are_weights_constant && weft_gpu_describe(&plain, WEFT_SHARED, &planner))
        weft_gpu_pack_if_it_pays(&plain, &planner, launch);
    if (launch->packed.bytes) {
        args->along_columns = (axis_args){1};
        args->along_terms = (axis_args){planner.terms.column_vec4s * VEC4};
        return true;
    }
    const weft_view *weights = &problem->views[OPERAND_WEIGHTS];
    args->weights_offset = (int)weights->offset;
    args->along_columns = weft_axis_args(weights, 0);
    args->along_terms = weft_axis_args(weights, 1);
    return !weft_problem_is_image(problem, OPERAND_WEIGHTS) &&
           weft_problem_is_aligned(problem, OPERAND_WEIGHTS) &&
           weft_view_lies_in_runs(weights, 0, VEC4) &&
           weft_problem_keeps_runs(problem, OPERAND_WEIGHTS, VEC4);
}

static bool use_blocks(const weft_problem *problem, gemv_args *args, weft_launch *launch) {
    operand_args panels = weft_linear_use_panels(problem, launch);
    args->weights_offset = panels.offset;
    args->along_columns = panels.image;
    return true;
}

/* The kernel stores single elements, so no texels and no padding lanes. */
static bool can_compute(const weft_problem *problem) {
    const weft_call *call = problem->call;
    int64_t columns = weft_shape_size_from_end(&call->output.shape, 1);
    return call->op->has_weights && !call->sums_integers &&
           weft_problem_suits_gpu_vectors(problem) &&
           (!weft_call_has_blocks(call) || weft_linear_suits_panels(problem)) &&
           (!weft_call_gate(call) || columns % VEC4 == 0) && columns < INT32_MAX / 2 &&
           weft_problem_element_bytes(problem, OPERAND_OUTPUT) <= 4 &&
           !weft_problem_is_image(problem, OPERAND_OUTPUT) &&
           weft_view_padding_lanes(&problem->views[OPERAND_OUTPUT]) == 0;
}

static gemv_args args_of(const weft_problem *problem, int rank) {
    weft_problem broadcast = weft_linear_broadcast(problem);
    weft_shape rows = problem->call->output.shape;
    gemv_args args = {.depth = (int)weft_matmul_depth(problem->call),
                      .columns = (int)rows.size[rows.rank - 1]};
    rows.size[rows.rank - 1] = 1;
    args.rows = (int)weft_shape_count(&rows);
    args.row_shape = weft_shape_args(&rows, rank);
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        args.views[operand] = weft_view_args(&broadcast.views[operand], rank);
    return args;
}

bool weft_linear_plan_gpu_gemv(const weft_problem *problem, weft_launch *launch) {
    /* `registers` has a plain `linear`, since it can also split K among work-groups. */
    if (!can_compute(problem) || (!weft_linear_is_fused(problem->call) && !problem->is_forced))
        return false;
    const weft_call *call = problem->call;
    bool has_blocks = weft_call_has_blocks(call);
    int rank = weft_general_rank(problem), group_size = group_size_for(problem);
    gemv_args args = args_of(problem, rank);
    int item_rows = item_rows_for(problem, args.rows);
    int run_terms = has_blocks       ? weft_linear_run_terms(call, BLOCK_RUN_TERMS)
                    : item_rows == 1 ? FLOAT_RUN_TERMS
                                     : VEC4;
    args.run_lines = run_terms * weft_block_format_of(&call->arguments).bits / 32;
    args.row_groups = weft_divisor_args(weft_divide_up(args.rows, item_rows));
    if (!choose_width(problem, group_size, run_terms, &args))
        return false;
    args.numbers = weft_problem_arithmetic(problem, launch);
    weft_linear_add_fusions(call, &args.numbers, &launch->options);
    int runs = (has_blocks ? use_blocks : use_floats)(problem, &args, launch) << OPERAND_WEIGHTS |
               has_terms_in_runs(problem, OPERAND_X, run_terms) << OPERAND_X;
    if (weft_call_normalizes(call))
        runs |= has_terms_in_runs(problem, OPERAND_EXTRA, run_terms) << OPERAND_EXTRA;
    weft_gpu_add_packed_kind(launch, &launch->options);
    weft_text_add(&launch->options, " -DRANK=%d -DROWS=%d -DRUN_TERMS=%d -DRUNS=%d -DIS_PACKED=%d",
                  rank, item_rows, run_terms, runs, launch->packed.bytes > 0);
    if (has_blocks)
        weft_text_add(&launch->options, " -DUNROLLS_RUNS=%d",
                      item_rows == 1 && problem->profile->sums_per_item >= BLOCK_RUN_TERMS);
    int64_t items = weft_multiply(groups_of(&args, weft_linear_sides(call)), group_size);
    weft_launch_set(launch, "gemm/linear/gpu_gemv", weft_min(items, INT32_MAX), group_size);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return items <= INT32_MAX;
}
