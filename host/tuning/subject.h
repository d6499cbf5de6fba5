/* A subject is the unit of tuning, for ops and graphs alike: a problem, with the tensors that it
 * was made from. */
#ifndef WEFT_TUNING_SUBJECT_H
#define WEFT_TUNING_SUBJECT_H

#include "graph/executable/executable.h"
#include "ops/core/problem.h"

/* A subject borrows the call and the buffers, and needs no release. */
typedef struct {
    weft_problem problem;
    weft_tensor operands[MAX_OPERANDS];
} weft_subject;

weft_subject weft_subject_of_call(const weft_call *call, weft_tensor *const *inputs,
                                  const weft_tensor *output);
/* The executable must have acquired its memory. */
weft_subject weft_subject_of_step(const weft_executable *executable, int index);

#endif
