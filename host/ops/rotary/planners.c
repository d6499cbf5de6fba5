/* Plans the variants of rotary_embedding: `general`, `rows` for processors, and `vector` for GPUs.
 * A row is the elements along x's last axis. */
#include "ops/rotary/planners.h"

#include "base/integers.h"
#include "layouts/transform.h"
#include "ops/core/general.h"

/* The problem with the views that rotary_args describes. */
static weft_problem line_up(const weft_problem *problem) {
    weft_problem lined = *problem;
    weft_shape shape = problem->views[ROTARY_X].shape;
    if (problem->call->input_count == ROTARY_POSITIONS) {
        weft_view *positions = &lined.views[ROTARY_POSITIONS];
        *positions = weft_view_insert_axis(positions, positions->shape.rank);
        *positions = weft_view_broadcast(positions, &shape);
        return lined;
    }
    shape.size[shape.rank - 1] = weft_rotary_table_columns(problem->call);
    for (int table = ROTARY_COS; table <= ROTARY_SIN; table++)
        lined.views[table] = weft_view_broadcast(&problem->views[table], &shape);
    return lined;
}

static rotary_args describe(const weft_problem *lined, general_args general, weft_launch *launch) {
    const weft_call *call = lined->call;
    int64_t width = weft_rotary_width(call);
    weft_text_add(&launch->options, " -DIS_INTERLEAVED=%d -DBY_ELEMENT=%d",
                  (int)weft_arguments_integer(&call->arguments, "interleaved"),
                  width == weft_rotary_table_columns(call));
    return (rotary_args){general, (int)width, (int)weft_shape_size_from_end(&call->output.shape, 1),
                         (int)call->inputs[ROTARY_COS - 1].shape.size[0]};
}

static bool plan_general(const weft_problem *problem, weft_launch *launch) {
    weft_problem lined = line_up(problem);
    rotary_args args =
        describe(&lined, weft_general_launch(&lined, "rotary/general", 1, launch), launch);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

/* The fast variants write no padding lanes, and no elements of 64 bits. */
static bool has_plain_output(const weft_problem *problem) {
    return weft_view_padding_lanes(&problem->views[ROTARY_OUTPUT]) == 0 &&
           weft_problem_element_bytes(problem, ROTARY_OUTPUT) <= 4;
}

/* The arguments of a variant that cuts each row into `parts`, and numbers those in the output's
 * memory order. */
static rotary_args describe_parts(const weft_problem *lined, int64_t parts, weft_launch *launch) {
    rotary_args args = describe(lined, weft_general_args(lined, launch), launch);
    weft_view order = lined->views[ROTARY_OUTPUT];
    order.shape.size[order.shape.rank - 1] = parts;
    order.block = 1;
    order.block_axis = -1;
    args.general.order = weft_order_args(&order, weft_general_rank(lined));
    return args;
}

static bool plan_rows(const weft_problem *problem, weft_launch *launch) {
    const int64_t fewest_elements = 4096; /* that make a work-item worth starting */
    if (!weft_problem_suits_cpu_tiles(problem) || !has_plain_output(problem))
        return false;
    weft_problem lined = line_up(problem);
    rotary_args args = describe_parts(&lined, 1, launch);
    int64_t rows = args.general.order.count;
    args.rows_per_item = (int)weft_max(weft_divide_up(rows, weft_problem_cpu_items(problem, 32)),
                                       fewest_elements / args.row_length);
    for (int operand = 0; operand < ROTARY_POSITIONS; operand++)
        args.end[operand] = (int)weft_view_end(&problem->views[operand]);
    weft_text_add(&launch->options, " -DWORD=uint");
    weft_launch_set(launch, "rotary/cpu_rows", weft_divide_up(rows, args.rows_per_item), 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

static bool has_rows_in_runs(const weft_problem *problem, int operand) {
    const weft_view *view = &problem->views[operand];
    return weft_view_lies_in_runs(view, view->shape.rank - 1, TEXEL_LANES) &&
           weft_problem_is_aligned(problem, operand) &&
           weft_problem_keeps_runs(problem, operand, TEXEL_LANES);
}

static bool plan_vector(const weft_problem *problem, weft_launch *launch) {
    const int64_t item_elements = (int64_t)2 * TEXEL_LANES;
    int64_t length = weft_shape_size_from_end(&problem->call->output.shape, 1);
    bool suits = !problem->profile->is_processor && has_plain_output(problem) &&
                 length % item_elements == 0 &&
                 weft_rotary_width(problem->call) % item_elements == 0;
    for (int operand = 0; operand < ROTARY_POSITIONS; operand++)
        suits &= has_rows_in_runs(problem, operand);
    if (!suits)
        return false;
    weft_problem lined = line_up(problem);
    rotary_args args = describe_parts(&lined, length / item_elements, launch);
    weft_launch_set(launch, "rotary/gpu_vector", args.general.order.count,
                    weft_problem_group_size(problem));
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

const weft_variant weft_rotary_variants[] = {
    {"general", plan_general}, {"rows", plan_rows}, {"vector", plan_vector}, {NULL}};
