/* Bytes that stay where they lie until they are needed, as a model's weights do. */
#ifndef WEFT_BASE_SYSTEM_STORED_BYTES_H
#define WEFT_BASE_SYSTEM_STORED_BYTES_H

#include "base/system/open_file.h"

/* The bytes are at `data` or, if that is NULL, at `offset` in `file`. */
typedef struct {
    const void *data;
    const weft_open_file *file;
    uint64_t offset;
} weft_stored_bytes;

/* Copies `bytes` bytes, from the byte `first` on. Any thread may call it at any time. It
 * fails if the file has changed since it was opened. */
weft_status weft_stored_bytes_read(const weft_stored_bytes *stored, size_t first, size_t bytes,
                                   void *target);

#endif
