/* Finds out what a net does with one of its inputs, so that random data can suit that use. */
#ifndef WEFT_HARNESS_CASES_INPUT_USE_H
#define WEFT_HARNESS_CASES_INPUT_USE_H

#include "graph/ir/net.h"
#include "harness/cases/random_data.h"

typedef struct {
    weft_data_kind kind;
    /* Indices are computed from the input, so `kind.below` is only a first guess at its range. */
    bool is_in_computed_indices;
} weft_input_use;

weft_status weft_input_use_find(weft_net *net, int input, weft_input_use *use);
/* Whether every index that is computed from the input lies within its axis. All of the net's inputs
 * must have their `data`. */
weft_status weft_input_indices_fit(weft_net *net, int input, bool *fit);

#endif
