/* Finds the range from which a net computes a scale or a zero point, so that a dynamic product can
 * read that range in their place. */
#ifndef WEFT_GRAPH_IR_RANGES_H
#define WEFT_GRAPH_IR_RANGES_H

#include "graph/ir/net.h"

/* Each gives the range if the value is that output of a dynamic_quantize, and otherwise NULL. */
weft_value *weft_range_of_scale(const weft_value *scale);
weft_value *weft_range_of_zero_point(const weft_value *zero_point);

#endif
