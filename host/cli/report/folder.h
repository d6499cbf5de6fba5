/* The folder that a report is saved in, as report.html and report.json. */
#ifndef WEFT_CLI_REPORT_FOLDER_H
#define WEFT_CLI_REPORT_FOLDER_H

#include <jansson.h>

#include "cli/files/outputs.h"

enum { WEFT_REPORT_PAGE, WEFT_REPORT_JSON, WEFT_REPORT_FILES };

typedef struct {
    const char *path;
    weft_output outputs[WEFT_REPORT_FILES];
} weft_report_folder;

/* Sets the files' paths, and writes nothing. It refuses a folder that can't be written, so that the
 * user hears of it before the measurements. */
weft_status weft_report_folder_plan(const char *path, weft_report_folder *folder);
weft_status weft_report_folder_write(const weft_report_folder *folder, const json_t *report);

#endif
