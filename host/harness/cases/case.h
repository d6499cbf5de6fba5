/* A case is one call of an op, written as text:
 *
 *     mul 32x256x56x56:nhwc gate.npy:f16 to=nchw8c then=clip:min=0:max=6
 *
 * The same text is a command line, a line of a benchmark list, and what a failed check prints.
 * A case is parsed, given the arrays of its files, bound, and filled; none of that needs a device.
 */
#ifndef WEFT_HARNESS_CASES_CASE_H
#define WEFT_HARNESS_CASES_CASE_H

#include "harness/cases/operand.h"
#include "harness/cases/shell_words.h"
#include "ops/core/op.h"
#include "reference/reference.h"

typedef struct {
    weft_text text;
    char *words; /* what the strings below point into */
    const weft_op *op;
    int input_count;
    weft_operand inputs[WEFT_MAX_INPUTS];
    weft_argument arguments[WEFT_MAX_WORDS];
    weft_description to;        /* its shape means nothing */
    weft_channel_scales scales; /* which are its last input, if it has any */
    bool in_place;              /* to=input: the result is written over the first input */
    const char *then;
    weft_argument then_arguments[WEFT_MAX_PARAMETERS + 1];

    /* The caller's to set before binding. */
    uint64_t seed;
    bool channels_last; /* its 4-D shapes and arrays, and its axis numbers, are in N,H,W,C order */

    weft_call call; /* once it is bound */
} weft_case;

/* Whether or not they succeed, the case must be freed. */
weft_status weft_case_parse(const weft_words *words, weft_case *trial);
weft_status weft_case_parse_line(const char *line, weft_case *trial);
void weft_case_free(weft_case *trial);

/* Gives loaded arrays the types of their tags, and checks the call. */
weft_status weft_case_bind(weft_case *trial);
/* Makes the elements of the inputs that are shapes, from the seed. */
weft_status weft_case_fill(weft_case *trial);
/* What the reference gives for a filled case, and how far that context may be from it. NULL is any
 * context that does not multiply halves. */
weft_status weft_case_expect(const weft_context *context, const weft_case *trial,
                             weft_expected *expected);

bool weft_case_has_to(const weft_case *trial);
/* What `to=` and `then=` ask for. It points into the case. */
weft_result weft_case_result(const weft_case *trial);

/* Under `channels_last`, an op that finds C, H and W by their places has its data transposed on
 * the host: binding does so for the input, and the caller for the result. */
bool weft_case_transposes(const weft_case *trial, const weft_shape *shape);
/* Any other op runs as it is written, on N,H,W,C views of N,C,H,W tensors. */
bool weft_case_permutes(const weft_case *trial, const weft_shape *shape);

#endif
