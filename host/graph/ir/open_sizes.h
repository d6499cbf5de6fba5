/* A size is open if it may differ from run to run, as a sentence's length does. A kernel is not
 * specialised for such a size, so that a new one compiles nothing. Which sizes are open is only a
 * hint: a wrong one may cost speed or a compilation, and never makes a result wrong. */
#ifndef WEFT_GRAPH_IR_OPEN_SIZES_H
#define WEFT_GRAPH_IR_OPEN_SIZES_H

#include "graph/ir/net.h"

/* Sets `open_axes` and `open_elements` in the output of a node, which is bound as `call`. */
void weft_node_find_open_sizes(const weft_node *node, const weft_call *call);
/* How many of the value's axes are open and longer than 1. */
int weft_count_open_axes(const weft_value *value);
/* The value's elements if its open axes had a typical size. A choice that goes by this count is the
 * same at all sizes. */
int64_t weft_typical_count(const weft_value *value);
/* For a convolution, weft_open_sizes' `typical_pixels`. For any other node, 0. */
int64_t weft_typical_pixels(const weft_node *node);

#endif
