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
        plan.size[axis] = (int)raised.shape.size[axis];
        plan.steps[axis] = (unsigned)weft_view_steps(&raised, axis);
        plan.period[axis] = 1;
        for (int inner = 0; inner < rank; inner++)
            if (lies_inside(&raised, inner, axis))
                plan.period[axis] *= (unsigned)weft_view_steps(&raised, inner);
    }
    return plan;
}

static int group_size(const weft_job *job) {
    int size = job->profile->group_size;
    while ((size_t)size > job->largest_group && size > 1)
        size /= 2;
    return size;
}

int weft_general_team_size(const weft_job *job, int64_t terms, bool are_terms_adjacent) {
    const int64_t items_to_fill_a_unit = 256;
    int team = (int)weft_min(job->profile->team_size, group_size(job));
    weft_shape padded = weft_view_padded_shape(&job->views[0]);
    int64_t results = weft_shape_count(&padded);
    bool are_results_few = results < job->device->compute_units * items_to_fill_a_unit;
    bool pays = terms >= team / 2 && (are_terms_adjacent || are_results_few);
    return pays && results * team <= INT32_MAX ? team : 1;
}

map_plan weft_general_launch(const weft_job *job, const char *kernel_name, int team_size,
                             weft_launch *launch) {
    int rank = weft_general_rank(job);
    map_plan plan = {.numbers = weft_job_arithmetic(job, launch),
                     .walk = weft_walk_plan(&job->views[0], rank)};
    for (int operand = 0; operand < weft_job_operands(job); operand++)
        plan.views[operand] = weft_view_plan(&job->views[operand], rank);
    weft_text_add(&launch->options, " -DRANK=%d -DTEAM_SIZE=%d", rank, team_size);
    weft_launch_set(launch, kernel_name, (int64_t)plan.walk.count * team_size, group_size(job));
    return plan;
}
