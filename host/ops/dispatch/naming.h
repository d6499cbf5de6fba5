/* Jobs and choices as text, which is how tunings are kept. */
#ifndef WEFT_OPS_DISPATCH_NAMING_H
#define WEFT_OPS_DISPATCH_NAMING_H

#include "ops/core/problem.h"

/* The choice that leaves a job to the profile. */
#define WEFT_DEFAULT_CHOICE "default"

/* A variant and the knobs that are set for it. */
typedef struct {
    const weft_variant *variant;
    weft_settings settings;
} weft_choice;

typedef struct {
    char text[32 + WEFT_MAX_KNOBS * (WEFT_KNOB_NAME_BYTES + 13)];
} weft_choice_name;

/* The job as a case, with more words for what only a graph can ask. Jobs of one name are as fast as
 * each other, but for where in a buffer they lie. */
weft_text weft_problem_name(const weft_problem *problem);
/* How many elements past the start of a cache line the view starts. */
int64_t weft_view_phase(const weft_view *view, weft_type type);

/* As in "tile rows=4 vectors=2". */
weft_choice_name weft_choice_text(const weft_choice *choice);
/* False unless the text is that of a choice among the op's variants. */
bool weft_choice_parse(const weft_op *op, const char *text, weft_choice *choice);
/* Adds the setting, or changes it. One too many is left out. */
void weft_settings_set(weft_settings *settings, const char *name, int value);

#endif
