/* The scan family's ops, cumsum and cumprod, which give the running totals along an axis: their
 * rows of the op table, and their typed calls. */
#include "ops/core/families.h"
#include "ops/scan/planners.h"

static weft_status infer_scan(weft_call *call) {
    int axis;
    call->output.shape = call->inputs[0].shape;
    return weft_call_axis(call, &axis);
}

static const weft_variant variants[] = {{"general", weft_scan_plan_general},
                                        {"rows", weft_scan_plan_rows},
                                        {"tree", weft_scan_plan_tree},
                                        {NULL}};

static const weft_parameter along_axis[] = {
    {"axis", "to go along", WEFT_INTEGER, .fallback = -1},
    {"exclusive", "a result leaves out the element at its own place", WEFT_FLAG},
    {"reverse", "starts from the end of the axis", WEFT_FLAG},
    {NULL},
};

/* The rounding errors of a whole line add up in its last results, so x stays f32 in a graph. */
#define SCAN(op, reducer, rule, text)                                                              \
    .name = #op, .summary = (text), WEFT_ONE_INPUT, .parameters = along_axis,                      \
    .arithmetic = (rule), .function = (reducer), .f32_depths = {1}, .infer = infer_scan,           \
    .family = WEFT_FAMILY_SCAN, .variants = variants

const weft_op weft_scan_ops[] = {
    {SCAN(cumsum, "sum", WEFT_SUMS, "the running sum along an axis")},
    {SCAN(cumprod, "prod", WEFT_KEEPS_INTEGERS, "the running product along an axis")},
    {NULL},
};

#define FUNCTION(op)                                                                               \
    weft_status weft_##op(weft_tensor *x, int axis, bool exclusive, bool reverse,                  \
                          const weft_result *result, weft_tensor **y) {                            \
        return WEFT_RUN_ON_X(#op, WEFT_GIVEN(axis), WEFT_GIVEN(exclusive), WEFT_GIVEN(reverse));   \
    }
FUNCTION(cumsum)
FUNCTION(cumprod)
