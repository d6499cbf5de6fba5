#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

#include "base/shape.h"

void fail_at(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

void check_failure(weft_status got, weft_status expected, const char *const *phrases,
                   const char *file, int line) {
    if (got != expected)
        fail_at(file, line, "status %d for %d: %s", got, expected, got ? weft_last_error() : "");
    for (; *phrases; phrases++)
        if (!strstr(weft_last_error(), *phrases))
            fail_at(file, line, "'%s' is not in the message: %s", *phrases, weft_last_error());
}

void check_shape(weft_shape shape, const char *text, const char *file, int line) {
    if (strcmp(weft_shape_text(&shape).text, text) != 0)
        fail_at(file, line, "the shape is %s, not %s", weft_shape_text(&shape).text, text);
}
