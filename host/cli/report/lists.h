/* The cases that a report times: the project's lists, or those of --cases. */
#ifndef WEFT_CLI_REPORT_LISTS_H
#define WEFT_CLI_REPORT_LISTS_H

#include "cli/arguments/cases.h"

enum { WEFT_MOST_LISTS = 3 };

typedef struct {
    const char *name, *title;
    bool is_of_products; /* measured in GFLOP/s, not against a copy */
    weft_case_list cases;
} weft_report_list;

/* Starts as {0}. A list may be empty. */
typedef struct {
    weft_report_list lists[WEFT_MOST_LISTS];
} weft_report_lists;

/* Free the lists even after a failure. */
weft_status weft_report_lists_gather(const weft_command *command, weft_report_lists *report_lists);
void weft_report_lists_free(weft_report_lists *report_lists);

#endif
