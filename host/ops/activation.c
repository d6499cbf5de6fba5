#include "ops/activation.h"

_Static_assert((int)PLAN_CHAIN_NUMBERS == WEFT_CHAIN_NUMBERS, "a plan has room for any chain");

static void add_chain(const weft_chain *chain, weft_text *options, plan_number *numbers) {
    static const char *const sources[] = {
        [WEFT_FROM_RESULT] = "result", [WEFT_FROM_INPUT] = "input", [WEFT_FROM_NUMBER] = "number"};
    weft_text_add(options, " -DSTEP_COUNT=%d", chain->step_count);
    for (int index = 0; index < chain->step_count; index++) {
        const weft_chain_step *step = &chain->steps[index];
        weft_chain_operand a = step->operands[0], b = step->operands[step->op->most_inputs - 1];
        weft_text_add(options, " -DSTEP_%d=op_%s,%s,%d,%s,%d,%d", index + 1,
                      weft_op_function(step->op), sources[a.source], a.index, sources[b.source],
                      b.index, step->op->parameters ? step->first_parameter : 0);
    }
    for (int index = 0; index < chain->number_count; index++)
        numbers[index].real = chain->numbers[index];
}

/* One of USUAL_COPY and the rest, or -1. */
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

/* A processor takes half a second to compile a product, and no time to branch once a vector. So
 * there the usual activations share a program. */
static bool choose_at_run_time(const weft_job *job, numbers_plan *numbers) {
    const weft_call *call = job->call;
    int steps = call->chain ? call->chain->step_count : 0;
    if (!job->profile->is_processor || !call->op->product || call->sums_integers ||
        steps + (call->then != NULL) > 1)
        return false;
    const weft_chain_step *step = steps ? call->chain->steps : NULL;
    int number = usual_number(step ? step->op : call->then);
    if (number < 0)
        return false;
    for (int index = 0; step && index < call->chain->number_count; index++)
        numbers->then_parameters[index].real = call->chain->numbers[index];
    numbers->last.usual = number;
    return true;
}

void weft_activation_plan(const weft_job *job, numbers_plan *numbers, weft_text *options) {
    const weft_call *call = job->call;
    if (choose_at_run_time(job, numbers)) {
        weft_text_add(options, " -DHAS_USUAL_THEN");
        return;
    }
    weft_text_add(options, " -DTHEN=op_%s", call->then ? call->then->name : "copy");
    if (call->chain && call->chain->step_count > 0)
        add_chain(call->chain, options, numbers->last.chain);
}
