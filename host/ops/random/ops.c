/* The random family's ops, random_uniform and random_normal: their rows of the op table, and their
 * typed calls. An element's number follows from the seed, the draw and its row-major place alone.
 */
#include <float.h>
#include <math.h>

#include "ops/core/families.h"
#include "ops/random/planners.h"

/* The limit keeps high - low, and a mean plus six deviations, within a float. */
static weft_status infer_random(weft_call *call) {
    const double largest = FLT_MAX / 8;
    for (int index = 0; index < 2; index++) {
        double value = call->arguments.lists[index].values[0];
        if (!(fabs(value) <= largest))
            return WEFT_REFUSE("%s=%g is too large, or no number; keep it within %.1e of 0",
                               call->op->parameters[index].name, value, largest);
    }
    call->output.shape = call->inputs[0].shape;
    return WEFT_OK;
}

static const weft_variant variants[] = {
    {"general", weft_random_plan_general}, {"rows", weft_random_plan_rows}, {NULL}};

#define RANDOM(op, text, ...)                                                                      \
    .name = #op, .summary = (text), .input_names = "like", .fewest_inputs = 1, .most_inputs = 1,   \
    .arithmetic = WEFT_FLOATS_ONLY, .infer = infer_random, .family = WEFT_FAMILY_RANDOM,           \
    .variants = variants,                                                                          \
    .parameters = WEFT_PARAMETERS(                                                                 \
        __VA_ARGS__,                                                                               \
        {"seed", "of the generator", WEFT_INTEGER, WEFT_NOT_NEGATIVE, .shares_tunings = true},     \
        {"draw", "which of the seed's tensors it is; a graph advances it in each run",             \
         WEFT_INTEGER, WEFT_NOT_NEGATIVE, .shares_tunings = true})

const weft_op weft_random_ops[] = {
    {RANDOM(random_uniform, "evenly spread random numbers, in the input's shape and type",
            {"low", "the lower end", WEFT_REAL},
            {"high", "the upper end, which only rounding reaches", WEFT_REAL, .fallback = 1})},
    {RANDOM(random_normal, "normally distributed random numbers, in the input's shape and type",
            {"mean", "of the distribution", WEFT_REAL},
            {"deviation", "its standard deviation", WEFT_REAL, .fallback = 1})},
    {NULL},
};

weft_status weft_random_uniform(weft_tensor *like, double low, double high, int seed, int draw,
                                const weft_result *result, weft_tensor **y) {
    return weft_run(
        "random_uniform", &like, 1,
        WEFT_ARGUMENTS(WEFT_GIVEN(low), WEFT_GIVEN(high), WEFT_GIVEN(seed), WEFT_GIVEN(draw)),
        result, y);
}

weft_status weft_random_normal(weft_tensor *like, double mean, double deviation, int seed, int draw,
                               const weft_result *result, weft_tensor **y) {
    return weft_run(
        "random_normal", &like, 1,
        WEFT_ARGUMENTS(WEFT_GIVEN(mean), WEFT_GIVEN(deviation), WEFT_GIVEN(seed), WEFT_GIVEN(draw)),
        result, y);
}
