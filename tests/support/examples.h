/* Small calls whose results were worked out from the ops' definitions or taken from PyTorch, and
 * never from Weft. The reference and the device must both give them. */
#ifndef WEFT_TESTS_SUPPORT_EXAMPLES_H
#define WEFT_TESTS_SUPPORT_EXAMPLES_H

#include "support/cases.h"

/* A NULL line ends an array. Elements are as stored, in row-major order. */
typedef struct {
    const char *line;
    const char *inputs[WEFT_MAX_INPUTS]; /* NULL stands for 0, 1, 2... */
    const char *kind;                    /* the result's shape and type: "2x3:f32" */
    const char *result;
    enum { EXACT, ROUNDED } precision; /* whether float arithmetic can give the very result */
} example;

extern const example map_examples[], type_examples[], reduce_examples[], pool_examples[],
    movement_examples[], normalize_examples[], gather_examples[], product_examples[];

/* Tries every example of every array, and counts those that don't hold. */
int count_failing_examples(bool (*holds)(const example *worked));

/* Binds the example's case and gives it its inputs. */
void load_example(const example *worked, weft_case *trial);
/* Prints how `values` differ from the example's. A rounded one may be off by an ulp, and by
 * `allowed` where that is given. */
bool matches_example(const example *worked, const weft_description *output, const void *values,
                     const float *allowed);

#endif
