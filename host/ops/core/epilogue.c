/* Tells a kernel what to apply to each result before it stores it: the call's `then`, which is one
 * activation, and its epilogue, a list of elementwise steps that a graph has fused in. The ops
 * become -D options, and their constants become kernel arguments. */
#include "ops/core/epilogue.h"

#include <math.h>

#include "base/integers.h"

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
                                        [USUAL_LEAKY_RELU] = "leaky_relu",
                                        [USUAL_SIGMOID] = "sigmoid",
                                        [USUAL_SILU] = "silu"};
    for (int number = 0; number < USUAL_COUNT; number++)
        if (strcmp(names[number], op ? op->name : "copy") == 0)
            return number;
    return -1;
}

/* Whether a step after the first reads the result of the op itself. */
static bool is_head_read_again(const weft_epilogue *epilogue) {
    for (int index = 1; index < epilogue->step_count; index++) {
        const weft_epilogue_step *step = &epilogue->steps[index];
        for (int operand = 0; operand < step->op->most_inputs; operand++)
            if (step->operands[operand].source == WEFT_FROM_RESULT &&
                step->operands[operand].index == 0)
                return true;
    }
    return false;
}

/* The epilogue that is left when its first step becomes the call's `then`. */
static weft_epilogue without_first_step(const weft_epilogue *epilogue) {
    weft_epilogue rest = *epilogue;
    rest.step_count--;
    for (int index = 0; index < rest.step_count; index++) {
        weft_epilogue_step *step = &rest.steps[index];
        *step = epilogue->steps[index + 1];
        for (int operand = 0; operand < step->op->most_inputs; operand++)
            step->operands[operand].index -= step->operands[operand].source == WEFT_FROM_RESULT;
    }
    return rest;
}

/* A GPU kernel holds the code of every activation that it may choose once for each of its sums, and
 * takes longer to compile for each. So it has only a clip between numbers, which also serves as a
 * relu, and hardswish. Returns the activation's number among those, or -1. */
static int usual_on_gpu(int usual, float *parameters) {
    if (usual == USUAL_RELU) {
        parameters[0] = 0;
        parameters[1] = INFINITY;
        return USUAL_CLIP;
    }
    bool is_plain_clip = usual == USUAL_CLIP && !isnan(parameters[0]) && !isnan(parameters[1]);
    return usual == USUAL_COPY || usual == USUAL_HARDSWISH || is_plain_clip ? usual : -1;
}

/* A GEMM takes long to compile, while a branch on its activation costs nothing measurable. So it
 * takes an activation of a usual kind as an argument, and such GEMMs share a program. That is the
 * call's `then`, or else the epilogue's first step, which is then taken out of `epilogue`. Returns
 * whether that applies. */
static bool choose_at_run_time(const weft_problem *problem, weft_epilogue *epilogue,
                               numbers_args *numbers) {
    const weft_call *call = problem->call;
    if (call->op->family != WEFT_FAMILY_GEMM || call->sums_integers ||
        epilogue->number_count == MAX_EPILOGUE_NUMBERS)
        return false;
    const weft_epilogue_step *step = epilogue->steps;
    bool lifts = !call->then && epilogue->step_count > 0 && usual_number(step->op) >= 0 &&
                 step->operands[0].source == WEFT_FROM_RESULT && !is_head_read_again(epilogue);
    float parameters[MAX_PARAMETERS];
    memcpy(parameters, &numbers->parameters[MAX_PARAMETERS], sizeof parameters);
    for (int index = 0; lifts && step->op->parameters && step->op->parameters[index].name; index++)
        parameters[index] = epilogue->numbers[step->first_parameter + index];
    int usual = usual_number(lifts ? step->op : call->then);
    if (!problem->profile->is_processor)
        usual = usual_on_gpu(usual, parameters);
    /* On a processor, further steps make a program of their own, which need not branch. */
    if (usual < 0 || (problem->profile->is_processor && epilogue->step_count > lifts))
        return false;
    memcpy(&numbers->parameters[MAX_PARAMETERS], parameters, sizeof parameters);
    numbers->epilogue[MAX_EPILOGUE_NUMBERS - 1] = usual;
    if (lifts)
        *epilogue = without_first_step(epilogue);
    return true;
}

void weft_epilogue_args(const weft_problem *problem, numbers_args *numbers, weft_text *options) {
    const weft_call *call = problem->call;
    weft_epilogue epilogue = call->epilogue ? *call->epilogue : (weft_epilogue){0};
    if (choose_at_run_time(problem, &epilogue, numbers))
        weft_text_add(options, " -DHAS_USUAL_THEN%s",
                      problem->profile->is_processor ? " -DHAS_USUAL_SIGMOIDS" : "");
    else
        weft_text_add(options, " -DTHEN=op_%s", call->then ? call->then->name : "copy");
    if (epilogue.step_count > 0)
        add_epilogue(&epilogue, options, numbers->epilogue);
}
