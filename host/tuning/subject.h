/* The unit of tuning, for ops and graphs alike: a job, with the tensors that it was made of. */
#ifndef WEFT_TUNING_SUBJECT_H
#define WEFT_TUNING_SUBJECT_H

#include "graph/executable/executable.h"
#include "ops/core/problem.h"

/* It borrows the call and the buffers. */
typedef struct {
    weft_problem problem;
    weft_tensor operands[MAX_OPERANDS];
} weft_subject;

weft_subject weft_subject_of_call(const weft_call *call, weft_tensor *const *inputs,
                                  const weft_tensor *output);
/* Of a routine that is awake. */
weft_subject weft_subject_of_step(const weft_executable *executable, int index);

#endif
