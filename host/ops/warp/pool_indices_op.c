/* The op max_pool_indices, which finds where a max pool takes each of its results from, and
 * max_unpool, which puts them back there: their shape rules, rows of the op table, and typed calls.
 */
#include "base/integers.h"
#include "ops/core/compose.h"
#include "ops/core/families.h"
#include "ops/warp/windows.h"

static const char *const numberings[] = {[WEFT_IN_PLANE] = "plane",
                                         [WEFT_IN_PLANE_BY_COLUMNS] = "plane_by_columns",
                                         [WEFT_IN_WINDOW] = "window",
                                         NULL};

static weft_status infer_max_pool_indices(weft_call *call) {
    WEFT_TRY(weft_warp_check_input(call, MOST_SPATIAL_AXES));
    weft_shape plane = weft_warp_plane_of(&call->inputs[0].shape), counts;
    WEFT_TRY(weft_warp_count_windows(call, &plane, &counts));
    call->output.shape = call->inputs[0].shape;
    for (int axis = 0; axis < counts.rank; axis++)
        call->output.shape.size[2 + axis] = counts.size[axis];
    return WEFT_OK;
}

/* The most elements of a window that can lie inside x along the axis. */
static int64_t count_samples(const weft_call *call, int axis) {
    const weft_shape *x = &call->inputs[0].shape;
    weft_warp_window window = weft_warp_window_of(call, axis, x->rank - 2);
    return weft_min(window.kernel, weft_divide_up(x->size[2 + axis], window.dilation));
}

static double count_taps(const weft_call *call) {
    double taps = (double)weft_shape_count(&call->output.shape);
    for (int axis = 0; axis < call->output.shape.rank - 2; axis++)
        taps *= (double)count_samples(call, axis);
    return taps;
}

static void describe_max_pool_indices(const weft_call *call, weft_warp *warp) {
    weft_warp_describe_windows(call, warp);
    warp->side = 1;
    warp->blend = "label";
    for (int axis = 0; axis < call->output.shape.rank - 2; axis++)
        warp->args.axes[axis].samples = (int)count_samples(call, axis);
    weft_text_add(&warp->options, " -DNUMBERS_%s",
                  numberings[weft_arguments_integer(&call->arguments, "numbering")]);
}

static weft_status compose_max_unpool(weft_composer *c, const weft_arguments *arguments,
                                      weft_variable *const *inputs, weft_variable **outputs) {
    weft_shape x = weft_variable_shape(inputs[0]), indices = weft_variable_shape(inputs[1]), y = x;
    const weft_list *size = weft_arguments_list(arguments, "size");
    if (!weft_shape_equal(&x, &indices))
        return WEFT_REFUSE("x is %s and the indices are %s; give one index for each element",
                           weft_shape_text(&x).text, weft_shape_text(&indices).text);
    if (size->count != x.rank - 2)
        return WEFT_REFUSE(
            "x is %s, and size= has %d numbers; give one for each axis after N and C",
            weft_shape_text(&x).text, size->count);
    for (int axis = 2; axis < y.rank; axis++)
        y.size[axis] = (int64_t)size->values[axis - 2];
    WEFT_TRY(weft_shape_check(&y));
    weft_shape rows = WEFT_SHAPE(x.size[0], x.size[1], weft_shape_product(&x, 2, x.rank));
    weft_variable *zeros =
        WEFT_COMPOSE_ON(c, "expand", weft_compose_scalar(c, weft_variable_type(inputs[0]), 0),
                        WEFT_NUMBERS("shape", (double)y.size[0], (double)y.size[1],
                                     (double)weft_shape_product(&y, 2, y.rank)));
    weft_variable *planes =
        weft_compose(c, "scatter_elements",
                     WEFT_VARIABLES(zeros, weft_compose_as_shape(c, inputs[1], rows),
                                    weft_compose_as_shape(c, inputs[0], rows)),
                     WEFT_ARGUMENTS(WEFT_NUMBERS("axis", 2), WEFT_NUMBERS("from_end", 0)), NULL);
    outputs[0] = weft_compose_as_shape(c, planes, y);
    return WEFT_OK;
}

const weft_op weft_pool_indices_ops[] = {
    {WEFT_WARP_OP(max_pool_indices,
                  "where each window has its first largest element, or -1 if it is all padding"),
     WEFT_ONE_INPUT,
     .parameters = WEFT_PARAMETERS(
         {"kernel", "the window's H,W or D,H,W", WEFT_INTEGERS, WEFT_POSITIVE, WEFT_REQUIRED},
         {"stride", "between windows; by default the kernel", WEFT_INTEGERS, WEFT_POSITIVE,
          WEFT_OPTIONAL},
         {"padding", "for each axis, or all before and then all after", WEFT_INTEGERS,
          WEFT_NOT_NEGATIVE},
         {"dilation", "between the window's elements", WEFT_INTEGERS, WEFT_POSITIVE, .fallback = 1},
         {"ceil_mode", "keeps a last window that hangs over the edge", WEFT_FLAG},
         {"numbering", "whose elements an index counts, in row-major order unless by columns",
          WEFT_CHOICE, .choices = numberings}),
     .arithmetic = WEFT_FINDS_INDICES, .count_taps = count_taps},
    {.name = "max_unpool",
     .summary = "zeros, with each element of x at its index into the channel, as in PyTorch",
     .family = WEFT_FAMILY_WARP,
     .input_names = "x indices",
     .fewest_inputs = 2,
     .most_inputs = 2,
     .parameters = WEFT_PARAMETERS({"size", "the result's sizes after N and C", WEFT_INTEGERS,
                                    WEFT_NOT_NEGATIVE, WEFT_REQUIRED}),
     .types = "any without a scale, which it keeps, and indices in i32 or i64",
     WEFT_COMPOSITE(compose_max_unpool, "y")},
    {NULL},
};

weft_status weft_max_pool_indices(weft_tensor *x, weft_list kernel, weft_list stride,
                                  weft_list padding, weft_list dilation, bool ceil_mode,
                                  weft_numbering numbering, const weft_result *result,
                                  weft_tensor **y) {
    return WEFT_RUN_ON_X("max_pool_indices", WEFT_GIVEN_LIST(kernel), WEFT_GIVEN_LIST(stride),
                         WEFT_GIVEN_LIST(padding), WEFT_GIVEN_LIST(dilation), WEFT_GIVEN(ceil_mode),
                         WEFT_CHOSEN(numbering, numberings));
}

weft_status weft_max_unpool(weft_tensor *x, weft_tensor *indices, weft_list size,
                            const weft_result *result, weft_tensor **y) {
    return weft_run("max_unpool", (weft_tensor *[]){x, indices}, 2,
                    WEFT_ARGUMENTS(WEFT_GIVEN_LIST(size)), result, y);
}
