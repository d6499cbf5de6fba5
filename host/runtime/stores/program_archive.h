/* The format of exported programs. An archive holds the binaries and verdicts of one origin, which
 * is a digest of a device, its driver and Weft's kernels. Numbers are little-endian.
 *
 *   8 bytes   "weftprog"
 *   8         the format, 1
 *   8         the bytes of the whole archive
 *   16        the origin
 *   ...       the entries: a key of 16 bytes, a length of 8, and that many bytes
 *   16        a checksum of all that is before it
 *
 * Archives may be joined end to end. */
#ifndef WEFT_RUNTIME_STORES_PROGRAM_ARCHIVE_H
#define WEFT_RUNTIME_STORES_PROGRAM_ARCHIVE_H

#include "base/digest.h"
#include "base/error.h"

/* An archive that is being written. It starts as {0}, and the caller frees `data`, also after a
 * failure. */
typedef struct {
    unsigned char *data;
    size_t bytes, room;
} weft_archive;

weft_status weft_archive_begin(weft_archive *archive, weft_digest origin);
weft_status weft_archive_add(weft_archive *archive, weft_digest key, const void *content,
                             size_t bytes);
weft_status weft_archive_end(weft_archive *archive);

typedef struct {
    weft_digest origin, key;
    const void *content;
    size_t bytes;
} weft_archive_entry;

typedef weft_status weft_archive_reader(void *data, const weft_archive_entry *entry);

/* Checks one archive or several joined ones in full, and only then calls `read` for each entry. */
weft_status weft_archives_read(const void *archives, size_t bytes, weft_archive_reader *read,
                               void *data);

#endif
