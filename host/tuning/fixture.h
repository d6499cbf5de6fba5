/* A job on operands of its own, with poison around and between their elements, and with what the
 * reference expects of it. Nothing that runs on it can change its inputs. */
#ifndef WEFT_TUNING_FIXTURE_H
#define WEFT_TUNING_FIXTURE_H

#include "ops/dispatch/kernel_sequence.h"
#include "tuning/subject.h"
#include "verify/strided.h"

typedef struct {
    weft_context *context;
    weft_problem problem;
    weft_tensor *operands[MAX_OPERANDS]; /* each the whole of its memory */
    weft_expected_memory expected;       /* what the output's memory must hold after a run */
    void *got;                           /* a host copy of the output's memory */
} weft_fixture;

/* Whether or not this succeeds, the rig must be released. */
weft_status weft_fixture_create(const weft_subject *subject, weft_fixture *fixture);
void weft_fixture_release(weft_fixture *fixture);

/* Runs the work into poison, and also over an input where the op may do that. If it is wrong, the
 * last error says how. */
weft_status weft_fixture_check(weft_fixture *fixture, const weft_kernel_sequence *sequence,
                               bool *is_right);
/* For a contest. */
weft_status weft_fixture_queue(void *fixture, void *sequence);
/* Frees the packed copies of the weights, which are made again when they are next needed. */
void weft_fixture_tidy(weft_fixture *fixture);

#endif
