/* Prints text from a model, a path or a driver so that it can't control the terminal. A control
 * character, or one that changes the text's direction, is written as \u001b, as in JSON. A byte
 * that is not valid UTF-8 is written as \x9b. All other text is unchanged. */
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

/* Writes an error message or a note of the library, and ends the line. A line feed is kept before
 * an indented list item. If the message `may_have_log` from a compiler, every line feed is kept and
 * the next line is indented, so that no line of the log looks like a separate message. */
void weft_visible_message(FILE *file, const char *message, bool may_have_log);

#endif
