/* Holding a compiled graph to the CPU reference of its unfused nodes.
 *
 * Rounding drifts through a deep graph, so the reference goes on from the device's result of each
 * step. A step is thus judged on its own inputs, and the first one that is wrong is the culprit. */
#ifndef WEFT_HARNESS_CHECKS_GRAPH_CHECK_H
#define WEFT_HARNESS_CHECKS_GRAPH_CHECK_H

#include "graph/graph.h"
#include "harness/device/device_graph.h"
#include "verify/compare.h"

/* Of the first step or output that is wrong, or else of the one that is nearest to its bound. */
typedef struct {
    weft_verdict verdict;
    weft_text nodes; /* the names of those that it stands for */
    weft_text step;  /* as in "conv2d+relu by tile", or "output 1" */
    weft_shape shape;
    int compared_steps;
    /* An output without a finite element, counted from 1, or 0; and the nodes where that began. */
    int nonfinite_output;
    weft_text nonfinite_nodes;
    /* The output with dirty padding lanes, counted from 1, or 0. `nodes` is then empty, and the
     * caller may put the output's name there. */
    int dirty_output;
} weft_graph_verdict;

/* `precision` is that of the graph's options, and `outputs` are as weft_graph_run() takes them. A
 * mismatch is in the verdict, not in the status. */
weft_status weft_graph_check(weft_context *context, weft_graph *graph, weft_type precision,
                             weft_tensor *const *inputs, weft_tensor **outputs,
                             weft_graph_verdict *verdict);
/* weft_graph_check(), and then two more demands: the outputs' padding lanes must be zero, and with
 * `must_be_finite` a pass is inconclusive if an output had nothing finite to compare. */
weft_status weft_graph_check_all(const weft_graph_stage *stage, weft_type precision,
                                 bool must_be_finite, weft_graph_verdict *verdict);

/* Adds a phrase such as "conv1, relu1 (conv2d+relu by tile): 3 of 64 elements wrong; ...". */
void weft_graph_verdict_describe(const weft_graph_verdict *verdict, weft_text *text);

#endif
