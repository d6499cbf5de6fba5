/* A case's inputs on the device, ready for its op. Whatever lies around and between their elements
 * is poison, so a kernel that reads too much gives a wrong result. */
#ifndef WEFT_HARNESS_DEVICE_DEVICE_CASE_H
#define WEFT_HARNESS_DEVICE_DEVICE_CASE_H

#include "harness/cases/case.h"
#include "verify/transfer.h"

typedef struct {
    weft_context *context;
    const weft_case *trial;
    const char *variant; /* NULL for the profile's choice */
    weft_tensor *inputs[WEFT_MAX_INPUTS];
    weft_tensor *into; /* NULL while the op allocates its result */
} weft_stage;

/* The case must be filled. Whether or not this succeeds, the stage must be released. */
weft_status weft_stage_create(weft_context *context, const weft_case *trial, const char *variant,
                              weft_stage *stage);
void weft_stage_release(weft_stage *stage);

/* The dense tensor that holds the result. For a case that permutes it, it is N,C,H,W. */
weft_description weft_stage_output(const weft_stage *stage);
/* Sends the result into a tensor of that description. */
weft_status weft_stage_aim(weft_stage *stage, weft_tensor *output);
/* A case that permutes its result must be aimed. The tensor that this makes is the caller's. */
weft_status weft_stage_aim_if_permuted(weft_stage *stage, weft_tensor **made);
/* What the op is to be called with. */
weft_result weft_stage_result(const weft_stage *stage);
/* Queues the op. `result` stays NULL if the stage is aimed. */
weft_status weft_stage_run(const weft_stage *stage, weft_tensor **result);

/* The same, as the operand's tags ask. */
weft_status weft_place_operand(weft_context *context, const weft_operand *operand,
                               const weft_array *array, weft_tensor **tensor);
#endif
