/* Builds the command line that checks or times one case again. `variant` may be NULL. */
#ifndef WEFT_CLI_PRINT_REPEAT_H
#define WEFT_CLI_PRINT_REPEAT_H

#include "cli/model/case.h"

weft_text weft_repeat_command(const weft_command *command, const char *verb,
                              const weft_case *test_case, const char *variant);
weft_text weft_repeat_model_check(const weft_model_case *test_case, const char *variant);

#endif
