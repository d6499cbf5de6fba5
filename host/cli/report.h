/* What `run`, `check` and `bench` print in common. */
#ifndef WEFT_CLI_REPORT_H
#define WEFT_CLI_REPORT_H

#include "cli/command.h"
#include "harness/compare.h"

/* A new object that says what ran, and where. */
json_t *weft_json_case(weft_context *context, const weft_case *trial, const char *variant);
json_t *weft_json_shape(const weft_shape *shape);
/* Adds the verdict's fields to the object. */
void weft_json_add_verdict(json_t *object, const weft_verdict *verdict);

/* The command that checks just this case again. `variant` may be NULL. */
weft_text weft_repeat_command(const weft_command *command, const weft_case *trial,
                              const char *variant);

#endif
