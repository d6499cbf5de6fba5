/* Public structs that start with their `struct_size`, so that they can grow. */
#ifndef WEFT_BASE_SIZED_H
#define WEFT_BASE_SIZED_H

#include <string.h>

#include "base/error.h"

/* `given` may be NULL. `maker` is the macro that sets its size. A larger one than this header's may
 * ask for something that would be passed over in silence. */
static inline weft_status weft_sized_check(const void *given, size_t own_bytes, const char *maker) {
    size_t bytes = given ? *(const size_t *)given : own_bytes;
    if (bytes == 0)
        return WEFT_REFUSE("a struct has no size; make it with %s", maker);
    if (bytes > own_bytes)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "%s is that of a later Weft than this one, %s", maker,
                         weft_version());
    return WEFT_OK;
}

/* Copies the fields that the caller's header has, and leaves the others as they are. */
static inline weft_status weft_sized_read(const void *given, void *own, size_t own_bytes,
                                          const char *maker) {
    WEFT_TRY(weft_sized_check(given, own_bytes, maker));
    if (given)
        memcpy(own, given, *(const size_t *)given);
    return WEFT_OK;
}

#endif
