/* Runs one call of an op that is no composite. weft_run() (by_name.c) is the public entry. */
#ifndef WEFT_OPS_DISPATCH_RUN_H
#define WEFT_OPS_DISPATCH_RUN_H

#include "runtime/memory/tensor.h"

/* Its arguments are those of weft_run(). */
weft_status weft_run_call(const char *op, weft_tensor *const *inputs, int input_count,
                          const weft_argument *arguments, const weft_result *result,
                          weft_tensor **y);

/* The recorder of the first input that belongs to a graph, or NULL. An input may be NULL. */
weft_recorder *weft_recorder_among(weft_tensor *const *inputs, int count);

#endif
