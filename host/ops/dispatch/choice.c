/* Chooses the variant that runs a problem, and builds its kernels. It tries the problem's tuning,
 * then the variants that the device's profile lists, and last `general`, which suits every problem
 * and also takes over from a variant that has failed. */
#include "ops/dispatch/choice.h"

weft_status weft_choose_default(weft_context *context, const weft_problem *problem,
                                weft_kernel_sequence *sequence) {
    for (const char *const *name = problem->profile->variants; *name; name++) {
        const weft_variant *variant = weft_variant_find(problem->call->op, *name);
        weft_status status =
            variant ? weft_sequence_prepare(context, variant, problem, sequence) : WEFT_UNSUPPORTED;
        if (status != WEFT_UNSUPPORTED)
            return status;
    }
    return weft_sequence_prepare(context, weft_variant_find(problem->call->op, "general"), problem,
                                 sequence);
}

weft_status weft_choice_prepare(weft_context *context, const weft_choice *choice,
                                const weft_problem *problem, weft_kernel_sequence *sequence) {
    weft_problem tuned = *problem;
    tuned.knobs = &(weft_knobs){choice->settings};
    tuned.is_forced = true;
    return weft_sequence_prepare(context, choice->variant, &tuned, sequence);
}

/* False if the problem has no usable tuning. A tuning that fails to build leaves a note. */
static bool prepare_tuned(weft_context *context, const weft_problem *problem,
                          weft_kernel_sequence *sequence) {
    const char *text = weft_tunings_find(context, weft_problem_name(problem).text);
    weft_choice choice;
    if (!text || !weft_choice_parse(problem->call->op, text, &choice) ||
        weft_context_avoids(context, choice.variant->name))
        return false;
    weft_status status = weft_choice_prepare(context, &choice, problem, sequence);
    if (status && status != WEFT_UNSUPPORTED) {
        weft_error_set("%s runs untuned, since '%s' failed: %s", problem->call->op->name, text,
                       weft_last_error());
        weft_context_note(context);
    }
    return status == WEFT_OK;
}

weft_status weft_choose_best(weft_context *context, const weft_problem *problem,
                             weft_kernel_sequence *sequence) {
    if (weft_tunings_exist(context) && prepare_tuned(context, problem, sequence))
        return WEFT_OK;
    return weft_choose_default(context, problem, sequence);
}

/* The general variant may succeed where another has failed: it needs no memory but its operands',
 * and asks the least of a compiler. */
bool weft_may_fall_back(const weft_context *context, weft_status failure) {
    return (failure == WEFT_DEVICE_ERROR || failure == WEFT_OUT_OF_MEMORY) && !context->is_strict &&
           !*context->variant;
}

weft_status weft_choose_fallback(weft_context *context, const weft_problem *problem,
                                 weft_status failure, weft_kernel_sequence *sequence) {
    const weft_variant *general = weft_variant_find(problem->call->op, "general");
    if (!weft_may_fall_back(context, failure) || sequence->variant == general)
        return failure;
    weft_error_set("%s runs on its general variant, since '%s' failed: %s", problem->call->op->name,
                   sequence->variant->name, weft_last_error());
    weft_context_note(context);
    return weft_sequence_prepare(context, general, problem, sequence);
}

bool weft_may_have_spoiled_input(const weft_problem *problem, const weft_kernel_sequence *sequence,
                                 weft_buffer *const *buffers) {
    for (int operand = 1; operand < weft_problem_operands(problem); operand++)
        if (buffers[operand] == buffers[0] &&
            (sequence->main_kernel.piece_items || sequence->final_kernel.piece_items))
            return true;
    return false;
}
