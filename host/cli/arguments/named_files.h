/* Protects the input files that a command's flags and environment variables name. */
#ifndef WEFT_CLI_ARGUMENTS_NAMED_FILES_H
#define WEFT_CLI_ARGUMENTS_NAMED_FILES_H

#include "cli/command.h"

/* Marks those files so that no output can overwrite them, and refuses a --dump that is not a
 * folder. The files of a case are protected when they are read. */
weft_status weft_named_files_protect(const weft_command *command);

#endif
