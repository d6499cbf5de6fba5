#include "tuning/subject.h"

weft_subject weft_subject_of_call(const weft_call *call, weft_tensor *const *inputs,
                                  const weft_tensor *output) {
    const weft_tensor *operands[PLAN_OPERANDS] = {output};
    weft_subject subject = {.operands = {*output}};
    for (int input = 0; input < call->input_count; input++) {
        operands[1 + input] = inputs[input];
        subject.operands[1 + input] = *inputs[input];
    }
    subject.job = weft_job_of(call, operands);
    return subject;
}

weft_subject weft_subject_of_step(const weft_routine *routine, int index) {
    const weft_step *step = &routine->steps[index];
    weft_subject subject = {*weft_fixed_job(step->fixed)};
    for (int operand = 0; operand < step->operand_count; operand++) {
        const weft_description *tensor = weft_job_operand(&subject.job, operand);
        subject.operands[operand] =
            (weft_tensor){routine->context,
                          routine->slots[step->slots[operand]],
                          operand ? subject.job.views[operand] : step->output,
                          tensor->type,
                          tensor->quantization,
                          weft_job_is_image(&subject.job, operand) ? WEFT_IMAGE : WEFT_NCHW};
    }
    return subject;
}
