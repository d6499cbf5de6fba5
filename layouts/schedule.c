/* Splits and orders the loops of a nest for a CPU's tile, which is 16 lanes by a few rows
 * (layouts/tiling.h). A row loop counts rows within a tile, and an outer loop counts tiles. A loop
 * is reduced if it does not move the output. */
#include "layouts/schedule.h"

#include "base/integers.h"

static void append(weft_loop_list *list, int loop) {
    list->loops[list->count++] = loop;
}

void weft_schedule_cut(weft_schedule *schedule) {
    weft_nest *nest = &schedule->nest;
    const weft_tiling *tiling = &schedule->tiling;
    for (int loop = 0, count = nest->loop_count; loop < count && !nest->overflowed; loop++) {
        int extent = tiling->extent[loop];
        bool is_lane = loop == tiling->lane;
        int outer_loop = loop;
        if (is_lane || extent > 1)
            outer_loop = weft_nest_split(nest, loop, (int64_t)extent * (is_lane ? WEFT_LANES : 1));
        /* If the lanes' loop has rows too, a second split parts them from the 16 lanes. */
        if (extent > 1)
            append(&schedule->rows, is_lane ? weft_nest_split(nest, loop, WEFT_LANES) : loop);
        if (nest->size[outer_loop] > 1)
            append(&schedule->outer_loops, outer_loop);
    }
}

/* A stable insertion sort, by key[loop]. */
static void sort_by(weft_loop_list *list, const int64_t *key) {
    for (int sorted = 1; sorted < list->count; sorted++) {
        int loop = list->loops[sorted], place = sorted;
        for (; place > 0 && key[list->loops[place - 1]] > key[loop]; place--)
            list->loops[place] = list->loops[place - 1];
        list->loops[place] = loop;
    }
}

void weft_schedule_sort(const weft_schedule *schedule, weft_loop_list *list, int operand) {
    const weft_nest *nest = &schedule->nest;
    int channel = weft_nest_channel(nest, operand);
    int64_t key[WEFT_NEST_LOOPS] = {0};
    for (int loop = 0; loop < nest->loop_count; loop++) {
        const weft_affine_index *affine = &nest->affines[channel];
        int64_t step = nest->affines[operand].step[loop];
        /* In a blocked operand, a CHANNEL index's `limit` is the stride between blocks. */
        if (channel)
            step += affine->step[loop] / affine->block * affine->limit +
                    affine->step[loop] % affine->block;
        key[loop] = step ? step : INT64_MAX;
    }
    sort_by(list, key);
}

/* How many of a loop's steps to split off, up to `most`. A divisor of its size needs no bounds
 * check, and so is taken unless it is much smaller and the nest `may_check`. */
static int64_t steps_to_split_off(int64_t size, int most, bool may_check) {
    int64_t divisor = weft_min(size, most), even = weft_divide_up(size, weft_divide_up(size, most));
    while (size % divisor != 0)
        divisor--;
    return may_check && 2 * divisor < even ? even : divisor;
}

bool weft_schedule_hoist(weft_schedule *schedule, int operand, int most, bool may_check) {
    weft_loop_list *outer_loops = &schedule->outer_loops, sorted = *outer_loops;
    weft_schedule_sort(schedule, &sorted, operand);
    if (sorted.count < 2 || sorted.loops[0] == outer_loops->loops[0])
        return false;
    int loop = sorted.loops[0];
    int64_t steps = steps_to_split_off(schedule->nest.size[loop], most, may_check);
    if (steps == 1)
        return false;
    int rest = weft_nest_split(&schedule->nest, loop, steps);
    weft_loop_list before = *outer_loops;
    *outer_loops = (weft_loop_list){1, {loop}};
    for (int place = 0; place < before.count && !schedule->nest.overflowed; place++)
        append(outer_loops, before.loops[place] == loop ? rest : before.loops[place]);
    return true;
}

int64_t weft_schedule_reduce_first(const weft_schedule *schedule, weft_loop_list *list) {
    int64_t key[WEFT_NEST_LOOPS] = {0}, product = 1;
    for (int place = 0; place < list->count; place++) {
        int loop = list->loops[place];
        /* The key is 0 for a reduced loop, and 1 for any other. */
        key[loop] = weft_nest_moves(&schedule->nest, 0, loop);
        product *= key[loop] ? 1 : schedule->nest.size[loop];
    }
    sort_by(list, key);
    return product;
}

int weft_schedule_take_turns(weft_schedule *schedule, int most_runs, int64_t *turn_tiles) {
    const int steps_in_turn = 8; /* as many runs of memory as a core does well to read at once */
    weft_nest *nest = &schedule->nest;
    const weft_loop_list before = schedule->outer_loops;
    int results = 0;
    while (results < before.count && !weft_nest_moves(nest, 0, before.loops[results]))
        results++;
    int terms = results;
    while (terms < before.count && weft_nest_moves(nest, 0, before.loops[terms]))
        terms++;
    if (terms == before.count)
        return 1;
    weft_loop_list first = {1, {before.loops[terms]}}, rest = {0};
    for (int place = 0; place < before.count; place++) {
        int loop = before.loops[place];
        if (place == results || place == terms)
            loop = weft_nest_split(nest, loop,
                                   steps_to_split_off(nest->size[loop],
                                                      place == terms ? steps_in_turn : most_runs,
                                                      true));
        if (nest->size[loop] > 1)
            append(place < results ? &first : &rest, loop);
    }
    *turn_tiles = weft_schedule_product(schedule, &first);
    append(&first, before.loops[results]);
    weft_schedule_reduce_first(schedule, &rest);
    for (int place = 0; place < rest.count; place++)
        append(&first, rest.loops[place]);
    schedule->outer_loops = first;
    return (int)nest->size[before.loops[results]];
}

int64_t weft_schedule_product(const weft_schedule *schedule, const weft_loop_list *list) {
    int64_t product = 1;
    for (int place = 0; place < list->count; place++)
        product *= schedule->nest.size[list->loops[place]];
    return product;
}

/* How many elements of the operand lie side by side within a tile. */
static int64_t run_of(const weft_schedule *schedule, int operand) {
    const weft_access *access = &schedule->tiling.access[operand];
    int64_t run = (int64_t)access->span * (access->mode == WEFT_ACCESS_PACKED ? WEFT_LANES : 1);
    weft_loop_list rows = schedule->rows;
    weft_schedule_sort(schedule, &rows, operand);
    for (int place = 0; place < rows.count; place++)
        if (schedule->nest.affines[operand].step[rows.loops[place]] == run)
            run *= schedule->nest.size[rows.loops[place]];
    return run;
}

bool weft_schedule_is_one_run(const weft_schedule *schedule, int operand) {
    int64_t run = run_of(schedule, operand);
    return run >= (int64_t)WEFT_LANES * weft_tiling_rows(&schedule->tiling) &&
           schedule->nest.affines[operand].step[schedule->outer_loops.loops[0]] == run;
}

int64_t weft_schedule_disorder(const weft_schedule *schedule, int operand) {
    const weft_nest *nest = &schedule->nest;
    const int64_t *step = nest->affines[operand].step;
    if (weft_nest_channel(nest, operand))
        return INT64_MAX;
    /* How far the address gets from its start, in a tile and then in each outer loop. */
    int64_t reach = (WEFT_LANES - 1) * step[schedule->tiling.lane];
    for (int place = 0; place < schedule->rows.count; place++)
        reach += (nest->size[schedule->rows.loops[place]] - 1) * step[schedule->rows.loops[place]];
    int64_t block = reach + 1;
    for (int place = 0; place < schedule->outer_loops.count; place++) {
        int loop = schedule->outer_loops.loops[place];
        /* Margins and partial tiles may make the steps overlap a little. */
        bool goes_back = 2 * step[loop] <= reach;
        reach += (nest->size[loop] - 1) * step[loop];
        block = goes_back ? reach + 1 : block;
    }
    return block;
}

bool weft_schedule_fills_lines(const weft_schedule *schedule, int operand, int element_bytes) {
    const weft_nest *nest = &schedule->nest;
    const weft_affine_index *address = &nest->affines[operand];
    int64_t line = WEFT_CACHE_LINE_BYTES / element_bytes;
    int64_t run = run_of(schedule, operand);
    const weft_access *access = &schedule->tiling.access[operand];
    bool has_whole_vectors = access->mode == WEFT_ACCESS_PACKED || access->span == WEFT_LANES;
    if (!has_whole_vectors || weft_nest_channel(nest, operand) || address->start % line != 0 ||
        run % line != 0)
        return false;
    /* Every loop that leads from one run to another must move by whole lines. */
    for (int loop = 0; loop < nest->loop_count; loop++)
        if (nest->size[loop] > 1 && address->step[loop] >= run && address->step[loop] % line != 0)
            return false;
    return true;
}
