/* The options and the numbers of what follows an op in its kernel: an activation, and a chain. */
#ifndef WEFT_OPS_ACTIVATION_H
#define WEFT_OPS_ACTIVATION_H

#include "ops/job.h"

/* `numbers` has the parameters of the call's `then` already. */
void weft_activation_plan(const weft_job *job, numbers_plan *numbers, weft_text *options);

#endif
