/* A string of fixed capacity that is built by printf-like calls, for compiler options, case lines
 * and messages. */
#ifndef WEFT_BASE_TEXT_TEXT_H
#define WEFT_BASE_TEXT_TEXT_H

#include "base/error.h"

/* Starts as {0}. What does not fit is cut off. */
typedef struct {
    size_t length;
    char text[4096];
} weft_text;

void weft_text_add(weft_text *text, const char *format, ...) WEFT_PRINTF(2);
/* Appends an item to a comma-separated list. */
void weft_text_add_item(weft_text *text, const char *item);

#endif
