/* Keeping a user's folders, and so their name, out of what they will publish. */
#ifndef WEFT_CLI_PAGE_PRIVACY_H
#define WEFT_CLI_PAGE_PRIVACY_H

#include "base/text/text.h"

/* The message with "[path]" for each absolute path: compilers name their temporary files in their
 * logs. `home` may be NULL; it is known anywhere, even if it has spaces. */
weft_text weft_without_paths(const char *message, const char *home);

#endif
