/* Plans the random family's variants: `general`, which GPUs use too, since the work is arithmetic
 * and its stores are coalesced, and `rows`, for processors. */
#include "ops/random/planners.h"

#include "base/integers.h"
#include "cl_kernels/random/args.h"
#include "layouts/tiling.h"
#include "ops/core/general.h"

static generator_args generator_of(const weft_call *call, weft_launch *launch) {
    bool is_normal = strcmp(call->op->name, "random_normal") == 0;
    /* The first two parameters are the mean and the deviation, or the two ends. */
    double first = call->arguments.lists[0].values[0], second = call->arguments.lists[1].values[0];
    weft_text_add(&launch->options, " -DIS_NORMAL=%d", is_normal);
    return (generator_args){(unsigned)weft_arguments_integer(&call->arguments, "draw"),
                            (unsigned)weft_arguments_integer(&call->arguments, "seed"),
                            (float)first, (float)(is_normal ? second : second - first)};
}

bool weft_random_plan_general(const weft_problem *problem, weft_launch *launch) {
    random_args args = {generator_of(problem->call, launch),
                        weft_general_launch(problem, "random/general", 1, launch)};
    int64_t stride = 1;
    for (int place = 1, rank = weft_general_rank(problem); place <= rank; place++) {
        args.strides[rank - place] = (unsigned)stride;
        stride *= weft_shape_size_from_end(&problem->views[0].shape, place);
    }
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

bool weft_random_plan_rows(const weft_problem *problem, weft_launch *launch) {
    const int64_t fewest_vectors = 64, most_vectors = 1 << 20; /* for one work-item */
    const weft_view *output = &problem->views[0];
    if (!weft_problem_suits_cpu_vectors(problem) || weft_problem_element_bytes(problem, 0) > 4 ||
        !weft_view_is_dense(output, WEFT_NCHW))
        return false;
    int64_t count = weft_shape_count(&output->shape);
    int64_t vectors = weft_divide_up(count, WEFT_LANES * weft_problem_cpu_items(problem, 32));
    random_rows_args args = {generator_of(problem->call, launch),
                             weft_problem_arithmetic(problem, launch), (int)output->offset,
                             (int)count,
                             (int)weft_clamp(vectors, fewest_vectors, most_vectors) * WEFT_LANES};
    weft_problem_add_word(problem, launch);
    weft_launch_set(launch, "random/cpu_rows", weft_divide_up(count, args.per_item), 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
