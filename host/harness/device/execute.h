/* One run of a case on the device, and all that it left there. */
#ifndef WEFT_HARNESS_DEVICE_EXECUTE_H
#define WEFT_HARNESS_DEVICE_EXECUTE_H

#include "harness/cases/case.h"

typedef enum {
    WEFT_GUARDED,   /* poisoned memory, with guards on both sides */
    WEFT_UNALIGNED, /* the same, one element past where a vector could start */
    WEFT_ALLOCATED, /* wherever the op puts it; a view op may share its input */
} weft_destination;

typedef struct {
    const char *variant; /* that ran */
    weft_array values;   /* in the shape of the call's output */
    weft_layout layout;
    weft_array packed;      /* flat: the result as it lies on the device */
    bool is_strided;        /* it lies in no layout, so `packed` is a dense form of it */
    int64_t dirty_lanes;    /* padding lanes that are not zero */
    int64_t touched_guards; /* elements that were written outside the result */
} weft_outcome;

/* Where a check sends the result. It follows from the seed, so that a failure can be repeated. */
weft_destination weft_destination_of(const weft_case *trial);

/* Runs a filled case. Whether or not this succeeds, the outcome must be freed. */
weft_status weft_execute(weft_context *context, const weft_case *trial, const char *variant,
                         weft_destination destination, weft_outcome *outcome);
/* Fills an empty outcome from a dense tensor. It too must then be freed. */
weft_status weft_outcome_read(weft_tensor *tensor, weft_outcome *outcome);
void weft_outcome_free(weft_outcome *outcome);

#endif
