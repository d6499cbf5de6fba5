/* The op grid_sample, which interpolates a picture or a volume at the coordinates that a second
 * tensor gives: its shape rule, its row of the op table, and its typed call. */
#include <math.h>

#include "ops/core/families.h"
#include "ops/warp/warp.h"

static const char *const modes[] = {[WEFT_GRID_LINEAR] = "linear",
                                    [WEFT_GRID_NEAREST] = "nearest",
                                    [WEFT_GRID_CUBIC] = "cubic",
                                    NULL};
static const char *const paddings[] = {[WEFT_GRID_ZEROS] = "zeros",
                                       [WEFT_GRID_BORDER] = "border",
                                       [WEFT_GRID_REFLECTION] = "reflection",
                                       NULL};

static weft_status infer_grid_sample(weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape, *grid = &call->inputs[1].shape;
    WEFT_TRY(weft_warp_check_input(call, MOST_SPATIAL_AXES));
    WEFT_TRY(weft_warp_check_floats(call, 1, "the grid"));
    if (grid->rank != x->rank || grid->size[0] != x->size[0] ||
        grid->size[grid->rank - 1] != x->rank - 2)
        return WEFT_REFUSE("x is %s, so the grid must be %s with the same N, and is %s",
                           weft_shape_text(x).text, x->rank == 4 ? "N,H,W,2" : "N,D,H,W,3",
                           weft_shape_text(grid).text);
    call->output.shape = *x;
    for (int axis = 2; axis < x->rank; axis++)
        call->output.shape.size[axis] = grid->size[axis - 1];
    return WEFT_OK;
}

/* How many taps an interpolation has along each axis. */
static int side_of(const weft_call *call) {
    const int sides[] = {[WEFT_GRID_LINEAR] = 2, [WEFT_GRID_NEAREST] = 1, [WEFT_GRID_CUBIC] = 4};
    return sides[weft_arguments_integer(&call->arguments, "mode")];
}

static double count_taps(const weft_call *call) {
    const weft_shape *y = &call->output.shape;
    return (double)weft_shape_count(y) * pow(side_of(call), y->rank - 2);
}

static void describe_grid_sample(const weft_call *call, weft_warp *warp) {
    bool aligns_corners = weft_arguments_integer(&call->arguments, "align_corners");
    warp->side = side_of(call);
    for (int axis = 0; axis < call->output.shape.rank - 2; axis++) {
        spatial_axis_args *along = &warp->args.axes[axis];
        int64_t span = along->size - aligns_corners; /* from the coordinate -1 to 1 */
        along->scale = (float)span / 2;
        along->shift = aligns_corners ? 0 : -0.5F;
        along->period = weft_divisor_args(2 * span);
    }
    weft_text_add(&warp->options, " -DPADS_%s",
                  paddings[weft_arguments_integer(&call->arguments, "padding_mode")]);
}

const weft_op weft_grid_sample_ops[] = {
    {WEFT_WARP_OP(grid_sample, "interpolates x at a grid's coordinates, which go from -1 to 1"),
     .input_names = "x grid", .fewest_inputs = 2, .most_inputs = 2,
     .parameters = WEFT_PARAMETERS(
         {"mode", "the interpolation", WEFT_CHOICE, .choices = modes},
         {"padding_mode", "what lies outside x", WEFT_CHOICE, .choices = paddings},
         {"align_corners", "-1 and 1 are the centres of the corner elements, not their edges",
          WEFT_FLAG}),
     .arithmetic = WEFT_SAMPLES, .f32_depths = {0, 1}, .count_taps = count_taps},
    {NULL},
};

weft_status weft_grid_sample(weft_tensor *x, weft_tensor *grid, weft_grid_mode mode,
                             weft_grid_padding padding_mode, bool align_corners,
                             const weft_result *result, weft_tensor **y) {
    return weft_run("grid_sample", (weft_tensor *[]){x, grid}, 2,
                    WEFT_ARGUMENTS(WEFT_CHOSEN(mode, modes), WEFT_CHOSEN(padding_mode, paddings),
                                   WEFT_GIVEN(align_corners)),
                    result, y);
}
