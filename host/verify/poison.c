/* Poison is a bit pattern that spoils any result computed from it: bytes of 0xff, a NaN, in the
 * float types, and bytes of 0x7b, a large number, in the others. */
#include "verify/poison.h"

#include <string.h>

void weft_fill_poison(weft_type type, void *data, int64_t count) {
    const weft_type_info *info = weft_type_of(type);
    memset(data, info->is_float ? 0xff : 0x7b, (size_t)(count * info->bytes));
}

int64_t weft_count_unpoisoned(weft_type type, const void *data, int64_t count) {
    int64_t poison, found = 0, bytes = weft_type_of(type)->bytes;
    weft_fill_poison(type, &poison, 1);
    for (int64_t index = 0; index < count; index++)
        found += memcmp((const char *)data + index * bytes, &poison, (size_t)bytes) != 0;
    return found;
}
