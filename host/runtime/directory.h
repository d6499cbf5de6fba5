/* Folders on the host. */
#ifndef WEFT_RUNTIME_DIRECTORY_H
#define WEFT_RUNTIME_DIRECTORY_H

#include "base/text.h"

/* With its parents. A failure shows when a file is opened there. */
void weft_directory_make(const char *path);
/* Weft's folders in the XDG homes; empty if the user has no home. */
weft_text weft_directory_for_cache(void);
weft_text weft_directory_for_data(void);

#endif
