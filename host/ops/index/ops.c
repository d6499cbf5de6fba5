/* The index family's ops, gather and gather_elements, which pick elements of x by a tensor of
 * indices: their shape rules, their rows of the op table, and their typed calls. */
#include "ops/core/families.h"
#include "ops/index/planners.h"

/* The choices of the argument `outside`. */
enum { OUTSIDE_ERROR, OUTSIDE_ZERO };

/* Reads the indexed axis, and notes whether the kernel must report an index outside it. */
static weft_status bind_axis(weft_call *call, int *axis) {
    call->reports = weft_arguments_integer(&call->arguments, "outside") == OUTSIDE_ERROR;
    if (call->inputs[0].shape.rank == 0)
        return WEFT_REFUSE("a scalar has no axis to index; reshape it to shape=1 first");
    return weft_call_axis(call, axis);
}

/* The output has x's shape, with the indices' axes in place of the indexed axis. */
static weft_status infer_gather(weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape, *indices = &call->inputs[1].shape;
    int axis;
    WEFT_TRY(bind_axis(call, &axis));
    if (x->rank - 1 + indices->rank > WEFT_MAX_RANK)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "%s by the indices %s has more than %d axes",
                         weft_shape_text(x).text, weft_shape_text(indices).text, WEFT_MAX_RANK);
    for (int x_axis = 0; x_axis < x->rank; x_axis++)
        for (int place = 0; place < (x_axis == axis ? indices->rank : 1); place++)
            weft_shape_append(&call->output.shape,
                              x_axis == axis ? indices->size[place] : x->size[x_axis]);
    return WEFT_OK;
}

weft_status weft_check_element_indices(weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape, *indices = &call->inputs[1].shape;
    int axis;
    WEFT_TRY(bind_axis(call, &axis));
    bool fits = indices->rank == x->rank;
    for (int x_axis = 0; fits && x_axis < x->rank; x_axis++)
        fits = x_axis == axis || indices->size[x_axis] <= x->size[x_axis];
    if (!fits)
        return WEFT_REFUSE("the indices are %s and x is %s; they must have x's axes, and be no "
                           "longer than x on any but axis %d",
                           weft_shape_text(indices).text, weft_shape_text(x).text, axis);
    return WEFT_OK;
}

static weft_status infer_gather_elements(weft_call *call) {
    call->output.shape = call->inputs[1].shape;
    return weft_check_element_indices(call);
}

static const weft_variant variants[] = {{"general", weft_index_plan_general},
                                        {"rows", weft_index_plan_rows},
                                        {"vector", weft_index_plan_vector},
                                        {NULL}};
static const char *const outcomes[] = {[OUTSIDE_ERROR] = "error", [OUTSIDE_ZERO] = "zero", NULL};
static const weft_parameter along_axis[] = {
    {"axis", "to index", WEFT_INTEGER},
    {"outside", "what an index outside the axis gives", WEFT_CHOICE, .choices = outcomes},
    {"from_end", "a negative index counts from the axis's end, and is else outside it", WEFT_FLAG,
     .fallback = 1},
    {NULL},
};

#define INDEXING(op, text)                                                                         \
    .name = #op, .summary = (text), .input_names = "x indices", .fewest_inputs = 2,                \
    .most_inputs = 2, .parameters = along_axis, .arithmetic = WEFT_LOOKS_UP, .infer = infer_##op,  \
    .family = WEFT_FAMILY_INDEX, .variants = variants

const weft_op weft_index_ops[] = {
    {INDEXING(gather, "slices of x along an axis, as ONNX's Gather and numpy.take")},
    {INDEXING(gather_elements, "an element of x for each index, as torch.gather"),
     .indexes_each_element = true},
    {NULL},
};

#define FUNCTION(op)                                                                               \
    weft_status weft_##op(weft_tensor *x, weft_tensor *indices, int axis,                          \
                          const weft_result *result, weft_tensor **y) {                            \
        return weft_run(#op, (weft_tensor *[]){x, indices}, 2, WEFT_ARGUMENTS(WEFT_GIVEN(axis)),   \
                        result, y);                                                                \
    }
FUNCTION(gather)
FUNCTION(gather_elements)
