/* Searches all tilings that fit the device for the one with the fewest estimated cycles(). A
 * work-group has `down` by `across` work-items, each summing `rows` by `vec4s` vectors of four
 * columns. K may be divided among `layers` of such work-items in one work-group, and among `splits`
 * work-groups. */
#include "ops/gemm/gpu_tiling.h"

#include <math.h>
#include <stdlib.h>

#include "base/integers.h"
#include "ops/gemm/product.h"

/* Rough costs in instructions of one work-item: a load from local memory, a load that hits a cache,
 * and a fetch of a vec4 from global memory with its address arithmetic. */
enum { LOCAL_LOAD = 4, CACHED_LOAD = 8, FETCH = 40 };
/* The same for finding a work-item's outputs, and for finishing and storing a vec4 of them. */
enum { START = 200, FINISH = 60 };
/* Rough costs in cycles. */
enum { MEMORY_LATENCY = 600, LAUNCH = 6000, BARRIER = 200 };
/* The limits of split-K. */
enum { MOST_SPLITS = 64, MOST_SPLIT_VEC4S = 1 << 16 };
/* A GPU has about this many lanes for each byte that its memory moves in a cycle. */
enum { LANES_PER_BYTE = 8 };
/* A layer is at least 4 work-items across, so that together they read 64 bytes of weights or
 * more. */
enum { MOST_LAYERS = 64, FEWEST_ACROSS_IN_LAYERS = 4 };

/* More taps than this, and the inputs that they read, would not fit a work-item's registers. */
enum { MOST_UNROLLED_TAPS = 7 };

bool weft_gpu_tiling_has_long_sums(const weft_gpu_product *gemm, const weft_gpu_tiling *tiling) {
    return !gemm->is_exact && gemm->kernel != WEFT_SLICES && !tiling->sums_by_steps &&
           tiling->split_vec4s * VEC4 > LONGEST_RUN_OF_TERMS;
}

int64_t weft_gpu_cores(const weft_problem *problem) {
    return weft_divide_up(problem->device->compute_units,
                          weft_max(problem->profile->units_per_group, 1));
}

/* The outputs in a line of the largest phase. */
static int64_t width_of(const weft_gpu_product *gemm) {
    return weft_divide_up(gemm->line.output_size, gemm->line.phases);
}

/* The inputs that a depthwise strip loads for one line of its window. */
static int inputs_of(weft_gpu_strips strips, int rows) {
    return (rows - 1) * strips.shift + strips.taps;
}

weft_gpu_strips weft_gpu_strips_of(const weft_gpu_product *gemm, const weft_gpu_tiling *tiling) {
    const conv_axis_args *line = &gemm->line;
    int rows = gemm->kernel == WEFT_SHARED ? 1 : tiling->rows;
    weft_gpu_strips apart = {weft_divide_up(width_of(gemm), rows), 1, 1, 1};
    if (gemm->kernel != WEFT_SLICES)
        return apart;
    apart.taps = apart.shift =
        (int)weft_divide_up(line->taps, weft_divide_up(line->taps, MOST_UNROLLED_TAPS));
    /* Outputs share inputs if the distance between their windows is a multiple of the dilation. */
    int64_t common = weft_common_divisor(line->stride, line->dilation),
            spacing = weft_max(line->dilation / common, 1);
    weft_gpu_strips sharing = {weft_divide_up(width_of(gemm), rows * spacing) * spacing,
                               (int)spacing, apart.taps,
                               (int)weft_min(line->stride / common, apart.taps)};
    return sharing.count * inputs_of(sharing, rows) < apart.count * inputs_of(apart, rows) ? sharing
                                                                                           : apart;
}

int64_t weft_gpu_strip_count(const weft_gpu_product *gemm, const weft_gpu_tiling *tiling) {
    return gemm->rows / width_of(gemm) * weft_gpu_strips_of(gemm, tiling).count;
}

int64_t weft_gpu_tiles_down(const weft_gpu_product *gemm, const weft_gpu_tiling *tiling) {
    int strips_per_item = gemm->kernel == WEFT_SHARED ? tiling->rows : 1;
    return weft_divide_up(weft_gpu_strip_count(gemm, tiling),
                          (int64_t)tiling->down * strips_per_item);
}

int64_t weft_gpu_tiles_across(const weft_gpu_product *gemm, const weft_gpu_tiling *tiling) {
    return weft_divide_up(gemm->column_vec4s, (int64_t)tiling->across * tiling->vec4s);
}

/* The vec4s of x and the weights that one layer of a work-group reads for one vec4 of K. */
static int vec4s_fetched(const weft_gpu_product *gemm, const weft_gpu_tiling *tiling) {
    int rows = tiling->rows * tiling->down, vec4s = tiling->vec4s * tiling->across;
    return gemm->kernel == WEFT_SLICES ? rows * vec4s : rows + VEC4 * vec4s;
}

/* The vec4s of the next step that a work-item of `shared` holds in registers, besides its sums. */
static int64_t vec4s_in_flight(const weft_gpu_tiling *tiling) {
    return weft_divide_up((int64_t)STEP_VEC4S * tiling->rows, tiling->across) +
           weft_divide_up((int64_t)STEP_VEC4S * VEC4 * tiling->vec4s, tiling->down);
}

static int group_size_of(const weft_gpu_tiling *tiling) {
    return tiling->down * tiling->across * tiling->layers;
}

/* Layers add their sums up through local memory. Each is at its own place in K, which takes the
 * registers that a second vec4 of columns would need. */
static bool can_merge_layers(const weft_problem *problem, const weft_gpu_tiling *tiling) {
    size_t local_vec4s = (size_t)group_size_of(tiling) * (size_t)(tiling->rows * tiling->vec4s);
    return tiling->vec4s == 1 && tiling->across >= FEWEST_ACROSS_IN_LAYERS &&
           local_vec4s * sizeof(cl_float4) <= problem->device->local_bytes;
}

/* Whether the kernel can run this tiling within the device's registers and local memory. */
static bool fits(const weft_problem *problem, const weft_gpu_product *gemm,
                 const weft_gpu_tiling *tiling) {
    /* A long sum takes a second set of accumulators. */
    int sums =
        tiling->rows * tiling->vec4s * VEC4 * (1 + weft_gpu_tiling_has_long_sums(gemm, tiling));
    size_t local_vec4s = (size_t)vec4s_fetched(gemm, tiling) * (STEP_VEC4S + 1);
    if (sums > problem->profile->sums_per_item || tiling->split_vec4s > MOST_SPLIT_VEC4S ||
        tiling->across < gemm->fewest_across ||
        (tiling->layers > 1 && !can_merge_layers(problem, tiling)))
        return false;
    /* A split's sum must fit 32 bits, and a quantized term is at most 255 * 255. */
    if (gemm->has_wide_sums &&
        tiling->split_vec4s * tiling->layers * VEC4 > INT32_MAX / (255 * 255))
        return false;
    if (gemm->kernel == WEFT_SLICES)
        return tiling->vec4s == 1 && tiling->rows <= 4;
    /* Local memory must hold a second work-group too, and registers the next step's fetches. */
    if (gemm->kernel == WEFT_SHARED)
        return local_vec4s * sizeof(cl_float4) <= problem->device->local_bytes / 2 &&
               vec4s_in_flight(tiling) <= weft_max(4, tiling->rows * tiling->vec4s / 2);
    return tiling->rows <= 4;
}

/* The instructions of one work-item for one step: a vec4 of K, or a line of a depthwise window. */
static double instructions(const weft_gpu_product *gemm, const weft_gpu_tiling *tiling) {
    int sums = tiling->rows * tiling->vec4s * VEC4, loads = tiling->rows + VEC4 * tiling->vec4s;
    /* What the work-group needs from beyond the first cache, shared out among its work-items. */
    double fetched = (double)vec4s_fetched(gemm, tiling) * tiling->layers / group_size_of(tiling);
    if (gemm->kernel == WEFT_SLICES) {
        weft_gpu_strips strips = weft_gpu_strips_of(gemm, tiling);
        return sums * strips.taps + (inputs_of(strips, tiling->rows) + strips.taps) * CACHED_LOAD +
               fetched * FETCH;
    }
    return sums * VEC4 + loads * (gemm->kernel == WEFT_SHARED ? LOCAL_LOAD : CACHED_LOAD) +
           fetched * FETCH;
}

/* The steps of one work-item. */
static double steps_of(const weft_gpu_product *gemm, const weft_gpu_tiling *tiling) {
    if (gemm->kernel == WEFT_SLICES)
        return (double)gemm->term_vec4s / weft_gpu_strips_of(gemm, tiling).taps;
    return (double)tiling->split_vec4s;
}

/* The estimated time. A core is the compute units that run a work-group. It is busy with the
 * instructions of its share of the work-groups. It also waits for memory at each step of K, once
 * for each batch of work-groups that are resident together. The two times partly overlap, hence
 * hypot(). A core is taken to hold 16 work-items for each of its lanes, and fewer as their sums
 * take more registers. */
static double cycles(const weft_problem *problem, const weft_gpu_product *gemm,
                     const weft_gpu_tiling *tiling) {
    double units = problem->device->compute_units;
    double cores = (double)weft_gpu_cores(problem);
    double items = problem->profile->items_per_unit * units / cores, lanes = items / 16;
    int vec4_sums = tiling->rows * tiling->vec4s, group_size = group_size_of(tiling);
    double groups = (double)gemm->subproblems * (double)tiling->splits *
                    (double)weft_gpu_tiles_down(gemm, tiling) *
                    (double)weft_gpu_tiles_across(gemm, tiling);
    double groups_per_core = ceil(groups / cores), steps = steps_of(gemm, tiling);
    double batches = ceil(groups_per_core / fmax(items / (2 + vec4_sums / 4.0) / group_size, 1));
    /* Memory is waited for once in this many steps. A work-item with at most 2 vec4s of sums loads
     * several at once: see K_UNROLL in cl_kernels/gemm/gpu_registers.cl. */
    double steps_per_wait =
        gemm->kernel == WEFT_SHARED || (gemm->kernel == WEFT_REGISTERS && vec4_sums <= 2)
            ? STEP_VEC4S
            : 1;
    double per_item = steps * instructions(gemm, tiling) + START + vec4_sums * FINISH;
    double busy = groups_per_core * group_size * per_item / lanes;
    double waiting = batches * ceil(steps / steps_per_wait) * MEMORY_LATENCY;
    if (tiling->layers > 1)
        waiting += batches * (BARRIER + (double)tiling->layers * vec4_sums * CACHED_LOAD);
    /* Each partial sum is written once and read once. */
    double split_bytes = 2.0 * sizeof(cl_float4) * (double)gemm->subproblems * (double)gemm->rows *
                         (double)gemm->column_vec4s;
    /* The final kernel's loop over the splits is unrolled 8 times, so 8 loads wait together. */
    double final_kernel =
        LAUNCH + (double)tiling->splits *
                     (split_bytes * LANES_PER_BYTE / (cores * lanes) + MEMORY_LATENCY / 8.0);
    return hypot(busy, waiting) + (tiling->splits > 1 || gemm->has_final_kernel ? final_kernel : 0);
}

/* The partial sums' scratch memory stays under the operands' size, or 16 MiB if that is more. */
int64_t weft_gpu_most_splits(const weft_problem *problem, const weft_gpu_product *gemm) {
    const int64_t small_floats = 4 << 20;
    /* A short K has no splits, so an open one would need both programs. */
    if (gemm->kernel == WEFT_SLICES || gemm->has_open_depth)
        return 1;
    int64_t floats =
        weft_clamp(gemm->is_typical ? 0 : weft_product_bytes(problem) / (int64_t)sizeof(float),
                   small_floats, INT32_MAX);
    /* A class's sizes are up to 8 times the typical one. */
    floats /= gemm->is_typical && gemm->rows > 1 ? 8 : 1;
    int64_t sums =
        weft_multiply(weft_multiply(gemm->subproblems, gemm->rows), gemm->column_vec4s * VEC4);
    return weft_clamp(floats / sums, 1, MOST_SPLITS);
}

/* Divides K into at most `splits` splits, with a whole number of steps for each layer. */
static void split_k(const weft_gpu_product *gemm, int64_t splits, weft_gpu_tiling *tiling) {
    tiling->split_vec4s =
        weft_round_up(weft_divide_up(gemm->term_vec4s, splits * tiling->layers), STEP_VEC4S);
    tiling->splits = weft_divide_up(gemm->term_vec4s, tiling->split_vec4s * tiling->layers);
}

/* A tiling that fits, with its cycles(). The best so far has 0 rows until one has been found. */
typedef struct {
    weft_gpu_tiling tiling;
    double cycles;
} candidate;

/* The estimates are rough, and each shape of a work-item's outputs is a program that the user waits
 * for. So a tiling that needs another program than the best so far must save a tenth of the time,
 * unless it spares the final kernel. */
static bool is_better(const candidate *challenger, const candidate *leader) {
    const weft_gpu_tiling *tiling = &challenger->tiling, *best = &leader->tiling;
    bool shares_program = tiling->rows == best->rows && tiling->vec4s == best->vec4s &&
                          (tiling->layers > 1) == (best->layers > 1) &&
                          (tiling->splits == 1 || best->splits > 1);
    bool spares_launch = tiling->splits == 1 && best->splits > 1;
    return LAUNCH + challenger->cycles <
           (LAUNCH + leader->cycles) * (shares_program || spares_launch ? 1 : 0.9);
}

/* Tries a tile with a range of splits of K, and updates `best` whenever one is faster. */
static void try_splits(const weft_problem *problem, const weft_gpu_product *gemm,
                       weft_gpu_tiling tiling, candidate *best) {
    /* The number of splits grows by about a third each time. */
    for (int64_t splits = 1; splits <= weft_gpu_most_splits(problem, gemm);
         splits += (splits + 2) / 3) {
        split_k(gemm, splits, &tiling);
        if (!fits(problem, gemm, &tiling))
            continue;
        candidate next = {tiling, cycles(problem, gemm, &tiling)};
        if (!best->tiling.rows || is_better(&next, best))
            *best = next;
    }
}

/* Tries each size and shape of a work-group, for one shape of a work-item's outputs. Only `shared`
 * has a choice of sizes. The other kernels keep to one, so that all their shapes share a program.
 */
static void try_groups(const weft_problem *problem, const weft_gpu_product *gemm,
                       weft_gpu_tiling tiling, candidate *best) {
    int largest = weft_problem_group_size(problem);
    int64_t smallest =
        gemm->kernel == WEFT_SHARED ? weft_min(largest, weft_max(largest / 4, 64)) : largest;
    for (int group = largest; group >= smallest; group /= 2) {
        for (tiling.across = 1; tiling.across * tiling.layers <= group; tiling.across *= 2) {
            tiling.down = group / tiling.layers / tiling.across;
            try_splits(problem, gemm, tiling, best);
        }
    }
}

/* Tries each shape of a work-item's outputs. With fewer than four rows, loads outnumber the
 * multiply-adds of a vec4, and dividing K is the better way to fill a device. So those shapes are
 * only for lines that are as short, and for a device that nothing larger fits. */
static void try_shapes(const weft_problem *problem, const weft_gpu_product *gemm, int layers,
                       candidate *best) {
    /* Each is {rows, vec4s}. `shared` holds four terms of all its columns at a time, so 8 by 1
     * takes it fewer registers than 4 by 2, for the same loads. */
    static const weft_gpu_tiling items[] = {{8, 2}, {8, 1}, {4, 2}, {4, 1}, {2, 1}, {1, 1}};
    int64_t line = gemm->kernel == WEFT_SHARED ? gemm->rows : width_of(gemm);
    for (const weft_gpu_tiling *item = items; item < items + WEFT_LENGTH(items); item++)
        if (item->rows < 2 * line &&
            (item->rows >= 4 || !best->tiling.rows || item->rows == best->tiling.rows))
            try_groups(problem, gemm, (weft_gpu_tiling){item->rows, item->vec4s, .layers = layers},
                       best);
}

/* Lets the tuner override the tiling. Returns false if the result does not fit. Each WEFT_KNOB
 * lists its default, and then the values that the tuner may try. */
static bool apply_knobs(const weft_problem *problem, const weft_gpu_product *gemm,
                        weft_gpu_tiling *tiling) {
    tiling->rows = WEFT_KNOB(problem, "rows", tiling->rows, 1, 2, 4, 8);
    if (gemm->kernel != WEFT_SLICES)
        tiling->vec4s = WEFT_KNOB(problem, "quads", tiling->vec4s, 1, 2);
    tiling->down = WEFT_KNOB(problem, "down", tiling->down, 1, 2, 4, 8, 16, 32, 64, 128);
    tiling->across = WEFT_KNOB(problem, "across", tiling->across, 1, 2, 4, 8, 16, 32, 64);
    if (gemm->kernel == WEFT_REGISTERS)
        tiling->layers = WEFT_KNOB(problem, "layers", tiling->layers, 1, 2, 4, 8, 16, 32, 64);
    int splits = gemm->kernel == WEFT_SLICES
                     ? 1
                     : WEFT_KNOB(problem, "parts", (int)tiling->splits, 1, 2, 4, 8, 16, 32, 64);
    split_k(gemm, splits, tiling);
    return splits <= weft_gpu_most_splits(problem, gemm) &&
           (size_t)group_size_of(tiling) <= problem->largest_group && fits(problem, gemm, tiling);
}

static weft_gpu_tiling search(const weft_problem *problem, const weft_gpu_product *gemm) {
    candidate found = {0};
    try_shapes(problem, gemm, 1, &found);
    /* Where K has to be divided, layers may do that without a second launch. */
    bool may_layer =
        (found.tiling.splits > 1 || gemm->has_open_depth) && gemm->kernel == WEFT_REGISTERS;
    for (int layers = 2; may_layer && layers <= MOST_LAYERS; layers *= 2)
        try_shapes(problem, gemm, layers, &found);
    return found.tiling;
}

/* A graph with open sizes is planned anew for each, and would spend most of that time searching. */
static weft_gpu_tiling recall_or_search(const weft_problem *problem, const weft_gpu_product *gemm) {
    if (!problem->findings || problem->knobs || !weft_problem_is_open(problem))
        return search(problem, gemm);
    const int64_t sizes[] = {gemm->kernel,
                             gemm->subproblems,
                             gemm->rows,
                             gemm->column_vec4s,
                             gemm->term_vec4s,
                             gemm->fewest_across,
                             gemm->has_final_kernel,
                             gemm->is_exact,
                             gemm->has_wide_sums,
                             gemm->has_open_depth,
                             (int64_t)problem->largest_group};
    weft_digest key = weft_digest_of(sizes, sizeof sizes);
    weft_digest_add(&key, &gemm->line, sizeof gemm->line);
    weft_gpu_tiling *kept = weft_hash_table_find(problem->findings, key);
    if (kept)
        return *kept;
    weft_gpu_tiling tiling = search(problem, gemm);
    if ((kept = malloc(sizeof *kept)) &&
        weft_hash_table_add(problem->findings, key, kept) == WEFT_OK)
        *kept = tiling;
    else
        free(kept);
    return tiling;
}

/* Divides the real K as the tiling divided the typical one. Returns false if that does not fit. */
static bool adapt(const weft_problem *problem, const weft_gpu_product *gemm,
                  weft_gpu_tiling *tiling) {
    if (tiling->rows == 0)
        return false;
    split_k(gemm, tiling->splits, tiling);
    return tiling->splits <= weft_gpu_most_splits(problem, gemm) && fits(problem, gemm, tiling);
}

bool weft_gpu_tiling_choose(const weft_problem *problem, const weft_gpu_product *gemm,
                            const weft_gpu_product *typical, weft_gpu_tiling *best) {
    *best = recall_or_search(problem, typical);
    if (weft_problem_is_open(problem) && !adapt(problem, gemm, best))
        *best = search(problem, gemm);
    return best->rows > 0 && (!problem->knobs || apply_knobs(problem, gemm, best));
}
