/* Drafts are temporary files that are renamed to their final paths together, once all are written.
 * A failure or a signal before that leaves nothing behind. A process has one set of drafts at a
 * time. */
#ifndef WEFT_CLI_FILES_DRAFTS_H
#define WEFT_CLI_FILES_DRAFTS_H

#include <stdio.h>

#include "base/error.h"

/* Starts a set of up to `count` drafts. If `folder` is not NULL and does not exist, it is created,
 * and is removed again if no file ends up in it. */
weft_status weft_drafts_begin(int count, const char *folder);
/* Opens a draft for `path`, which the caller fills and closes. Returns NULL, with errno set, on
 * failure. If the path is a symbolic link, the link stays and its target is replaced. */
FILE *weft_draft_open(const char *path);
/* Renames every draft to its final path. Returns NULL, or the path that failed, with errno set. */
const char *weft_drafts_commit(void);
/* Removes whatever was not committed. */
void weft_drafts_end(void);

#endif
