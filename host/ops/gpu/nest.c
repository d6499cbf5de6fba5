/* Turns a loop nest into the options and arguments of the GPU variants `vector`, `transpose` and
 * `tree`. A nest is an op and its layouts as nested loops, in which each address or bounds check is
 * an affine index: a start plus the sum of each loop's index times a step. An order lists some of
 * the loops, the fastest first, and a vector's lanes are consecutive positions in one. */
#include "ops/gpu/nest.h"

#include "base/integers.h"

bool weft_problem_suits_gpu_vectors(const weft_problem *problem) {
    return weft_problem_suits_gpu_nests(problem) && !weft_problem_has_wide_input(problem);
}

bool weft_problem_suits_gpu_nests(const weft_problem *problem) {
    for (int operand = 1; operand < weft_problem_operands(problem); operand++)
        if (weft_problem_bytes(problem, operand) == 0)
            return false;
    return !problem->profile->is_processor;
}

bool weft_problem_is_large_operand(const weft_problem *problem, int operand) {
    int64_t elements = weft_problem_typical_count(problem, operand);
    for (int other = 0; other < weft_problem_operands(problem); other++)
        if (weft_problem_typical_count(problem, other) / 4 >= elements)
            return false;
    return true;
}

int weft_gpu_lanes(const weft_problem *problem, int operand) {
    return weft_problem_is_image(problem, operand)
               ? TEXEL_LANES
               : GPU_VECTOR_BYTES / weft_problem_element_bytes(problem, operand);
}

/* To unblock an operand is to split the loops at its blocks of channels, so that its address
 * becomes purely affine. That splits them for all operands, and may add a bounds check. A small
 * operand must not put such gaps into the others' runs, so it is unblocked only where that adds no
 * check. */
void weft_gpu_unblock(const weft_problem *problem, weft_nest *nest) {
    weft_nest_set_fixed_runs(nest, problem->open.fixed_runs);
    for (int operand = 0; operand < nest->operand_count; operand++)
        if (weft_problem_is_large_operand(problem, operand) ||
            (operand == 0 && weft_problem_is_image(problem, 0)))
            weft_nest_unblock(nest, operand);
    for (int operand = 0; operand < nest->operand_count; operand++) {
        weft_nest trial = *nest;
        weft_nest_unblock(&trial, operand);
        /* Unblocking removes one affine index, so the count falls only if it has added no check. */
        if (trial.affine_count < nest->affine_count)
            *nest = trial;
    }
}

weft_lanes weft_gpu_access(const weft_problem *problem, const weft_nest *nest,
                           const weft_iteration_order *order, int operand, int lanes) {
    weft_lanes access = weft_order_lanes(nest, order, operand, lanes);
    bool is_possible = weft_problem_is_image(problem, operand)
                           ? lanes == TEXEL_LANES
                           : weft_problem_is_aligned(problem, operand);
    return access == WEFT_LANES_RUN && !is_possible ? WEFT_LANES_APART : access;
}

/* Whether some vector has lanes on both sides of an order's end or of a bounds check. */
static bool is_ragged(const weft_gpu_nest *gpu_nest) {
    const weft_nest *nest = &gpu_nest->nest;
    for (int index = 0; index < MAX_ORDERS; index++) {
        const weft_iteration_order *order = &gpu_nest->orders[index];
        int lanes = (int)weft_max(gpu_nest->lanes[index], 1);
        if (weft_order_positions(nest, order) % lanes != 0)
            return true;
        for (int affine = 0; affine < nest->affine_count; affine++)
            /* The roles from WEFT_AFFINE_FILL on are the bounds checks. */
            if (nest->affines[affine].role >= WEFT_AFFINE_FILL &&
                !weft_order_keeps_vectors_whole(nest, order, affine, lanes))
                return true;
    }
    return false;
}

static void add_options(const weft_gpu_nest *gpu_nest, weft_text *options) {
    static const char *const accesses[] = {
        [WEFT_LANES_RUN] = "RUN", [WEFT_LANES_SAME] = "SAME", [WEFT_LANES_APART] = "APART"};
    const weft_nest *nest = &gpu_nest->nest;
    for (int order = 0; order < MAX_ORDERS; order++)
        weft_text_add(options, "%s%d", order ? "," : " -DLOOPS=", gpu_nest->orders[order].count);
    for (int operand = 0; operand < nest->operand_count; operand++)
        weft_text_add(options, "%s%s",
                      operand ? "," : " -DACCESS=", accesses[gpu_nest->accesses[operand]]);
    for (const weft_affine_index *affine = nest->affines;
         affine < nest->affines + nest->affine_count; affine++) {
        weft_text_add(options, "%s%s", affine > nest->affines ? "," : " -DROLES=",
                      weft_affine_role_name(affine->role));
        if (affine->role == WEFT_AFFINE_CHANNEL)
            weft_text_add(options, "+%d", affine->operand);
    }
    weft_text_add(options, " -DAFFINES=%d -DIS_RAGGED=%d -DMOST_LANES=%d", nest->affine_count,
                  is_ragged(gpu_nest), (int)weft_max(gpu_nest->lanes[0], gpu_nest->lanes[1]));
}

/* Copies the loops into `args`, one order after another. Fails if they do not fit. */
static bool set_loop_args(const weft_gpu_nest *gpu_nest, nest_args *args) {
    const weft_nest *nest = &gpu_nest->nest;
    int next = 0;
    for (int index = 0; index < MAX_ORDERS; index++) {
        const weft_iteration_order *order = &gpu_nest->orders[index];
        /* The margin is for the last work-group's spare work-items, which count past the end. */
        if (next + order->count > MAX_LOOPS ||
            weft_order_positions(nest, order) > INT32_MAX - (1 << 16))
            return false;
        if (index < WEFT_LENGTH(args->count))
            args->count[index] = (unsigned)weft_order_positions(nest, order);
        for (int place = 0; place < order->count; place++, next++) {
            args->loops[next] = weft_divisor_args(nest->size[order->loops[place]]);
            for (int affine = 0; affine < nest->affine_count; affine++)
                args->affines[affine].step[next] =
                    (int)nest->affines[affine].step[order->loops[place]];
        }
    }
    return true;
}

bool weft_gpu_nest_args(const weft_problem *problem, const weft_gpu_nest *gpu_nest, nest_args *args,
                        weft_launch *launch) {
    const weft_nest *nest = &gpu_nest->nest;
    if (nest->affine_count > MAX_AFFINES || !weft_nest_fits_32_bits(nest) ||
        !set_loop_args(gpu_nest, args) ||
        (weft_problem_is_image(problem, 0) && gpu_nest->accesses[0] != WEFT_LANES_RUN))
        return false;
    for (int index = 0; index < nest->affine_count; index++) {
        const weft_affine_index *affine = &nest->affines[index];
        args->affines[index].start = (int)affine->start;
        args->affines[index].limit = (int)affine->limit;
        if (affine->role == WEFT_AFFINE_CHANNEL)
            args->block_shift[affine->operand] = __builtin_ctz((unsigned)affine->block);
    }
    args->numbers = weft_problem_arithmetic(problem, launch);
    add_options(gpu_nest, &launch->options);
    return true;
}
