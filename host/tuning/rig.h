/* A job on operands of its own, with poison around and between their elements, and with what the
 * reference expects of it. Nothing that runs on it can change its inputs. */
#ifndef WEFT_TUNING_RIG_H
#define WEFT_TUNING_RIG_H

#include "ops/work.h"
#include "tuning/subject.h"

typedef struct {
    weft_context *context;
    weft_job job;
    weft_tensor *operands[PLAN_OPERANDS]; /* each the whole of its memory */
    /* These lie as the output's memory does. */
    void *expected, *got;
    float *allowed; /* NULL if every bit must match, as it must wherever this is negative */
} weft_rig;

/* Whether or not this succeeds, the rig must be released. */
weft_status weft_rig_create(const weft_subject *subject, weft_rig *rig);
void weft_rig_release(weft_rig *rig);

/* Runs the work into poison, and also over an input where the op may do that. If it is wrong, the
 * last error says how. */
weft_status weft_rig_check(weft_rig *rig, const weft_work *work, bool *is_right);
/* For a contest. */
weft_status weft_rig_queue(void *rig, void *work);
/* Frees the packed copies of the weights, which are made again when they are next needed. */
void weft_rig_tidy(weft_rig *rig);

#endif
