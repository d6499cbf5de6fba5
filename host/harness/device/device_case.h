/* A case whose inputs are on the device, ready for its op to run. Everything around and between
 * their elements is poison, so a kernel that reads too much gives a wrong result. */
#ifndef WEFT_HARNESS_DEVICE_DEVICE_CASE_H
#define WEFT_HARNESS_DEVICE_DEVICE_CASE_H

#include "harness/cases/case.h"
#include "ops/dispatch/composite.h"
#include "verify/transfer.h"

/* What is reported in place of a variant for a composite, whose calls each have their own. */
#define WEFT_COMPOSITE_VARIANT "composite"

typedef struct {
    weft_context *context;
    const weft_case *test_case;
    const char *variant; /* NULL for the profile's choice */
    weft_tensor *inputs[WEFT_MAX_INPUTS];
    weft_tensor *into; /* the result's destination; NULL lets the op allocate it */
} weft_device_case;

/* Uploads the inputs of a filled case. Release the result even after a failure. */
weft_status weft_device_case_create(weft_context *context, const weft_case *test_case,
                                    const char *variant, weft_device_case *device_case);
void weft_device_case_release(weft_device_case *device_case);

/* Describes a dense tensor that can hold the result. If weft_case_permutes() holds for the result,
 * the shape is in N,C,H,W order. */
weft_description weft_device_case_output(const weft_device_case *device_case);
/* Makes the op write its result into `output`, a tensor of that description. */
weft_status weft_device_case_set_output(weft_device_case *device_case, weft_tensor *output);
/* The op can't allocate a permuted result itself, so for such a case this creates an output and
 * makes the op write there. The caller releases `made`, which is left alone otherwise. */
weft_status weft_device_case_create_permuted_output(weft_device_case *device_case,
                                                    weft_tensor **made);
/* The weft_result to call the op with. */
weft_result weft_device_case_result(const weft_device_case *device_case);
/* Queues the op. `result` stays NULL if the case has a destination. A composite computes all its
 * outputs, and gives the first. */
weft_status weft_device_case_run(const weft_device_case *device_case, weft_tensor **result);
/* Queues a composite, and gives all its outputs. `observer` may be NULL. */
weft_status weft_device_case_run_composite(const weft_device_case *device_case,
                                           const weft_call_observer *observer,
                                           weft_tensor **results);

/* Uploads the array in the operand's layout and with its scale, and as a window of a larger tensor
 * if it is tagged `view`. Release the tensor even after a failure. */
weft_status weft_place_operand(weft_context *context, const weft_operand *operand,
                               const weft_array *array, weft_tensor **tensor);
#endif
