/* A string of any length that is built in pieces. Windows has no open_memstream(). */
#ifndef WEFT_BASE_TEXT_LONG_TEXT_H
#define WEFT_BASE_TEXT_LONG_TEXT_H

#include "base/error.h"

/* Starts as {0}. A lack of memory is told at the end. */
typedef struct {
    char *text;
    size_t length, room;
    bool is_cut_short;
} weft_long_text;

void weft_long_text_add(weft_long_text *text, const char *format, ...) WEFT_PRINTF(2);
/* Hands over a text that has had a piece added, for the caller to free. After a failure, its own or
 * the one in `status`, it gives NULL. */
weft_status weft_long_text_end(weft_long_text *text, weft_status status, char **result);

#endif
