/* What a tuning chooses for a net as a whole. */
#ifndef WEFT_GRAPH_EXECUTABLE_STYLE_H
#define WEFT_GRAPH_EXECUTABLE_STYLE_H

#include "base/text/text.h"
#include "graph/ir/net.h"
#include "graph/ir/signature.h"

typedef struct {
    weft_layout features; /* in place of the profile's */
    bool is_tuned;        /* its steps go by their own tunings */
    double deadline_ms;   /* unless it is 0, compiling is given up then, as WEFT_UNSUPPORTED */
} weft_style;

/* The net as a tuning's case. `tensors` are the caller's inputs and then its outputs. */
weft_text weft_net_name(const weft_net *net, const weft_signature *tensors);
/* As in "features=nhwc", or "features=nhwc untuned". */
weft_text weft_style_text(weft_style style);
/* The tuning's, or else the profile's layout with tuned steps. It takes the context's lock. */
weft_style weft_style_for(weft_context *context, const char *name);

#endif
