/* What the kernels of a quantized product need to know: see cl_kernels/requantize.cl. */
#ifndef WEFT_OPS_REQUANTIZING_H
#define WEFT_OPS_REQUANTIZING_H

#include "ops/job.h"

void weft_requantizing_plan(const weft_call *call, numbers_plan *numbers, weft_text *options);

#endif
