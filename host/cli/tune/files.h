/* The files that `weft tune` reads and writes for --import, --export, --csv and --page. */
#ifndef WEFT_CLI_TUNE_FILES_H
#define WEFT_CLI_TUNE_FILES_H

#include "cli/command.h"

/* Refuses, before the sweep, a file that could not be written after it. */
weft_status weft_tuning_check_files(const weft_command *command);
weft_status weft_tuning_import_file(const weft_command *command, weft_context *context);
weft_status weft_tuning_write_files(const weft_command *command, weft_context *context,
                                    const json_t *cases);
/* Whether one of the files is the standard output, where the table then must not go. */
bool weft_tuning_prints_a_file(const weft_command *command);

#endif
