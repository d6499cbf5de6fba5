/* Helpers with which passes match patterns in a net and change it. */
#ifndef WEFT_GRAPH_PASSES_EDIT_H
#define WEFT_GRAPH_PASSES_EDIT_H

#include "graph/ir/constants.h"
#include "graph/ir/signature.h"

/* Whether the node is a plain call of that op: nothing is fused into it, and its result has its
 * first input's type and quantization. `node` may be NULL. */
static inline bool weft_node_is(const weft_node *node, const char *op) {
    return node && *node->op->name == *op && strcmp(node->op->name, op) == 0 && !node->then &&
           !node->shuffle && node->epilogue.step_count == 0 &&
           weft_types_equal(&node->inputs[0]->description, &node->output->description);
}

/* Whether that op is the last that the node applies, counting its `then` and its epilogue. */
bool weft_node_ends_in(const weft_node *node, const char *op);
/* Whether the node ends in a conversion to f16 whose rounding is wanted, and so must be kept. */
bool weft_node_rounds_to_halves(const weft_node *node);
/* Whether the node only moves, picks or resamples elements: it is no `convert`, and has no `then`
 * or epilogue. */
bool weft_node_only_moves(const weft_node *node);

/* The value's producer if weft_node_is() holds for it, else NULL. */
weft_node *weft_made_by(const weft_value *value, const char *op);
/* As weft_made_by(), for an op whose result need not have its first input's type. */
weft_node *weft_made_by_any_types(const weft_value *value, const char *op);
/* As weft_made_by(), but only if the value has one reader, so that replacing the reader removes the
 * producer too. */
weft_node *weft_made_only_by(const weft_value *value, const char *op);

static inline bool weft_same_shape(const weft_value *a, const weft_value *b) {
    return weft_shape_equal(weft_shape_of(a), weft_shape_of(b));
}

/* Whether the value is a float constant that has its elements, or a recipe for them. */
bool weft_is_known_float(const weft_value *value);
/* The element at that row-major index, of a value that has its `data`. */
double weft_element_of(const weft_value *value, int64_t index);
/* Whether the value is a known float constant with one element, which is put in `number`. */
bool weft_is_number(const weft_value *value, double *number);
/* The x of x * number, number * x or x / number, or NULL. `factor` is what x is multiplied by. */
weft_value *weft_scaled_in(const weft_value *value, double *factor);
/* What the value is a reshape of, by any number of them, or else the value itself. */
weft_value *weft_before_reshapes(weft_value *value);
/* The size of the value's last axis, which is 1 for a scalar. */
int64_t weft_last_size(const weft_value *value);
/* Whether the node's argument of that name has no other number than this one. */
bool weft_numbers_are_all(const weft_node *node, const char *name, double number);
/* The first number in the node's argument of that name. */
double weft_real_of(const weft_node *node, const char *name);
/* The node's argument of that name, for the caller to change. The op must have that parameter. */
weft_list *weft_list_of(weft_node *node, const char *name);
/* Whether the node pads with the real number 0. Its `pad_value` is a stored element, so for a
 * quantized input that means the zero point. */
bool weft_fills_with_zeros(const weft_node *node);

weft_status weft_net_reshape(weft_net *net, weft_value *x, weft_shape shape, weft_value **y);
/* Makes a constant that is the transpose of a constant matrix. */
weft_status weft_net_transpose(weft_net *net, weft_value *matrix, weft_value **transposed);
/* Makes a constant of that type by a recipe that goes by element, from the weights that are its
 * first input. Where those are a transposed matrix, the recipe is applied to the matrix as it is
 * stored, and its result is transposed, so that the host never has to move an element. */
weft_status weft_net_derive_weights(weft_net *net, weft_recipe recipe, weft_type type,
                                    weft_value **derived);

/* Takes a node out of the net, when its output is unread or has become a constant. The node keeps
 * its `previous` and `next`, so a loop over the net can go on from it. */
void weft_net_remove(weft_net *net, weft_node *node);
/* Removes a node that depends on constants alone, with the nodes that lead to it. Their outputs
 * become constants with recipes. */
weft_status weft_net_freeze(weft_net *net, weft_node *node);
/* Adds the names of a node that is removed to those of the node that takes its place. */
weft_status weft_node_take_name(weft_net *net, weft_node *heir, const weft_node *gone);
/* Overwrites the node with a copy of `replacement`, and keeps its output value and its position.
 * The replacement must compute the same output, from values that are made before the node. Nodes
 * that are left without a reader are removed, and their names are added to this node's
 * `sources`. */
weft_status weft_net_replace(weft_net *net, weft_node *node, const weft_node *replacement);
/* As weft_net_replace(), where the replacement is a plain call of that op. */
weft_status weft_net_rewrite(weft_net *net, weft_node *node, const char *op,
                             weft_value *const *inputs, int input_count,
                             const weft_argument *arguments);

/* Expands to two arguments: an array of the values, and their count. */
#define WEFT_VALUES(...) (weft_value *[]){__VA_ARGS__}, WEFT_COUNT_OF_(weft_value *, __VA_ARGS__)

#endif
