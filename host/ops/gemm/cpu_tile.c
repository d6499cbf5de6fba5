/* Plans the `tile` variant, cl_kernels/gemm/cpu_tile.cl: cuts M into blocks of rows and N into
 * panels, each as wide as the register tile, and deals them out to work-items. */
#include "base/integers.h"
#include "ops/gemm/cpu.h"
#include "ops/gemm/linear/product.h"
#include "ops/gemm/variants.h"

/* A block's rows reuse each chunk of weights while it is in the L1 cache. To make more work-items,
 * blocks may shrink to half of BLOCK_ROWS, or to FEWEST_PACKED_ROWS if the weights are packed and
 * so cheaper to read. */
enum { BLOCK_ROWS = 192, FEWEST_PACKED_ROWS = 48 };
/* With fewer work-items for each core, PoCL deals a launch out in a few large, uneven batches. */
enum { ITEMS_PER_UNIT = 32 };

/* Returns the number of work-items. To get enough of them it divides N before M, since smaller
 * blocks would read the weights more often. */
static int64_t cut_into_items(const weft_problem *problem, weft_register_tile tile, bool is_packed,
                              product_tile_args *tiles) {
    const product_args *args = &tiles->product;
    int64_t rows = weft_product_rows(args), subproblems = weft_product_subproblems(args);
    int64_t panels = weft_divide_up(weft_product_vectors(args), tile.vectors);
    /* The work-items that each subproblem should have. */
    int64_t wanted = weft_divide_up(weft_problem_cpu_items(problem, ITEMS_PER_UNIT), subproblems);
    int64_t most_blocks = rows / (is_packed ? FEWEST_PACKED_ROWS : BLOCK_ROWS / 2);
    int64_t blocks = weft_max(weft_divide_up(rows, BLOCK_ROWS - BLOCK_ROWS % tile.rows),
                              weft_min(weft_divide_up(wanted, panels), most_blocks));
    tiles->block_rows = (int)weft_round_up(weft_divide_up(rows, blocks), tile.rows);
    tiles->blocks = (int)weft_divide_up(rows, tiles->block_rows);
    tiles->item_panels = (int)weft_clamp(panels * tiles->blocks / wanted, 1, panels);
    tiles->items_per_block = (int)weft_divide_up(panels, tiles->item_panels);
    /* This evens out the panels among that many work-items. */
    tiles->item_panels = (int)weft_divide_up(panels, tiles->items_per_block);
    return subproblems * tiles->blocks * tiles->items_per_block;
}

/* The M that the register tile is chosen for. */
static int64_t typical_rows(const weft_product *product) {
    int64_t rows = weft_product_rows(&product->args);
    if (product->problem.open.typical_pixels)
        return product->problem.open.typical_pixels;
    return weft_problem_is_open(&product->problem) && rows > 1 ? WEFT_TYPICAL_SIZE : rows;
}

/* A narrow tile has so few multiplications for each term that finding the term's inputs takes as
 * long. Where they are contiguous, the kernel finds them for four terms at once. Only constant
 * weights show that K is the same in every run, so that no other size needs another program. */
static int term_run(const weft_product *product, weft_register_tile tile,
                    const weft_launch *launch) {
    axis_args channel = product->args.operands[OPERAND_X].channel;
    bool are_contiguous = channel.shift ? channel.shift >= 2 : channel.stride == 1;
    bool is_worth_it =
        tile.vectors <= 2 && launch->packed.bytes && !product->problem.call->sums_integers;
    return is_worth_it && are_contiguous && product->args.channels % 4 == 0 ? 4 : 1;
}

bool weft_gemm_plan_tile(const weft_problem *problem, weft_launch *launch) {
    weft_product product;
    if (!weft_product_for_cpu(problem, &product))
        return false;
    const product_args *args = &product.args;
    weft_register_tile tile = weft_register_tile_for(&product, typical_rows(&product));
    bool has_blocks = weft_call_has_blocks(problem->call);
    if (!has_blocks)
        weft_product_pack_if_constant(&product, problem->call->sums_integers, launch);
    weft_product_add_cpu_options(&product, tile, 0, launch);
    if (has_blocks)
        product.args.operands[OPERAND_WEIGHTS] = weft_linear_use_panels(problem, launch);
    weft_text_add(&launch->options, " -DBLOCK_ROWS=%d -DIS_PADDED=%d -DTERM_RUN=%d", BLOCK_ROWS,
                  weft_product_is_padded(&product), term_run(&product, tile, launch));
    weft_product_use_vnni(&product, launch);
    product_tile_args tiles = {*args};
    weft_launch_set(launch, "gemm/cpu_tile",
                    cut_into_items(problem, tile, launch->packed.bytes > 0, &tiles), 1);
    WEFT_LAUNCH_SET_ARGS(launch, tiles);
    return true;
}
