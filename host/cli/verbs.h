/* The verbs, and the help that they share. */
#ifndef WEFT_CLI_VERBS_H
#define WEFT_CLI_VERBS_H

#include "cli/command.h"

typedef struct {
    const char *name;
    weft_verb_bit bit;
    weft_verb *carry_out;
    const char *operands, *summary, *example;
} weft_verb_row;

/* A NULL name ends it. */
extern const weft_verb_row weft_verbs[];
extern const char weft_case_help[], weft_exit_help[];

#endif
