/* A graph with its inputs on the device, and poisoned outputs to run it into. */
#ifndef WEFT_HARNESS_DEVICE_DEVICE_GRAPH_H
#define WEFT_HARNESS_DEVICE_DEVICE_GRAPH_H

#include "graph/graph.h"
#include "harness/cases/operand.h"

typedef struct {
    weft_context *context;
    weft_graph *graph; /* which the stage owns */
    int input_count, output_count;
    weft_tensor **inputs, **outputs;
} weft_graph_stage;

/* Makes the tensors of a stage that has its other fields, from filled operands. Whether or not
 * this succeeds, the stage must be released. */
weft_status weft_graph_stage_place(weft_graph_stage *stage, const weft_operand *inputs,
                                   weft_layout output_layout);
/* Runs the graph, and waits. */
weft_status weft_graph_stage_run(const weft_graph_stage *stage);
void weft_graph_stage_release(weft_graph_stage *stage);

#endif
