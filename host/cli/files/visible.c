/* Writes text so that every character is visible and none can control the terminal. A control
 * character becomes an escape such as \u001b, and a byte that is not UTF-8 one such as \x9b. */
#include "cli/files/visible.h"

#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "cli/files/json.h"

/* The code points that are escaped: the C0 controls, DEL and the C1 controls, and Unicode's line
 * separators and bidirectional controls. */
static const struct {
    unsigned first, last;
} controls[] = {{0, 0x1f},        {0x7f, 0x9f},     {0x61c, 0x61c},
                {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069}};

/* Decodes the UTF-8 character of `length` bytes that the text starts with. */
static unsigned code_point(const char *text, size_t length) {
    unsigned code = (unsigned char)*text & (length == 1 ? 0x7fu : 0x7fu >> length);
    for (size_t index = 1; index < length; index++)
        code = code << 6 | ((unsigned char)text[index] & 0x3fu);
    return code;
}

size_t weft_visible_length(const char *text) {
    size_t length = weft_utf8_length(text);
    unsigned code = code_point(text, length);
    for (int index = 0; index < WEFT_LENGTH(controls); index++)
        if (code >= controls[index].first && code <= controls[index].last)
            return 0;
    return length;
}

const char *weft_visible_put(FILE *file, const char *text) {
    size_t length = weft_utf8_length(text);
    if (length == 0)
        fprintf(file, "\\x%02x", (unsigned char)*text);
    else if (weft_visible_length(text))
        fwrite(text, 1, length, file);
    else
        fprintf(file, "\\u%04x", code_point(text, length));
    return text + (length ? length : 1);
}

void weft_visible_write(FILE *file, const char *text) {
    while (*text)
        text = weft_visible_put(file, text);
}

/* Returns a new formatted string, or NULL if `format` is NULL or memory runs out. */
static char *formatted(const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    char *text;
    int length = format ? vasprintf(&text, format, copy) : -1;
    va_end(copy);
    return length < 0 ? NULL : text;
}

/* To tell the format's line feeds from those in the arguments, the text is formatted a second time
 * with spaces in place of the format's. Where the two texts differ, the line feed is the format's,
 * and is not escaped. */
bool weft_visible_vprintf(FILE *file, const char *format, va_list arguments) {
    char *flat_format = strdup(format);
    for (char *feed = flat_format; feed && (feed = strchr(feed, '\n'));)
        *feed = ' ';
    char *text = formatted(format, arguments), *flat = formatted(flat_format, arguments);
    bool has_memory = text && flat;
    for (const char *rest = text; has_memory && *rest;) {
        if (*rest != flat[rest - text])
            fputc(*rest++, file);
        else
            rest = weft_visible_put(file, rest);
    }
    free(flat_format);
    free(text);
    free(flat);
    return has_memory;
}

bool weft_visible_printf(FILE *file, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool has_memory = weft_visible_vprintf(file, format, arguments);
    va_end(arguments);
    return has_memory;
}

void weft_visible_message(FILE *file, const char *message, bool may_have_log) {
    while (*message) {
        bool starts_item = strncmp(message, "\n  ", strlen("\n  ")) == 0;
        if (*message == '\n' && (may_have_log || starts_item)) {
            fputs(may_have_log ? "\n  " : "\n", file);
            message++;
        } else {
            message = weft_visible_put(file, message);
        }
    }
    fputc('\n', file);
}
