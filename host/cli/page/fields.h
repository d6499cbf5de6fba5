/* Reading the fields of a report's JSON. A missing field reads as 0, and equals no word. */
#ifndef WEFT_CLI_PAGE_FIELDS_H
#define WEFT_CLI_PAGE_FIELDS_H

#include <jansson.h>
#include <stdbool.h>
#include <string.h>

static inline double weft_field_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static inline bool weft_field_is(const json_t *object, const char *key, const char *word) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && strcmp(text, word) == 0;
}

#endif
