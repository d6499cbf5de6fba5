/* Which nodes need no launch because their result shares memory with their inputs. A view op
 * (reshape, permute, slice) needs none if strides can express its result, and a concat needs none
 * if its inputs are written straight into its result. Nothing here changes a plan. */
#ifndef WEFT_GRAPH_MEMORY_SHARING_H
#define WEFT_GRAPH_MEMORY_SHARING_H

#include "graph/memory/plan.h"

/* Whether the node is a view op with nothing fused, which leaves each element's bytes unchanged. */
bool weft_node_is_view(const weft_node *node);
/* Given the view of such a node's input, finds the view of the same memory that is its result.
 * False if strides can't express the result. */
bool weft_node_apply_view(const weft_node *node, const weft_view *input, weft_view *result);
/* The inverse of weft_node_apply_view(): changes `view` from where the node's result is wanted to
 * where its input must then be written. False if the node is no view, drops or repeats elements, or
 * would need strides that don't exist. */
bool weft_node_undo_view(const weft_node *node, weft_view *view);

/* Whether a node computes the value, the value has no place yet, and that node can store to `view`.
 * A node with a fused shuffle can't store to a blocked layout. */
bool weft_can_be_written_at(const weft_memory_plan *plan, const weft_value *value,
                            const weft_view *view);
/* Whether the value can be made to lie at `view` with no extra launch. That is so if undoing the
 * view ops before the value leads to a node that must be launched anyway, and can store there. */
bool weft_arrives_without_copy(const weft_memory_plan *plan, const weft_value *value,
                               weft_view view);

/* Whether the node is a concat with nothing fused. */
bool weft_node_is_concat(const weft_node *node);
/* Whether the concat's input of that number has the result's type and quantization. */
bool weft_concat_keeps_type(const weft_node *node, int input);
/* Given the view `whole` of a concat's result, finds the part of it that holds the input of that
 * number. False if strides can't express that part. */
bool weft_concat_part(const weft_node *node, const weft_view *whole, int input, weft_view *part);
/* Whether the concat's launch is best left out when its result lies at `whole`. That is so if its
 * inputs can be written straight into the result, or all but one of several. */
bool weft_concat_needs_no_launch(const weft_memory_plan *plan, const weft_node *node,
                                 const weft_view *whole);

#endif
