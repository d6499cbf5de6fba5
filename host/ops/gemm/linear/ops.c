/* fused_linear, which is linear with an RMS norm before it and a gate after it, and block_linear,
 * which is the same for weights by blocks: their shapes, their rows in the op table, and their
 * typed calls. */
#include <inttypes.h>

#include "base/type.h"
#include "ops/core/blocks/format.h"
#include "ops/core/families.h"
#include "ops/gemm/linear/product.h"
#include "ops/gemm/matmul_product.h"
#include "ops/gemm/variants.h"

enum { X, WEIGHTS, BIAS, NORM_WEIGHT };

/* Checks the bias or the norm's weight, if the call has it. */
static weft_status check_vector(const weft_call *call, int input, int64_t size) {
    const weft_description *vector = &call->inputs[input];
    const char *name = input == BIAS ? "bias" : "norm_weight";
    if (input >= call->input_count)
        return WEFT_OK;
    if (!weft_type_of(vector->type)->is_float)
        return WEFT_REFUSE("%s is %s, and must be f32 or f16", name,
                           weft_type_of(vector->type)->name);
    int64_t count = weft_shape_count(&vector->shape);
    if (vector->shape.rank > 1 || (count != size && count != 1))
        return WEFT_REFUSE(
            "%s is %s, and must have one value for each of w's %" PRId64 " %s, or one for all",
            name, weft_shape_text(&vector->shape).text, size, input == BIAS ? "outputs" : "inputs");
    return WEFT_OK;
}

static weft_status infer(weft_call *call) {
    const weft_shape *x = &call->inputs[X].shape, *w = &call->inputs[WEIGHTS].shape;
    bool has_blocks = weft_call_has_blocks(call);
    if (x->rank < 1 || w->rank != 2 || (!has_blocks && w->size[1] != x->size[x->rank - 1]))
        return WEFT_REFUSE("x is %s and w is %s; w must have a row for each output, with as many "
                           "weights as x's last axis",
                           weft_shape_text(x).text, weft_shape_text(w).text);
    int64_t depth = x->size[x->rank - 1], sides = weft_linear_sides(call);
    if (has_blocks)
        WEFT_TRY(weft_check_packed_rows(call, WEIGHTS, "w", depth));
    if (w->size[0] % sides != 0)
        return WEFT_REFUSE("w has %" PRId64 " rows; with a gate it needs an even number, the "
                           "gate's and then as many for what it multiplies",
                           w->size[0]);
    WEFT_TRY(check_vector(call, BIAS, w->size[0]));
    WEFT_TRY(check_vector(call, NORM_WEIGHT, depth));
    call->output.shape = *x;
    call->output.shape.size[x->rank - 1] = w->size[0] / sides;
    return WEFT_OK;
}

static double count_terms(const weft_call *call) {
    return (double)weft_shape_count(&call->output.shape) * weft_linear_sides(call) *
           (double)weft_matmul_depth(call);
}

/* The kernels for many rows unpack blocks, but have no norm and no gate. */
static bool suits_many_rows(const weft_problem *problem) {
    return !weft_call_normalizes(problem->call) && !weft_call_gate(problem->call) &&
           weft_linear_suits_panels(problem);
}

static bool plan_tile(const weft_problem *problem, weft_launch *launch) {
    return suits_many_rows(problem) && weft_gemm_plan_tile(problem, launch);
}

static bool plan_shared(const weft_problem *problem, weft_launch *launch) {
    return suits_many_rows(problem) && weft_gemm_plan_shared(problem, launch);
}

static const weft_variant float_variants[] = {
    {"general", weft_linear_plan_general}, {"gemv", weft_gemm_plan_gemv}, {NULL}};

static const weft_variant block_variants[] = {{"general", weft_linear_plan_general},
                                              {"gemv", weft_gemm_plan_gemv},
                                              {"tile", plan_tile},
                                              {"shared", plan_shared},
                                              {NULL}};

#define FUSED_PARAMETERS                                                                           \
    {"eps",                                                                                        \
     "added to the norm's mean square",                                                            \
     WEFT_REAL,                                                                                    \
     WEFT_NOT_NEGATIVE,                                                                            \
     .fallback = 1e-5,                                                                             \
     .shares_tunings = true},                                                                      \
    {                                                                                              \
        "gate", "the activation of the first half of the sums, which multiplies the second half",  \
            WEFT_CHOICE, .choices = weft_gates                                                     \
    }

#define FUSED_PRODUCT                                                                              \
    .family = WEFT_FAMILY_GEMM, .input_names = "x w [bias [norm_weight]]", .fewest_inputs = 2,     \
    .most_inputs = 4, .has_weights = true, .infer = infer, .count_terms = count_terms,             \
    .product = weft_linear_as_product

const weft_op weft_fused_linear_ops[] = {
    {.name = "fused_linear",
     .summary = "linear of a few rows, with an RMS norm before it and a gate after it",
     FUSED_PRODUCT,
     .parameters = WEFT_PARAMETERS(FUSED_PARAMETERS),
     .arithmetic = WEFT_FLOATS_ONLY,
     .variants = float_variants},
    {.name = "block_linear",
     .summary = "linear by weights from pack_blocks, with the norm and the gate of fused_linear",
     FUSED_PRODUCT,
     .parameters = WEFT_PARAMETERS(WEFT_BLOCK_PARAMETERS, FUSED_PARAMETERS),
     .arithmetic = WEFT_SAMPLES,
     .types = "floats, with w in packed i32, and it keeps x's type",
     .variants = block_variants},
    {NULL},
};

weft_status weft_fused_linear(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                              weft_tensor *norm_weight, double epsilon, weft_gate gate,
                              const weft_result *result, weft_tensor **y) {
    return weft_run("fused_linear", (weft_tensor *[]){x, weight, bias, norm_weight},
                    norm_weight ? 4 : 2 + (bias != NULL),
                    WEFT_ARGUMENTS(WEFT_NUMBERS("eps", epsilon), WEFT_CHOSEN(gate, weft_gates)),
                    result, y);
}

weft_status weft_block_linear(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                              weft_block_format format, const weft_result *result,
                              weft_tensor **y) {
    return weft_run("block_linear", (weft_tensor *[]){x, weight, bias}, bias ? 3 : 2,
                    WEFT_ARGUMENTS(WEFT_BLOCK_ARGUMENTS(format)), result, y);
}
