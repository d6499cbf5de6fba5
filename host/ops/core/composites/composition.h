/* A composition is what a composite's definition (ops/core/compose.h) gives for one set of inputs'
 * shapes and arguments: a list of checked calls of other ops. It is run on tensors by
 * ops/dispatch/composite.c, and added to a net by graph/ir/composites.c. */
#ifndef WEFT_OPS_CORE_COMPOSITES_COMPOSITION_H
#define WEFT_OPS_CORE_COMPOSITES_COMPOSITION_H

#include "base/heap.h"
#include "ops/core/compose.h"

/* An input of the composite, a constant, the result of a call, or a cut of another variable. */
struct weft_variable {
    weft_description description;
    int number; /* its place in the list, from 0 */
    weft_variable *previous, *next;
    /* The last needed variable that reads it, or itself if it is a wanted output. It is NULL if no
     * wanted output needs the variable. */
    const weft_variable *last_reader;

    int input;        /* which of the composite's inputs it is, or -1 */
    const void *data; /* a constant's row-major elements, or NULL */

    const weft_op *op; /* the op that computes it, which is no composite; or NULL */
    const weft_argument *arguments;
    weft_result result;
    int input_count;
    weft_variable **inputs;

    bool is_cut; /* it is inputs[0], cut along `axis` to the count in inputs[1] */
    int axis;
};

/* The variable's shape, or for a cut, the largest that it can have. */
static inline const weft_shape *weft_variable_room(const weft_variable *x) {
    return &(x->is_cut ? x->inputs[0] : x)->description.shape;
}

struct weft_composer {
    weft_heap heap; /* holds the variables and all that they point to */
    weft_status status;
    const char *message; /* of the first failure */
    weft_variable placeholder;
    weft_variable *first, *last; /* each comes after its inputs */
    int variable_count;
    /* NULL where an output is not wanted. Each of the others is a call's result or a cut, and no
     * two are the same. */
    weft_variable *outputs[WEFT_MAX_OUTPUTS];
};

typedef weft_composer weft_composition;

/* Checks a call of a composite, and lists the calls that it is made of. An absent input has no
 * type. Output k is wanted if k < output_count and results[k] is not NULL. Free the composition
 * even after a failure. Error messages start with the op's name. */
weft_status weft_composition_make(const weft_op *op, const weft_description *inputs,
                                  int input_count, const weft_argument *arguments,
                                  const weft_result *const *results, int output_count,
                                  weft_composition *composition);
void weft_composition_free(weft_composition *composition);

/* Adds a variable of that description to the list, or returns NULL after a failure. */
weft_variable *weft_composer_add(weft_composer *c, const weft_description *description);
/* Checks the number of inputs and the arguments, and runs the composite's definition. */
void weft_composer_expand(weft_composer *c, const weft_op *op, weft_variable *const *inputs,
                          int input_count, const weft_argument *arguments, weft_variable **outputs);

/* Refuses to give more outputs than the op has. */
weft_status weft_op_check_output_count(const weft_op *op, int output_count);

#endif
