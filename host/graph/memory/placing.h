/* The stages of weft_memory_plan_create(), and what they share. */
#ifndef WEFT_GRAPH_MEMORY_PLACING_H
#define WEFT_GRAPH_MEMORY_PLACING_H

#include "graph/memory/plan.h"

/* From the outputs back, before anything else is placed: values are written where a caller or a
 * concat wants them. */
void weft_place_destinations(weft_memory_plan *plan);
/* Gives each own block its piece and its offset. */
weft_status weft_plan_arena(weft_memory_plan *plan);

/* Whether the node only looks at its input in another way. */
bool weft_node_is_view(const weft_node *node);
/* Its result as a view of that input, if strides can express it. */
bool weft_node_share(const weft_node *node, const weft_view *input, weft_view *result);
/* Whether it is a concat, and nothing more. */
bool weft_node_is_join(const weft_node *node);
/* The part of a concat's result that is that input, if strides can express it. */
bool weft_join_part(const weft_node *node, const weft_view *whole, int input, weft_view *part);
/* Whether the concat's inputs can be written straight into that result, or all but one. */
bool weft_join_is_free(const weft_memory_plan *plan, const weft_node *node, const weft_view *whole);

/* The device's favourite, unless another saves launches. */
weft_layout weft_choose_layout(const weft_memory_plan *plan, const weft_value *value);

void weft_place_at(weft_memory_plan *plan, const weft_value *value, weft_place place);
/* In a block of its own. */
void weft_place_alone(weft_memory_plan *plan, const weft_value *value, weft_layout layout);

#endif
