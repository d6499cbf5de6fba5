/* The table of verbs, and the help that they share. The verbs themselves are in verbs/, report/ and
 * tune/, and what they do with a model is in model/. */
#ifndef WEFT_CLI_VERBS_H
#define WEFT_CLI_VERBS_H

#include "cli/command.h"

typedef struct {
    const char *name;
    weft_verb_bit bit;
    weft_verb *carry_out;
    const char *operands, *summary, *example;
} weft_verb_row;

/* A row with a NULL name ends the table. */
extern const weft_verb_row weft_verbs[];
extern const char weft_case_help[], weft_exit_help[];

#endif
