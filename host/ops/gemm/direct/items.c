/* A work-item of the `direct` variant takes consecutive rows, so that it streams through memory.
 * Each prepares its columns anew, so a small product has few of them. */
#include "ops/gemm/direct/items.h"

#include "base/integers.h"

/* A work-item should take a few microseconds. A sleeping core takes about ten to join in, so a
 * launch of under twice that gets a single work-item. */
enum { ITEMS_PER_UNIT = 8, FEWEST_ITEM_CYCLES = 12000, FEWEST_SHARED_CYCLES = 48000 };

int64_t weft_direct_cut_into_items(const weft_product *product, weft_direct_work work,
                                   item_args *items) {
    int64_t rows = weft_product_rows(&product->args),
            vectors = weft_product_vectors(&product->args);
    int64_t subproblems = weft_product_subproblems(&product->args);
    int64_t most = weft_problem_cpu_items(&product->problem, ITEMS_PER_UNIT);
    int64_t cycles = rows * work.row_cycles;
    int64_t wanted = cycles < FEWEST_SHARED_CYCLES
                         ? 1
                         : weft_min(cycles / FEWEST_ITEM_CYCLES, weft_divide_up(most, subproblems));
    /* A power of two divides evenly among the cores as PoCL deals it out, by halves. */
    while (wanted & (wanted - 1))
        wanted &= wanted - 1;
    int64_t across = weft_divide_up(vectors, MOST_ITEM_VECTORS);
    int64_t down = weft_min(weft_divide_up(wanted, across), weft_divide_up(rows, work.row_step));
    items->item_rows =
        (int)weft_min(weft_round_up(weft_divide_up(rows, down), work.row_step), rows);
    items->items_down = (int)weft_divide_up(rows, items->item_rows);
    across = weft_max(across, weft_min(wanted / items->items_down, vectors / work.fewest_vectors));
    items->item_vectors = (int)weft_divide_up(vectors, across);
    items->items_across = (int)weft_divide_up(vectors, items->item_vectors);
    return subproblems * items->items_down * items->items_across;
}
