/* Chooses a CPU kernel's register tile by a count of instructions, writes the options of
 * cl_kernels/gemm/cpu_terms.cl, and plans the kernel that packs weights. A vector is 16 floats, and
 * a register tile is the rows by vectors of sums that the inner loop keeps in registers. */
#include "ops/gemm/cpu.h"

#include "base/integers.h"
#include "base/type.h"

bool weft_product_for_cpu(const weft_problem *problem, weft_product *product) {
    return weft_problem_suits_cpu_vectors(problem) &&
           weft_problem_element_bytes(problem, OPERAND_OUTPUT) <= 4 &&
           problem->call->op->product(problem, product);
}

int64_t weft_product_vectors(const product_args *args) {
    return weft_divide_up(args->columns, WEFT_LANES);
}

/* A tile's estimated time for one term of the whole output. Each term takes as long as the most of
 * its multiplications, its loads, and the 8 multiplications that must be in flight to keep two
 * units with four pipeline stages busy. That counts four times and the loads once more, so that
 * fewer loads break a tie. */
static int64_t cost_of(weft_register_tile tile, int registers_per_vector, int64_t rows,
                       int64_t vectors) {
    int64_t multiplications = (int64_t)tile.rows * tile.vectors * registers_per_vector;
    int64_t loads = tile.rows + tile.vectors * registers_per_vector + 1;
    int64_t term = 4 * weft_max(weft_max(multiplications, loads), 8) + loads;
    return weft_divide_up(rows, tile.rows) * weft_divide_up(vectors, tile.vectors) * term;
}

weft_register_tile weft_register_tile_for(const weft_product *product, int64_t rows) {
    const weft_problem *problem = &product->problem;
    int64_t vectors = weft_product_has_open_columns(product) ? WEFT_TYPICAL_SIZE / WEFT_LANES
                                                             : weft_product_vectors(&product->args);
    /* The candidates for 32 registers that each hold a vector (AVX-512), and for registers that
     * hold 8 vectors in all (AVX2). */
    static const weft_register_tile wide[] = {{6, 4}, {7, 2}, {8, 1}, {4, 4}, {1, 4}, {0}};
    static const weft_register_tile narrow[] = {{6, 1}, {2, 2}, {1, 4}, {0}};
    bool is_wide = problem->device->vector_floats >= WEFT_LANES;
    const weft_register_tile *best = is_wide ? wide : narrow;
    int registers = is_wide ? 1 : 2;
    for (const weft_register_tile *tile = best + 1; tile->rows; tile++)
        if (cost_of(*tile, registers, rows, vectors) < cost_of(*best, registers, rows, vectors))
            best = tile;
    /* Each WEFT_KNOB lists its default, and then the values that the tuner may try. */
    return (weft_register_tile){WEFT_KNOB(problem, "rows", best->rows, 1, 2, 4, 6, 7, 8),
                                WEFT_KNOB(problem, "vectors", best->vectors, 1, 2, 3, 4)};
}

/* An operand's entry in CHANNEL_SPANS: how many channels of a vector are contiguous. Each group
 * starts a new vector, so a block counts only if the groups start on blocks. */
static int span_of(const weft_product *product, int operand) {
    const product_args *args = &product->args;
    const operand_args *axes = &args->operands[operand];
    axis_args axis = operand == OPERAND_WEIGHTS ? axes->image : axes->channel;
    int block = 1 << axis.shift;
    if (operand >= weft_problem_operands(&product->problem) ||
        (operand == OPERAND_OUTPUT && product->problem.is_scattered))
        return 1;
    if (block == 1)
        return axis.stride == 1 ? WEFT_LANES : 1;
    return args->groups == 1 || args->columns % block == 0 ? block : 1;
}

/* Adds CHANNEL_SPANS and the other options that a packing kernel needs too. An operand without a
 * bit in `as_vectors` gets a span of 1, so that one program serves all its layouts. */
static void add_spans(const weft_product *product, unsigned as_vectors, weft_text *options) {
    weft_text_add(options, " -DWORD=uint");
    weft_product_add_axis_options(product, product->is_transposed, options);
    for (int operand = 0; operand < PRODUCT_OPERANDS; operand++)
        weft_text_add(options, "%s%d", operand ? "," : " -DCHANNEL_SPANS=",
                      as_vectors >> operand & 1 ? span_of(product, operand) : 1);
}

void weft_product_add_cpu_options(weft_product *product, weft_register_tile tile,
                                  unsigned as_vectors, weft_launch *launch) {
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

void weft_product_set_cpu_pack_kernel(const weft_product *product, const char *kernel_name,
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

bool weft_product_pack(const weft_product *product, bool in_quads, weft_launch *launch) {
    const weft_problem *problem = &product->problem;
    int64_t vectors =
        weft_product_subproblems(&product->args) * weft_product_vectors(&product->args);
    int64_t depth = weft_round_up(weft_product_depth(&product->args), in_quads ? 4 : 1);
    int64_t count = weft_multiply(vectors * WEFT_LANES, depth);
    int64_t bytes = weft_multiply(count, weft_problem_element_bytes(problem, OPERAND_WEIGHTS));
    if (count > WEFT_MAX_ELEMENTS || bytes > 2 * weft_product_bytes(problem))
        return false;
    weft_product_set_cpu_pack_kernel(
        product, in_quads ? "gemm/quantized/cpu_pack_weights" : "gemm/cpu_pack_weights", vectors,
        bytes, launch);
    return true;
}

void weft_product_pack_if_constant(const weft_product *product, bool in_quads,
                                   weft_launch *launch) {
    if (product->problem.are_weights_constant)
        weft_product_pack(product, in_quads, launch);
}

/* Whether the device is this process's own processor under PoCL, and that has AVX-512 VNNI. OpenCL
 * has no way to ask, and a proof would crash where the instruction is missing. */
static bool has_vnni(const weft_device *device) {
#if defined(__x86_64__) && defined(__GNUC__)
    return device->type & CL_DEVICE_TYPE_CPU && weft_device_mentions(device, "pocl") &&
           !weft_device_mentions(device, "remote") && __builtin_cpu_supports("avx512vnni");
#else
    (void)device;
    return false;
#endif
}

void weft_product_use_vnni(const weft_product *product, weft_launch *launch) {
    const weft_problem *problem = &product->problem;
    if (problem->call->sums_integers && has_vnni(problem->device) &&
        WEFT_KNOB(problem, "vnni", 1, 0, 1))
        weft_text_add(&launch->options, " -DHAS_VNNI");
}
