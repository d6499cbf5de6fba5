#include "ops/gemm/product.h"

#include <inttypes.h>

#include "base/integers.h"
#include "base/type.h"

weft_status weft_check_bias(const weft_call *call, int64_t outputs) {
    for (int input = 2; input < call->input_count; input++)
        if (!weft_shape_equal(&call->inputs[input].shape, &WEFT_SHAPE(outputs)))
            return WEFT_REFUSE("%s is %s, and must have one value for each of w's %" PRId64
                               " outputs",
                               input == 2 ? "bias" : "scales",
                               weft_shape_text(&call->inputs[input].shape).text, outputs);
    return WEFT_OK;
}

axis_args weft_axis_args(const weft_view *view, int axis) {
    bool is_blocked = axis == view->block_axis;
    /* An axis of one element counts as contiguous, whatever its stride. */
    return (axis_args){.stride = weft_view_steps(view, axis) > 1 ? (int)view->stride[axis] : 1,
                       .shift = is_blocked ? __builtin_ctz((unsigned)view->block) : 0};
}

void weft_product_place_operands(weft_product *product) {
    const weft_view *views = product->problem.views, *output = &views[OPERAND_OUTPUT];
    for (int operand = 0; operand < weft_problem_operands(&product->problem); operand++) {
        product->args.operands[operand].offset = (int)views[operand].offset;
        product->args.operands[operand].end = (int)weft_view_end(&views[operand]);
        product->args.operands[operand].zero_point =
            weft_problem_operand(&product->problem, operand)->quantization.zero_point;
    }
    product->args.padding_lanes = weft_view_padding_lanes(output);
}

bool weft_product_for_vectors(const weft_problem *problem, weft_product *product) {
    return weft_problem_suits_cpu_vectors(problem) &&
           weft_problem_element_bytes(problem, OPERAND_OUTPUT) <= 4 &&
           problem->call->op->product(problem, product);
}

static bool leaves_image(const sweep_args *sweep) {
    int64_t last = (int64_t)(sweep->output_size - 1) * sweep->stride +
                   (int64_t)(sweep->taps - 1) * sweep->dilation;
    return sweep->padding > 0 || last >= sweep->input_size;
}

bool weft_product_is_padded(const weft_product *product) {
    return product->is_transposed || leaves_image(&product->args.y) ||
           leaves_image(&product->args.x);
}

void weft_product_fold_groups(product_args *args) {
    args->multiplier = args->columns;
    args->columns *= args->groups;
    args->groups = 1;
}

int64_t weft_product_subproblems(const product_args *args) {
    int64_t subproblems = (int64_t)args->groups * args->y.phases * args->x.phases;
    for (int axis = 0; axis < MAX_BATCH_AXES && args->batch_size[axis]; axis++)
        subproblems *= args->batch_size[axis];
    return subproblems;
}

int64_t weft_product_rows(const product_args *args) {
    return args->images * weft_divide_up(args->y.output_size, args->y.phases) *
           weft_divide_up(args->x.output_size, args->x.phases);
}

int64_t weft_product_vectors(const product_args *args) {
    return weft_divide_up(args->columns, WEFT_LANES);
}

int64_t weft_product_depth(const product_args *args) {
    return args->channels * weft_divide_up(args->y.taps, args->y.tap_step) *
           weft_divide_up(args->x.taps, args->x.tap_step);
}

int64_t weft_product_bytes(const weft_problem *problem) {
    int64_t bytes = 0;
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        bytes += weft_problem_bytes(problem, operand);
    return bytes;
}

/* In turns of the arithmetic units. A term waits for its multiplications, for its loads, or for the
 * eight that must be under way to keep two units of four stages busy. */
static int64_t cost_of(weft_register_tile tile, int registers_per_vector, int64_t rows,
                       int64_t vectors) {
    int64_t multiplications = (int64_t)tile.rows * tile.vectors * registers_per_vector;
    int64_t loads = tile.rows + tile.vectors * registers_per_vector + 1;
    int64_t term = 4 * weft_max(weft_max(multiplications, loads), 8) + loads;
    return weft_divide_up(rows, tile.rows) * weft_divide_up(vectors, tile.vectors) * term;
}

weft_register_tile weft_register_tile_for(const weft_problem *problem, int64_t rows,
                                          int64_t vectors) {
    /* For 32 registers that hold a vector each, and for room for 8 vectors. */
    static const weft_register_tile wide[] = {{6, 4}, {7, 2}, {8, 1}, {4, 4}, {1, 4}, {0}};
    static const weft_register_tile narrow[] = {{6, 1}, {2, 2}, {1, 4}, {0}};
    bool is_wide = problem->device->vector_floats >= WEFT_LANES;
    const weft_register_tile *best = is_wide ? wide : narrow;
    int registers = is_wide ? 1 : 2;
    for (const weft_register_tile *tile = best + 1; tile->rows; tile++)
        if (cost_of(*tile, registers, rows, vectors) < cost_of(*best, registers, rows, vectors))
            best = tile;
    return (weft_register_tile){WEFT_KNOB(problem, "rows", best->rows, 1, 2, 4, 6, 7, 8),
                                WEFT_KNOB(problem, "vectors", best->vectors, 1, 2, 3, 4)};
}

/* How many of a vector's channels lie side by side, where each group's start a new vector. */
static int span_of(const weft_product *product, int operand) {
    const product_args *args = &product->args;
    const operand_args *axes = &args->operands[operand];
    axis_args axis = operand == OPERAND_WEIGHTS ? axes->image : axes->channel;
    int block = 1 << axis.shift;
    if (operand >= weft_problem_operands(&product->problem) ||
        (operand == OPERAND_X && args->multiplier > 1) ||
        (operand == OPERAND_OUTPUT && product->problem.is_scattered))
        return 1;
    if (block == 1)
        return axis.stride == 1 ? WEFT_LANES : 1;
    return args->groups == 1 || args->columns % block == 0 ? block : 1;
}

static void add_spans(const weft_product *product, unsigned as_vectors, weft_text *options) {
    weft_text_add(options, " -DWORD=uint -DTRANSPOSED=%d", product->is_transposed);
    for (int operand = 0; operand < PRODUCT_OPERANDS; operand++)
        weft_text_add(options, "%s%d", operand ? "," : " -DCHANNEL_SPANS=",
                      as_vectors >> operand & 1 ? span_of(product, operand) : 1);
}

void weft_product_add_options(weft_product *product, weft_register_tile tile, unsigned as_vectors,
                              weft_launch *launch) {
    bool is_packed = launch->packed.bytes > 0;
    const operand_args *output = &product->args.operands[OPERAND_OUTPUT];
    bool stores_blocks = output->channel.shift > 0 && span_of(product, OPERAND_OUTPUT) > 1;
    product->args.numbers = weft_problem_arithmetic(&product->problem, launch);
    as_vectors |= 1U << OPERAND_OUTPUT | 1U << OPERAND_BIAS | 1U << OPERAND_EXTRA |
                  (unsigned)!is_packed << OPERAND_WEIGHTS;
    add_spans(product, as_vectors, &launch->options);
    weft_text_add(&launch->options, " -DROWS=%d -DVECTORS=%d -DIS_PACKED=%d -DZEROES_PADDING=%d",
                  tile.rows, tile.vectors, is_packed,
                  product->args.padding_lanes > 0 && !stores_blocks);
}

static sweep_args taps_alone(sweep_args sweep, bool is_transposed) {
    sweep.input_size = sweep.output_size = 0;
    return is_transposed ? sweep : (sweep_args){.taps = sweep.taps, .phases = 1, .tap_step = 1};
}

product_args weft_product_weights_alone(const weft_product *product) {
    const product_args *whole = &product->args;
    product_args args = {.operands[OPERAND_WEIGHTS] = whole->operands[OPERAND_WEIGHTS],
                         .groups = whole->groups,
                         .channels = whole->channels,
                         .columns = whole->columns,
                         .y = taps_alone(whole->y, product->is_transposed),
                         .x = taps_alone(whole->x, product->is_transposed)};
    for (int axis = 0; axis < MAX_BATCH_AXES; axis++)
        args.batch_size[axis] = whole->batch_size[axis];
    return args;
}

void weft_product_set_pack_kernel(const weft_product *product, const char *kernel_name,
                                  int64_t items, int64_t bytes, weft_launch *launch) {
    const char *type =
        weft_type_of(weft_problem_operand(&product->problem, OPERAND_WEIGHTS)->type)->name;
    weft_launch *pack_kernel = launch->pack_kernel;
    weft_text_add(&pack_kernel->options,
                  " -DDOMAIN_FLOATING -DINPUT_COUNT=2 -DTHEN=op_copy -DVECTORS=1"
                  " -DTYPES=type_%s,type_%s,type_%s",
                  type, type, type);
    add_spans(product, 1U << OPERAND_WEIGHTS, &pack_kernel->options);
    product_args args = weft_product_weights_alone(product);
    weft_launch_set(pack_kernel, kernel_name, items, 1);
    WEFT_LAUNCH_SET_ARGS(pack_kernel, args);
    launch->packed.bytes = (size_t)bytes;
}

void weft_product_pack_if_constant(const weft_product *product, weft_launch *launch) {
    const weft_problem *problem = &product->problem;
    int64_t vectors =
        weft_product_subproblems(&product->args) * weft_product_vectors(&product->args);
    int64_t count = weft_multiply(vectors * WEFT_LANES, weft_product_depth(&product->args));
    int64_t bytes = weft_multiply(count, weft_problem_element_bytes(problem, OPERAND_WEIGHTS));
    if (problem->are_weights_constant && count <= WEFT_MAX_ELEMENTS &&
        bytes <= 2 * weft_product_bytes(problem))
        weft_product_set_pack_kernel(product, "gemm/cpu_pack_weights", vectors, bytes, launch);
}
