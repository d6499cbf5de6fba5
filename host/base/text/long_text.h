/* A growing string, built by printf-like calls. open_memstream() would do, but Windows lacks it. */
#ifndef WEFT_BASE_TEXT_LONG_TEXT_H
#define WEFT_BASE_TEXT_LONG_TEXT_H

#include "base/error.h"

/* Starts as {0}. If memory runs out, `is_cut_short` is set, and weft_long_text_end() fails. */
typedef struct {
    char *text;
    size_t length, room;
    bool is_cut_short;
} weft_long_text;

void weft_long_text_add(weft_long_text *text, const char *format, ...) WEFT_PRINTF(2);
/* Finishes a text, to which at least one piece was added, and gives the string to the caller to
 * free. If `status` is a failure or memory ran out, it frees the string, sets `*result` to NULL and
 * returns the failure. */
weft_status weft_long_text_end(weft_long_text *text, weft_status status, char **result);

#endif
