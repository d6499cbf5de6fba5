/* Checks a compiled graph against the CPU reference of its original, unfused nodes.
 *
 * Rounding errors grow through a deep graph, so after each step the reference continues from the
 * device's result. Each step is thus judged on its own inputs, and the first wrong one is the
 * cause. */
#ifndef WEFT_HARNESS_CHECKS_GRAPH_CHECK_H
#define WEFT_HARNESS_CHECKS_GRAPH_CHECK_H

#include "graph/graph.h"
#include "harness/device/device_graph.h"
#include "verify/compare.h"

/* The verdict on the first step or output that is wrong, or else on the one nearest to its
 * bound. */
typedef struct {
    weft_verdict verdict;
    weft_text nodes; /* the names of the nodes that the step stands for */
    weft_text step;  /* as in "conv2d+relu by tile", or "output 1" */
    weft_shape shape;
    int compared_steps;
    /* The first output with no finite element, counted from 1, or 0; and the names of the first
     * nodes whose result had none. */
    int nonfinite_output;
    weft_text nonfinite_nodes;
    /* The output with dirty padding lanes, counted from 1, or 0. `nodes` is then empty, and the
     * caller may put the output's name there. */
    int dirty_output;
} weft_graph_verdict;

/* Runs the graph and checks each step and output. `precision` is that of the graph's options, and
 * `outputs` are as weft_graph_run() takes them. A mismatch is in the verdict, not in the status. */
weft_status weft_graph_check(weft_context *context, weft_graph *graph, weft_type precision,
                             weft_tensor *const *inputs, weft_tensor **outputs,
                             weft_graph_verdict *verdict);
/* weft_graph_check(), and then two more demands: the outputs' padding lanes must be zero, and with
 * `must_be_finite` a pass is inconclusive if an output had nothing finite to compare. */
weft_status weft_graph_check_all(const weft_device_graph *device_graph, weft_type precision,
                                 bool must_be_finite, weft_graph_verdict *verdict);

/* Adds a phrase such as "conv1, relu1 (conv2d+relu by tile): 3 of 64 elements wrong; ...". */
void weft_graph_verdict_describe(const weft_graph_verdict *verdict, weft_text *text);

#endif
