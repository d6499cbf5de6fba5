/* Makes a subject, the problem to tune together with its operands' tensors, from a call of an op or
 * from a step of a compiled graph. */
#include "tuning/subject.h"

weft_subject weft_subject_of_call(const weft_call *call, weft_tensor *const *inputs,
                                  const weft_tensor *output) {
    const weft_tensor *operands[MAX_OPERANDS] = {output};
    weft_subject subject = {.operands = {*output}};
    for (int input = 0; input < call->input_count; input++) {
        operands[1 + input] = inputs[input];
        subject.operands[1 + input] = *inputs[input];
    }
    subject.problem = weft_problem_of(call, operands);
    return subject;
}

weft_subject weft_subject_of_step(const weft_executable *executable, int index) {
    const weft_step *step = &executable->steps[index];
    weft_subject subject = {*weft_prepared_op_problem(step->prepared_op)};
    for (int operand = 0; operand < step->operand_count; operand++) {
        const weft_description *tensor = weft_problem_operand(&subject.problem, operand);
        subject.operands[operand] = (weft_tensor){
            executable->context,
            executable->slots[step->slots[operand]],
            operand ? subject.problem.views[operand] : step->output,
            tensor->type,
            tensor->quantization,
            weft_problem_is_image(&subject.problem, operand) ? WEFT_IMAGE : WEFT_NCHW};
    }
    return subject;
}
