/* Makes a problem, which is a call with its operands' strides and its device, and has the helpers
 * that all planners use on one. Operand 0 is the output, and operand k is input k - 1.
 *
 * WEFT_KNOB(problem, name, default, values...) gives the default, unless a tuning has chosen one of
 * the values after it. */
#include "ops/core/problem.h"

#include <math.h>

#include "base/integers.h"
#include "base/type.h"
#include "cl_kernels/gemm/args.h"
#include "runtime/memory/tensor.h"

_Static_assert((int)MAX_AXES == WEFT_MAX_RANK && (int)MAX_OPERANDS == 1 + WEFT_KERNEL_INPUTS &&
                   (int)MAX_MOVEMENT_PARTS == WEFT_MOVEMENT_PARTS,
               "the kernels' arguments must have room for any problem");

/* For a convolution with a fused shuffle, such as a pixel shuffle, which writes straight into the
 * shuffle's output. views[0] comes as the view of that tensor, and is re-expressed in the
 * convolution's own N, C, H and W. N, H and W each get a plain stride. A channel's offset is not a
 * multiple of one stride, so it goes into `scatter`.
 *
 * The shuffle cuts its input into six parts: N, three factors of C (SLOWEST, MIDDLE and FASTEST), H
 * and W. Its output has the same parts in the order `movement.order`, so reshaping the output to
 * them gives each part's stride. For a pixel shuffle by r, channel (c*r + i)*r + j of pixel (h, w)
 * goes to out[c, h*r + i, w*r + j], and the three factors are c, i and j. */
static void scatter_output(weft_problem *problem) {
    enum { N, SLOWEST, MIDDLE, FASTEST, H, W, PARTS };
    const weft_call *shuffle = problem->call->shuffle;
    weft_movement movement = shuffle->op->movement(shuffle);
    weft_view *output = &problem->views[0], split;
    weft_shape parts = {.rank = PARTS};
    for (int place = 0; place < PARTS; place++)
        parts.size[place] = movement.size[movement.order[place]];
    weft_view_reshape(output, &parts, &split);
    int64_t stride[PARTS];
    for (int place = 0; place < PARTS; place++)
        stride[movement.order[place]] = parts.size[place] > 1 ? split.stride[place] : 0;
    *output = (weft_view){problem->call->output.shape,
                          {stride[N], output->stride[1], stride[H], stride[W]},
                          output->offset,
                          .block = 1,
                          .block_axis = -1};
    problem->is_scattered = true;
    problem->scatter = (scatter_args){
        {weft_divisor_args(movement.size[FASTEST]), weft_divisor_args(movement.size[MIDDLE])},
        {(int)stride[FASTEST], (int)stride[MIDDLE], (int)stride[SLOWEST]}};
}

weft_problem weft_problem_of(const weft_call *call, const weft_tensor *const *operands) {
    const weft_context *context = operands[0]->context;
    weft_problem problem = {.call = call,
                            .device = &context->device,
                            .profile = &context->profile,
                            .queue = WEFT_COMPUTE,
                            .largest_group = context->device.largest_group,
                            .multiplies_halves = context->multiplies_halves && !call->needs_floats,
                            .are_weights_constant =
                                call->input_count > 1 && operands[OPERAND_WEIGHTS]->is_constant,
                            .is_out_of_order = context->is_out_of_order};
    for (int operand = 0; operand < weft_problem_operands(&problem); operand++) {
        const weft_buffer *buffer = operands[operand]->buffer;
        problem.views[operand] = operands[operand]->view;
        problem.images |= (unsigned)weft_buffer_is_image(buffer) << operand;
        problem.misaligned |= (unsigned)buffer->may_be_misaligned << operand;
    }
    /* Every launch zeroes its output's padding lanes, so it can't leave any of those untouched. */
    problem.updates_in_place = call->op->updates_first_input && !call->then &&
                               weft_view_padding_lanes(&problem.views[0]) == 0 &&
                               weft_shape_count(&call->inputs[2].shape) > 0 &&
                               weft_tensors_are_same(operands[0], operands[1]);
    if (call->shuffle)
        scatter_output(&problem);
    return problem;
}

bool weft_problem_is_open(const weft_problem *problem) {
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        if (problem->open.fixed_runs[operand])
            return true;
    return false;
}

int64_t weft_problem_typical_count(const weft_problem *problem, int operand) {
    int64_t typical = problem->open.typical_counts[operand];
    return typical ? typical : weft_shape_count(&weft_problem_operand(problem, operand)->shape);
}

const weft_description *weft_problem_operand(const weft_problem *problem, int operand) {
    return operand == 0 ? &problem->call->output : &problem->call->inputs[operand - 1];
}

/* Where narrow elements have been paired, the kernel's element is 2^pairing_shift of the
 * tensor's. */
int weft_problem_element_bytes(const weft_problem *problem, int operand) {
    return weft_type_of(weft_problem_operand(problem, operand)->type)->bytes
           << problem->pairing_shift;
}

int64_t weft_problem_bytes(const weft_problem *problem, int operand) {
    const weft_description *tensor = weft_problem_operand(problem, operand);
    return weft_shape_count(&tensor->shape) * weft_type_of(tensor->type)->bytes;
}

weft_problem weft_problem_broadcast(const weft_problem *problem, bool per_channel) {
    weft_problem broadcast = *problem;
    const weft_shape *shape = &problem->views[0].shape;
    for (int operand = 1; operand < weft_problem_operands(problem); operand++) {
        weft_view *view = &broadcast.views[operand];
        while (per_channel && operand > 1 && view->shape.rank < shape->rank - 1)
            *view = weft_view_insert_axis(view, view->shape.rank);
        *view = weft_view_broadcast(view, shape);
    }
    return broadcast;
}

/* A copy need not know its elements' type, so it can move two neighbouring halves, or up to four
 * bytes, as one wider element. Each round of pairing doubles the width. */
weft_problem weft_problem_pair_elements(const weft_problem *problem, weft_nest *nest) {
    weft_problem paired = *problem;
    while (problem->call->domain == WEFT_BITS && weft_problem_element_bytes(&paired, 0) < 4 &&
           weft_nest_pair_elements(nest)) {
        paired.pairing_shift++;
        for (int operand = 0; operand < nest->operand_count; operand++)
            paired.open.fixed_runs[operand] = nest->affines[operand].fixed_run;
    }
    weft_nest_simplify(nest);
    return paired;
}

/* To stream is to use non-temporal stores, which bypass the cache. That is the default for an
 * output that takes more than half of the cache, since the inputs need room there too. */
bool weft_problem_may_stream(const weft_problem *problem) {
    const cl_ulong fewest_bytes = 256 << 10;
    cl_ulong bytes = (cl_ulong)weft_problem_bytes(problem, 0);
    bool is_large =
        !weft_problem_is_open(problem) && bytes > weft_device_own_cache_bytes(problem->device) / 2;
    return weft_problem_is_aligned(problem, 0) && bytes >= fewest_bytes &&
           WEFT_KNOB(problem, "streams", is_large, 0, 1);
}

const char *weft_problem_function(const weft_problem *problem) {
    return weft_op_function(problem->call->op);
}

weft_type weft_call_data_type(const weft_call *call) {
    return call->inputs[call->op->arithmetic == WEFT_SELECTS].type;
}

bool weft_call_has_wide_data(const weft_call *call) {
    weft_type type = weft_call_data_type(call);
    return weft_type_is_wide(type) && (type != WEFT_U32 || call->domain != WEFT_BITS);
}

bool weft_problem_has_wide_input(const weft_problem *problem) {
    for (int operand = 1; operand < weft_problem_operands(problem); operand++)
        if (weft_problem_element_bytes(problem, operand) > 4)
            return true;
    return weft_call_has_wide_data(problem->call);
}

bool weft_problem_suits_cpu_vectors(const weft_problem *problem) {
    return weft_problem_suits_cpu_tiles(problem) && !weft_problem_has_wide_input(problem);
}

bool weft_problem_suits_cpu_tiles(const weft_problem *problem) {
    /* For fewer elements the launch takes most of the time, and the general variant's program is
     * more likely to be built already. A norm's general variant is slow sooner, since one work-item
     * makes several passes over a whole row. */
    const int64_t fewest_elements = problem->call->op->family == WEFT_FAMILY_NORM ? 256 : 1024;
    /* A GPU's compiler may even crash on the CPU kernels' wide vectors and large private arrays. */
    if (!problem->profile->is_processor || problem->images)
        return false;
    const weft_op *op = problem->call->op;
    /* The problem's size is that of its largest operand or, for a GEMM, half the number of its
     * multiplications if that is more. */
    int64_t largest = !op->count_terms ? 0
                      : weft_problem_is_open(problem)
                          ? fewest_elements
                          : (int64_t)fmin(op->count_terms(problem->call) / 2, INT32_MAX);
    for (int operand = 0; operand < weft_problem_operands(problem); operand++) {
        int64_t count = weft_shape_count(&problem->views[operand].shape);
        if (count == 0)
            return false;
        largest = weft_max(largest, problem->open.typical_counts[operand]
                                        ? problem->open.typical_counts[operand]
                                        : count);
    }
    return problem->is_forced || largest >= fewest_elements;
}

int weft_problem_group_size(const weft_problem *problem) {
    int size = WEFT_KNOB(problem, "group", problem->profile->group_size, 16, 32, 64, 128, 256, 512);
    while ((size_t)size > problem->largest_group && size > 1)
        size /= 2;
    return size;
}

int64_t weft_problem_items_to_fill(const weft_problem *problem) {
    return (int64_t)problem->device->compute_units * WEFT_KNOB(problem, "fill",
                                                               problem->profile->items_per_unit,
                                                               128, 256, 512, 1024, 2048, 4096);
}

/* A share is the part of a problem that one work-item takes on a processor. Each core gets
 * `per_unit` of them, so that a core that finishes early can take more. */
int64_t weft_problem_cpu_items(const weft_problem *problem, int per_unit) {
    return (int64_t)problem->device->compute_units *
           WEFT_KNOB(problem, "shares", per_unit, 1, 2, 4, 8, 32, 256);
}

bool weft_problem_use_feature(const weft_problem *problem, weft_feature feature,
                              weft_launch *launch) {
    const char *options = problem->device->features[feature];
    if (!options)
        return false;
    weft_text_add(&launch->options, " %s", options);
    launch->features |= 1U << feature;
    return true;
}

void weft_problem_add_word(const weft_problem *problem, weft_launch *launch) {
    static const char *const words[] = {[1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong"};
    /* A reduction stores its few i64 results one by one, so they need not widen its terms. */
    weft_family family = problem->call->op->family;
    bool reduces = family == WEFT_FAMILY_REDUCE || family == WEFT_FAMILY_POOL;
    int64_t widest = weft_min(weft_problem_element_bytes(problem, 0), reduces ? 4 : 8);
    for (int operand = 1; operand < weft_problem_operands(problem); operand++)
        widest = weft_max(widest, weft_problem_element_bytes(problem, operand));
    weft_text_add(&launch->options, " -DWORD=%s", words[widest]);
}

/* Granlund and Montgomery's division by a constant. With shift = ceil(log2(size)) and magic = 2^32
 * * (2^shift - size) / size + 1, a kernel gets n / size as (mul_hi(n, magic) + n) >> shift, for any
 * n below 2^31. */
divisor_args weft_divisor_args(int64_t size) {
    uint64_t divisor = (uint64_t)weft_max(size, 1);
    unsigned shift = 0;
    while (UINT64_C(1) << shift < divisor)
        shift++;
    uint64_t excess = (UINT64_C(1) << shift) - divisor;
    return (divisor_args){(unsigned)divisor, (unsigned)((excess << 32) / divisor + 1), shift};
}

view_args weft_view_args(const weft_view *view, int rank) {
    weft_view raised = weft_view_raise_rank(view, rank);
    view_args args = {.offset = (int)raised.offset,
                      .block_axis = raised.block_axis,
                      .block_shift = __builtin_ctz((unsigned)raised.block)};
    for (int axis = 0; axis < rank; axis++)
        args.stride[axis] = weft_view_steps(&raised, axis) > 1 ? (int)raised.stride[axis] : 0;
    return args;
}
