/* The files that this process reads, which none of its outputs may replace. */
#ifndef WEFT_CLI_FILES_INPUTS_H
#define WEFT_CLI_FILES_INPUTS_H

#include "cli/files/identity.h"

/* `role` is a literal that ends the sentence "it is ...", such as "the model". */
weft_status weft_input_protect(const char *path, const char *role);
/* The same for a flag's value, where "-" is the standard input. NULL is ignored. */
weft_status weft_input_protect_argument(const char *path, const char *role);
/* Refuses an output that is one of those files. `path` is for the message. */
weft_status weft_inputs_check_output(const char *path, weft_file_identity output);

#endif
