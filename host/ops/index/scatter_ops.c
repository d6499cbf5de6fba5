/* gather_nd, and the scatters, which give a copy of x with updates at some indices: their shape
 * rules, their rows of the op table, and their typed calls. */
#include <inttypes.h>

#include "base/type.h"
#include "ops/core/families.h"
#include "ops/gpu/sort.h"
#include "ops/index/planners.h"
#include "ops/index/tuples.h"

enum { X, INDICES, UPDATES };

/* The shape of what tuples pick from x: the indices' axes but the last, and then the axes of x that
 * come after the indexed ones. */
static weft_status infer_picked(const weft_call *call, weft_shape *picked) {
    const weft_shape *x = &call->inputs[X].shape, *indices = &call->inputs[INDICES].shape;
    int64_t batch_axes = weft_arguments_integer(&call->arguments, "batch_axes");
    int64_t end = batch_axes + weft_shape_size_from_end(indices, 1);
    if (batch_axes >= indices->rank || end > x->rank)
        return WEFT_REFUSE("the indices are %s and x is %s; after %" PRId64 " batch axes, the last "
                           "axis of the indices must have at most one index for each axis of x",
                           weft_shape_text(indices).text, weft_shape_text(x).text, batch_axes);
    for (int axis = 0; axis < batch_axes; axis++)
        if (indices->size[axis] != x->size[axis])
            return WEFT_REFUSE("the indices are %s and x is %s; they must agree on batch axis %d",
                               weft_shape_text(indices).text, weft_shape_text(x).text, axis);
    if (indices->rank - 1 + x->rank - end > WEFT_MAX_RANK)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "%s by the indices %s has more than %d axes",
                         weft_shape_text(x).text, weft_shape_text(indices).text, WEFT_MAX_RANK);
    *picked = *indices;
    picked->rank--;
    for (int axis = (int)end; axis < x->rank; axis++)
        weft_shape_append(picked, x->size[axis]);
    return WEFT_OK;
}

/* The first choice of `outside` is "error". */
static bool reports_bad_indices(const weft_call *call) {
    return weft_arguments_integer(&call->arguments, "outside") == 0;
}

static weft_status infer_gather_nd(weft_call *call) {
    call->reports = reports_bad_indices(call);
    return infer_picked(call, &call->output.shape);
}

/* What both scatters check, given the shape that their updates must have. */
static weft_status infer_scatter(weft_call *call, const weft_shape *wanted) {
    const weft_description *x = &call->inputs[X];
    const weft_shape *updates = &call->inputs[UPDATES].shape;
    if (!weft_shape_equal(updates, wanted))
        return WEFT_REFUSE("the updates are %s, and must be %s for the indices %s",
                           weft_shape_text(updates).text, weft_shape_text(wanted).text,
                           weft_shape_text(&call->inputs[INDICES].shape).text);
    call->reports = reports_bad_indices(call);
    call->interpolates = weft_arguments_integer(&call->arguments, "reduction");
    if (call->interpolates && weft_is_quantized(x->quantization))
        return WEFT_REFUSE("a reduction takes floats or plain integers; dequantize the inputs");
    call->output.shape = x->shape;
    return call->interpolates ? weft_check_sortable(&call->inputs[INDICES].shape) : WEFT_OK;
}

static weft_status infer_scatter_nd(weft_call *call) {
    weft_shape picked;
    WEFT_TRY(infer_picked(call, &picked));
    return infer_scatter(call, &picked);
}

static weft_status infer_scatter_elements(weft_call *call) {
    WEFT_TRY(weft_check_element_indices(call));
    return infer_scatter(call, &call->inputs[INDICES].shape);
}

static const weft_variant gather_variants[] = {
    {"general", weft_gather_nd_plan_general}, {"rows", weft_gather_nd_plan_rows}, {NULL}};
static const weft_variant scatter_variants[] = {
    {"general", weft_scatter_plan_general}, {"rows", weft_scatter_plan_rows}, {NULL}};

static const char *const reductions[] = {
    [WEFT_SCATTER_REPLACE] = "none", [WEFT_SCATTER_ADD] = "add", [WEFT_SCATTER_MUL] = "mul",
    [WEFT_SCATTER_MAX] = "max",      [WEFT_SCATTER_MIN] = "min", NULL};
static const char *const gather_outcomes[] = {"error", "zero", NULL};
static const char *const scatter_outcomes[] = {"error", "skip", NULL};

#define FROM_END                                                                                   \
    {                                                                                              \
        "from_end", "a negative index counts from the axis's end, and is else outside it",         \
            WEFT_FLAG, .fallback = 1                                                               \
    }
#define SCATTER_PARAMETERS                                                                         \
    {"reduction", "how an update joins its element; with none, the last update wins", WEFT_CHOICE, \
     .choices = reductions},                                                                       \
        {"outside", "what an index outside its axis does", WEFT_CHOICE,                            \
         .choices = scatter_outcomes},                                                             \
        FROM_END
#define INDEXING(op, text)                                                                         \
    .name = #op, .summary = (text), .family = WEFT_FAMILY_INDEX, .arithmetic = WEFT_LOOKS_UP,      \
    .infer = infer_##op
#define SCATTER(op, text)                                                                          \
    INDEXING(op, text), .input_names = "x indices updates", .fewest_inputs = 3, .most_inputs = 3,  \
                        .variants = scatter_variants

const weft_op weft_scatter_ops[] = {
    {INDEXING(gather_nd, "a slice of x for each tuple of indices, as ONNX's GatherND"),
     .input_names = "x indices", .fewest_inputs = 2, .most_inputs = 2, .indexes_by_tuples = true,
     .parameters = WEFT_PARAMETERS({"batch_axes", "how many first axes x and the indices share",
                                    WEFT_INTEGER, WEFT_NOT_NEGATIVE},
                                   {"outside", "what an index outside its axis gives", WEFT_CHOICE,
                                    .choices = gather_outcomes},
                                   FROM_END),
     .variants = gather_variants},
    {SCATTER(scatter_nd, "x with a slice updated for each tuple of indices, as ONNX's ScatterND"),
     .indexes_by_tuples = true, .parameters = WEFT_PARAMETERS(SCATTER_PARAMETERS)},
    {SCATTER(scatter_elements, "x with an element updated for each index, as torch.scatter"),
     .indexes_each_element = true,
     .parameters = WEFT_PARAMETERS({"axis", "to index", WEFT_INTEGER}, SCATTER_PARAMETERS)},
    {NULL},
};

weft_status weft_gather_nd(weft_tensor *x, weft_tensor *indices, int batch_axes,
                           const weft_result *result, weft_tensor **y) {
    return weft_run("gather_nd", (weft_tensor *[]){x, indices}, 2,
                    WEFT_ARGUMENTS(WEFT_GIVEN(batch_axes)), result, y);
}

weft_status weft_scatter_nd(weft_tensor *x, weft_tensor *indices, weft_tensor *updates,
                            weft_scatter_reduction reduction, const weft_result *result,
                            weft_tensor **y) {
    return weft_run("scatter_nd", (weft_tensor *[]){x, indices, updates}, 3,
                    WEFT_ARGUMENTS(WEFT_CHOSEN(reduction, reductions)), result, y);
}

weft_status weft_scatter_elements(weft_tensor *x, weft_tensor *indices, weft_tensor *updates,
                                  int axis, weft_scatter_reduction reduction,
                                  const weft_result *result, weft_tensor **y) {
    return weft_run("scatter_elements", (weft_tensor *[]){x, indices, updates}, 3,
                    WEFT_ARGUMENTS(WEFT_GIVEN(axis), WEFT_CHOSEN(reduction, reductions)), result,
                    y);
}
