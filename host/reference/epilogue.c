/* The reference of an epilogue, the elementwise ops that are fused into a kernel, for a step of a
 * graph that is checked by itself. It applies them to `head`, the main op's expected result, and
 * carries the error bound through each. */
#include <stdlib.h>

#include "base/error.h"
#include "reference/dense.h"
#include "reference/encoding.h"
#include "reference/evaluation.h"

/* One step of the epilogue: its op's reference and its parameters. */
typedef struct {
    const weft_reference *op;
    weft_reals parameters;
    int operand_count;
} formula;

static weft_status find_formula(const weft_epilogue *epilogue, int index, const weft_step_op *op,
                                formula *found) {
    weft_arguments arguments = {op->parameters};
    const float *numbers = epilogue->numbers + epilogue->steps[index].first_parameter;
    for (int place = 0; op->parameters && op->parameters[place].name; place++)
        arguments.lists[place] = WEFT_LIST(numbers[place]);
    *found = (formula){NULL, weft_reals_from(&arguments), op->input_count};
    return weft_reference_find(op->name, &found->op);
}

/* Applies one step. The bound is the step's own error, plus how far its result moves at the corners
 * of its operands' intervals. */
static weft_estimate apply(const formula *step, const weft_estimate *operands) {
    /* An op without a formula, such as convert, only copies. */
    if (!step->op->real)
        return operands[0];
    weft_reals x = step->parameters;
    weft_estimate a = operands[0], b = step->operand_count > 1 ? operands[1] : weft_exactly(x.b);
    x.a = a.value;
    x.b = b.value;
    weft_estimate y = weft_in_float_range(step->op->real(x));
    bool may_cross_pole = strcmp(step->op->name, "div") == 0 && b.error >= fabs(b.value);
    double furthest = isinf(a.error) || isinf(b.error) || may_cross_pole ? INFINITY : 0;
    for (int corner = 0; corner < (b.error > 0 ? 4 : 2); corner++) {
        x.a = a.value + (corner & 1 ? a.error : -a.error);
        x.b = b.value + (corner & 2 ? b.error : -b.error);
        double end = weft_in_float_range(step->op->real(x)).value;
        furthest = fmax(furthest, weft_distance(end, y.value));
    }
    y.error += furthest;
    return y;
}

static weft_estimate operand_at(const weft_call *call, const void *const *inputs,
                                const int64_t *index, const weft_estimate *results,
                                weft_epilogue_operand operand) {
    if (operand.source == WEFT_FROM_RESULT)
        return results[operand.index];
    if (operand.source == WEFT_FROM_NUMBER)
        return weft_exactly(call->epilogue->numbers[operand.index]);
    const weft_description *input = &call->inputs[operand.index];
    int64_t at =
        weft_dense_place(&input->shape, index + (call->output.shape.rank - input->shape.rank));
    return weft_exactly(weft_decode(input, inputs[operand.index], at));
}

/* A kernel may round a result before the next step, or fuse the two and not round it. */
static weft_estimate with_rounding(weft_estimate number) {
    if (isfinite(number.value))
        number.error += weft_within_ulps(number.value, 0.5).error;
    return number;
}

static void apply_epilogue(const weft_call *call, const formula *steps, const void *const *inputs,
                           const weft_expected *head, weft_expected *expected) {
    const weft_epilogue *epilogue = call->epilogue;
    int64_t index[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        weft_estimate results[1 + WEFT_EPILOGUE_STEPS], operands[2] = {{0}};
        results[0] = with_rounding((weft_estimate){((const float *)head->values)[at],
                                                   head->allowed ? head->allowed[at] : 0});
        for (int step = 0; step < epilogue->step_count; step++) {
            for (int operand = 0; operand < steps[step].operand_count; operand++)
                operands[operand] = operand_at(call, inputs, index, results,
                                               epilogue->steps[step].operands[operand]);
            results[step + 1] = with_rounding(apply(&steps[step], operands));
        }
        expected->allowed[at] =
            weft_encode(&call->output, expected->values, at, results[epilogue->step_count]);
        at++;
    } while (weft_shape_next(&call->output.shape, index));
}

weft_status weft_reference_run_epilogue(const weft_call *call, const weft_step_op *ops,
                                        const void *const *inputs, const weft_expected *head,
                                        weft_expected *expected) {
    formula steps[WEFT_EPILOGUE_STEPS] = {{0}};
    *expected = (weft_expected){0};
    for (int step = 0; step < call->epilogue->step_count; step++)
        WEFT_TRY(find_formula(call->epilogue, step, &ops[step], &steps[step]));
    size_t count = (size_t)weft_shape_count(&call->output.shape);
    *expected = (weft_expected){calloc(count, sizeof(float)), calloc(count, sizeof(float))};
    if (!expected->values || !expected->allowed) {
        weft_expected_free(expected);
        return WEFT_NO_HOST_MEMORY();
    }
    apply_epilogue(call, steps, inputs, head, expected);
    return WEFT_OK;
}
