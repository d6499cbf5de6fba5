#include "ops/tile.h"

#include "base/integers.h"
#include "ops/tile_launch.h"

/* In rows. A tall tile spills registers and is slow to compile, but some changes of layout need one
 * to write whole cache lines. */
enum { TILE = 32, TALL_TILE = 64 };

/* The input that has the most bytes to read. */
static int leading_input(const weft_job *job) {
    int lead = 1;
    int64_t most = 0;
    for (int operand = 1; operand < weft_job_operands(job); operand++) {
        int64_t bytes = weft_job_bytes(job, operand);
        lead = bytes > most ? operand : lead;
        most = weft_max(most, bytes);
    }
    return lead;
}

/* The digit along which a tile of whole runs stays one run of the operand. */
static int digit_to_widen(const weft_schedule *schedule, int operand) {
    const weft_nest *nest = &schedule->nest;
    int lane = schedule->tiling.lane;
    const int64_t *step = nest->forms[operand].step;
    for (int digit = 0; digit < nest->digit_count && nest->size[lane] <= WEFT_LANES; digit++)
        if (digit != lane && step[digit] == step[lane] * nest->size[lane])
            return digit;
    return lane;
}

/* A tile should repay its bookkeeping, and cover whole cache lines of the output. */
static void widen_map(const weft_job *job, weft_schedule *schedule) {
    bool has_guards = schedule->nest.form_count > schedule->nest.operand_count;
    int fewest_rows = WEFT_KNOB(
        job, "fewest_rows", has_guards || weft_job_element_bytes(job, 0) < 4 ? 8 : 4, 1, 4, 8, 16);
    const weft_access *access = &schedule->tiling.access[0];
    int run_bytes = WEFT_LANES * access->span * weft_job_element_bytes(job, 0);
    int for_lines = 1;
    while (access->mode == WEFT_ACCESS_PACKED && for_lines * run_bytes % WEFT_CACHE_LINE_BYTES != 0)
        for_lines *= 2;
    int most = (int)weft_max(for_lines, fewest_rows / weft_tiling_rows(&schedule->tiling));
    weft_tiling_widen(&schedule->nest, &schedule->tiling, digit_to_widen(schedule, 0), most);
}

static bool should_stream(const weft_job *job, const weft_schedule *schedule) {
    return weft_job_may_stream(job) &&
           weft_schedule_fills_lines(schedule, 0, weft_job_element_bytes(job, 0));
}

/* Bit k is set if operand k is the same in every row of a tile. */
static int shared_by_rows(const weft_schedule *schedule) {
    const weft_nest *nest = &schedule->nest;
    int operands = 0;
    for (int operand = 1; operand < nest->operand_count && nest->operand_count > 2; operand++) {
        bool is_shared = true;
        for (int place = 0; place < schedule->rows.count; place++)
            is_shared &= !weft_nest_moves(nest, operand, schedule->rows.digits[place]);
        operands |= is_shared << operand;
    }
    return operands;
}

bool weft_tile_map(const weft_job *given, weft_nest *nest, weft_launch *launch) {
    for (int operand = 0; operand < nest->operand_count; operand++)
        weft_nest_unblock(nest, operand);
    weft_nest_simplify(nest);
    const weft_job packed = weft_job_pair_elements(given, nest), *job = &packed;
    weft_schedule schedule = {
        .nest = *nest,
        .tiling.most_rows = WEFT_KNOB(job, "most_rows", weft_job_may_stream(job) ? TALL_TILE : TILE,
                                      8, 16, 32, 64)};
    if (weft_job_element_bytes(job, 0) > 4 || !weft_tiling_choose(nest, false, &schedule.tiling))
        return false;
    widen_map(job, &schedule);
    weft_schedule_cut(&schedule);
    bool streams = should_stream(job, &schedule);
    weft_schedule_sort(&schedule, &schedule.rows, 0);
    /* A late store costs little and a late load stalls, so the loops follow the reads. */
    weft_schedule_sort(&schedule, &schedule.loops,
                       WEFT_KNOB(job, "follows_reads", 1, 0, 1) ? leading_input(job) : 0);
    /* Processors with narrow vectors are slow to write lines that lie apart. */
    int hoisted =
        WEFT_KNOB(job, "hoisted", job->device->vector_floats < WEFT_LANES ? 16 : 0, 0, 4, 16, 64);
    if (hoisted)
        weft_schedule_hoist(&schedule, 0, hoisted);
    weft_text_add(&launch->options, " -DFUNCTION=op_%s -DSTREAMS=%d -DSHARED_BY_ROWS=%d",
                  weft_job_function(job), streams, shared_by_rows(&schedule));
    return weft_tile_launch(job, &schedule, (weft_tile_work){"map_tile", 1, 1, !streams}, launch);
}

/* A term that does not exist leaves its result to be stored, unlike a result that does not. */
static void fill_missing_terms(weft_nest *nest) {
    for (weft_form *form = nest->forms; form < nest->forms + nest->form_count; form++)
        for (int digit = 0; digit < nest->digit_count && form->role == WEFT_FORM_SKIP; digit++)
            if (form->step[digit] != 0 && !weft_nest_moves(nest, 0, digit))
                form->role = WEFT_FORM_FILL;
}

bool weft_tile_reduce(const weft_job *job, weft_nest *nest, int64_t terms, weft_launch *launch) {
    /* The output stays blocked: it is small, and its blocks would cut up the input's runs. */
    weft_nest_unblock(nest, 1);
    weft_nest_simplify(nest);
    weft_schedule schedule = {.nest = *nest, .tiling.most_rows = TILE};
    if (!weft_tiling_choose(nest, true, &schedule.tiling))
        return false;
    /* Rows of results read long runs. Rows of terms only need to hide an addition's latency. */
    int digit = digit_to_widen(&schedule, 1),
        rows = WEFT_KNOB(job, "rows", weft_nest_moves(nest, 0, digit) ? 16 : 4, 2, 4, 8, 16);
    weft_tiling_widen(nest, &schedule.tiling, digit, rows / weft_tiling_rows(&schedule.tiling));
    weft_schedule_cut(&schedule);
    fill_missing_terms(&schedule.nest);
    weft_schedule_sort(&schedule, &schedule.rows, 1);
    weft_schedule_sort(&schedule, &schedule.loops, 1);
    weft_text_add(&launch->options, " -DREDUCE_%s -DREDUCED_ROWS=%d -DREDUCES_LANES=%d",
                  weft_job_function(job),
                  (int)weft_schedule_reduce_first(&schedule, &schedule.rows),
                  !weft_nest_moves(nest, 0, schedule.tiling.lane));
    weft_tile_work work = {"reduce_tile", weft_schedule_reduce_first(&schedule, &schedule.loops),
                           terms};
    return weft_tile_launch(job, &schedule, work, launch);
}
