/* Tells a kernel what to apply to each result before it stores it: the call's `then`, which is one
 * activation, and its epilogue, a list of elementwise steps that a graph has fused in. The ops
 * become -D options, and their constants become kernel arguments. */
#include "ops/core/epilogue.h"

_Static_assert((int)MAX_EPILOGUE_NUMBERS == WEFT_EPILOGUE_NUMBERS,
               "the kernel arguments must have room for any epilogue");

/* Each step k, from 1, becomes
 *   -DSTEP_k=op_FUNCTION,SOURCE_A,INDEX_A,SOURCE_B,INDEX_B,FIRST_PARAMETER
 * A unary step has the same operand as A and as B. */
static void add_epilogue(const weft_epilogue *epilogue, weft_text *options, number_arg *numbers) {
    static const char *const sources[] = {
        [WEFT_FROM_RESULT] = "result", [WEFT_FROM_INPUT] = "input", [WEFT_FROM_NUMBER] = "number"};
    weft_text_add(options, " -DSTEP_COUNT=%d", epilogue->step_count);
    for (int index = 0; index < epilogue->step_count; index++) {
        const weft_epilogue_step *step = &epilogue->steps[index];
        weft_epilogue_operand a = step->operands[0], b = step->operands[step->op->most_inputs - 1];
        weft_text_add(options, " -DSTEP_%d=op_%s,%s,%d,%s,%d,%d", index + 1,
                      weft_op_function(step->op), sources[a.source], a.index, sources[b.source],
                      b.index, step->op->parameters ? step->first_parameter : 0);
    }
    for (int index = 0; index < epilogue->number_count; index++)
        numbers[index] = weft_number_arg(epilogue->numbers[index]);
}

/* The op's number among the usual activations, USUAL_COPY and the rest, or -1. NULL counts as a
 * copy. */
static int usual_number(const weft_op *op) {
    static const char *const names[] = {[USUAL_COPY] = "copy",
                                        [USUAL_RELU] = "relu",
                                        [USUAL_CLIP] = "clip",
                                        [USUAL_HARDSWISH] = "hardswish",
                                        [USUAL_HARDSIGMOID] = "hardsigmoid",
                                        [USUAL_LEAKY_RELU] = "leaky_relu"};
    for (int number = 0; number < USUAL_COUNT; number++)
        if (strcmp(names[number], op ? op->name : "copy") == 0)
            return number;
    return -1;
}

/* On a processor, a GEMM takes half a second to compile, while one branch for each vector of
 * results costs nothing measurable. So a GEMM with at most one activation, of a usual kind, takes
 * it as an argument, and all such GEMMs share a program. Returns whether that applies. */
static bool choose_at_run_time(const weft_problem *problem, numbers_args *numbers) {
    const weft_call *call = problem->call;
    int steps = call->epilogue ? call->epilogue->step_count : 0;
    if (!problem->profile->is_processor || call->op->family != WEFT_FAMILY_GEMM ||
        call->sums_integers || steps + (call->then != NULL) > 1)
        return false;
    const weft_epilogue_step *step = steps ? call->epilogue->steps : NULL;
    int number = usual_number(step ? step->op : call->then);
    if (number < 0)
        return false;
    /* The step takes the place of a `then`, and all of the epilogue's numbers are its
     * parameters. */
    for (int index = 0; step && index < call->epilogue->number_count; index++)
        numbers->then_parameters[index] = weft_number_arg(call->epilogue->numbers[index]);
    numbers->epilogue[MAX_EPILOGUE_NUMBERS - 1] = number;
    return true;
}

void weft_epilogue_args(const weft_problem *problem, numbers_args *numbers, weft_text *options) {
    const weft_call *call = problem->call;
    if (choose_at_run_time(problem, numbers)) {
        weft_text_add(options, " -DHAS_USUAL_THEN");
        return;
    }
    weft_text_add(options, " -DTHEN=op_%s", call->then ? call->then->name : "copy");
    if (call->epilogue && call->epilogue->step_count > 0)
        add_epilogue(call->epilogue, options, numbers->epilogue);
}
