/* A problem is a call together with its operands' strides and its device: all that a variant plans
 * from. Operand 0 is the output, and operand k is input k - 1. A problem holds no buffers, so what
 * is planned for it serves any tensors that lie the same way.
 *
 * This file also has the helpers that the planners of all families use. */
#ifndef WEFT_OPS_CORE_PROBLEM_H
#define WEFT_OPS_CORE_PROBLEM_H

#include <string.h>

#include "cl_kernels/common/args.h"
#include "ops/core/knobs.h"
#include "ops/core/op.h"
#include "ops/core/open_sizes.h"
#include "runtime/programs/batch.h"
#include "runtime/programs/launch.h"

struct weft_problem {
    const weft_call *call;
    const weft_device *device;
    const weft_profile *profile;
    weft_knobs *knobs; /* a tuning's settings; NULL leaves every choice to the variant */
    weft_queue queue;
    weft_open_sizes open;
    /* Unless this is NULL, programs that the context lacks are listed here, and not built. */
    weft_program_list *missing_programs;
    /* Unless this is NULL, a planner may keep here what a long search has found. It is the
     * context's dispatch cache, whose values are freed with free(). */
    weft_hash_table *findings;
    /* The most work-items that a work-group may have. It starts as the device's limit, and is
     * lowered if the built kernel can't run in groups that large. */
    size_t largest_group;
    weft_view views[1 + WEFT_KERNEL_INPUTS]; /* where each operand's elements lie */
    unsigned images;                         /* bit k: operand k lies in an image */
    unsigned misaligned;    /* bit k: operand k's buffer may not start on a cache line */
    bool multiplies_halves; /* a GEMM of halves may use half arithmetic */
    /* The problem copies the previous op's result into that op's output, and is recorded as a part
     * of that op. */
    bool continues_op;
    bool are_weights_constant; /* the second input is constant, so its packed copy can be kept */
    bool updates_in_place;     /* the op updates its first input, and the output is that tensor */
    bool is_out_of_order;      /* the context's compute queue may run commands out of order */
    int pairing_shift;         /* the variant moves 2^pairing_shift narrow elements as one */
    /* The variant was chosen by name, by the user or a tuning. It should accept the problem if it
     * can compute it, even where another variant would be faster. */
    bool is_forced;
    /* The problem is a convolution with a fused shuffle, and writes straight into the shuffle's
     * output. views[0] then has the convolution's own shape, with the strides that its N, H and W
     * have in that tensor, and `scatter` gives each channel's offset. The view's stride for the
     * channels is only a hint of how close together they lie. */
    bool is_scattered;
    scatter_args scatter;
};

/* The problem of running the call on those tensors, on the compute queue. `operands` are the output
 * and then the inputs. */
weft_problem weft_problem_of(const weft_call *call, const weft_tensor *const *operands);

static inline int weft_problem_operands(const weft_problem *problem) {
    return 1 + problem->call->input_count;
}

static inline bool weft_problem_is_image(const weft_problem *problem, int operand) {
    return problem->images >> operand & 1;
}

/* Whether the operand's memory is known to start on a cache line, or is an image. */
static inline bool weft_problem_is_aligned(const weft_problem *problem, int operand) {
    return weft_problem_is_image(problem, operand) || !(problem->misaligned >> operand & 1);
}

/* Whether an operand has an open size that is not 1. */
bool weft_problem_is_open(const weft_problem *problem);
/* The operand's elements, with the typical size for each open one. */
int64_t weft_problem_typical_count(const weft_problem *problem, int operand);
/* Whether an operand that lies in aligned runs of that many elements does so at all sizes. */
static inline bool weft_problem_keeps_runs(const weft_problem *problem, int operand, int lanes) {
    return problem->open.fixed_runs[operand] % lanes == 0;
}

const weft_description *weft_problem_operand(const weft_problem *problem, int operand);
/* The size of the operand's elements as the kernel moves them, which `pairing_shift` enlarges. */
int weft_problem_element_bytes(const weft_problem *problem, int operand);
/* The size of all the operand's elements, without padding lanes. */
int64_t weft_problem_bytes(const weft_problem *problem, int operand);
/* A copy of the problem in which every input's view is broadcast to the output's shape. The last
 * axes line up, as in NumPy. With `per_channel`, the inputs after the first line up with axis 1
 * instead. */
weft_problem weft_problem_broadcast(const weft_problem *problem, bool per_channel);
/* For an op that only moves bits: merges neighbouring narrow elements into words of up to 4 bytes,
 * as far as they are neighbours in every operand. It changes and simplifies `nest`, and returns a
 * copy of the problem with the matching `pairing_shift`. */
weft_problem weft_problem_pair_elements(const weft_problem *problem, weft_nest *nest);
/* Whether to write the output with non-temporal stores, which bypass the cache and so save reading
 * each line first. They cost the next op nothing if the output is too large to have stayed in the
 * cache. This is the knob "streams". */
bool weft_problem_may_stream(const weft_problem *problem);
/* The op's name in the kernels. */
const char *weft_problem_function(const weft_problem *problem);
/* The type of the op's data, which a condition before it is not. */
weft_type weft_call_data_type(const weft_call *call);
/* Whether the kernel holds that data in 64 bits. It does so for a u32 too, unless it only moves it.
 */
bool weft_call_has_wide_data(const weft_call *call);
/* Whether that is so, or some other input has elements of 64 bits. */
bool weft_problem_has_wide_input(const weft_problem *problem);
/* Whether the variants for processors that work in tiles of a loop nest can take the problem, and
 * it is large enough to be worth compiling one. */
bool weft_problem_suits_cpu_tiles(const weft_problem *problem);
/* The same for the other vector variants, which read no elements of 64 bits. */
bool weft_problem_suits_cpu_vectors(const weft_problem *problem);
/* The work-group size: the knob "group", by default the profile's, halved until it is within
 * `largest_group`. */
int weft_problem_group_size(const weft_problem *problem);
/* How many work-items keep the whole device busy. The knob "fill" is that number for one compute
 * unit. */
int64_t weft_problem_items_to_fill(const weft_problem *problem);
/* Into how many work-items a variant for processors should divide the problem. The knob "shares" is
 * that number for one core, and `per_unit` is its default. */
int64_t weft_problem_cpu_items(const weft_problem *problem, int per_unit);

/* If the device has the feature, adds its options to the launch and returns true. Should the
 * feature then fail its proof, the planner is called again, and gets false. */
bool weft_problem_use_feature(const weft_problem *problem, weft_feature feature,
                              weft_launch *launch);
/* Adds to the launch the -D options that cl_kernels/common/element.cl and functions.cl read, and
 * returns the kernel arguments that go with them. It is defined in arithmetic.c. */
numbers_args weft_problem_arithmetic(const weft_problem *problem, weft_launch *launch);
/* Adds -DWORD, which cl_kernels/cpu/vectors.cl reads: the unsigned type that is as wide as the
 * widest operand's elements. */
void weft_problem_add_word(const weft_problem *problem, weft_launch *launch);
/* A float as a parameter of a kernel's op. */
static inline number_arg weft_number_arg(float value) {
    number_arg bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
/* The constants with which a kernel divides by `size`, by a multiplication and a shift. */
divisor_args weft_divisor_args(int64_t size);
/* A view as a kernel argument, with axes of size 1 put in front up to `rank`. An axis with only one
 * step gets the stride 0, so that it broadcasts. */
view_args weft_view_args(const weft_view *view, int rank);

#endif
