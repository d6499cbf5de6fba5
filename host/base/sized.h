/* Reading the public structs whose first field is `struct_size`. That field lets later versions of
 * Weft add fields without breaking older callers. */
#ifndef WEFT_BASE_SIZED_H
#define WEFT_BASE_SIZED_H

#include <string.h>

#include "base/error.h"

/* Checks the size of the caller's struct, which may be NULL, against `own_bytes`, its size in this
 * library. A larger struct is refused, because its extra fields would be silently ignored. `maker`
 * names the macro that initializes the struct, for the message. */
static inline weft_status weft_sized_check(const void *given, size_t own_bytes, const char *maker) {
    size_t bytes = given ? *(const size_t *)given : own_bytes;
    if (bytes == 0)
        return WEFT_REFUSE("a struct has no size; make it with %s", maker);
    if (bytes > own_bytes)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "%s is that of a later Weft than this one, %s", maker,
                         weft_version());
    return WEFT_OK;
}

/* Copies the caller's struct over `own`. Fields that the caller's older header lacks keep the
 * values that they have in `own`. */
static inline weft_status weft_sized_read(const void *given, void *own, size_t own_bytes,
                                          const char *maker) {
    WEFT_TRY(weft_sized_check(given, own_bytes, maker));
    if (given)
        memcpy(own, given, *(const size_t *)given);
    return WEFT_OK;
}

#endif
