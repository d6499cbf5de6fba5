#include "cli/draws.h"

#include <strings.h>

#include "base/integers.h"
#include "cli/variants.h"

enum { CASES_PER_OP = 3, CASES_OF_ONE_OP = 20 };

bool weft_command_wants(const weft_command *command, const weft_op *op) {
    return (!command->op || strcasecmp(command->op, op->name) == 0) &&
           (!command->variant || weft_op_has_variant(op, command->variant));
}

/* The ops take turns, from a random one on, so that a short run is not always of the same few. */
weft_draws weft_draws_start(const weft_command *command) {
    weft_draws draws = {.command = command, .random = {.seed = (uint64_t)command->seed}};
    for (int index = 0; index < weft_op_count(); index++)
        draws.total += weft_command_wants(command, weft_op_at(index)) ? CASES_PER_OP : 0;
    draws.total *= weft_max(command->alike, 1);
    draws.total = command->count ? command->count : weft_max(draws.total, CASES_OF_ONE_OP);
    draws.turn = weft_random_between(&draws.random, 0, weft_op_count() - 1);
    return draws;
}

static weft_status start_run(weft_draws *draws, weft_case *trial) {
    const weft_op *op;
    do
        op = weft_op_at((int)(draws->turn++ % weft_op_count()));
    while (!weft_command_wants(draws->command, op));
    weft_status status = weft_case_draw(op, &draws->random, trial);
    draws->run = weft_case_likeness(trial);
    return status;
}

weft_status weft_draws_next(weft_draws *draws, weft_case *trial) {
    weft_status status = draws->done % weft_max(draws->command->alike, 1)
                             ? weft_case_draw_like(&draws->run, &draws->random, trial)
                             : start_run(draws, trial);
    weft_progress(draws->done++, draws->total, trial->text.text);
    return status;
}
