/* Writes the file of `weft bench --trace`: a timed run of a graph in Chrome's JSON trace format.
 * Each step of the graph is a slice, a bar on the timeline, which is an event of the phase "X". */
#include "cli/model/trace.h"

#include <stdlib.h>

#include "cli/files/outputs.h"
#include "cli/print/results.h"

json_t *weft_json_step(const weft_step_report *step) {
    json_t *object = json_pack("{so ss ss si}", "nodes", weft_json_text(step->sources), "ops",
                               step->ops, "variant", step->variant, "launches", step->launches);
    weft_json_add_result(object, &step->output);
    return object;
}

/* A metadata event, which names the trace's process or thread. */
static json_t *label(const char *kind, const char *name) {
    return json_pack("{ss ss si si s{so}}", "ph", "M", "name", kind, "pid", 1, "tid", 1, "args",
                     "name", weft_json_text(name));
}

/* Adds a slice for each step, in microseconds from the first step's start. A driver's events may
 * overlap, but the slices of a track may not, so each is cut to start after the previous one
 * ends. */
static void add_slices(json_t *events, const weft_graph_report *report) {
    uint64_t origin = report->step_count ? report->steps[0].start_ns : 0, end = origin;
    for (int index = 0; index < report->step_count; index++) {
        const weft_step_report *step = &report->steps[index];
        uint64_t start = step->start_ns > end ? step->start_ns : end;
        end = step->end_ns > start ? step->end_ns : start;
        json_array_append_new(events,
                              json_pack("{ss ss ss si si sf sf so}", "ph", "X", "name", step->ops,
                                        "cat", step->variant, "pid", 1, "tid", 1, "ts",
                                        (double)(start - origin) / 1e3, "dur",
                                        (double)(end - start) / 1e3, "args", weft_json_step(step)));
    }
}

static void render(FILE *file, const json_t *trace) {
    json_dumpf(trace, file, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
}

weft_status weft_trace_write(const char *path, const char *title, const char *device,
                             const weft_graph_report *report) {
    json_t *events = json_pack("[oo]", label("process_name", title), label("thread_name", device));
    add_slices(events, report);
    json_t *trace = json_pack("{ss so}", "displayTimeUnit", "ms", "traceEvents", events);
    if (!trace)
        return WEFT_NO_HOST_MEMORY();
    weft_output output = {.render = render, .json = trace};
    weft_status status = weft_output_name(&output, "", path);
    if (status == WEFT_OK)
        status = weft_outputs_write(&output, 1);
    json_decref(trace);
    return status;
}
