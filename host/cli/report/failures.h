/* What went wrong in a report's run. None of it stops the run. */
#ifndef WEFT_CLI_REPORT_FAILURES_H
#define WEFT_CLI_REPORT_FAILURES_H

#include "cli/console.h"
#include "harness/cases/case.h"

typedef struct {
    json_t *list;
    weft_exit result; /* the gravest of them */
} weft_failures;

typedef struct {
    const char *phase; /* "check" or "benchmark" */
    const weft_case *trial;
    const char *variant; /* may be NULL */
    weft_exit result;
    const char *message, *repeat;
} weft_failure;

void weft_failures_add(weft_failures *failures, const weft_failure *failure);

#endif
