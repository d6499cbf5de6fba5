/* Reads a stream to its end into a buffer that doubles as it fills, since a pipe can't tell its
 * size beforehand. */
#include "base/system/whole_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Far more than any text needs. A larger model must be an ordinary file, which is read in parts. */
#define MOST_BYTES ((size_t)INT32_MAX)

weft_status weft_read_whole(FILE *file, char **data, size_t *bytes) {
    *data = NULL;
    *bytes = 0;
    for (size_t room = 1 << 16; *bytes <= MOST_BYTES; room *= 2) {
        char *larger = realloc(*data, room);
        if (!larger)
            return WEFT_NO_HOST_MEMORY();
        *data = larger;
        *bytes += fread(larger + *bytes, 1, room - *bytes, file);
        if (*bytes < room) {
            larger[*bytes] = '\0';
            return ferror(file) ? WEFT_REFUSE("%s", strerror(errno)) : WEFT_OK;
        }
    }
    return WEFT_REFUSE("it is past the 2 GiB that Weft reads as a stream");
}
