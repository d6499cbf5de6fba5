/* The unit of tuning, for ops and graphs alike: a job, with the tensors that it was made of. */
#ifndef WEFT_TUNING_SUBJECT_H
#define WEFT_TUNING_SUBJECT_H

#include "graph/routine.h"
#include "ops/job.h"

/* It borrows the call and the buffers. */
typedef struct {
    weft_job job;
    weft_tensor operands[PLAN_OPERANDS];
} weft_subject;

weft_subject weft_subject_of_call(const weft_call *call, weft_tensor *const *inputs,
                                  const weft_tensor *output);
/* Of a routine that is awake. */
weft_subject weft_subject_of_step(const weft_routine *routine, int index);

#endif
