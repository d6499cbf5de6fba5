/* Plans the fourier family's variants: `general`, which sums by the definition, and `fft`, which
 * has one kernel for processors and one for GPUs. `fft` takes every problem, since the two round
 * differently and the layouts must not decide between them. */
#include "ops/fourier/planners.h"

#include <math.h>

#include "base/integers.h"
#include "cl_kernels/fourier/args.h"
#include "layouts/transform.h"
#include "ops/core/general.h"

enum { OUTPUT, X };
enum { COMPLEX_BYTES = 8, MOST_WORK_BYTES = 64 << 20 };

weft_transform weft_transform_of(const weft_call *call) {
    const weft_arguments *arguments = &call->arguments;
    const weft_shape *x = &call->inputs[0].shape;
    int axis = (int)weft_arguments_integer_or(arguments, "axis", 0, -2);
    weft_transform transform = {axis < 0 ? axis + x->rank : axis, 0,
                                weft_arguments_integer(arguments, "step"),
                                weft_arguments_integer(arguments, "inverse"),
                                weft_arguments_integer(arguments, "onesided")};
    int64_t usual = call->input_count == 2 ? weft_shape_count(&call->inputs[1].shape)
                    : transform.is_inverse && transform.is_onesided
                        ? 2 * (x->size[transform.axis] - 1)
                        : x->size[transform.axis];
    transform.length = weft_arguments_integer(arguments, "length");
    transform.length = transform.length ? transform.length : usual;
    return transform;
}

int64_t weft_sum_of_factors(int64_t length) {
    int64_t sum = 0;
    for (int64_t factor = 2; factor * factor <= length; factor++)
        for (; length % factor == 0; length /= factor)
            sum += factor;
    return sum + (length > 1 ? length : 0);
}

static line_args line_of(const weft_view *view, int axis) {
    int last = view->shape.rank - 1;
    return (line_args){(int)view->stride[axis],
                       axis == view->block_axis ? __builtin_ctz((unsigned)view->block) : 0,
                       last == view->block_axis ? 1 : (int)view->stride[last]};
}

static bool is_interleaved(const weft_view *x, int axis) {
    for (int other = 0; other < x->shape.rank - 1 && axis != x->block_axis; other++)
        if (x->shape.size[other] > 1 &&
            (other == x->block_axis || x->stride[other] < x->stride[axis]))
            return true;
    return false;
}

/* All the arguments but `general` and those of the batches. `results` is what `fft` writes into. */
static fourier_args describe(const weft_problem *aligned, const weft_view *results) {
    weft_transform transform = weft_transform_of(aligned->call);
    const weft_view *x = &aligned->views[X];
    weft_shape transforms = results->shape;
    int axis = transform.axis + (transform.frame_step > 0), last = transforms.rank - 1;
    int rank = weft_general_rank(aligned);
    transforms.size[axis] = transforms.size[last] = 1;
    return (fourier_args){.transforms = weft_shape_args(&transforms, rank),
                          .results = weft_view_args(results, rank),
                          .x_line = line_of(x, axis),
                          .result_line = line_of(results, axis),
                          .axis = axis + rank - transforms.rank,
                          .frame_step = (int)transform.frame_step,
                          .length = (int)transform.length,
                          .samples = (int)x->shape.size[axis],
                          .bins = (int)results->shape.size[axis],
                          .has_real_input = x->shape.size[last] == 1,
                          .has_real_output = results->shape.size[last] == 1,
                          .imaginary_sign = transform.is_inverse ? -1 : 1,
                          .scale = transform.is_inverse ? 1 / (float)transform.length : 1,
                          .quarter_step = (float)(M_PI / 2 / (double)transform.length),
                          .transform_count = (int)weft_shape_count(&transforms),
                          .is_interleaved = is_interleaved(x, axis)};
}

/* The problem with x lined up with the output: in an STFT, x gets an axis for the frames. */
static weft_problem lined_up(const weft_problem *problem) {
    weft_problem aligned = *problem;
    const weft_view *x = &problem->views[X];
    if (x->shape.rank < problem->views[OUTPUT].shape.rank)
        aligned.views[X] = weft_view_insert_axis(x, x->shape.rank - 2);
    return aligned;
}

/* A term costs about 32 multiply-adds, most of them for its root of unity. */
static double cost_of_terms(const fourier_args *args, int64_t terms_per_number) {
    return 32.0 * args->transform_count * args->length * (double)terms_per_number;
}

bool weft_fourier_plan_general(const weft_problem *problem, weft_launch *launch) {
    weft_problem aligned = lined_up(problem);
    fourier_args args = describe(&aligned, &problem->views[OUTPUT]);
    args.general = weft_general_launch(&aligned, "fourier/general", 1, launch);
    launch->operations += cost_of_terms(&args, 2 * (int64_t)args.bins);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

/* Launches as many work-groups as have room for their arrays in the scratch memory, up to `most`.
 * Returns the bytes of that room. */
static int64_t share_batches(fourier_args *args, int64_t batch_size, int64_t most) {
    int64_t bytes_each = batch_size * args->length * 2 * COMPLEX_BYTES;
    most = weft_clamp(MOST_WORK_BYTES / bytes_each, 1, most);
    args->group_count = (int)weft_min(weft_divide_up(args->transform_count, batch_size), most);
    return args->group_count * bytes_each;
}

/* Long transforms come singly, as whole recordings do, and 16 of them would overflow the cache. */
static int64_t plan_for_cpu(const weft_problem *problem, fourier_args *args, weft_launch *launch) {
    int lanes = args->length <= 8192 ? 16 : 1;
    int64_t bytes = share_batches(args, lanes, weft_problem_cpu_items(problem, 8));
    weft_text_add(&launch->options, " -DWORK_SPACE=global -DWORK_LANES=%d", lanes);
    weft_launch_set(launch, "fourier/cpu_fft", args->group_count, 1);
    return bytes;
}

/* The local arrays have one of few sizes, so that lengths share programs. A batch fills them, as
 * long as each transform keeps a few work-items to load it side by side. */
static int64_t plan_for_gpu(const weft_problem *problem, fourier_args *args, weft_launch *launch) {
    const int fewest_items = 4;
    int group = weft_problem_group_size(problem);
    int64_t room = (int64_t)problem->device->local_bytes / COMPLEX_BYTES / 2, capacity = 1024;
    while (capacity < args->length && capacity < room)
        capacity *= 2;
    while (capacity > room)
        capacity /= 2;
    capacity = capacity < args->length ? 0 : capacity;
    while ((int64_t)args->length << (args->batch_shift + 1) <= capacity &&
           group % (fewest_items << (args->batch_shift + 1)) == 0)
        args->batch_shift++;
    int64_t bytes = 0;
    if (capacity)
        args->group_count =
            (int)weft_divide_up(args->transform_count, INT64_C(1) << args->batch_shift);
    else
        bytes = share_batches(args, 1, weft_max(weft_problem_items_to_fill(problem) / group, 1));
    weft_text_add(&launch->options, " -DWORK_SPACE=%s -DWORK_LANES=1 -DCAPACITY=%d",
                  capacity ? "local" : "global", (int)capacity);
    weft_launch_set(launch, "fourier/gpu_fft", (int64_t)args->group_count * group, group);
    return bytes;
}

/* The transforms' own stores can't fill padding lanes or whole texels. Such an output is staged:
 * the results go to the scratch memory, after the arrays, and a final kernel stores them. */
bool weft_fourier_plan_fft(const weft_problem *problem, weft_launch *launch) {
    const weft_view *output = &problem->views[OUTPUT];
    weft_problem aligned = lined_up(problem);
    bool is_staged = weft_problem_is_image(problem, OUTPUT) || weft_view_padding_lanes(output);
    weft_view dense = weft_view_dense(&output->shape, WEFT_NCHW);
    fourier_args args = describe(&aligned, is_staged ? &dense : output);
    args.general = weft_general_args(&aligned, launch);
    weft_text_add(&launch->options, " -DITEMS_PER_OUTPUT=1 -DIS_STAGED=%d", is_staged);
    int64_t bytes =
        (problem->profile->is_processor ? plan_for_cpu : plan_for_gpu)(problem, &args, launch);
    if ((int64_t)args.group_count * weft_problem_group_size(problem) > INT32_MAX)
        return false;
    if (is_staged) {
        int64_t offset = bytes / (int64_t)sizeof(float), count = weft_shape_count(&output->shape);
        if (offset + count > INT32_MAX)
            return false;
        args.results.offset = (int)offset;
        bytes += count * (int64_t)sizeof(float);
        weft_general_launch(&aligned, "fourier/unstage", 1, launch->final_kernel);
        WEFT_LAUNCH_SET_ARGS(launch->final_kernel, args);
    }
    launch->scratch_bytes = (size_t)bytes;
    launch->operations += cost_of_terms(&args, weft_sum_of_factors(args.length));
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
