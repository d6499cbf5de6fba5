/* The benchmarks of `weft report`. */
#ifndef WEFT_CLI_REPORT_SPEED_H
#define WEFT_CLI_REPORT_SPEED_H

#include "cli/report/failures.h"
#include "cli/report/lists.h"

/* Times the lists before the deadline, a time of weft_now_ms(). Returns a new JSON array with an
 * object for each list that has cases. */
json_t *weft_speed_measure(const weft_command *command, weft_context *context,
                           weft_report_lists *report_lists, double deadline,
                           weft_failures *failures);

#endif
