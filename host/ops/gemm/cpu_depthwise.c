/* Plans the `depthwise` variant, cl_kernels/gemm/cpu_depthwise.cl: cuts the image into boxes of
 * outputs whose inputs fit a patch, the kernel's private copy of them. A box's side is a strip of a
 * lattice, which is every dilation-th position of an axis (cl_kernels/gemm/args.h). */
#include "ops/gemm/cpu_patch.h"
#include "ops/gemm/variants.h"

/* PATCH is the most pixels in a patch, each a vector, so that a patch and its sums stay in the L1
 * cache. MOST_TAPS, the limit for one plane of the window in all of a group's channels, is the
 * kernel's CHUNK. */
enum { PATCH = 320, MOST_TAPS = 256 };

/* How many inputs that many consecutive outputs of a lattice span. */
static int64_t inputs_for(const conv_axis_args *axis, int64_t outputs) {
    int64_t last_tap = (int64_t)(axis->taps - 1) * axis->dilation / weft_lattice_spacing(axis);
    return (outputs - 1) * axis->stride + last_tap + 1;
}

/* Cuts an axis into nearly equal strips that each span at most `inputs` inputs. `inputs` must be
 * enough for one output. */
static lattice_args strips_within(const conv_axis_args *axis, int64_t inputs) {
    int64_t longest = (inputs - inputs_for(axis, 1)) / axis->stride + 1;
    int64_t length = weft_lattice_length(axis);
    return weft_lattice_in_strips(axis, weft_divide_up(length, weft_divide_up(length, longest)));
}

/* Boxes are wide, since an image's rows are what is contiguous in memory. They are about 8 outputs
 * tall or more, so that most of a patch does not overlap its neighbours. */
static void cut_into_patches(patch_args *patches) {
    const conv_axis_args *y = &patches->product.y, *x = &patches->product.x;
    int64_t height = inputs_for(y, weft_min(weft_lattice_length(y), 8));
    patches->x = strips_within(x, weft_max(PATCH / height, inputs_for(x, 1)));
    patches->y = strips_within(y, PATCH / inputs_for(x, patches->x.strip));
}

/* The kernel's COPIES: the most vectors that the input channels of 16 output channels span, from
 * the start of a block. The spans repeat after 16 * 16 groups. */
static int64_t copies_of(const product_args *args) {
    int64_t block = 1 << args->operands[OPERAND_X].channel.shift, longest = 0;
    int64_t columns = weft_min(args->groups, (int64_t)WEFT_LANES * WEFT_LANES) * args->columns;
    for (int64_t first = 0; first < columns; first += WEFT_LANES) {
        int64_t start = first / args->columns * args->channels,
                end = weft_divide_up(weft_min(first + WEFT_LANES, columns), args->columns) *
                      args->channels;
        longest = weft_max(longest, end - start / block * block);
    }
    return args->channels == 1 && args->columns == 1 ? 0 : weft_divide_up(longest, WEFT_LANES);
}

bool weft_gemm_plan_depthwise(const weft_problem *problem, weft_launch *launch) {
    weft_product product;
    product_args *args = &product.args;
    if (!weft_product_for_patches(problem, &product) ||
        weft_multiply((int64_t)args->y.taps * args->x.taps, args->channels) > MOST_TAPS ||
        weft_product_depth(args) > LONGEST_RUN_OF_TERMS ||
        weft_multiply(inputs_for(&args->y, 1), inputs_for(&args->x, 1)) > PATCH)
        return false;
    int64_t copies = copies_of(args);
    /* `tile` is faster if there is one group, or if each group fills most of a vector by itself. */
    int most_columns = args->channels == 1 ? WEFT_LANES - 1 : WEFT_LANES / 2;
    if (copies > 2 || (!problem->is_forced && (args->groups == 1 || args->columns > most_columns)))
        return false;
    weft_product_merge_groups(args);
    int usual_rows = problem->device->vector_floats >= WEFT_LANES ? 8 : 6;
    weft_register_tile tile = {WEFT_KNOB(problem, "rows", usual_rows, 4, 6, 8, 12), .vectors = 1};
    weft_product_pack_if_constant(&product, false, launch);
    weft_product_add_cpu_options(&product, tile, 1U << OPERAND_X, launch);
    weft_text_add(&launch->options, " -DPATCH=%d -DCOPIES=%d", PATCH, (int)copies);
    patch_args patches = {*args};
    cut_into_patches(&patches);
    int64_t items = weft_multiply(weft_patch_count(&patches), weft_product_vectors(args));
    if (items > INT32_MAX)
        return false;
    weft_launch_set(launch, "gemm/cpu_depthwise", items, 1);
    WEFT_LAUNCH_SET_ARGS(launch, patches);
    return true;
}
