/* A small HTML template engine for JSON values. Every value reaches a page through it, so every
 * value is escaped. */
#ifndef WEFT_CLI_PAGE_MARKUP_H
#define WEFT_CLI_PAGE_MARKUP_H

#include <jansson.h>
#include <stdio.h>

/* Writes the pattern with each {KEY} or {KEY:STYLE} replaced by that field of the object, as text
 * that is safe in an element or a quoted attribute. A field that is missing or null is a dash.
 * The styles are for numbers: `fixed` (two decimals), `percent` and `bytes`. */
void weft_markup(FILE *file, const json_t *object, const char *pattern);
/* Like weft_markup(), and then releases the object. */
void weft_markup_new(FILE *file, json_t *object, const char *pattern);

#endif
