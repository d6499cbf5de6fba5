/* Bounds the error of a node's result, given bounds on its inputs. An element's range is its value
 * plus or minus its bound. The reference runs with each input in turn moved to the ends of its
 * ranges, and the distances that the result moves are added up. Sums of products have a formula
 * instead. */
#include "harness/checks/propagation.h"

#include <stdlib.h>

#include "base/attention.h"
#include "base/random.h"
#include "reference/estimate.h"

/* How often an op is evaluated when the elements of its first input must err in both directions. */
enum { MIXED_ATTEMPTS = 16 };

static int64_t count_of(const weft_bounded_array *range) {
    return weft_shape_count(&range->array.shape);
}

static double element_of(const weft_array *array, int64_t at) {
    return weft_element_load(array->type, array->data, at);
}

static weft_status allocate_errors(weft_bounded_array *range) {
    if (!range->errors)
        range->errors = calloc((size_t)count_of(range) + 1, sizeof *range->errors);
    return range->errors ? WEFT_OK : WEFT_NO_HOST_MEMORY();
}

void weft_bounded_array_free(weft_bounded_array *range) {
    weft_array_free(&range->array);
    free(range->errors);
    range->errors = NULL;
}

weft_status weft_bounded_array_loosen(weft_bounded_array *range, double relative, double absolute) {
    if (range->array.type != WEFT_F32)
        return WEFT_OK;
    WEFT_TRY(allocate_errors(range));
    const float *values = range->array.data;
    for (int64_t at = 0, count = count_of(range); at < count; at++)
        if (isfinite(values[at]))
            range->errors[at] += (float)(relative * fabsf(values[at]) + absolute);
    return WEFT_OK;
}

/* Runs the node's reference, with f32 in place of f16. The bounds are only the op's own. */
static weft_status evaluate(const weft_node *recorded, const weft_bounded_array *inputs,
                            weft_bounded_array *result) {
    weft_node node = *recorded;
    weft_value values[WEFT_KERNEL_INPUTS];
    const void *data[WEFT_KERNEL_INPUTS];
    for (int input = 0; input < node.input_count; input++) {
        values[input] = *recorded->inputs[input];
        values[input].description.type = inputs[input].array.type;
        node.inputs[input] = &values[input];
        data[input] = inputs[input].array.data;
    }
    node.asked_type = node.asked_type == WEFT_F16 ? WEFT_F32 : node.asked_type;
    weft_call call;
    weft_expected expected;
    WEFT_TRY(weft_node_bind(&node, &call));
    WEFT_TRY(weft_node_evaluate(&node, data, &expected));
    *result = (weft_bounded_array){{call.output.type, call.output.shape, expected.values},
                                   expected.allowed};
    return WEFT_OK;
}

static bool is_exact(const weft_bounded_array *range) {
    for (int64_t at = 0, count = count_of(range); range->errors && at < count; at++)
        if (range->errors[at] != 0)
            return false;
    return true;
}

/* Moves every element to one end of its range: the lower end in attempt 0, the upper in attempt 1,
 * and a random one in later attempts. An element with an infinite bound becomes 0 or NaN. */
static weft_status move_to_ends(const weft_bounded_array *range, int attempt, weft_array *moved) {
    WEFT_TRY(weft_array_create(range->array.type, range->array.shape, moved));
    weft_random random = {.seed = (uint64_t)attempt};
    for (int64_t at = 0, count = count_of(range); at < count; at++) {
        bool is_upper = attempt < 2 ? attempt : weft_random_one_in(&random, 2);
        double error = range->errors[at];
        double end = element_of(&range->array, at) + (is_upper ? error : -error);
        if (isinf(error))
            end = is_upper ? NAN : 0;
        weft_element_store(moved->type, moved->data, at,
                           moved->type == WEFT_BOOL ? fmax(end, 0) : end);
    }
    return WEFT_OK;
}

/* Evaluates the node with one input moved to its ends, and raises each element of `furthest` to the
 * distance that the result moved. */
static weft_status try_ends(const weft_node *node, const weft_bounded_array *inputs, int input,
                            int attempt, const weft_array *result, float *furthest) {
    weft_bounded_array changed[WEFT_KERNEL_INPUTS], other = {0};
    memcpy(changed, inputs, (size_t)node->input_count * sizeof *inputs);
    changed[input] = (weft_bounded_array){0};
    weft_status status = move_to_ends(&inputs[input], attempt, &changed[input].array);
    if (status == WEFT_OK)
        status = evaluate(node, changed, &other);
    for (int64_t at = 0, count = count_of(&other); status == WEFT_OK && at < count; at++) {
        float distance = (float)weft_distance(element_of(&other.array, at), element_of(result, at));
        furthest[at] = distance > furthest[at] ? distance : furthest[at];
    }
    weft_bounded_array_free(&changed[input]);
    weft_bounded_array_free(&other);
    return status;
}

/* A softmax or a norm cancels errors that all go the same way, so an op that combines elements of
 * its first input also needs the attempts with random ends. So do the inputs of attention's scores.
 */
static int attempts_for(const weft_op *op, int input) {
    bool takes_single_elements = op->may_run_in_place || op->arithmetic == WEFT_MOVES;
    if (op->family == WEFT_FAMILY_ATTENTION)
        return input == WEFT_VALUES ? 2 : MIXED_ATTEMPTS;
    return input > 0 || takes_single_elements ? 2 : MIXED_ATTEMPTS;
}

/* Whether the input's range may contain the pole of a division or a power, which its ends would not
 * show. A result that moves by at least its own magnitude is taken to mean that it does. */
static bool may_cross_pole(const weft_node *node, int input, double value, double distance) {
    bool has_pole = strcmp(node->op->name, input ? "div" : "pow") == 0;
    return has_pole && distance >= fabs(value) && value != 0;
}

/* Adds the effect of one input's errors to the result's bounds. */
static weft_status add_effect(const weft_node *node, const weft_bounded_array *inputs, int input,
                              weft_bounded_array *result) {
    weft_bounded_array effect = {result->array};
    WEFT_TRY(allocate_errors(&effect));
    weft_status status = WEFT_OK;
    for (int attempt = 0; status == WEFT_OK && attempt < attempts_for(node->op, input); attempt++)
        status = try_ends(node, inputs, input, attempt, &result->array, effect.errors);
    for (int64_t at = 0, count = count_of(result); at < count; at++) {
        float distance = effect.errors[at];
        bool is_lost = may_cross_pole(node, input, element_of(&result->array, at), distance);
        result->errors[at] += is_lost ? INFINITY : distance;
    }
    free(effect.errors);
    return status;
}

static weft_status take_magnitudes(const weft_bounded_array *range, bool with_errors,
                                   weft_array *array) {
    WEFT_TRY(weft_array_create(WEFT_F32, range->array.shape, array));
    float *magnitudes = array->data;
    for (int64_t at = 0, count = count_of(range); at < count; at++)
        magnitudes[at] = (float)fabs(element_of(&range->array, at)) +
                         (with_errors && range->errors ? range->errors[at] : 0);
    return WEFT_OK;
}

static weft_status multiply_magnitudes(const weft_node *node, const weft_bounded_array *inputs,
                                       bool with_errors, weft_bounded_array *result) {
    weft_bounded_array magnitudes[WEFT_KERNEL_INPUTS] = {0};
    weft_status status = WEFT_OK;
    for (int input = 0; status == WEFT_OK && input < node->input_count; input++)
        status = take_magnitudes(&inputs[input], with_errors, &magnitudes[input].array);
    if (status == WEFT_OK)
        status = evaluate(node, magnitudes, result);
    for (int input = 0; input < node->input_count; input++)
        weft_bounded_array_free(&magnitudes[input]);
    return status;
}

/* A sum of products is off by at most the sum of (|x| + dx)(|w| + dw) - |x||w|. */
static weft_status add_effect_on_terms(const weft_node *node, const weft_bounded_array *inputs,
                                       weft_bounded_array *result) {
    weft_bounded_array least = {0}, most = {0};
    weft_status status = multiply_magnitudes(node, inputs, false, &least);
    if (status == WEFT_OK)
        status = multiply_magnitudes(node, inputs, true, &most);
    for (int64_t at = 0, count = count_of(result); status == WEFT_OK && at < count; at++)
        result->errors[at] +=
            (float)weft_distance(element_of(&most.array, at), element_of(&least.array, at));
    weft_bounded_array_free(&least);
    weft_bounded_array_free(&most);
    return status;
}

/* A quantized product rounds in its own way, and others have a norm, a gate or packed weights, so
 * those are treated like any other op. */
static bool is_product_of_floats(const weft_node *node) {
    return node->op->arithmetic == WEFT_MULTIPLIES &&
           weft_type_of(node->inputs[0]->description.type)->is_float;
}

/* Computes the result, with twice the op's own bounds (propagation.h says why) plus the effect of
 * the inputs' errors. */
static weft_status propagate(const weft_node *node, const weft_bounded_array *inputs,
                             weft_bounded_array *result) {
    WEFT_TRY(evaluate(node, inputs, result));
    for (int64_t at = 0, count = count_of(result); result->errors && at < count; at++)
        result->errors[at] *= 2;
    for (int input = 0; input < node->input_count; input++) {
        if (is_exact(&inputs[input]))
            continue;
        WEFT_TRY(allocate_errors(result));
        /* The formula covers all the inputs at once. */
        if (is_product_of_floats(node))
            return add_effect_on_terms(node, inputs, result);
        WEFT_TRY(add_effect(node, inputs, input, result));
    }
    return WEFT_OK;
}

/* Propagates through the plain sum first, and then through its activation or conversion, since the
 * formula for a sum of products does not hold after those. */
static weft_status propagate_through_product(const weft_node *node,
                                             const weft_bounded_array *inputs,
                                             weft_bounded_array *result) {
    weft_node product = *node, final_op = *node;
    product.then = final_op.then = NULL;
    product.asked_type = WEFT_F32;
    product.asked_quantization = (weft_quantization){0};
    WEFT_TRY(weft_op_find(node->then ? node->then->name : "convert", &final_op.op));
    final_op.arguments = node->then_arguments;
    final_op.input_count = 1;
    final_op.inputs[0] = &(weft_value){{WEFT_F32, node->output->description.shape, WEFT_NCHW}};
    weft_bounded_array sum = {0};
    weft_status status = propagate(&product, inputs, &sum);
    if (status == WEFT_OK)
        status = propagate(&final_op, &sum, result);
    weft_bounded_array_free(&sum);
    return status;
}

weft_status weft_propagate(const weft_node *node, const weft_bounded_array *inputs,
                           weft_bounded_array *result) {
    *result = (weft_bounded_array){0};
    bool has_final_op = node->then || !weft_type_of(node->output->description.type)->is_float;
    return is_product_of_floats(node) && has_final_op
               ? propagate_through_product(node, inputs, result)
               : propagate(node, inputs, result);
}
