/* A device report as one HTML page, which needs no script and no other file. */
#ifndef WEFT_CLI_PAGE_PAGE_H
#define WEFT_CLI_PAGE_PAGE_H

#include <jansson.h>
#include <stdio.h>

/* docs/command.md has the report's fields. */
void weft_page_write(FILE *file, const json_t *report);
/* The start of any page, up to its body. The title is a pattern, and `style` is more CSS. */
void weft_page_write_head(FILE *file, const json_t *facts, const char *title, const char *style);

#endif
