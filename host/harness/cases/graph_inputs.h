/* Random inputs that suit a graph: indices lie within their axes, masks are 0 or 1, and what a
 * logarithm or a root reads is positive. */
#ifndef WEFT_HARNESS_CASES_GRAPH_INPUTS_H
#define WEFT_HARNESS_CASES_GRAPH_INPUTS_H

#include "graph/ir/net.h"
#include "harness/cases/operand.h"

typedef struct {
    weft_operand *operands; /* one for each input of the graph, already completed */
    int count;
    uint64_t seed;
    /* Adds the graph's nodes to a net that has only its inputs. It is passed `source`. */
    weft_status (*record)(void *source, weft_net *net);
    void *source;
} weft_graph_inputs;

/* Makes the elements of the operands that are shapes. Operands from files keep their own. */
weft_status weft_graph_inputs_fill(weft_graph_inputs *inputs);

/* False if a tag asks for NaN or infinity, as `extreme` and `value=inf` do. A NaN in a file does
 * not count: it spreads to all of a graph's outputs, and the user should hear that nothing was
 * checked. */
bool weft_graph_inputs_are_meant_finite(const weft_operand *operands, int count);

#endif
