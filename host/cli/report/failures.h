/* The list of a report's failures. A failure is recorded, and the report goes on. */
#ifndef WEFT_CLI_REPORT_FAILURES_H
#define WEFT_CLI_REPORT_FAILURES_H

#include "cli/console.h"
#include "harness/cases/case.h"

typedef struct {
    json_t *list;
    weft_exit result; /* the most severe of their exit statuses */
} weft_failures;

typedef struct {
    const char *phase; /* "check" or "benchmark" */
    const weft_case *test_case;
    const char *variant; /* may be NULL */
    weft_exit result;
    const char *message, *repeat;
} weft_failure;

void weft_failures_add(weft_failures *failures, const weft_failure *failure);

#endif
