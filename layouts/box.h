/* A box is the part of a nest that one work-group transposes through local memory. It is shaped so
 * that both the output and an input lie in it as long runs. */
#ifndef WEFT_LAYOUTS_BOX_H
#define WEFT_LAYOUTS_BOX_H

#include "layouts/iteration_order.h"

typedef struct {
    int operand, element_bytes;
} weft_box_side;

/* Splits the nest's digits at the edges of a box of at most so many elements, and returns those
 * inside it as a bit set. */
unsigned weft_box_cut(weft_nest *nest, weft_box_side written, weft_box_side read,
                      int64_t most_elements);

#endif
