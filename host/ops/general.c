#include "ops/general.h"

#include "base/integers.h"

int weft_general_rank(const weft_job *job) {
    for (int operand = 0; operand < weft_job_operands(job); operand++)
        if (job->views[operand].shape.rank > 4)
            return WEFT_MAX_RANK;
    return 4;
}

static bool lies_inside(const weft_view *view, int inner, int outer) {
    return view->stride[inner] == view->stride[outer] ? inner > outer
                                                      : view->stride[inner] < view->stride[outer];
}

walk_plan weft_walk_plan(const weft_view *view, int rank) {
    weft_view raised = weft_view_raise_rank(view, rank);
    weft_shape padded = weft_view_padded_shape(&raised);
    walk_plan plan = {.count = (unsigned)weft_shape_count(&padded),
                      .block_axis = raised.block_axis,
                      .block_shift = __builtin_ctz((unsigned)raised.block)};
    for (int axis = 0; axis < rank; axis++) {
        int64_t period = 1;
        for (int inner = 0; inner < rank; inner++)
            if (lies_inside(&raised, inner, axis))
                period = weft_multiply(period, weft_view_steps(&raised, inner));
        plan.steps[axis] = weft_divisor_plan(weft_view_steps(&raised, axis));
        plan.period[axis] = weft_divisor_plan(weft_min(period, INT32_MAX));
    }
    if (raised.block_axis >= 0)
        plan.blocked_size = (int)raised.shape.size[raised.block_axis];
    return plan;
}

int weft_general_team_size(const weft_job *job, int64_t terms, bool are_terms_adjacent) {
    int team = (int)weft_min(WEFT_KNOB(job, "team", job->profile->team_size, 1, 8, 16, 32, 64),
                             weft_job_group_size(job));
    weft_shape padded = weft_view_padded_shape(&job->views[0]);
    int64_t results = weft_shape_count(&padded);
    bool are_results_few = results < weft_job_items_to_fill(job);
    bool pays = terms >= team / 2 && (are_terms_adjacent || are_results_few);
    return pays && results * team <= INT32_MAX ? team : 1;
}

map_plan weft_general_plan(const weft_job *job, weft_launch *launch) {
    int rank = weft_general_rank(job);
    map_plan plan = {.numbers = weft_job_arithmetic(job, launch),
                     .walk = weft_walk_plan(&job->views[0], rank)};
    for (int operand = 0; operand < weft_job_operands(job); operand++)
        plan.views[operand] = weft_view_plan(&job->views[operand], rank);
    if (job->is_scattered)
        plan.views[0].stride[1] = 0;
    weft_text_add(&launch->options, " -DRANK=%d", rank);
    return plan;
}

map_plan weft_general_launch(const weft_job *job, const char *kernel_name, int team_size,
                             weft_launch *launch) {
    map_plan plan = weft_general_plan(job, launch);
    bool has_texels = weft_job_is_image(job, 0) && job->views[0].block == TEXEL_LANES;
    int64_t teams = plan.walk.count / (has_texels ? TEXEL_LANES : 1);
    weft_text_add(&launch->options, " -DTEAM_SIZE=%d", team_size);
    weft_launch_set(launch, kernel_name, teams * team_size, weft_job_group_size(job));
    return plan;
}
