/* A string on the heap that grows as printf-like calls append to it. A lack of memory is only noted
 * at first, and is reported once, when the text is finished. */
#include "base/text/long_text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool make_room(weft_long_text *text, size_t more) {
    if (text->length + more < text->room)
        return true;
    size_t room = 2 * (text->length + more) + 1;
    char *larger = realloc(text->text, room);
    if (!larger)
        return false;
    text->text = larger;
    text->room = room;
    return true;
}

void weft_long_text_add(weft_long_text *text, const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    if (make_room(text, length))
        text->length += (size_t)vsnprintf(text->text + text->length, length + 1, format, again);
    else
        text->is_cut_short = true;
    va_end(again);
    va_end(arguments);
}

weft_status weft_long_text_end(weft_long_text *text, weft_status status, char **result) {
    if (!status && text->is_cut_short)
        status = WEFT_NO_HOST_MEMORY();
    if (status)
        free(text->text);
    *result = status ? NULL : text->text;
    return status;
}
