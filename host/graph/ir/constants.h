/* A net is built anew for each set of input shapes, and doing so must not read the weights. So a
 * constant may have a recipe in place of its elements: where they lie in the model's file, or how
 * they follow from other constants. Its identity is a digest of that recipe, and is the same in the
 * nets for all shapes. A graph finds its device copy by the identity, and follows the recipe only
 * if there is none. */
#ifndef WEFT_GRAPH_IR_CONSTANTS_H
#define WEFT_GRAPH_IR_CONSTANTS_H

#include "base/system/stored_bytes.h"
#include "graph/ir/net.h"

enum { WEFT_RECIPE_INPUTS = WEFT_KERNEL_INPUTS + 1 };

/* Writes `count` of a constant's elements, from the row-major index `first` on. */
typedef weft_status weft_recipe_reader(weft_net *net, const weft_recipe *recipe, int64_t first,
                                       int64_t count, void *elements);

struct weft_recipe {
    weft_recipe_reader *read;
    /* The constants that `read` computes from. Each has its elements or a recipe, or is NULL. */
    weft_value *inputs[WEFT_RECIPE_INPUTS];
    /* Each element follows from the one at the same index in inputs[0], so `read` can give any part
     * of them at that part's cost. Otherwise it is only asked for all of them. */
    bool goes_by_element;
    double numbers[4];   /* all else that the elements depend on */
    const void *details; /* for `read`, and no part of the identity; it lives as long as the net */
    int steps;           /* how many recipes `read` follows in all; weft_net_derive() sets it */
};

/* Makes a constant whose elements stay where they lie, which must outlive the graph. */
weft_status weft_net_stored(weft_net *net, weft_type type, weft_shape shape,
                            const weft_stored_bytes *stored, weft_value **value);
/* Makes a constant that has a copy of the recipe. If it has a single element, that is computed at
 * once, and the graph remembers it: this is how a pass learns a fact about weights. */
weft_status weft_net_derive(weft_net *net, const weft_recipe *recipe,
                            const weft_description *description, weft_value **value);
/* Gives the recipe to a value that exists already, and is no node's result any more. `salt` joins
 * the identity. */
weft_status weft_constant_set_recipe(weft_net *net, weft_value *value, const weft_recipe *recipe,
                                     weft_digest salt);
/* Makes `value` a constant with the very bytes of `original`, and so with its identity. */
weft_status weft_constant_set_alias(weft_net *net, weft_value *value, weft_value *original);

/* Constants with one identity have the same bytes, though their shapes may differ. */
weft_digest weft_constant_identity(weft_value *value);
/* Whether weft_constant_read() can give a part of the elements at that part's cost. */
bool weft_constant_comes_in_parts(const weft_value *value);
/* Writes some of the elements, or all unless the constant comes in parts. Nothing is kept. */
weft_status weft_constant_read(weft_net *net, const weft_value *value, int64_t first, int64_t count,
                               void *elements);
/* As weft_constant_read(), into memory that the caller frees, also after a failure. */
weft_status weft_constant_copy(weft_net *net, const weft_value *value, int64_t first, int64_t count,
                               void **elements);
/* How many elements to read at a time: enough for a few megabytes, or else all. */
int64_t weft_constant_part_length(const weft_value *value);
/* Gives the constant its `data`, for the net's life. */
weft_status weft_constant_load(weft_net *net, weft_value *value);

/* Forgets the single elements that nets have computed by recipes. */
void weft_facts_clear(weft_hash_table *facts);

#endif
