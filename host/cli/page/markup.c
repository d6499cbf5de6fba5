/* Writes HTML from a pattern, in which {KEY} or {KEY:STYLE} stands for a field of a JSON object.
 * Strings are escaped, and the style says how a number is formatted. */
#include "cli/page/markup.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/integers.h"
#include "cli/files/visible.h"

static void write_letter(FILE *file, unsigned char letter) {
    enum { CONTROL_PICTURES = 0x2400, DELETE = 0x7f, DELETE_PICTURE = 0x2421 };
    bool is_control = letter < ' ' && letter != '\n' && letter != '\t';
    /* HTML has no way to hold a control character, so it gets Unicode's picture of it. */
    if (is_control || letter == DELETE)
        fprintf(file, "&#%d;", is_control ? CONTROL_PICTURES + letter : DELETE_PICTURE);
    else if (strchr("<>&\"'", letter))
        fprintf(file, "&#%d;", letter);
    else
        fputc(letter, file);
}

static void write_text(FILE *file, const char *text, size_t length) {
    for (const char *end = text + length; text < end;) {
        if ((unsigned char)*text < 0x80)
            write_letter(file, (unsigned char)*text++);
        else
            text = weft_visible_put(file, text);
    }
}

static void write_bytes(FILE *file, double bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    int unit = 0;
    for (; bytes >= 1024 && unit + 1 < WEFT_LENGTH(units); unit++)
        bytes /= 1024;
    fprintf(file, "%g %s", round(bytes * 10) / 10, units[unit]);
}

static void write_number(FILE *file, const json_t *value, const char *style) {
    double number = json_number_value(value);
    if (strcmp(style, "bytes") == 0)
        write_bytes(file, number);
    else if (strcmp(style, "fixed") == 0)
        fprintf(file, "%.2f", number);
    else if (strcmp(style, "percent") == 0)
        fprintf(file, number < 100 ? "%.1f%%" : "%.2g%%", 100 * number);
    else if (json_is_integer(value))
        fprintf(file, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else
        fprintf(file, fabs(number) >= 100 && fabs(number) < 1e6 ? "%.0f" : "%.3g", number);
}

static void write_value(FILE *file, const json_t *value, const char *style) {
    if (json_is_string(value))
        write_text(file, json_string_value(value), json_string_length(value));
    else if (json_is_number(value))
        write_number(file, value, style);
    else
        fputs(json_is_true(value) ? "yes" : json_is_false(value) ? "no" : "&ndash;", file);
}

void weft_markup(FILE *file, const json_t *object, const char *pattern) {
    for (; *pattern; pattern++) {
        char key[32], style[16] = "";
        if (sscanf(pattern, "{%31[^:}]:%15[^}]", key, style) > 0) {
            write_value(file, json_object_get(object, key), style);
            pattern = strchr(pattern, '}');
        } else {
            fputc(*pattern, file);
        }
    }
}

void weft_markup_new(FILE *file, json_t *object, const char *pattern) {
    weft_markup(file, object, pattern);
    json_decref(object);
}
