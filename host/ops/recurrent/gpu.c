/* Plans the variants of a recurrence for GPUs: cl_kernels/recurrent/gpu_tree.cl. Which of them runs
 * follows from the weights' size alone, so a new length or batch needs no new program. */
#include "ops/recurrent/planners.h"

/* The kernel's enums of the same names. */
enum { BLOCK_UNITS = 8, RUN = 4 };

static int power_of_two_from(int64_t number) {
    int power = 1;
    while (power < number)
        power *= 2;
    return power;
}

/* The elements that one row's states take in local memory, rounded up so that programs are few. */
static int64_t local_state_size(const weft_recurrent_plan *plan) {
    const int64_t fewest = 512;
    return power_of_two_from(weft_max((int64_t)plan->planes * plan->args.plane_size, fewest));
}

/* The rows of a share, which use each weight that it loads. It is 0 if not even one has room in
 * half of the local memory. Mesa 22 counts a kernel's local memory twice. */
static int rows_that_fit(const weft_recurrent_plan *plan, int64_t state_size) {
    const weft_problem *problem = plan->problem;
    int64_t partials = (int64_t)plan->form.gates * weft_problem_group_size(problem);
    int64_t room = (int64_t)problem->device->local_bytes / 2 / ((partials + state_size) * 4);
    int rows = plan->form.batch == 1 ? 1 : WEFT_KNOB(problem, "rows", 4, 1, 2, 4, 8);
    while (rows > room)
        rows /= 2;
    return rows;
}

static weft_recurrent_division division_of(weft_recurrent_plan *plan, int rows, int turn_units) {
    int group_size = weft_problem_group_size(plan->problem);
    plan->args.schedule.turn_shift = __builtin_ctz((unsigned)turn_units);
    weft_text_add(&plan->launch->options, " -DROWS=%d", rows);
    weft_recurrent_plan_packing(plan, BLOCK_UNITS, RUN);
    return (weft_recurrent_division){"recurrent/gpu_tree", group_size, group_size, rows,
                                     turn_units};
}

/* One compute unit reads some 100 GB a second, so past this size a step takes longer than two or
 * three launches, and the whole device should share it. */
static bool suits_one_group(const weft_recurrent_plan *plan) {
    const int64_t most_bytes = 1 << 20;
    return weft_recurrent_weight_bytes(plan) <= most_bytes;
}

/* At most this many trips are taken by the loops of one turn: over the terms, over the team for
 * each row, and over a gate's units for a norm. */
static int64_t trips_of_turn(const weft_recurrent_plan *plan, int rows, int team) {
    int64_t units = plan->args.plane_size;
    int64_t measuring = weft_recurrence_has(&plan->form, WEFT_GATE_NORM) ? 2 * units + 8 : 0;
    return units / RUN / team + rows * (team + measuring + 8);
}

bool weft_recurrent_plan_resident(const weft_problem *problem, weft_launch *launch) {
    weft_recurrent_plan plan = weft_recurrent_plan_begin(problem, launch);
    if (!problem->is_forced && !suits_one_group(&plan))
        return false;
    int64_t state_size = local_state_size(&plan);
    int rows = rows_that_fit(&plan, state_size), group_size = weft_problem_group_size(problem);
    if (rows == 0)
        return false;
    int turn_units = (int)weft_min(power_of_two_from(plan.args.plane_size), group_size);
    weft_text_add(&launch->options, " -DLOCAL_STATE=%d", (int)(rows * state_size));
    weft_recurrent_division division = division_of(&plan, rows, turn_units);
    division.units = plan.args.plane_size;
    division.trips_per_tick = weft_divide_up(division.units, turn_units) *
                              trips_of_turn(&plan, rows, group_size / turn_units);
    weft_recurrent_plan_end(&plan, division);
    return true;
}

/* A work-group takes few units, with a large team for each, unless there are enough work-items to
 * fill the device without that. */
bool weft_recurrent_plan_tree(const weft_problem *problem, weft_launch *launch) {
    weft_recurrent_plan plan = weft_recurrent_plan_begin(problem, launch);
    int rows = rows_that_fit(&plan, 0), group_size = weft_problem_group_size(problem);
    if (rows == 0)
        return false;
    int64_t units =
        plan.form.directions * weft_divide_up(plan.form.batch, rows) * plan.args.plane_size;
    int turn_units = (int)weft_min(BLOCK_UNITS, group_size);
    while (turn_units < weft_min(group_size / rows, plan.args.plane_size) &&
           units / turn_units * group_size > 2 * weft_problem_items_to_fill(problem))
        turn_units *= 2;
    weft_recurrent_plan_end(&plan, division_of(&plan, rows, turn_units));
    return true;
}
