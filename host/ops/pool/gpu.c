/* Plans the pools' `tree` variant, for GPUs. The pools have no GPU kernel of their own: this file
 * spells a pool as a loop nest (layouts/nest.h) that reduces over each window's taps, which are its
 * positions, and cl_kernels/reduce/gpu_tree.cl runs it. A side is the depth, the height or the
 * width. A large window whose neighbours overlap it takes two launches, one for each side. */
#include "base/integers.h"
#include "ops/gpu/tree.h"
#include "ops/pool/planners.h"
#include "ops/pool/windows.h"
#include "ops/reduce/planners.h"

static bool is_adaptive(const window_args *axis) {
    return axis->taps == 0;
}

/* Whether a loop nest alone can express the side: all windows have the same taps, a fixed stride
 * apart, and an average divides each by the full number of taps. */
static bool is_regular(const weft_problem *problem, const window_args *axis) {
    int64_t end = (int64_t)(axis->output_size - 1) * axis->stride - axis->padding + axis->taps;
    bool is_mean = problem->call->op->arithmetic == WEFT_MAKES_FRACTIONS;
    return !is_adaptive(axis) &&
           (!is_mean || (axis->counted_first <= -axis->padding && end <= axis->counted_end));
}

/* Loop k is the output's axis k, and a further loop for each side counts a window's taps. If the
 * windows are not regular, the nest has the longest window at the plane's corner for every output,
 * and add_windows() and the kernel move it. */
static weft_nest nest_of(const weft_problem *problem, const window_args *const *windows,
                         bool are_regular) {
    const weft_shape *shape = &problem->views[0].shape;
    int sides = weft_op_spatial_axes(problem->call->op);
    weft_nest nest = {.loop_count = shape->rank + sides};
    weft_index_map index_maps[] = {weft_index_map_identity(shape->rank),
                                   weft_index_map_identity(shape->rank)},
                   *input = &index_maps[1];
    for (int axis = 0; axis < shape->rank; axis++)
        nest.size[axis] = shape->size[axis];
    for (int side = weft_pool_first_side(problem->call); side < SIDES; side++) {
        int axis = shape->rank - SIDES + side, tap = axis + sides;
        nest.size[tap] = are_regular ? windows[side]->taps
                                     : weft_min(weft_pool_longest_window(windows[side]),
                                                windows[side]->input_size);
        input->axis[tap] = axis;
        input->step[tap] = windows[side]->dilation;
        input->step[axis] = are_regular ? windows[side]->stride : 0;
        input->start[axis] = are_regular ? -windows[side]->padding : 0;
    }
    weft_nest_place(&nest, problem->views, index_maps, 2);
    return nest;
}

/* For the irregular windows of a 2-D pool, adds the four affine indices (sums of loop indices times
 * steps) that enter_window() in cl_kernels/reduce/gpu_tree.cl needs, which must stay the nest's
 * last: the output's row and column, and a bounds check on each of the two tap loops. The input's
 * address also gets the approximate step from one window to the next, so that the iteration orders
 * follow its memory. The kernel corrects that step. */
static void add_windows(const weft_problem *problem, weft_nest *nest, tree_args *args) {
    const weft_view *input = &problem->views[1];
    const int sides = SIDES - ROWS;
    int row = input->shape.rank - sides;
    weft_gpu_unblock(problem, nest);
    for (int loop = row; loop < row + 2 * sides; loop++)
        weft_nest_add_affine(nest, loop < row + sides ? WEFT_AFFINE_POSITION : WEFT_AFFINE_FILL,
                             nest->size[loop])
            ->step[loop] = 1;
    args->row_stride = (int)input->stride[row];
    args->column_stride = (int)input->stride[row + 1];
    for (int side = 0; side < sides; side++) {
        window_args *axis = side == 0 ? &args->rows : &args->columns;
        axis->stride = is_adaptive(axis) ? (int)weft_max(axis->input_size / axis->output_size, 1)
                                         : axis->stride;
        nest->affines[1].step[row + side] = axis->stride * input->stride[row + side];
    }
}

/* Whether to fold the windows' rows in one launch and their columns in another. An output then has
 * the sum of the two sides' taps, and not their product, but what lies between the launches must be
 * written and read again, which is taken to cost 16 taps. */
static bool should_separate(const weft_problem *problem, const window_args *rows,
                            const window_args *columns) {
    int64_t together = (int64_t)rows->taps * columns->taps,
            apart = (int64_t)rows->taps * columns->stride + columns->taps + 16;
    return !problem->call->op->is_3d && together > 2 * apart &&
           weft_shape_count(&problem->views[1].shape) <= WEFT_MAX_ELEMENTS / 2 / TEXEL_LANES;
}

/* Plans one of those two launches, in which `operand` is the tensor between them, in scratch
 * memory. The other side's windows are single elements. */
static bool plan_side(const weft_problem *whole, const weft_description *between, int operand,
                      const window_args *windows, float terms, weft_launch *launch) {
    weft_call call;
    weft_call_copy_all_but_inputs(&call, whole->call);
    call.inputs[0] = whole->call->inputs[0];
    *(operand == 0 ? &call.output : &call.inputs[0]) = *between;
    if (operand == 0) {
        call.then = NULL;
        call.epilogue = NULL;
    }
    weft_problem problem = *whole;
    problem.call = &call;
    problem.views[operand] = weft_view_dense(&between->shape, between->layout);
    problem.images &= ~(1U << operand);
    problem.misaligned &= ~(1U << operand);
    problem.open.fixed_runs[operand] =
        !weft_problem_is_open(whole) ? 0
        : between->layout == WEFT_NHWC
            ? weft_common_divisor(whole->open.fixed_runs[1], between->shape.size[1])
            : problem.views[operand].block;
    const window_args single = {.taps = 1, .stride = 1, .dilation = 1};
    const window_args *sides[] = {&single, operand == 0 ? windows : &single,
                                  operand == 0 ? &single : windows};
    weft_nest nest = nest_of(&problem, sides, true);
    *launch = (weft_launch){.operations = (32.0 + 4.0 * windows->taps) *
                                          (double)weft_shape_count(&call.output.shape)};
    weft_text_add(&launch->options, " -DREDUCE_%s -DSCRATCH_OPERAND=%d -DUNUSED_KIND=%s",
                  weft_problem_function(whole), operand,
                  weft_problem_is_image(whole, operand) ? "image" : "buffer");
    return weft_tree_reduce(&problem, &nest, (tree_args){.nest.numbers.terms = terms}, launch);
}

/* Between the launches lie the sums or the largest values down each window's columns, in the
 * input's order of axes. */
static bool plan_separately(const weft_problem *problem, const tree_args *args,
                            weft_launch *launch) {
    const weft_view *input = &problem->views[1];
    weft_description between = problem->call->inputs[0];
    if (problem->call->op->arithmetic == WEFT_MAKES_FRACTIONS)
        between = (weft_description){WEFT_F32, between.shape};
    between.shape.size[between.shape.rank - 2] = args->rows.output_size;
    between.layout = between.shape.rank != 4 || weft_view_innermost_axis(input) != 1 ? WEFT_NCHW
                     : input->block > 1                                              ? WEFT_NCHW4C
                                                                                     : WEFT_NHWC;
    weft_launch first, *last = launch->final_kernel;
    if (!plan_side(problem, &between, 0, &args->rows, 1, &first) ||
        !plan_side(problem, &between, 1, &args->columns, args->nest.numbers.terms, last))
        return false;
    *launch = first;
    launch->final_kernel = last;
    launch->scratch_bytes = weft_dense_bytes(between.type, between.shape, between.layout);
    return true;
}

static bool plan_windows(const weft_problem *problem, weft_launch *launch) {
    const weft_view *input = &problem->views[1];
    int first = input->shape.rank - weft_op_spatial_axes(problem->call->op);
    if (input->block_axis >= first || problem->views[0].block_axis >= first ||
        !weft_problem_suits_gpu_vectors(problem))
        return false;
    tree_args args = {0};
    window_args planes;
    weft_pool_windows(problem, &planes, &args.rows, &args.columns, launch);
    args.nest.numbers.terms = (float)planes.taps * (float)args.rows.taps * (float)args.columns.taps;
    bool are_regular = is_regular(problem, &planes) && is_regular(problem, &args.rows) &&
                       is_regular(problem, &args.columns);
    if (are_regular && should_separate(problem, &args.rows, &args.columns))
        return plan_separately(problem, &args, launch);
    /* The kernel's arguments have no room for a third side's windows. */
    if (!are_regular && problem->call->op->is_3d)
        return false;
    weft_nest nest =
        nest_of(problem, (const window_args *[]){&planes, &args.rows, &args.columns}, are_regular);
    if (!are_regular) {
        add_windows(problem, &nest, &args);
        weft_text_add(&launch->options, " -DHAS_WINDOWS");
    }
    return weft_tree_reduce(problem, &nest, args, launch);
}

bool weft_pool_plan_tree(const weft_problem *problem, weft_launch *launch) {
    unsigned axes = weft_pool_reduced_axes(problem->call);
    return axes ? weft_reduce_plan_tree(problem, axes, launch) : plan_windows(problem, launch);
}
