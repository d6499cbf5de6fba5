#include "ops/tile.h"

#include "base/integers.h"
#include "ops/tile_launch.h"
#include <stdlib.h>

int knob(const char *name, int value);
int knob(const char *name, int value) {
    return getenv(name) ? atoi(getenv(name)) : value;
}

/* The input that has the most bytes to read. */
static int leading_input(const weft_job *job) {
    int lead = 1;
    int64_t most = 0;
    for (int operand = 1; operand < weft_job_operands(job); operand++) {
        int64_t bytes =
            weft_shape_count(&job->views[operand].shape) * weft_job_element_bytes(job, operand);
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
    const int fewest_rows = 4;
    const weft_access *access = &schedule->tiling.access[0];
    int run_bytes = WEFT_LANES * access->span * weft_job_element_bytes(job, 0);
    int for_lines = 1;
    while (access->mode == WEFT_ACCESS_PACKED && for_lines * run_bytes % WEFT_CACHE_LINE_BYTES != 0)
        for_lines *= 2;
    int most = (int)weft_max(for_lines, fewest_rows / weft_tiling_rows(&schedule->tiling));
    weft_tiling_widen(&schedule->nest, &schedule->tiling, digit_to_widen(schedule, 0),
                      knob("K_WIDEN", most));
}

/* Stores that pass the cache by save reading each line first, and cost the next op nothing if the
 * result would not have stayed there. */
static bool should_stream(const weft_job *job, const weft_schedule *schedule) {
    int bytes = weft_job_element_bytes(job, 0);
    cl_ulong total = (cl_ulong)(weft_shape_count(&job->views[0].shape) * bytes);
    return job->is_output_aligned && total > job->device->cache_bytes / 2 &&
           weft_schedule_fills_lines(schedule, 0, bytes);
}

bool weft_tile_map(const weft_job *job, weft_nest *nest, weft_launch *launch) {
    for (int operand = 0; operand < nest->operand_count; operand++)
        weft_nest_unblock(nest, operand);
    weft_nest_simplify(nest);
    weft_schedule schedule = {.nest = *nest};
    if (weft_job_element_bytes(job, 0) > 4 || !weft_tiling_choose(nest, false, &schedule.tiling))
        return false;
    widen_map(job, &schedule);
    weft_schedule_cut(&schedule);
    bool streams = knob("K_STREAM", 1) && should_stream(job, &schedule);
    weft_schedule_sort(&schedule, &schedule.rows, 0);
    /* Whole lines can be written in any order, so then the reads set it. */
    weft_schedule_sort(&schedule, &schedule.loops,
                       knob("K_ORDER", streams ? leading_input(job) : 0));
    weft_text_add(&launch->options, " -DFUNCTION=%s -DSTREAMS=%d", weft_job_function(job), streams);
    return weft_tile_launch(job, &schedule, (weft_tile_work){"map_tile", WEFT_MAX_INPUTS, 1, 1},
                            launch);
}

/* A term that does not exist leaves its result to be stored, unlike a result that does not. */
static void fill_missing_terms(weft_nest *nest) {
    for (weft_form *form = nest->forms; form < nest->forms + nest->form_count; form++)
        for (int digit = 0; digit < nest->digit_count && form->role == WEFT_FORM_SKIP; digit++)
            if (form->step[digit] != 0 && !weft_nest_moves_output(nest, digit))
                form->role = WEFT_FORM_FILL;
}

bool weft_tile_reduce(const weft_job *job, weft_nest *nest, int64_t terms, weft_launch *launch) {
    /* The output stays blocked: it is small, and its blocks would cut up the input's runs. */
    weft_nest_unblock(nest, 1);
    weft_nest_simplify(nest);
    weft_schedule schedule = {.nest = *nest};
    if (!weft_tiling_choose(nest, true, &schedule.tiling))
        return false;
    /* Rows of results read long runs. Rows of terms only need to hide an addition's latency. */
    int digit = digit_to_widen(&schedule, 1), rows = weft_nest_moves_output(nest, digit) ? 16 : 4;
    weft_tiling_widen(nest, &schedule.tiling, digit, rows / weft_tiling_rows(&schedule.tiling));
    weft_schedule_cut(&schedule);
    fill_missing_terms(&schedule.nest);
    weft_schedule_sort(&schedule, &schedule.rows, 1);
    weft_schedule_sort(&schedule, &schedule.loops, 1);
    weft_text_add(&launch->options, " -DREDUCE_%s -DREDUCED_ROWS=%d -DREDUCES_LANES=%d",
                  weft_job_function(job),
                  (int)weft_schedule_reduce_first(&schedule, &schedule.rows),
                  !weft_nest_moves_output(nest, schedule.tiling.lane));
    weft_tile_work work = {"reduce_tile", 1, weft_schedule_reduce_first(&schedule, &schedule.loops),
                           terms};
    return weft_tile_launch(job, &schedule, work, launch);
}
