/* A size is open if it may differ from run to run of a graph, as a sentence's length does. A new
 * size must compile nothing, so a planner's options may not depend on an open size, except on
 * whether it is 1. Its kernel arguments and its number of work-items still do. */
#ifndef WEFT_OPS_CORE_OPEN_SIZES_H
#define WEFT_OPS_CORE_OPEN_SIZES_H

#include "base/call.h"

/* What an open size counts as, where a choice must be the same for all its values. */
enum { WEFT_TYPICAL_SIZE = 128 };

/* A size stands for its whole class in a choice that depends too much on it to go by one typical
 * size. There are few classes, and three of them cover sentences up to 1024 tokens. */
static inline int64_t weft_size_class(int64_t size) {
    return size <= 1       ? size
           : size <= 48    ? 16
           : size <= 1024  ? WEFT_TYPICAL_SIZE
           : size <= 16384 ? 4096
                           : 65536;
}

/* A problem's open sizes. It is all zeros if there are none, as outside a graph. */
typedef struct {
    /* For each operand, the least stride of an open axis that is longer than 1, or else 0. What
     * lies within that many elements is the same at all sizes, and any longer loop or stride may
     * change. Unlike a list of axes, this still holds after a planner has reshaped the views. */
    int64_t fixed_runs[1 + WEFT_KERNEL_INPUTS];
    /* For each operand, its elements if every open axis had the typical size, or 0 if it has none.
     */
    int64_t typical_counts[1 + WEFT_KERNEL_INPUTS];
    /* For a convolution whose input has an open size, even one that is 1 here: the pixels of one
     * of its output's pictures, when the graph is given a picture of a typical size. Else 0. */
    int64_t typical_pixels;
} weft_open_sizes;

#endif
