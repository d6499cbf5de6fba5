/* The random cases that a command line asks for, one after another. */
#ifndef WEFT_CLI_DRAWS_H
#define WEFT_CLI_DRAWS_H

#include "cli/command.h"
#include "harness/draw.h"

typedef struct {
    const weft_command *command;
    weft_random random;
    int64_t turn, done, total;
    weft_likeness run; /* of --alike */
} weft_draws;

bool weft_command_wants(const weft_command *command, const weft_op *op);

weft_draws weft_draws_start(const weft_command *command);
/* Also shows the case as progress. Whether or not this succeeds, the case must be freed. */
weft_status weft_draws_next(weft_draws *draws, weft_case *trial);

#endif
