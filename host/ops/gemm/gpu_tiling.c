#include "ops/gemm/gpu_tiling.h"

#include <math.h>

#include "base/integers.h"
#include "ops/gemm/product.h"

/* Roughly, in instructions of one work-item. */
enum { LOCAL_LOAD = 4, CACHED_LOAD = 8, FETCH = 40 };
/* And in cycles. */
enum { MEMORY_LATENCY = 600, LAUNCH = 6000, BARRIER = 200 };
enum { MOST_PARTS = 64, MOST_PART_VEC4S = 1 << 16, BYTES_PER_CYCLE = 16 };
/* Neighbours across read 64 bytes of weights or more. */
enum { MOST_LAYERS = 64, FEWEST_ACROSS_IN_LAYERS = 4 };

bool weft_gpu_tiling_has_long_sums(const weft_gpu_product *work, const weft_gpu_tiling *tiling) {
    return !work->is_exact &&
           tiling->split_vec4s * (work->kernel == WEFT_SLICES ? 1 : VEC4) > LONGEST_RUN_OF_TERMS;
}

/* The quads that a group reads for one quad of terms. */
static int vec4s_fetched(const weft_gpu_product *work, const weft_gpu_tiling *tiling) {
    int rows = tiling->rows * tiling->down, vec4s = tiling->vec4s * tiling->across;
    return work->kernel == WEFT_SLICES ? rows * vec4s : rows + VEC4 * vec4s;
}

/* Those of the next step, which an item of `shared` holds in registers beside its sums. */
static int64_t vec4s_in_flight(const weft_gpu_tiling *tiling) {
    return weft_divide_up((int64_t)STEP_VEC4S * tiling->rows, tiling->across) +
           weft_divide_up((int64_t)STEP_VEC4S * VEC4 * tiling->vec4s, tiling->down);
}

static int items_of(const weft_gpu_tiling *tiling) {
    return tiling->down * tiling->across * tiling->layers;
}

/* Layers add their sums up through local memory. */
static bool can_merge_layers(const weft_problem *problem, const weft_gpu_tiling *tiling) {
    size_t local_vec4s = (size_t)items_of(tiling) * (size_t)(tiling->rows * tiling->vec4s);
    return tiling->across >= FEWEST_ACROSS_IN_LAYERS &&
           local_vec4s * sizeof(cl_float4) <= problem->device->local_bytes;
}

static bool fits(const weft_problem *problem, const weft_gpu_product *work,
                 const weft_gpu_tiling *tiling) {
    int sums =
        tiling->rows * tiling->vec4s * VEC4 * (1 + weft_gpu_tiling_has_long_sums(work, tiling));
    size_t local_vec4s = (size_t)vec4s_fetched(work, tiling) * (STEP_VEC4S + 1);
    if (sums > problem->profile->sums_per_item || tiling->split_vec4s > MOST_PART_VEC4S ||
        tiling->across < work->fewest_across ||
        (tiling->layers > 1 && !can_merge_layers(problem, tiling)))
        return false;
    if (work->has_wide_sums &&
        tiling->split_vec4s * tiling->layers * VEC4 > INT32_MAX / (255 * 255))
        return false;
    if (work->kernel == WEFT_SLICES)
        return tiling->vec4s == 1 && tiling->rows <= 4;
    /* There must be room for a second group, and in each item for its share of a step's fetches. */
    if (work->kernel == WEFT_SHARED)
        return local_vec4s * sizeof(cl_float4) <= problem->device->local_bytes / 2 &&
               vec4s_in_flight(tiling) <= weft_max(4, tiling->rows * tiling->vec4s / 2);
    return tiling->rows <= 4;
}

/* Of a whole group, for one quad of terms. */
static double instructions(const weft_gpu_product *work, const weft_gpu_tiling *tiling) {
    int terms = work->kernel == WEFT_SLICES ? 1 : VEC4,
        loads = tiling->rows + terms * tiling->vec4s;
    int own = tiling->rows * tiling->vec4s * VEC4 * terms +
              (work->kernel == WEFT_SHARED ? loads * LOCAL_LOAD : loads * CACHED_LOAD + FETCH);
    return (double)own * items_of(tiling) +
           (double)vec4s_fetched(work, tiling) * tiling->layers * FETCH;
}

/* A unit is busy with the instructions of its share of the groups, and waits for memory in each
 * step of each batch of groups that it holds at once. A unit holds about 16 items for each of its
 * lanes. */
static double cycles(const weft_problem *problem, const weft_gpu_product *work,
                     const weft_gpu_tiling *tiling) {
    double units = problem->device->compute_units, lanes = problem->profile->items_per_unit / 16.0;
    double groups =
        (double)work->subproblems * (double)tiling->parts *
        (double)weft_divide_up(work->rows, (int64_t)tiling->rows * tiling->down) *
        (double)weft_divide_up(work->column_vec4s, (int64_t)tiling->vec4s * tiling->across);
    double share = ceil(groups / units), vec4s = (double)tiling->split_vec4s;
    double held = fmax(problem->profile->items_per_unit /
                           (2.0 + tiling->rows * tiling->vec4s / 4.0) / items_of(tiling),
                       1);
    double step_vec4s =
        work->kernel == WEFT_SHARED || tiling->rows * tiling->vec4s <= 2 ? STEP_VEC4S : 1;
    double busy = share * (vec4s + STEP_VEC4S) * instructions(work, tiling) / lanes;
    double waiting = ceil(share / held) * ceil(vec4s / step_vec4s) * MEMORY_LATENCY;
    double part_bytes = 2.0 * sizeof(cl_float4) * (double)work->subproblems * (double)work->rows *
                        (double)work->column_vec4s;
    double finishing = LAUNCH + (double)tiling->parts *
                                    (part_bytes / units / BYTES_PER_CYCLE + MEMORY_LATENCY / 8.0);
    double merging = BARRIER + (double)tiling->layers * tiling->rows * tiling->vec4s * CACHED_LOAD;
    waiting += tiling->layers > 1 ? ceil(share / held) * merging : 0;
    return hypot(busy, waiting) + (tiling->parts > 1 || work->has_final_kernel ? finishing : 0);
}

/* Scratch memory stays under the operands' size, unless it is small. */
static int64_t most_parts(const weft_problem *problem, const weft_gpu_product *work) {
    const int64_t small_floats = 4 << 20;
    int64_t floats =
        weft_clamp(weft_product_bytes(problem) / (int64_t)sizeof(float), small_floats, INT32_MAX);
    int64_t sums =
        weft_multiply(weft_multiply(work->subproblems, work->rows), work->column_vec4s * VEC4);
    return weft_clamp(floats / sums, 1, MOST_PARTS);
}

static void cut_terms(const weft_gpu_product *work, int64_t parts, weft_gpu_tiling *tiling) {
    tiling->split_vec4s =
        weft_round_up(weft_divide_up(work->term_vec4s, parts * tiling->layers), STEP_VEC4S);
    tiling->parts = weft_divide_up(work->term_vec4s, tiling->split_vec4s * tiling->layers);
}

/* Keeps the best so far. */
static void try_parts(const weft_problem *problem, const weft_gpu_product *work,
                      weft_gpu_tiling tiling, weft_gpu_tiling *best) {
    for (int64_t parts = 1; parts <= most_parts(problem, work); parts += (parts + 2) / 3) {
        cut_terms(work, parts, &tiling);
        if (fits(problem, work, &tiling) &&
            (!best->rows || cycles(problem, work, &tiling) < cycles(problem, work, best)))
            *best = tiling;
    }
}

static void try_shapes(const weft_problem *problem, const weft_gpu_product *work, int layers,
                       weft_gpu_tiling *best) {
    static const weft_gpu_tiling items[] = {{8, 2}, {8, 1}, {4, 2}, {4, 1}, {2, 1}, {1, 1}};
    int largest = weft_problem_group_size(problem),
        smallest = (int)weft_min(largest, weft_max(largest / 4, 64));
    for (int group = largest; group >= smallest; group /= 2) {
        for (int across = 1; across * layers <= group; across *= 2) {
            int down = group / layers / across;
            for (const weft_gpu_tiling *item = items; item < items + WEFT_LENGTH(items); item++)
                try_parts(problem, work,
                          (weft_gpu_tiling){item->rows, item->vec4s, down, across, layers}, best);
        }
    }
}

static bool turn_knobs(const weft_problem *problem, const weft_gpu_product *work,
                       weft_gpu_tiling *tiling) {
    tiling->rows = WEFT_KNOB(problem, "rows", tiling->rows, 1, 2, 4, 8);
    if (work->kernel != WEFT_SLICES)
        tiling->vec4s = WEFT_KNOB(problem, "quads", tiling->vec4s, 1, 2);
    tiling->down = WEFT_KNOB(problem, "down", tiling->down, 1, 2, 4, 8, 16, 32, 64, 128);
    tiling->across = WEFT_KNOB(problem, "across", tiling->across, 1, 2, 4, 8, 16, 32, 64);
    if (work->kernel == WEFT_REGISTERS)
        tiling->layers = WEFT_KNOB(problem, "layers", tiling->layers, 1, 2, 4, 8, 16, 32, 64);
    int parts = WEFT_KNOB(problem, "parts", (int)tiling->parts, 1, 2, 4, 8, 16, 32, 64);
    cut_terms(work, parts, tiling);
    return parts <= most_parts(problem, work) &&
           (size_t)items_of(tiling) <= problem->largest_group && fits(problem, work, tiling);
}

/* Where the terms have to be shared out, layers may do that without a second launch. */
bool weft_gpu_tiling_choose(const weft_problem *problem, const weft_gpu_product *work,
                            weft_gpu_tiling *best) {
    *best = (weft_gpu_tiling){0};
    try_shapes(problem, work, 1, best);
    bool may_layer = best->parts > 1 && work->kernel == WEFT_REGISTERS;
    for (int layers = 2; may_layer && layers <= MOST_LAYERS; layers *= 2)
        try_shapes(problem, work, layers, best);
    return best->rows > 0 && (!problem->knobs || turn_knobs(problem, work, best));
}
