/* The JSON fields that several verbs print about a model. */
#include "cli/print/results.h"

#include "cli/model/verbs.h"

/* The distinct variants of the steps, in the order of their first use. */
static weft_text variants_of(const weft_graph_report *report) {
    weft_text names = {0};
    for (int step = 0; step < report->step_count; step++) {
        int first = 0;
        while (strcmp(report->steps[first].variant, report->steps[step].variant) != 0)
            first++;
        if (first == step)
            weft_text_add(&names, "%s%s", step ? "," : "", report->steps[step].variant);
    }
    return names;
}

json_t *weft_json_model_case(const weft_model_case *test_case,
                             const weft_device_graph *device_graph) {
    weft_graph_report report = weft_graph_describe(device_graph->graph);
    return weft_json_run(device_graph->context, test_case->text.text, test_case->seed,
                         report.step_count ? variants_of(&report).text : "none");
}

void weft_json_add_graph_verdict(json_t *object, const weft_graph_verdict *verdict) {
    weft_json_add_verdict(object, &verdict->verdict);
    json_object_update_new(object,
                           json_pack("{so so si}", "nodes", weft_json_text(verdict->nodes.text),
                                     "step", weft_json_text(verdict->step.text), "compared_steps",
                                     verdict->compared_steps));
}
