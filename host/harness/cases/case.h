/* A case is one call of an op, written as text:
 *
 *     mul 32x256x56x56:nhwc gate.npy:f16 to=nchw8c then=clip:min=0:max=6
 *
 * The same text is a command line, a line of a benchmark list, and what a failed check prints. A
 * case goes through four steps, none of which needs a device. It is parsed (case.c), the caller
 * loads its files, it is bound to a checked call (binding.c), and its other inputs are filled with
 * random data.
 *
 * Variables of this type are named `test_case`, since `case` is a keyword. */
#ifndef WEFT_HARNESS_CASES_CASE_H
#define WEFT_HARNESS_CASES_CASE_H

#include "harness/cases/operand.h"
#include "harness/cases/shell_words.h"
#include "ops/core/op.h"
#include "reference/reference.h"

typedef struct {
    weft_text text;
    char *words; /* a copy of the words, which the strings below point into */
    const weft_op *op;
    int input_count;
    weft_operand inputs[WEFT_MAX_INPUTS];
    weft_argument arguments[WEFT_MAX_WORDS];
    weft_description to;        /* the tags of to=; the shape is unused */
    weft_channel_scales scales; /* per-channel scales, if any; they become the last input */
    bool in_place;              /* to=input: the result is written over the first input */
    /* The name of the fused activation, or NULL. */
    const char *then;
    weft_argument then_arguments[WEFT_MAX_PARAMETERS + 1];

    /* The caller sets these two before binding. */
    uint64_t seed;
    bool channels_last; /* 4-D shapes, arrays and axis numbers are in N,H,W,C order */

    /* weft_case_bind() sets these. A composite's `call` has only its op, its arguments, its inputs
     * and its first output. A size that depends on the data is given as the most that it can be. */
    weft_description outputs[WEFT_MAX_OUTPUTS];
    weft_call call;
} weft_case;

/* Free the case even if parsing fails. */
weft_status weft_case_parse(const weft_words *words, weft_case *test_case);
weft_status weft_case_parse_line(const char *line, weft_case *test_case);
void weft_case_free(weft_case *test_case);

/* Converts the loaded arrays to the types of their tags, checks the call, and sets `call`. */
weft_status weft_case_bind(weft_case *test_case);
/* Makes the elements of the inputs that were given as shapes, from the seed. */
weft_status weft_case_fill(weft_case *test_case);
/* Runs the reference on a filled case that is no composite's. The bounds are wider for a context
 * that multiplies in f16. `context` may be NULL, which stands for one that does not. */
weft_status weft_case_expect(const weft_context *context, const weft_case *test_case,
                             weft_expected *expected);

/* Whether `to=` asks for a layout, a type or a scale. */
bool weft_case_has_to(const weft_case *test_case);
/* What `to=` and `then=` ask for. The result points into the case. */
weft_result weft_case_result(const weft_case *test_case);
/* The same for one of a composite's outputs. Those after the first take only the layout. */
weft_result weft_case_result_at(const weft_case *test_case, int output);

/* Whether a tensor of this shape is transposed on the host. That happens under `channels_last` if
 * the op takes C, H and W from fixed axes, as a convolution does. Binding transposes the first
 * input, and the caller transposes the result. For a 3-D op, those are N,D,H,W,C. */
bool weft_case_transposes(const weft_case *test_case, const weft_shape *shape);
/* The orders of axes for those two transposes. */
const int *weft_case_channels_first(const weft_case *test_case);
const int *weft_case_channels_last(const weft_case *test_case);
/* Whether a tensor of this shape is passed as a permuted view. Under `channels_last`, every other
 * op runs as it is written, on N,H,W,C views of N,C,H,W tensors. */
bool weft_case_permutes(const weft_case *test_case, const weft_shape *shape);

#endif
