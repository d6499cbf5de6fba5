/* A fixture is where the tuner runs its candidates: a copy of a problem with operands of its own,
 * which have poison around and between their elements, and the result that the reference expects.
 * Nothing that runs on a fixture can change its inputs. */
#ifndef WEFT_TUNING_FIXTURE_H
#define WEFT_TUNING_FIXTURE_H

#include "ops/dispatch/kernel_sequence.h"
#include "tuning/subject.h"
#include "verify/strided.h"

typedef struct {
    weft_context *context;
    weft_problem problem;
    weft_tensor *operands[MAX_OPERANDS]; /* flat tensors over each operand's whole memory */
    weft_expected_memory expected;       /* what the output's memory must hold after a run */
    void *got;                           /* a host copy of the output's memory */
} weft_fixture;

/* Release the fixture even after a failure. */
weft_status weft_fixture_create(const weft_subject *subject, weft_fixture *fixture);
void weft_fixture_release(weft_fixture *fixture);

/* Runs the kernels into poisoned memory, and again over an input if the op may work in place. If a
 * result is wrong, weft_last_error() says how. */
weft_status weft_fixture_check(weft_fixture *fixture, const weft_kernel_sequence *sequence,
                               bool *is_right);
/* Queues one run without waiting. The untyped pointers make it a callback for paired_timing.h. */
weft_status weft_fixture_queue(void *fixture, void *sequence);
/* Frees the packed copies of the weights, which are made again when they are next needed. */
void weft_fixture_drop_packed_weights(weft_fixture *fixture);

#endif
