/* A style is what the graph tuner chooses for a net as a whole, as opposed to the variant and knobs
 * of each step. */
#ifndef WEFT_GRAPH_EXECUTABLE_STYLE_H
#define WEFT_GRAPH_EXECUTABLE_STYLE_H

#include "base/text/text.h"
#include "graph/ir/net.h"
#include "graph/ir/signature.h"

typedef struct {
    weft_layout features; /* the layout of feature maps, in place of the profile's */
    bool is_tuned;        /* the steps use their own tunings, and not the profile's defaults */
    /* Unless this is 0, compiling fails with WEFT_UNSUPPORTED once weft_now_ms() has passed it. */
    double deadline_ms;
} weft_style;

/* The name under which the net's style is kept in the tunings, as in "graph 1x3x8x8 nodes=5
 * digest=...". `tensors` are the caller's inputs and then its outputs. */
weft_text weft_net_name(const weft_net *net, const weft_signature *tensors);
/* The style as it is kept in the tunings: "features=nhwc" or "features=nhwc untuned". */
weft_text weft_style_text(weft_style style);
/* The style that the tunings have for the net of that name, or else the profile's layout with tuned
 * steps. It takes the context's lock. */
weft_style weft_style_for(weft_context *context, const char *name);

#endif
