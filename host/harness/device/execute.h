/* Runs a case once on the device, and reads back the result with its padding lanes and guards. */
#ifndef WEFT_HARNESS_DEVICE_EXECUTE_H
#define WEFT_HARNESS_DEVICE_EXECUTE_H

#include "harness/cases/case.h"

/* Where the op writes its result. */
typedef enum {
    WEFT_GUARDED,   /* poisoned memory, with guards on both sides */
    WEFT_UNALIGNED, /* the same, but one element off a vector's alignment */
    WEFT_ALLOCATED, /* wherever the op puts it; a view op may share its input */
} weft_destination;

typedef struct {
    const char *variant; /* the variant that ran */
    weft_array values;   /* in the shape of the call's output */
    weft_layout layout;
    weft_array packed;      /* flat: the result as it lies on the device */
    bool is_strided;        /* the result is a strided view, so `packed` is a dense copy of it */
    int64_t dirty_lanes;    /* padding lanes that are not zero */
    int64_t touched_guards; /* elements that were written outside the result */
} weft_outcome;

/* Chooses a check's destination from the case's seed, so that a failure can be repeated. */
weft_destination weft_destination_of(const weft_case *test_case);

/* Runs a filled case. A composite allocates its outputs, and the outcome is that of the first. Free
 * the outcome even after a failure. */
weft_status weft_execute(weft_context *context, const weft_case *test_case, const char *variant,
                         weft_destination destination, weft_outcome *outcome);
/* Reads a dense tensor into an outcome that is {0}. Free the outcome even after a failure. */
weft_status weft_outcome_read(weft_tensor *tensor, weft_outcome *outcome);
void weft_outcome_free(weft_outcome *outcome);

#endif
