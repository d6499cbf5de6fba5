/* A graph with its inputs on the device, and poisoned outputs to run into. */
#ifndef WEFT_HARNESS_DEVICE_DEVICE_GRAPH_H
#define WEFT_HARNESS_DEVICE_DEVICE_GRAPH_H

#include "graph/graph.h"
#include "harness/cases/operand.h"

typedef struct {
    weft_context *context;
    weft_graph *graph; /* released together with the tensors */
    int input_count, output_count;
    weft_tensor **inputs, **outputs;
} weft_graph_stage;

/* Uploads the filled operands and creates the outputs. The caller has set the fields before
 * `inputs`. Release the struct even after a failure. */
weft_status weft_graph_stage_place(weft_graph_stage *device_graph, const weft_operand *inputs,
                                   weft_layout output_layout);
/* Runs the graph, and waits. */
weft_status weft_graph_stage_run(const weft_graph_stage *device_graph);
void weft_graph_stage_release(weft_graph_stage *device_graph);

#endif
