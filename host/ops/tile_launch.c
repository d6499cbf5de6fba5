#include "ops/tile_launch.h"

#include "base/integers.h"

_Static_assert((int)PLAN_ROW_DIGITS == WEFT_ROW_DIGITS, "a plan must have room for any tile");

/* Far enough to cover memory's latency when a tile's lines are scattered. Narrow registers take
 * longer over each vector. */
static int vectors_ahead(const weft_job *job) {
    return WEFT_KNOB(job, "ahead", job->device->vector_floats < WEFT_LANES ? 128 : 256, 32, 64, 128,
                     256, 512, 1024);
}

static void add_list(weft_text *options, const char *name, const int *values, int count) {
    weft_text_add(options, " -D%s=", name);
    for (int index = 0; index < count; index++)
        weft_text_add(options, "%s%d", index ? "," : "", values[index]);
}

static void add_rows(const weft_schedule *schedule, weft_text *options) {
    const weft_nest *nest = &schedule->nest;
    int sizes[PLAN_ROW_DIGITS] = {1, 1, 1, 1}, inner_steps[PLAN_OPERANDS * PLAN_ROW_DIGITS] = {0};
    for (int place = 0; place < schedule->rows.count; place++) {
        int digit = schedule->rows.digits[place];
        sizes[place] = (int)nest->size[digit];
        for (int operand = 0; operand < nest->operand_count; operand++)
            if (schedule->tiling.access[operand].is_inner[digit])
                inner_steps[operand * PLAN_ROW_DIGITS + place] =
                    (int)nest->forms[operand].step[digit];
    }
    weft_text_add(options, " -DROWS=%d", weft_tiling_rows(&schedule->tiling));
    add_list(options, "ROW_SIZES", sizes, PLAN_ROW_DIGITS);
    add_list(options, "INNER_STEPS", inner_steps, nest->operand_count * PLAN_ROW_DIGITS);
}

static void add_operands(const weft_schedule *schedule, weft_text *options) {
    static const char *const modes[] = {[WEFT_ACCESS_BROADCAST] = "BROADCAST",
                                        [WEFT_ACCESS_PACKED] = "PACKED",
                                        [WEFT_ACCESS_STRIDED] = "STRIDED"};
    int count = schedule->nest.operand_count, spans[PLAN_OPERANDS], channels[PLAN_OPERANDS];
    for (int operand = 0; operand < count; operand++) {
        const weft_access *access = &schedule->tiling.access[operand];
        weft_text_add(options, "%s%s", operand ? "," : " -DMODES=", modes[access->mode]);
        spans[operand] = access->span;
        channels[operand] = weft_nest_channel(&schedule->nest, operand);
    }
    add_list(options, "SPANS", spans, count);
    add_list(options, "CHANNELS", channels, count);
}

static void add_forms(const weft_nest *nest, weft_text *options) {
    weft_text_add(options, " -DFORMS=%d", nest->form_count);
    for (int form = 0; form < nest->form_count; form++)
        weft_text_add(options, "%s%s",
                      form ? "," : " -DROLES=", weft_form_role_name(nest->forms[form].role));
}

static form_plan form_plan_of(const weft_schedule *schedule, int index) {
    const weft_nest *nest = &schedule->nest;
    const weft_form *form = &nest->forms[index];
    form_plan plan = {.start = (int)form->start,
                      .limit = (int)form->limit,
                      .lane_step = (int)form->step[schedule->tiling.lane]};
    const weft_access *access =
        index < nest->operand_count ? &schedule->tiling.access[index] : NULL;
    plan.reach =
        (WEFT_LANES - 1) * plan.lane_step + (access && access->span ? access->span - 1 : 0);
    for (int place = 0; place < schedule->rows.count; place++) {
        int digit = schedule->rows.digits[place];
        plan.row_step[place] = (int)form->step[digit];
        if (!access || !access->is_inner[digit])
            plan.reach += (int)(nest->size[digit] - 1) * plan.row_step[place];
    }
    for (int place = 0; place < schedule->loops.count; place++)
        plan.loop_step[place] = (int)form->step[schedule->loops.digits[place]];
    return plan;
}

/* Enough to repay finding an item's first tile, and few enough to keep every core busy. */
static int64_t tiles_per_item(const weft_job *job, const weft_schedule *schedule,
                              int64_t tiles_per_result) {
    const int64_t fewest_vectors = 256;
    int64_t tiles = weft_schedule_product(schedule, &schedule->loops);
    int64_t share = weft_divide_up(tiles, weft_job_shares(job, 256));
    return weft_round_up(weft_max(share, fewest_vectors / weft_tiling_rows(&schedule->tiling)),
                         tiles_per_result);
}

/* A processor foresees one run of memory by itself, and a small operand is in its cache already. */
static void add_prefetches(const weft_job *job, const weft_schedule *schedule, weft_tile_work work,
                           weft_text *options) {
    const int64_t small_bytes = 512 << 10;
    int operands = 0;
    for (int operand = !work.stores_through_cache; operand < weft_job_operands(job); operand++)
        if (weft_job_bytes(job, operand) > small_bytes &&
            schedule->tiling.access[operand].mode != WEFT_ACCESS_BROADCAST &&
            !weft_schedule_is_one_run(schedule, operand))
            operands |= 1 << operand;
    if (operands && !WEFT_KNOB(job, "prefetches", 1, 0, 1))
        operands = 0;
    weft_text_add(options, " -DPREFETCHED=%d", operands);
}

bool weft_tile_launch(const weft_job *job, const weft_schedule *schedule, weft_tile_work work,
                      weft_launch *launch) {
    const weft_nest *nest = &schedule->nest;
    int64_t tiles = weft_schedule_product(schedule, &schedule->loops);
    if (nest->form_count > PLAN_FORMS || schedule->loops.count > PLAN_LOOPS ||
        !weft_nest_fits_32_bits(nest) || tiles > INT32_MAX / 2)
        return false;
    tile_plan plan = {.numbers = weft_job_arithmetic(job, launch),
                      .tile_count = (int)tiles,
                      .tiles_per_item = (int)tiles_per_item(job, schedule, work.tiles_per_result),
                      .tiles_ahead = vectors_ahead(job) / weft_tiling_rows(&schedule->tiling),
                      .tiles_per_result = (int)work.tiles_per_result};
    plan.numbers.terms = (float)work.terms;
    for (int form = 0; form < nest->form_count; form++) {
        plan.forms[form] = form_plan_of(schedule, form);
        if (nest->forms[form].role == WEFT_FORM_CHANNEL)
            plan.block_shift[nest->forms[form].operand] = __builtin_ctz(nest->forms[form].block);
    }
    for (int place = 0; place < PLAN_LOOPS; place++)
        plan.loop_size[place] =
            place < schedule->loops.count ? (int)nest->size[schedule->loops.digits[place]] : 1;
    add_prefetches(job, schedule, work, &launch->options);
    weft_job_add_word(job, launch);
    add_rows(schedule, &launch->options);
    add_operands(schedule, &launch->options);
    add_forms(nest, &launch->options);
    weft_launch_set(launch, work.kernel_name, weft_divide_up(tiles, plan.tiles_per_item), 1);
    WEFT_LAUNCH_SET_PLAN(launch, plan);
    return true;
}
