/* A stack collects the rows that a loop gives on its trips, along the first axis of one tensor. */
#ifndef WEFT_GRAPH_STACK_H
#define WEFT_GRAPH_STACK_H

#include "runtime/memory/tensor.h"

/* Replaces `*stack` with a tensor that has `rows` after its own. `*room` is how many rows its
 * buffer can hold, and is 0 unless this function has allocated that buffer. The caller releases
 * `*stack`, also after a failure. */
weft_status weft_stack_append(weft_tensor **stack, int64_t *room, weft_tensor *rows);

#endif
