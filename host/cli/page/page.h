/* A device report as one HTML page, which needs no script and no other file. */
#ifndef WEFT_CLI_PAGE_PAGE_H
#define WEFT_CLI_PAGE_PAGE_H

#include <jansson.h>
#include <stdio.h>

/* Writes the whole page. docs/command.md lists the fields of `report`. */
void weft_page_write(FILE *file, const json_t *report);
/* Writes the start of any page, up to its body. `title` is a weft_markup() pattern over `fields`,
 * and `style` is extra CSS. */
void weft_page_write_head(FILE *file, const json_t *fields, const char *title, const char *style);

#endif
