/* Which file a path stands for, through any links and however it is spelled. */
#ifndef WEFT_CLI_FILES_IDENTITY_H
#define WEFT_CLI_FILES_IDENTITY_H

#include <sys/stat.h>

#include "base/digest.h"
#include "base/text/text.h"

/* A file that does not exist yet is known by its folder's numbers and its own name. */
typedef struct {
    dev_t device;
    ino_t inode;
    weft_digest name;
    bool is_stream; /* a pipe, a terminal or the like, which keeps nothing */
} weft_file_identity;

weft_file_identity weft_identify_path(const char *path);
weft_file_identity weft_identify_descriptor(int descriptor);
bool weft_same_file(weft_file_identity a, weft_file_identity b);

/* Where a symbolic link leads, even if nothing is there yet. Any other path stays as it is. */
weft_text weft_follow_links(const char *path);
weft_text weft_folder_of(const char *path);

#endif
