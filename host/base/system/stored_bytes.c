/* Reads bytes that were left where they lie. */
#include "base/system/stored_bytes.h"

#include <string.h>

weft_status weft_stored_bytes_read(const weft_stored_bytes *stored, size_t first, size_t bytes,
                                   void *target) {
    if (bytes == 0)
        return WEFT_OK;
    if (!stored->data)
        return weft_file_read_at(stored->file, stored->offset + first, bytes, target);
    memcpy(target, (const char *)stored->data + first, bytes);
    return WEFT_OK;
}
