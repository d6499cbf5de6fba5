/* Writes problems and choices as text. A tuning is stored as a problem's name and the text of its
 * best choice. */
#ifndef WEFT_OPS_DISPATCH_NAMING_H
#define WEFT_OPS_DISPATCH_NAMING_H

#include "ops/core/problem.h"

/* A variant and the knobs that are set for it. */
typedef struct {
    const weft_variant *variant;
    weft_settings settings;
} weft_choice;

typedef struct {
    char text[32 + WEFT_MAX_KNOBS * (WEFT_KNOB_NAME_BYTES + 13)];
} weft_choice_name;

/* The problem as the text of a case, with more words for what only a graph can ask for, such as an
 * epilogue. Problems with the same name take the same time, apart from the effect of where in a
 * buffer they lie. */
weft_text weft_problem_name(const weft_problem *problem);
/* How many elements past the start of a cache line the view starts. */
int64_t weft_view_offset_in_line(const weft_view *view, weft_type type);

/* The choice as text, as in "tile rows=4 vectors=2". */
weft_choice_name weft_choice_text(const weft_choice *choice);
/* The inverse of weft_choice_text(). False if the text is malformed, or names none of the op's
 * variants. */
bool weft_choice_parse(const weft_op *op, const char *text, weft_choice *choice);
/* Adds a setting, or changes the one of that name. A full list takes no more. */
void weft_settings_set(weft_settings *settings, const char *name, int value);

#endif
