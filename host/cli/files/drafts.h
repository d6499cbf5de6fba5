/* Files that are written apart from their places and then moved there together. Until then, a
 * failure or a signal leaves nothing behind. There is one set of drafts at a time. */
#ifndef WEFT_CLI_FILES_DRAFTS_H
#define WEFT_CLI_FILES_DRAFTS_H

#include <stdio.h>

#include "base/error.h"

/* Makes room for `count` drafts. Unless `folder` is NULL, it is made if it is missing, and is then
 * removed again if no file goes into it. */
weft_status weft_drafts_begin(int count, const char *folder);
/* A stream for the caller to fill and close, or NULL with errno set. If the path is a link, the
 * link stays and the file that it leads to is replaced. */
FILE *weft_draft_open(const char *path);
/* Moves every draft to its place. It gives NULL, or the path that failed, with errno set. */
const char *weft_drafts_commit(void);
/* Removes whatever was not committed. */
void weft_drafts_end(void);

#endif
