/* Plans the `gemv` variant for processors, cl_kernels/gemm/linear/cpu_gemv.cl: decides how the
 * weights are read, and deals blocks of rows and panels of columns out to work-items. */
#include "ops/gemm/cpu.h"
#include "ops/gemm/linear/product.h"

/* A work-item's copy of x is on its stack, and has at most MOST_COPIED floats. Rows of up to
 * LEAST_ROOM terms share a program. */
enum { MOST_COPIED = 1 << 16, LEAST_ROOM = 1 << 12 };
enum { RUN_TERMS = 128, ITEMS_PER_UNIT = 32 };

/* With open sizes, M stands for its class. */
static int64_t typical_rows(const weft_product *product) {
    int64_t rows = weft_product_rows(&product->args);
    return weft_problem_is_open(&product->problem) ? weft_size_class(rows) : rows;
}

/* `tile` repays its copy of a chunk of weights from about 16 rows on. It needs none of packed
 * floats, and it has no norm and no gate. */
static bool is_faster_than_tile(const weft_product *product) {
    const weft_problem *problem = &product->problem;
    const weft_call *call = problem->call;
    if (weft_linear_is_fused(problem->call) &&
        (!weft_call_has_blocks(call) || weft_call_gate(call) || weft_call_normalizes(call)))
        return true;
    bool has_packed_floats = problem->are_weights_constant && !weft_call_has_blocks(call);
    return typical_rows(product) <= (has_packed_floats ? 1 : 16);
}

/* Has constant floats packed into the copy that `tile` reads, and says where they then lie. */
static void pack_floats(const weft_problem *problem, weft_product *product, weft_launch *launch) {
    weft_call call;
    weft_problem plain =
        weft_linear_is_fused(problem->call) ? weft_linear_as_plain(problem, &call) : *problem;
    weft_product whole;
    if (plain.call->op->product(&plain, &whole))
        weft_product_pack_if_constant(&whole, false, launch);
    if (launch->packed.bytes)
        product->args.operands[OPERAND_WEIGHTS] = weft_panel_args(product->args.channels);
}

/* Whether each vector of 16 outputs has whole and contiguous weights for each term. */
static bool has_contiguous_columns(const product_args *args) {
    const operand_args *weights = &args->operands[OPERAND_WEIGHTS];
    return weights->image.shift ? 1 << weights->image.shift == WEFT_LANES
                                : weights->image.stride == 1 && args->columns % WEFT_LANES == 0;
}

static int64_t cut_into_items(const weft_problem *problem, weft_register_tile tile,
                              product_tile_args *tiles) {
    const product_args *args = &tiles->product;
    int64_t panels =
        weft_divide_up(weft_product_vectors(args), tile.vectors / weft_linear_sides(problem->call));
    tiles->blocks = (int)weft_divide_up(weft_product_rows(args), tile.rows);
    int64_t blocks = weft_product_subproblems(args) * tiles->blocks;
    int64_t wanted = weft_divide_up(weft_problem_cpu_items(problem, ITEMS_PER_UNIT), blocks);
    tiles->item_panels = (int)weft_divide_up(panels, wanted);
    tiles->items_per_block = (int)weft_divide_up(panels, tiles->item_panels);
    return blocks * tiles->items_per_block;
}

/* Whether the kernel can compute the product, in whatever way its weights lie. All subproblems must
 * share the weights. A lane sums a sixteenth of a row's squares. */
static bool can_compute(const weft_product *product) {
    const weft_call *call = product->problem.call;
    const product_args *args = &product->args;
    return !call->sums_integers && args->channels <= MOST_COPIED - RUN_TERMS &&
           (call->op->has_weights || weft_product_subproblems(args) == 1) &&
           !weft_product_has_open_channels(product) && !weft_product_has_open_columns(product) &&
           (!weft_call_normalizes(call) || args->channels <= WEFT_LANES * LONGEST_RUN_OF_TERMS);
}

bool weft_linear_plan_cpu_gemv(const weft_problem *problem, weft_launch *launch) {
    const weft_call *call = problem->call;
    bool has_blocks = weft_call_has_blocks(call);
    weft_product product;
    if (!weft_product_for_cpu(problem, &product) || !can_compute(&product) ||
        (has_blocks && !weft_linear_suits_panels(problem)) ||
        (!problem->is_forced && !is_faster_than_tile(&product)))
        return false;
    product_args *args = &product.args;
    operand_args *weights = &args->operands[OPERAND_WEIGHTS];
    bool are_sides_apart = !weft_call_gate(call) || args->columns % WEFT_LANES == 0;
    if (!has_blocks && are_sides_apart)
        pack_floats(problem, &product, launch);
    bool takes_dots = !are_sides_apart || (!has_blocks && !has_contiguous_columns(args));
    if ((!has_blocks && weights->channel.shift) ||
        (takes_dots && (has_blocks || weights->channel.stride != 1 ||
                        args->channels > WEFT_LANES * LONGEST_RUN_OF_TERMS)))
        return false;

    int room = LEAST_ROOM;
    while (room < args->channels + RUN_TERMS)
        room *= 2;
    /* AVX-512 has registers for 16 sums and what they are made from, and AVX2 for 4. */
    int side = problem->device->vector_floats >= WEFT_LANES ? 4 : 2;
    weft_register_tile tile = {
        typical_rows(&product) == 1 ? 1 : (int)weft_min(side, MOST_COPIED / room), side};
    weft_product_add_cpu_options(&product, tile, 1U << OPERAND_X, launch);
    weft_linear_add_fusions(call, &args->numbers, &launch->options);
    if (has_blocks)
        *weights = weft_linear_use_panels(problem, launch);
    weft_text_add(&launch->options,
                  " -DBLOCK_ROWS=%d -DIS_PADDED=0 -DDEPTH_ROOM=%d -DRUN_TERMS=%d -DTAKES_DOTS=%d",
                  tile.rows, room, has_blocks ? weft_linear_run_terms(call, RUN_TERMS) : RUN_TERMS,
                  takes_dots);
    product_tile_args tiles = {*args};
    weft_launch_set(launch, "gemm/linear/cpu_gemv", cut_into_items(problem, tile, &tiles), 1);
    WEFT_LAUNCH_SET_ARGS(launch, tiles);
    return true;
}
