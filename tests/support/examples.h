/* Small calls whose results were worked out from the ops' definitions or taken from PyTorch, and
 * never from Weft. The reference and the device must both give them. */
#ifndef WEFT_TESTS_SUPPORT_EXAMPLES_H
#define WEFT_TESTS_SUPPORT_EXAMPLES_H

#include "support/cases.h"

/* One call and its result. Elements are written as they are stored, in row-major order. An example
 * with a NULL line ends an array.
 *
 * For a composite, `kind` and `result` list its outputs with semicolons between them, as in
 * "2:f32; 2:i64" and "7 9; 0 2". The entry of an input that is `none` is ignored. */
typedef struct {
    const char *line;
    const char *inputs[WEFT_MAX_INPUTS]; /* NULL stands for 0, 1, 2... */
    const char *kind;                    /* the result's shape and type: "2x3:f32" */
    const char *result;
    enum { EXACT, ROUNDED } precision; /* whether float arithmetic gives the result exactly */
} example;

extern const example elementwise_examples[], type_examples[], reduce_examples[], pool_examples[],
    movement_examples[], norm_examples[], resample_examples[], gemm_examples[], fourier_examples[],
    recurrent_examples[], volume_examples[];
extern const example search_examples[];
extern const example quantization_examples[];
extern const example warp_examples[];
extern const example attention_examples[];

/* Tries every example of every array, and counts those that don't hold. */
int count_failing_examples(bool (*holds)(const example *worked));

/* Binds the example's case and gives it its inputs. */
void load_example(const example *worked, weft_case *test_case);
/* A composite's example, as that of one of its outputs. Its strings lie in `kind` and `result`. */
example example_of_output(const example *worked, int output, weft_text *kind, weft_text *result);
/* Whether `values` match the example's; if not, it prints how they differ. A ROUNDED example's may
 * be off by an ulp, plus `allowed` if that is not NULL. */
bool matches_example(const example *worked, const weft_description *output, const void *values,
                     const float *allowed);

#endif
