#include "ops/quad_tiling.h"

#include <math.h>

#include "base/integers.h"
#include "ops/product.h"

/* Roughly, in instructions of one work-item. */
enum { LOCAL_LOAD = 4, CACHED_LOAD = 8, FETCH = 40 };
/* And in cycles. */
enum { MEMORY_LATENCY = 600, LAUNCH = 6000, BARRIER = 200 };
enum { MOST_PARTS = 64, MOST_PART_QUADS = 1 << 16, BYTES_PER_CYCLE = 16 };
/* Neighbours across read 64 bytes of weights or more. */
enum { MOST_LAYERS = 64, FEWEST_ACROSS_IN_LAYERS = 4 };

bool weft_quad_tiling_has_long_sums(const weft_quad_work *work, const weft_quad_tiling *tiling) {
    return !work->is_exact &&
           tiling->part_quads * (work->kernel == WEFT_SLICES ? 1 : QUAD) > LONGEST_RUN_OF_TERMS;
}

/* The quads that a group reads for one quad of terms. */
static int quads_fetched(const weft_quad_work *work, const weft_quad_tiling *tiling) {
    int rows = tiling->rows * tiling->down, quads = tiling->quads * tiling->across;
    return work->kernel == WEFT_SLICES ? rows * quads : rows + QUAD * quads;
}

/* Those of the next step, which an item of `shared` holds in registers beside its sums. */
static int64_t quads_in_flight(const weft_quad_tiling *tiling) {
    return weft_divide_up((int64_t)STEP_QUADS * tiling->rows, tiling->across) +
           weft_divide_up((int64_t)STEP_QUADS * QUAD * tiling->quads, tiling->down);
}

static int items_of(const weft_quad_tiling *tiling) {
    return tiling->down * tiling->across * tiling->layers;
}

/* Layers add their sums up through local memory. */
static bool can_merge_layers(const weft_job *job, const weft_quad_tiling *tiling) {
    size_t local_quads = (size_t)items_of(tiling) * (size_t)(tiling->rows * tiling->quads);
    return tiling->across >= FEWEST_ACROSS_IN_LAYERS &&
           local_quads * sizeof(cl_float4) <= job->device->local_bytes;
}

static bool fits(const weft_job *job, const weft_quad_work *work, const weft_quad_tiling *tiling) {
    int sums =
        tiling->rows * tiling->quads * QUAD * (1 + weft_quad_tiling_has_long_sums(work, tiling));
    size_t local_quads = (size_t)quads_fetched(work, tiling) * (STEP_QUADS + 1);
    if (sums > job->profile->sums_per_item || tiling->part_quads > MOST_PART_QUADS ||
        tiling->across < work->fewest_across ||
        (tiling->layers > 1 && !can_merge_layers(job, tiling)))
        return false;
    if (work->has_wide_sums && tiling->part_quads * tiling->layers * QUAD > INT32_MAX / (255 * 255))
        return false;
    if (work->kernel == WEFT_SLICES)
        return tiling->quads == 1 && tiling->rows <= 4;
    /* There must be room for a second group, and in each item for its share of a step's fetches. */
    if (work->kernel == WEFT_SHARED)
        return local_quads * sizeof(cl_float4) <= job->device->local_bytes / 2 &&
               quads_in_flight(tiling) <= weft_max(4, tiling->rows * tiling->quads / 2);
    return tiling->rows <= 4;
}

/* Of a whole group, for one quad of terms. */
static double instructions(const weft_quad_work *work, const weft_quad_tiling *tiling) {
    int terms = work->kernel == WEFT_SLICES ? 1 : QUAD,
        loads = tiling->rows + terms * tiling->quads;
    int own = tiling->rows * tiling->quads * QUAD * terms +
              (work->kernel == WEFT_SHARED ? loads * LOCAL_LOAD : loads * CACHED_LOAD + FETCH);
    return (double)own * items_of(tiling) +
           (double)quads_fetched(work, tiling) * tiling->layers * FETCH;
}

/* A unit is busy with the instructions of its share of the groups, and waits for memory in each
 * step of each batch of groups that it holds at once. A unit holds about 16 items for each of its
 * lanes. */
static double cycles(const weft_job *job, const weft_quad_work *work,
                     const weft_quad_tiling *tiling) {
    double units = job->device->compute_units, lanes = job->profile->items_per_unit / 16.0;
    double groups =
        (double)work->problems * (double)tiling->parts *
        (double)weft_divide_up(work->rows, (int64_t)tiling->rows * tiling->down) *
        (double)weft_divide_up(work->column_quads, (int64_t)tiling->quads * tiling->across);
    double share = ceil(groups / units), quads = (double)tiling->part_quads;
    double held = fmax(job->profile->items_per_unit / (2.0 + tiling->rows * tiling->quads / 4.0) /
                           items_of(tiling),
                       1);
    double step_quads =
        work->kernel == WEFT_SHARED || tiling->rows * tiling->quads <= 2 ? STEP_QUADS : 1;
    double busy = share * (quads + STEP_QUADS) * instructions(work, tiling) / lanes;
    double waiting = ceil(share / held) * ceil(quads / step_quads) * MEMORY_LATENCY;
    double part_bytes = 2.0 * sizeof(cl_float4) * (double)work->problems * (double)work->rows *
                        (double)work->column_quads;
    double finishing = LAUNCH + (double)tiling->parts *
                                    (part_bytes / units / BYTES_PER_CYCLE + MEMORY_LATENCY / 8.0);
    double merging = BARRIER + (double)tiling->layers * tiling->rows * tiling->quads * CACHED_LOAD;
    waiting += tiling->layers > 1 ? ceil(share / held) * merging : 0;
    return hypot(busy, waiting) + (tiling->parts > 1 || work->has_finisher ? finishing : 0);
}

/* Scratch memory stays under the operands' size, unless it is small. */
static int64_t most_parts(const weft_job *job, const weft_quad_work *work) {
    const int64_t small_floats = 4 << 20;
    int64_t floats =
        weft_clamp(weft_product_bytes(job) / (int64_t)sizeof(float), small_floats, INT32_MAX);
    int64_t sums =
        weft_multiply(weft_multiply(work->problems, work->rows), work->column_quads * QUAD);
    return weft_clamp(floats / sums, 1, MOST_PARTS);
}

static void cut_terms(const weft_quad_work *work, int64_t parts, weft_quad_tiling *tiling) {
    tiling->part_quads =
        weft_round_up(weft_divide_up(work->term_quads, parts * tiling->layers), STEP_QUADS);
    tiling->parts = weft_divide_up(work->term_quads, tiling->part_quads * tiling->layers);
}

/* Keeps the best so far. */
static void try_parts(const weft_job *job, const weft_quad_work *work, weft_quad_tiling tiling,
                      weft_quad_tiling *best) {
    for (int64_t parts = 1; parts <= most_parts(job, work); parts += (parts + 2) / 3) {
        cut_terms(work, parts, &tiling);
        if (fits(job, work, &tiling) &&
            (!best->rows || cycles(job, work, &tiling) < cycles(job, work, best)))
            *best = tiling;
    }
}

static void try_shapes(const weft_job *job, const weft_quad_work *work, int layers,
                       weft_quad_tiling *best) {
    static const weft_quad_tiling items[] = {{8, 2}, {8, 1}, {4, 2}, {4, 1}, {2, 1}, {1, 1}};
    int largest = weft_job_group_size(job),
        smallest = (int)weft_min(largest, weft_max(largest / 4, 64));
    for (int group = largest; group >= smallest; group /= 2) {
        for (int across = 1; across * layers <= group; across *= 2) {
            int down = group / layers / across;
            for (const weft_quad_tiling *item = items; item < items + WEFT_LENGTH(items); item++)
                try_parts(job, work,
                          (weft_quad_tiling){item->rows, item->quads, down, across, layers}, best);
        }
    }
}

static bool turn_knobs(const weft_job *job, const weft_quad_work *work, weft_quad_tiling *tiling) {
    tiling->rows = WEFT_KNOB(job, "rows", tiling->rows, 1, 2, 4, 8);
    if (work->kernel != WEFT_SLICES)
        tiling->quads = WEFT_KNOB(job, "quads", tiling->quads, 1, 2);
    tiling->down = WEFT_KNOB(job, "down", tiling->down, 1, 2, 4, 8, 16, 32, 64, 128);
    tiling->across = WEFT_KNOB(job, "across", tiling->across, 1, 2, 4, 8, 16, 32, 64);
    if (work->kernel == WEFT_REGISTERS)
        tiling->layers = WEFT_KNOB(job, "layers", tiling->layers, 1, 2, 4, 8, 16, 32, 64);
    int parts = WEFT_KNOB(job, "parts", (int)tiling->parts, 1, 2, 4, 8, 16, 32, 64);
    cut_terms(work, parts, tiling);
    return parts <= most_parts(job, work) && (size_t)items_of(tiling) <= job->largest_group &&
           fits(job, work, tiling);
}

/* Where the terms have to be shared out, layers may do that without a second launch. */
bool weft_quad_tiling_choose(const weft_job *job, const weft_quad_work *work,
                             weft_quad_tiling *best) {
    *best = (weft_quad_tiling){0};
    try_shapes(job, work, 1, best);
    bool may_layer = best->parts > 1 && work->kernel == WEFT_REGISTERS;
    for (int layers = 2; may_layer && layers <= MOST_LAYERS; layers *= 2)
        try_shapes(job, work, layers, best);
    return best->rows > 0 && (!job->knobs || turn_knobs(job, work, best));
}
