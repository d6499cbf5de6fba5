/* Removes paths, which may hold the user's name, from a report that the user will publish. */
#ifndef WEFT_CLI_PAGE_PRIVACY_H
#define WEFT_CLI_PAGE_PRIVACY_H

#include "base/text/text.h"

/* Returns the message with each absolute path replaced by "[path]", since compilers name their
 * temporary files in their logs. `home`, which may be NULL, is matched anywhere in the message,
 * even if it contains spaces. */
weft_text weft_without_paths(const char *message, const char *home);

#endif
