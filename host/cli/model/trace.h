/* A graph's run in Chrome's JSON trace format, which Perfetto opens. */
#ifndef WEFT_CLI_MODEL_TRACE_H
#define WEFT_CLI_MODEL_TRACE_H

#include "cli/files/json.h"
#include "graph/graph.h"

/* A new object that says what the step does, and how. */
json_t *weft_json_step(const weft_step_report *step);
/* Writes the whole file, or none. The steps must have been timed. */
weft_status weft_trace_write(const char *path, const char *title, const char *device,
                             const weft_graph_report *report);

#endif
