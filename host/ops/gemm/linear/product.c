/* Describes fused_linear and block_linear as products, and plans the kernel that packs weights by
 * blocks into panels, cl_kernels/gemm/linear/pack_panels.cl. */
#include "ops/gemm/linear/product.h"

#include "cl_kernels/gemm/linear/args.h"
#include "ops/core/blocks/format.h"
#include "ops/gemm/matmul_product.h"

/* An operand that has only the axis `channel`, as its last, and the axis `image` before it. */
static operand_args operand_of(const weft_view *view) {
    weft_view matrix = weft_view_raise_rank(view, 2);
    return (operand_args){(int)view->offset, (int)weft_view_end(view),
                          .image = weft_axis_args(&matrix, 0),
                          .channel = weft_axis_args(&matrix, 1)};
}

/* A vector of one element is repeated by a stride of 0. */
static operand_args vector_of(const weft_view *view) {
    operand_args vector = operand_of(view);
    if (weft_shape_count(&view->shape) == 1)
        vector.channel = (axis_args){0};
    return vector;
}

/* The rows are assigned to axes as for `linear`. The operands whose shapes differ from that op's
 * have stand-ins meanwhile. */
bool weft_linear_as_product(const weft_problem *problem, weft_product *product) {
    const weft_call *call = problem->call;
    const weft_view *views = problem->views;
    weft_shape matrix =
        WEFT_SHAPE(weft_shape_size_from_end(&call->output.shape, 1), weft_matmul_depth(call));
    bool has_gated_bias = weft_call_gate(call) && call->input_count >= OPERAND_BIAS;
    weft_problem plain = *problem;
    plain.views[OPERAND_WEIGHTS] = weft_view_dense(&matrix, WEFT_NCHW);
    if (has_gated_bias)
        plain.views[OPERAND_BIAS] = weft_view_dense(&WEFT_SCALAR, WEFT_NCHW);
    if (weft_call_normalizes(call))
        plain.views[OPERAND_EXTRA] = weft_view_dense(&WEFT_SCALAR, WEFT_NCHW);
    if (!weft_matmul_as_product(&plain, product))
        return false;
    operand_args *operands = product->args.operands;
    operands[OPERAND_WEIGHTS] = operand_of(&views[OPERAND_WEIGHTS]);
    if (has_gated_bias)
        operands[OPERAND_BIAS] = vector_of(&views[OPERAND_BIAS]);
    if (weft_call_normalizes(call))
        operands[OPERAND_EXTRA] = vector_of(&views[OPERAND_EXTRA]);
    return true;
}

weft_problem weft_linear_as_plain(const weft_problem *problem, weft_call *call) {
    const weft_call *fused = problem->call;
    weft_call_clear(call);
    weft_op_find("linear", &call->op);
    call->domain = WEFT_FLOATING;
    for (; call->input_count < OPERAND_WEIGHTS; call->input_count++)
        call->inputs[call->input_count] = fused->inputs[call->input_count];
    call->output = fused->output;
    call->output.shape.size[call->output.shape.rank - 1] *= weft_linear_sides(fused);
    weft_problem plain = *problem;
    plain.call = call;
    plain.views[OPERAND_OUTPUT] = weft_view_dense(&call->output.shape, WEFT_NCHW);
    return plain;
}

weft_problem weft_linear_broadcast(const weft_problem *problem) {
    const weft_call *call = problem->call;
    weft_problem broadcast = *problem;
    if (call->input_count == OPERAND_EXTRA && !weft_call_normalizes(call))
        broadcast.views[OPERAND_EXTRA] =
            weft_view_broadcast(&problem->views[OPERAND_EXTRA], &call->output.shape);
    return broadcast;
}

void weft_linear_add_fusions(const weft_call *call, numbers_args *numbers, weft_text *options) {
    if (weft_call_normalizes(call)) {
        weft_text_add(options, " -DNORMALIZES=1");
        numbers->parameters[0] =
            weft_number_arg((float)weft_arguments_list(&call->arguments, "eps")->values[0]);
    }
    if (weft_call_gate(call))
        weft_text_add(options, " -DGATE=op_%s", weft_gates[weft_call_gate(call)]);
}

static int64_t words_in_panels(const weft_view *weights) {
    return weft_round_up(weights->shape.size[0], PANEL_ROWS) * weights->shape.size[1];
}

bool weft_linear_suits_panels(const weft_problem *problem) {
    weft_block_format format = weft_block_format_of(&problem->call->arguments);
    return format.size % weft_block_fields_per_word(format) == 0 &&
           !weft_problem_is_image(problem, OPERAND_WEIGHTS) &&
           words_in_panels(&problem->views[OPERAND_WEIGHTS]) <= WEFT_MAX_ELEMENTS - (1 << 16) &&
           weft_matmul_depth(problem->call) < INT32_MAX / 2;
}

operand_args weft_panel_args(int64_t row_length) {
    return (operand_args){.image = {(int)(PANEL_ROWS * row_length), __builtin_ctz(PANEL_ROWS)},
                          .channel = {PANEL_ROWS}};
}

static bool lies_in_panels(const weft_problem *problem) {
    const weft_view *weights = &problem->views[OPERAND_WEIGHTS];
    return weights->block_axis == 0 && weights->block == PANEL_ROWS &&
           weights->stride[1] == PANEL_ROWS && weft_view_lies_in_runs(weights, 0, PANEL_ROWS) &&
           weft_problem_is_aligned(problem, OPERAND_WEIGHTS);
}

operand_args weft_linear_use_panels(const weft_problem *problem, weft_launch *launch) {
    const weft_view *weights = &problem->views[OPERAND_WEIGHTS];
    bool packs = !lies_in_panels(problem);
    weft_add_block_options(problem->call, &launch->options);
    weft_text_add(&launch->options, " -DTAKES_PANELS=%d", packs);
    if (!packs)
        return operand_of(weights);
    int64_t words = words_in_panels(weights);
    panels_args args = {operand_of(weights), weft_divisor_args(weights->shape.size[1]),
                        (int)weights->shape.size[0], (int)(words / PANEL_ROWS)};
    /* The group's size is no knob, so that every tuning of the product shares the packed copy. */
    int group_size = problem->largest_group >= 64 ? 64 : 1;
    weft_launch_set(launch->pack_kernel, "gemm/linear/pack_panels", args.lines, group_size);
    WEFT_LAUNCH_SET_ARGS(launch->pack_kernel, args);
    launch->packed.bytes = (size_t)words * sizeof(uint32_t);
    return weft_panel_args(weights->shape.size[1]);
}

int weft_linear_run_terms(const weft_call *call, int most) {
    weft_block_format format = weft_block_format_of(&call->arguments);
    int terms = most;
    while (format.size % terms != 0)
        terms -= weft_block_fields_per_word(format);
    return terms;
}
