/* The files that a report needs, built into the command so that it works from any folder. */
#ifndef WEFT_CLI_PAGE_EMBEDDED_H
#define WEFT_CLI_PAGE_EMBEDDED_H

#include <string.h>

#include "runtime/programs/source.h"

/* The build generates this table. It ends with a NULL path. */
extern const weft_embedded_file weft_report_files[];

/* The path must be among those that host/cli/CMakeLists.txt embeds. */
static inline const char *weft_report_file(const char *path) {
    const weft_embedded_file *row = weft_report_files;
    while (strcmp(row->path, path) != 0)
        row++;
    return row->text;
}

#endif
