/* The ops that find the nonzero elements of a tensor. nonzero_padded has room for all elements, so
 * its shape is fixed. The composites nonzero and compress cut that room to the count. */
#include "ops/core/compose.h"
#include "ops/core/families.h"
#include "ops/search/planners.h"

static weft_status infer_nonzero_padded(weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape;
    call->output.shape = WEFT_SHAPE(x->rank, weft_shape_count(x));
    return WEFT_OK;
}

static weft_variable *count_nonzero(weft_composer *c, weft_variable *x) {
    weft_variable *ones = weft_compose_as_type(c, weft_compose_as_type(c, x, WEFT_BOOL), WEFT_U8);
    return weft_compose_unary(c, "sum", ones);
}

static weft_status compose_nonzero(weft_composer *c, const weft_arguments *arguments,
                                   weft_variable *const *inputs, weft_variable **outputs) {
    (void)arguments;
    weft_variable *padded = weft_compose_unary(c, "nonzero_padded", inputs[0]);
    outputs[0] = weft_compose_cut(c, padded, 1, count_nonzero(c, inputs[0]));
    return WEFT_OK;
}

/* The gather gives zeros for the padding, which the cut drops. */
static weft_status compose_compress(weft_composer *c, const weft_arguments *arguments,
                                    weft_variable *const *inputs, weft_variable **outputs) {
    weft_variable *x = inputs[0], *condition = inputs[1];
    weft_shape shape = weft_variable_shape(x), conditions = weft_variable_shape(condition);
    if (conditions.rank != 1)
        return WEFT_REFUSE("the condition is %s, and must have one axis",
                           weft_shape_text(&conditions).text);
    if (weft_arguments_list(arguments, "axis")->count == 0 || shape.rank == 0) {
        shape = WEFT_SHAPE(weft_shape_count(&shape));
        x = weft_compose_as_shape(c, x, shape);
    }
    int axis;
    WEFT_TRY(weft_shape_axis(&shape, weft_arguments_integer(arguments, "axis"), &axis));
    int64_t length = weft_min(conditions.size[0], shape.size[axis]);
    condition = weft_compose_slice(c, condition, 0, 0, length);
    weft_variable *indices = weft_compose_as_shape(
        c, weft_compose_unary(c, "nonzero_padded", condition), WEFT_SHAPE(length));
    weft_variable *padded = weft_compose(
        c, "gather", WEFT_VARIABLES(x, indices),
        WEFT_ARGUMENTS(WEFT_GIVEN(axis), WEFT_WORD("outside", "zero"), WEFT_NUMBERS("from_end", 0)),
        NULL);
    outputs[0] = weft_compose_cut(c, padded, axis, count_nonzero(c, condition));
    return WEFT_OK;
}

static const weft_variant variants[] = {
    {"general", weft_nonzero_plan_general}, {"rows", weft_nonzero_plan_rows}, {NULL}};

const weft_op weft_nonzero_ops[] = {
    {.name = "nonzero_padded",
     .summary = "as nonzero, with a column for every element; those left over are -1",
     .family = WEFT_FAMILY_SEARCH,
     WEFT_ONE_INPUT,
     .arithmetic = WEFT_FINDS_INDICES,
     .takes_bool = true,
     .is_discontinuous = true,
     .infer = infer_nonzero_padded,
     .variants = variants},
    {.name = "nonzero",
     .summary = "a column with the index of each element that is not zero, in row-major order",
     .family = WEFT_FAMILY_SEARCH,
     WEFT_ONE_INPUT,
     .types = "any, to i64",
     WEFT_COMPOSITE(compose_nonzero, "indices")},
    {.name = "compress",
     .summary = "the slices of x along an axis for which a condition is not zero",
     .family = WEFT_FAMILY_SEARCH,
     .input_names = "x condition",
     .fewest_inputs = 2,
     .most_inputs = 2,
     .parameters = WEFT_PARAMETERS({"axis", "to choose along; by default the flattened tensor",
                                    WEFT_INTEGER, .presence = WEFT_OPTIONAL}),
     .types = "any, which it keeps, and a condition of any type",
     WEFT_COMPOSITE(compose_compress, "y")},
    {NULL},
};

WEFT_UNARY_FUNCTION(nonzero_padded)
WEFT_UNARY_FUNCTION(nonzero)

weft_status weft_compress(weft_tensor *x, weft_tensor *condition, int axis,
                          const weft_result *result, weft_tensor **y) {
    return weft_run("compress", (weft_tensor *[]){x, condition}, 2,
                    WEFT_ARGUMENTS(WEFT_GIVEN(axis)), result, y);
}
