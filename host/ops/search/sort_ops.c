/* The ops that order the elements along an axis: argsort, and the composites sort and top_k. */
#include <inttypes.h>

#include "ops/core/compose.h"
#include "ops/core/families.h"
#include "ops/gpu/sort.h"
#include "ops/search/planners.h"

static weft_status infer_argsort(weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape;
    int axis;
    if (x->rank == 0)
        return WEFT_REFUSE("a scalar has no axis to sort; reshape it to shape=1 first");
    WEFT_TRY(weft_call_axis(call, &axis));
    int64_t k = weft_arguments_integer_or(&call->arguments, "k", 0, x->size[axis]);
    if (k > x->size[axis])
        return WEFT_REFUSE("k=%" PRId64 " is more than the %" PRId64 " elements along axis %d", k,
                           x->size[axis], axis);
    call->output.shape = *x;
    call->output.shape.size[axis] = k;
    return weft_check_sortable(x);
}

/* Sets the outputs of sort and top_k from the indices. Those are all inside the axis, so the gather
 * need not check them. */
static weft_status with_values(weft_composer *c, weft_variable *x, weft_argument axis,
                               weft_variable *indices, weft_variable **outputs) {
    outputs[0] = weft_compose(c, "gather_elements", WEFT_VARIABLES(x, indices),
                              WEFT_ARGUMENTS(axis, WEFT_WORD("outside", "zero")), NULL);
    outputs[1] = indices;
    return WEFT_OK;
}

static weft_status compose_sort(weft_composer *c, const weft_arguments *arguments,
                                weft_variable *const *inputs, weft_variable **outputs) {
    weft_argument axis = weft_passed_on(arguments, "axis");
    weft_variable *indices =
        WEFT_COMPOSE_ON(c, "argsort", inputs[0], axis, weft_passed_on(arguments, "descending"));
    return with_values(c, inputs[0], axis, indices, outputs);
}

static weft_status compose_top_k(weft_composer *c, const weft_arguments *arguments,
                                 weft_variable *const *inputs, weft_variable **outputs) {
    weft_argument axis = weft_passed_on(arguments, "axis");
    bool descending = weft_arguments_integer(arguments, "largest");
    weft_variable *indices = WEFT_COMPOSE_ON(c, "argsort", inputs[0], axis, WEFT_GIVEN(descending),
                                             weft_passed_on(arguments, "k"));
    return with_values(c, inputs[0], axis, indices, outputs);
}

static const weft_variant variants[] = {
    {"general", weft_argsort_plan_general}, {"rows", weft_argsort_plan_rows}, {NULL}};

#define AXIS                                                                                       \
    { "axis", "to sort along", WEFT_INTEGER, .fallback = -1 }
#define DESCENDING                                                                                 \
    { "descending", "puts the largest first", WEFT_FLAG }
#define SORTING(op, text)                                                                          \
    .name = #op, .summary = (text), .family = WEFT_FAMILY_SEARCH, WEFT_ONE_INPUT

const weft_op weft_sort_ops[] = {
    {SORTING(argsort, "the indices that sort an axis; ties keep their order, and NaN is largest"),
     .parameters = WEFT_PARAMETERS(AXIS, DESCENDING,
                                   {"k", "how many of the first indices to give; by default all",
                                    WEFT_INTEGER, WEFT_NOT_NEGATIVE, WEFT_OPTIONAL}),
     .arithmetic = WEFT_FINDS_INDICES, .is_discontinuous = true, .infer = infer_argsort,
     .variants = variants},
    {SORTING(sort, "the elements along an axis in order, and their indices"),
     .parameters = WEFT_PARAMETERS(AXIS, DESCENDING),
     .types = "floats, quantized or plain integers, which it keeps; the indices are i64",
     WEFT_COMPOSITE(compose_sort, "values indices")},
    {SORTING(top_k, "the k largest elements along an axis in order, and their indices"),
     .parameters = WEFT_PARAMETERS(
         {"k", "how many elements to give", WEFT_INTEGER, WEFT_NOT_NEGATIVE, WEFT_REQUIRED}, AXIS,
         {"largest", "with 0, it gives the smallest", WEFT_FLAG, .fallback = 1}),
     .types = "floats, quantized or plain integers, which it keeps; the indices are i64",
     WEFT_COMPOSITE(compose_top_k, "values indices")},
    {NULL},
};

weft_status weft_argsort(weft_tensor *x, int axis, bool descending, const weft_result *result,
                         weft_tensor **y) {
    return WEFT_RUN_ON_X("argsort", WEFT_GIVEN(axis), WEFT_GIVEN(descending));
}

weft_status weft_sort(weft_tensor *x, int axis, bool descending, const weft_result *result,
                      weft_tensor **values, weft_tensor **indices) {
    return weft_run_outputs("sort", &x, 1, WEFT_ARGUMENTS(WEFT_GIVEN(axis), WEFT_GIVEN(descending)),
                            (weft_output_request[]){{result, values}, {NULL, indices}}, 2);
}

weft_status weft_top_k(weft_tensor *x, int k, int axis, bool largest, const weft_result *result,
                       weft_tensor **values, weft_tensor **indices) {
    return weft_run_outputs("top_k", &x, 1,
                            WEFT_ARGUMENTS(WEFT_GIVEN(k), WEFT_GIVEN(axis), WEFT_GIVEN(largest)),
                            (weft_output_request[]){{result, values}, {NULL, indices}}, 2);
}
