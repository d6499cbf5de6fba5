/* A size is open if it may differ from run to run of a graph, as a sentence's length does. A new
 * size must compile nothing, so a planner's options may not depend on an open size, except on
 * whether it is 1. Its kernel arguments and its number of work-items still do. */
#ifndef WEFT_OPS_CORE_OPEN_SIZES_H
#define WEFT_OPS_CORE_OPEN_SIZES_H

#include "base/call.h"

/* What an open size counts as, where a choice must be the same for all its values. */
enum { WEFT_TYPICAL_SIZE = 128 };

/* A problem's open sizes. It is all zeros if there are none, as outside a graph. */
typedef struct {
    /* For each operand, the least stride of an open axis that is longer than 1, or else 0. What
     * lies within that many elements is the same at all sizes, and any longer loop or stride may
     * change. Unlike a list of axes, this still holds after a planner has reshaped the views. */
    int64_t fixed_runs[1 + WEFT_KERNEL_INPUTS];
    unsigned axes; /* bit k: axis k of the first input is open, even if it is 1 in this problem */
} weft_open_sizes;

#endif
