/* Text from a model, a path or a driver, in a form that can't steer a terminal. A control character
 * or one that changes the direction of the text is written as \u001b, as in JSON, and a byte that
 * is not UTF-8 as \x9b. All other text stays as it is. */
#ifndef WEFT_CLI_FILES_VISIBLE_H
#define WEFT_CLI_FILES_VISIBLE_H

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"

/* The length in bytes of the character that the text starts with, or 0 if it must be escaped. */
size_t weft_visible_length(const char *text);
/* Writes the first character of the text, and returns the rest. */
const char *weft_visible_put(FILE *file, const char *text);
void weft_visible_write(FILE *file, const char *text);

/* As fprintf(), but only the format itself can start a new line. False if memory ran out. */
bool weft_visible_vprintf(FILE *file, const char *format, va_list arguments);
bool weft_visible_printf(FILE *file, const char *format, ...) WEFT_PRINTF(2);

/* Writes a message of the library and ends the line. The indented lines of a list stay lines. So do
 * those of a compiler's log, if it `may_have_log`: they are indented too, so that none can pass for
 * a message of its own. */
void weft_visible_message(FILE *file, const char *message, bool may_have_log);

#endif
