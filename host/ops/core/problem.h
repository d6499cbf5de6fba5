/* A job is a call together with where its tensors lie: all that a variant plans from. */
#ifndef WEFT_OPS_CORE_PROBLEM_H
#define WEFT_OPS_CORE_PROBLEM_H

#include "cl_kernels/common/args.h"
#include "ops/core/knobs.h"
#include "ops/core/op.h"
#include "runtime/programs/launch.h"

struct weft_problem {
    const weft_call *call;
    const weft_device *device;
    const weft_profile *profile;
    weft_knobs *knobs; /* NULL unless it is tuned */
    weft_queue queue;
    size_t largest_group;
    weft_view views[1 + WEFT_KERNEL_INPUTS]; /* the output's, then the inputs' */
    unsigned images;                         /* bit k: operand k lies in an image */
    unsigned misaligned;                     /* bit k: its buffer may not start on a cache line */
    bool multiplies_halves;                  /* the context does */
    bool continues_op; /* it is the last op's copy into its output, and counts as a part of that */
    bool are_weights_constant; /* the second input, whose packed copy can then be kept */
    bool is_out_of_order;      /* the queue */
    int packing_shift;         /* a variant may move 2 to this power narrow elements as one */
    bool is_forced;            /* the variant was asked for by name, so it need not be the best */
    /* It stores through a shuffle. The output's view then has the call's own shape, and the stride
     * of its channels says only how close they lie: their places are the scatter's. */
    bool is_scattered;
    scatter_args scatter;
};

/* On the compute queue. `operands` are the output and then the inputs. */
weft_problem weft_problem_of(const weft_call *call, const weft_tensor *const *operands);

static inline int weft_problem_operands(const weft_problem *problem) {
    return 1 + problem->call->input_count;
}

static inline bool weft_problem_is_image(const weft_problem *problem, int operand) {
    return problem->images >> operand & 1;
}

static inline bool weft_problem_is_aligned(const weft_problem *problem, int operand) {
    return weft_problem_is_image(problem, operand) || !(problem->misaligned >> operand & 1);
}

const weft_description *weft_problem_operand(const weft_problem *problem, int operand);
int weft_problem_element_bytes(const weft_problem *problem, int operand);
int64_t weft_problem_bytes(const weft_problem *problem, int operand);
/* The job with every input repeated to the output's shape. As in NumPy the last axes line up,
 * unless the inputs after the first are `per_channel`. */
weft_problem weft_problem_broadcast(const weft_problem *problem, bool per_channel);
/* The job that moves narrow elements as words, where they stay side by side. */
weft_problem weft_problem_pair_elements(const weft_problem *problem, weft_nest *nest);
/* Stores that pass the cache by save reading each line first. They cost the next op nothing if the
 * result would not have stayed there. */
bool weft_problem_may_stream(const weft_problem *problem);
/* The op's name in the kernels. */
const char *weft_problem_function(const weft_problem *problem);
/* Whether a variant for processors can take the job, and is worth compiling for it. */
bool weft_problem_suits_cpu_vectors(const weft_problem *problem);
/* The profile's size of a group, or the largest power of two that the kernel can run in. */
int weft_problem_group_size(const weft_problem *problem);
/* How many work-items keep the whole device busy. */
int64_t weft_problem_items_to_fill(const weft_problem *problem);
/* How many a variant for processors should cut its work into, given the usual for each core. */
int64_t weft_problem_shares(const weft_problem *problem, int per_unit);

/* Adds the options that cl_kernels/common/element.cl and common/functions.cl read, and returns
 * their numbers. */
numbers_args weft_problem_arithmetic(const weft_problem *problem, weft_launch *launch);
/* Adds the option that cl_kernels/cpu/vectors.cl reads. */
void weft_problem_add_word(const weft_problem *problem, weft_launch *launch);
divisor_args weft_divisor_args(int64_t size);
view_args weft_view_args(const weft_view *view, int rank);

#endif
