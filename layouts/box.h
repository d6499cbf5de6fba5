/* A box is the part of a loop nest that one work-group of the `transpose` variant passes through
 * local memory. It is shaped so that both the output and an input lie in it as long runs of
 * consecutive elements. For a plain matrix transpose it is about square. */
#ifndef WEFT_LAYOUTS_BOX_H
#define WEFT_LAYOUTS_BOX_H

#include "layouts/iteration_order.h"

/* One of the two operands that the box must suit. */
typedef struct {
    int operand, element_bytes;
} weft_box_side;

/* Chooses a box of at most `most_elements`, and splits the nest's loops at its edges. Returns the
 * loops inside the box, with bit k for loop k. */
unsigned weft_box_cut(weft_nest *nest, weft_box_side written, weft_box_side read,
                      int64_t most_elements);

#endif
