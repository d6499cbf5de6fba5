/* How passes look at a net and change it. */
#ifndef WEFT_GRAPH_PASSES_EDIT_H
#define WEFT_GRAPH_PASSES_EDIT_H

#include "graph/ir/net.h"
#include "graph/ir/signature.h"

/* Whether it is that op and nothing more: it has nothing fused, and changes no type. `node` may be
 * NULL. */
static inline bool weft_node_is(const weft_node *node, const char *op) {
    return node && strcmp(node->op->name, op) == 0 && !node->then && !node->shuffle &&
           node->epilogue.step_count == 0 &&
           weft_types_equal(&node->inputs[0]->description, &node->output->description);
}

/* Whether that op is the last that it applies. */
bool weft_node_ends_in(const weft_node *node, const char *op);
/* Whether it ends in a conversion to halves that is there for its rounding. */
bool weft_node_rounds_to_halves(const weft_node *node);
/* Whether it only moves, picks or resamples elements. */
bool weft_node_only_moves(const weft_node *node);

/* The value's producer if that is so of it, else NULL. */
weft_node *weft_made_by(const weft_value *value, const char *op);
/* The same, and only if the value has one reader, so that the node can go. */
weft_node *weft_made_only_by(const weft_value *value, const char *op);

static inline bool weft_same_shape(const weft_value *a, const weft_value *b) {
    return weft_shape_equal(weft_shape_of(a), weft_shape_of(b));
}

/* Whether it is a constant of floats that is known. */
bool weft_is_known_float(const weft_value *value);
double weft_element_of(const weft_value *value, int64_t index);
/* Whether it is such a constant, of one element. */
bool weft_is_number(const weft_value *value, double *number);
/* The first number of a parameter. */
double weft_real_of(const weft_node *node, const char *name);
/* A parameter that the node has, to be changed. */
weft_list *weft_list_of(weft_node *node, const char *name);
/* Whether its `pad_value`, which is as it is stored, stands for 0. */
bool weft_fills_with_zeros(const weft_node *node);

weft_status weft_net_reshape(weft_net *net, weft_value *x, weft_shape shape, weft_value **y);

/* Takes out a node whose output no one needs from it. It still points at its neighbours. */
void weft_net_remove(weft_net *net, weft_node *node);
/* Makes a constant of what the node computes. */
weft_status weft_net_freeze(weft_net *net, weft_node *node);
/* Makes the node like `model`, which must give the same output from inputs that come before it. The
 * nodes that only it needed are removed, and it takes over their names. */
weft_status weft_net_replace(weft_net *net, weft_node *node, const weft_node *model);
/* The same for a plain op. */
weft_status weft_net_rewrite(weft_net *net, weft_node *node, const char *op,
                             weft_value *const *inputs, int input_count,
                             const weft_argument *arguments);

#define WEFT_VALUES(...) (weft_value *[]){__VA_ARGS__}, WEFT_COUNT_OF_(weft_value *, __VA_ARGS__)

#endif
