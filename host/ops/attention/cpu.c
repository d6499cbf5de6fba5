/* Plans attention on a processor: `tile` for many queries, and `rows` for few. */
#include "base/attention.h"
#include "base/integers.h"
#include "ops/attention/planners.h"

enum { LANES = 16 };
/* A work-item keeps its queries and sums on the stack, which limits the features of a head. */
enum { MOST_FEATURES = 1024 };

/* Fills in the arguments and the options of cl_kernels/attention/cpu_lines.cl. */
static bool describe(const weft_problem *problem, attention_args *args, weft_launch *launch) {
    if (!weft_problem_suits_cpu_tiles(problem) || !weft_attention_has_work(problem))
        return false;
    *args = weft_attention_args(problem, launch);
    unsigned transposed = weft_attention_transposed(problem), contiguous = transposed;
    for (int operand = 0; operand < WEFT_MASK_OPERAND + weft_attention_has_mask(problem->call);
         operand++)
        contiguous |= (unsigned)weft_attention_is_contiguous(problem, operand, 1) << operand;
    weft_text_add(&launch->options,
                  " -DWORD=uint -DTRANSPOSED=%u -DCONTIGUOUS=%u -DDEPTH_ROOM=%d -DVALUE_ROOM=%d",
                  transposed, contiguous, (int)weft_round_up(args->depth, LANES),
                  (int)weft_round_up(args->value_depth, LANES));
    return weft_max(args->depth, args->value_depth) <= MOST_FEATURES;
}

/* Larger shares copy each key less often, and smaller ones keep all cores busy to the end. */
static int64_t vectors_per_share(const weft_problem *problem, const attention_args *args,
                                 int64_t tile_vectors, int64_t most_tiles) {
    int64_t vectors = weft_divide_up(args->rows, LANES), tiles = most_tiles;
    while (tiles > 1 && args->group_count * weft_divide_up(vectors, tiles * tile_vectors) <
                            weft_problem_cpu_items(problem, 8))
        tiles--;
    int64_t shares = weft_divide_up(vectors, tiles * tile_vectors);
    /* With too few shares even so, the register tiles get narrower. */
    shares = weft_max(shares, weft_divide_up(problem->device->compute_units, args->group_count));
    return weft_divide_up(vectors, shares);
}

bool weft_attention_plan_tile(const weft_problem *problem, weft_launch *launch) {
    attention_args args;
    if (!describe(problem, &args, launch) || !weft_attention_has_plain_output(problem) ||
        (weft_attention_has_few_rows(problem, &args) && !problem->is_forced))
        return false;
    /* The sums of a register tile take 24 of AVX-512's 32 registers, or 8 of AVX2's 16. Wide heads
     * get smaller shares and blocks, so that a work-item's arrays stay within about 256 KiB. */
    bool has_wide_registers = problem->device->vector_floats >= LANES;
    int features = (int)weft_round_up(weft_max(args.depth, args.value_depth), LANES);
    int tile_vectors = has_wide_registers && features <= 512 ? 3 : 1;
    int tiles = (int)weft_clamp(1024 / (features * tile_vectors), 1, 12 / tile_vectors);
    int key_block = features <= 128 ? 64 : features <= 256 ? 32 : 16;
    weft_text_add(&launch->options, " -DVECTORS=%d -DLINES=%d -DTILES=%d -DKEY_BLOCK=%d",
                  tile_vectors, has_wide_registers ? 8 : 4, tiles, key_block);
    int64_t rows = LANES * vectors_per_share(problem, &args, tile_vectors, tiles);
    weft_launch_set(launch, "attention/cpu_tile", weft_attention_cut(&args, rows, args.value_depth),
                    1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

bool weft_attention_plan_rows(const weft_problem *problem, weft_launch *launch) {
    const int most_rows = 8;
    attention_args args;
    if (!describe(problem, &args, launch))
        return false;
    /* A head group's rows stay together, and so read each key once, unless cores would be idle. */
    int64_t blocks = weft_max(weft_divide_up(args.rows, most_rows),
                              problem->device->compute_units / args.group_count);
    int64_t shares = weft_attention_cut(&args, weft_divide_up(args.rows, blocks), args.value_depth);
    shares = weft_attention_split_keys(problem, &args, shares, weft_problem_cpu_items(problem, 4),
                                       launch);
    weft_text_add(&launch->options, " -DMOST_ROWS=%d", most_rows);
    weft_launch_set(launch, "attention/cpu_rows", shares, 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return shares > 0;
}
