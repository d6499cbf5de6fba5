/* Language models often tie their weights: one matrix is both the table that tokens are looked up
 * in and the last layer's weights. A packed copy for the layer would double the model's largest
 * tensor, so such a matrix gets a layout that both can read. */
#ifndef WEFT_GRAPH_MEMORY_TIED_WEIGHTS_H
#define WEFT_GRAPH_MEMORY_TIED_WEIGHTS_H

#include "graph/memory/plan.h"

/* Places the tied matrices. No constant may have a place yet. */
weft_status weft_place_tied_weights(weft_memory_plan *plan);

#endif
