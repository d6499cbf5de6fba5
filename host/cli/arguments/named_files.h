/* The files that a command's flags and its environment name. */
#ifndef WEFT_CLI_ARGUMENTS_NAMED_FILES_H
#define WEFT_CLI_ARGUMENTS_NAMED_FILES_H

#include "cli/command.h"

/* Keeps every output away from those that are read, and refuses a --dump that is no folder. The
 * files of a case are protected when they are read. */
weft_status weft_named_files_protect(const weft_command *command);

#endif
