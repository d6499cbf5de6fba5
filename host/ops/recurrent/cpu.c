/* Plans the `tile` variant of a recurrence, for processors: cl_kernels/recurrent/cpu_tile.cl. The
 * cores divide the directions and the rows, which need not wait for each other. Only where that
 * would leave cores idle, and a step is long, do they divide the units, with a launch a tick. */
#include "ops/recurrent/planners.h"

enum { LANES = 16 };

/* A launch takes about as long as a core takes to read a third of this from its cache. */
static bool is_worth_a_launch(const weft_recurrent_plan *plan) {
    const int64_t fewest_bytes = 2 << 20;
    return weft_recurrent_weight_bytes(plan) >= fewest_bytes;
}

bool weft_recurrent_plan_tile(const weft_problem *problem, weft_launch *launch) {
    if (!problem->profile->is_processor || problem->images)
        return false;
    weft_recurrent_plan plan = weft_recurrent_plan_begin(problem, launch);
    const weft_recurrence_form *form = &plan.form;
    int usual_rows = problem->device->vector_floats >= LANES ? 4 : 2;
    int tile_rows = form->batch == 1 ? 1 : WEFT_KNOB(problem, "rows", usual_rows, 1, 2, 4, 6);
    int64_t cores = weft_divide_up(problem->device->compute_units, form->directions);
    weft_recurrent_division division = {
        "recurrent/cpu_tile",
        .group_size = 1,
        .items_per_share = 1,
        .rows = weft_round_up(weft_divide_up(form->batch, cores), tile_rows),
        .units = plan.args.plane_size,
        .trips_per_tick = 1};
    int64_t unit_shares = cores / weft_divide_up(form->batch, division.rows);
    if (unit_shares > 1 && WEFT_KNOB(problem, "splits", is_worth_a_launch(&plan), 0, 1)) {
        division.units = weft_round_up(weft_divide_up(division.units, unit_shares), LANES);
        division.trips_per_tick = 0;
    }
    weft_text_add(&launch->options, " -DWORD=uint -DROWS=%d", tile_rows);
    weft_recurrent_plan_packing(&plan, LANES, 1);
    weft_recurrent_plan_end(&plan, division);
    return true;
}
