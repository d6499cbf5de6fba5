/* The files that this process reads, which none of its outputs may replace. */
#ifndef WEFT_CLI_FILES_INPUTS_H
#define WEFT_CLI_FILES_INPUTS_H

#include "cli/files/identity.h"

/* Records a file as an input. `role` is a string literal that completes the message "it is ...",
 * such as "the model". */
weft_status weft_input_protect(const char *path, const char *role);
/* The same for a path given as a flag's value, where "-" is standard input. NULL is ignored. */
weft_status weft_input_protect_argument(const char *path, const char *role);
/* Refuses an output that is a recorded input. `path` is used only in the message. */
weft_status weft_inputs_check_output(const char *path, weft_file_identity output);

#endif
