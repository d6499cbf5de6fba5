/* Appends to a weft_text, a string of fixed capacity that needs no freeing and silently cuts off
 * what does not fit. */
#include "base/text/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void weft_text_add(weft_text *text, const char *format, ...) {
    char *end = text->text + text->length;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(end, sizeof text->text - text->length, format, arguments);
    va_end(arguments);
    text->length += strlen(end);
}

void weft_text_add_item(weft_text *text, const char *item) {
    weft_text_add(text, "%s%s", text->length ? ", " : "", item);
}
