#include "layouts/schedule.h"

static void append(weft_digit_list *list, int digit) {
    list->digits[list->count++] = digit;
}

void weft_schedule_cut(weft_schedule *schedule) {
    weft_nest *nest = &schedule->nest;
    const weft_tiling *tiling = &schedule->tiling;
    for (int digit = 0, count = nest->digit_count; digit < count && !nest->overflowed; digit++) {
        int extent = tiling->extent[digit];
        bool is_lane = digit == tiling->lane;
        int loop = digit;
        if (is_lane || extent > 1)
            loop = weft_nest_split(nest, digit, (int64_t)extent * (is_lane ? WEFT_LANES : 1));
        if (extent > 1)
            append(&schedule->rows, is_lane ? weft_nest_split(nest, digit, WEFT_LANES) : digit);
        if (nest->size[loop] > 1)
            append(&schedule->loops, loop);
    }
}

static void sort_by(weft_digit_list *list, const int64_t *key) {
    for (int sorted = 1; sorted < list->count; sorted++) {
        int digit = list->digits[sorted], place = sorted;
        for (; place > 0 && key[list->digits[place - 1]] > key[digit]; place--)
            list->digits[place] = list->digits[place - 1];
        list->digits[place] = digit;
    }
}

void weft_schedule_sort(const weft_schedule *schedule, weft_digit_list *list, int operand) {
    const weft_nest *nest = &schedule->nest;
    int channel = weft_nest_channel(nest, operand);
    int64_t key[WEFT_NEST_DIGITS] = {0};
    for (int digit = 0; digit < nest->digit_count; digit++) {
        const weft_form *form = &nest->forms[channel];
        int64_t step = nest->forms[operand].step[digit];
        if (channel)
            step += form->step[digit] / form->block * form->limit + form->step[digit] % form->block;
        key[digit] = step ? step : INT64_MAX;
    }
    sort_by(list, key);
}

void weft_schedule_hoist(weft_schedule *schedule, int operand, int most) {
    weft_digit_list *loops = &schedule->loops, own = *loops;
    weft_schedule_sort(schedule, &own, operand);
    if (own.count < 2 || own.digits[0] == loops->digits[0])
        return;
    int digit = own.digits[0], steps = most;
    while (schedule->nest.size[digit] % steps != 0)
        steps--;
    if (steps == 1)
        return;
    int rest = weft_nest_split(&schedule->nest, digit, steps);
    own = *loops;
    *loops = (weft_digit_list){1, {digit}};
    for (int place = 0; place < own.count && !schedule->nest.overflowed; place++)
        append(loops, own.digits[place] == digit ? rest : own.digits[place]);
}

int64_t weft_schedule_reduce_first(const weft_schedule *schedule, weft_digit_list *list) {
    int64_t key[WEFT_NEST_DIGITS] = {0}, product = 1;
    for (int place = 0; place < list->count; place++) {
        int digit = list->digits[place];
        key[digit] = weft_nest_moves(&schedule->nest, 0, digit);
        product *= key[digit] ? 1 : schedule->nest.size[digit];
    }
    sort_by(list, key);
    return product;
}

int64_t weft_schedule_product(const weft_schedule *schedule, const weft_digit_list *list) {
    int64_t product = 1;
    for (int place = 0; place < list->count; place++)
        product *= schedule->nest.size[list->digits[place]];
    return product;
}

/* How many elements of the operand lie side by side within a tile. */
static int64_t run_of(const weft_schedule *schedule, int operand) {
    const weft_access *access = &schedule->tiling.access[operand];
    int64_t run = (int64_t)access->span * (access->mode == WEFT_ACCESS_PACKED ? WEFT_LANES : 1);
    weft_digit_list rows = schedule->rows;
    weft_schedule_sort(schedule, &rows, operand);
    for (int place = 0; place < rows.count; place++)
        if (schedule->nest.forms[operand].step[rows.digits[place]] == run)
            run *= schedule->nest.size[rows.digits[place]];
    return run;
}

bool weft_schedule_is_one_run(const weft_schedule *schedule, int operand) {
    int64_t run = run_of(schedule, operand);
    return run >= (int64_t)WEFT_LANES * weft_tiling_rows(&schedule->tiling) &&
           schedule->nest.forms[operand].step[schedule->loops.digits[0]] == run;
}

bool weft_schedule_fills_lines(const weft_schedule *schedule, int operand, int element_bytes) {
    const weft_nest *nest = &schedule->nest;
    const weft_form *address = &nest->forms[operand];
    int64_t line = WEFT_CACHE_LINE_BYTES / element_bytes;
    int64_t run = run_of(schedule, operand);
    const weft_access *access = &schedule->tiling.access[operand];
    bool has_whole_vectors = access->mode == WEFT_ACCESS_PACKED || access->span == WEFT_LANES;
    if (!has_whole_vectors || weft_nest_channel(nest, operand) || address->start % line != 0 ||
        run % line != 0)
        return false;
    for (int digit = 0; digit < nest->digit_count; digit++)
        if (nest->size[digit] > 1 && address->step[digit] >= run &&
            address->step[digit] % line != 0)
            return false;
    return true;
}
