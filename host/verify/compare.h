/* The one definition of a correct result, for the checks of ops and graphs and for the tuner.
 *
 * An element is right if any of these holds:
 * - It has the expected bits.
 * - It differs from the expected value by no more than the reference's bound.
 * - Both values are NaN. The payloads must match only if the op just moves bits between buffers.
 * - It is zero, a denormal was expected, and an operand is an image, which may flush denormals.
 *
 * A result is right if all its elements are, every bit of its padding lanes is zero, and the poison
 * around it is unchanged. */
#ifndef WEFT_VERIFY_COMPARE_H
#define WEFT_VERIFY_COMPARE_H

#include "base/text/text.h"
#include "reference/reference.h"
#include "verify/array.h"

/* What a comparison must know about the op that gave the result. */
typedef struct {
    weft_domain domain;
    bool through_image; /* an input or the output is an image */
} weft_rules;

/* The result of a comparison. {0} is a pass. */
typedef struct {
    int64_t wrong_elements;
    int64_t dirty_lanes;    /* padding lanes that are not zero */
    int64_t touched_guards; /* elements that were written outside the result */
    /* The row-major index of the wrong element with the largest error. If none is wrong, it is that
     * of the element nearest to its bound, or -1 if all count as equal. */
    int64_t worst;
    double got, expected, error, allowed; /* of the worst element */
    bool lacks_finite;    /* there are elements, but none has a finite expected value and bound */
    bool is_inconclusive; /* `lacks_finite` although the inputs were finite: not a pass */
    bool has_other_shape; /* the expected shape differs, so no element was compared */
    /* For a composite: the op of the call that the verdict is about, and its result's shape. */
    const char *call;
    weft_shape call_shape;
} weft_verdict;

/* Floats of this type with a smaller magnitude are denormal, and may be flushed to zero. */
double weft_smallest_normal(weft_type type);

/* Judges element `index` of `got` against the same element of `expected`. */
bool weft_element_is_right(weft_type type, const void *got, const weft_expected *expected,
                           int64_t index, weft_rules rules);
/* Judges every element. The caller adds the counts of dirty lanes and touched guards. */
weft_verdict weft_compare_by(const weft_array *got, const weft_expected *expected,
                             weft_rules rules);
/* weft_compare_by() for a result that passed through no image. */
weft_verdict weft_compare(const weft_array *got, const weft_expected *expected, weft_domain domain);

/* The failing verdict for a result of this shape when another shape was expected. */
weft_verdict weft_verdict_of_other_shape(const weft_shape *shape);
bool weft_verdict_passes(const weft_verdict *verdict);
/* The worst element's error divided by its bound: at most 1 if it is right. It is infinite if bits
 * differ that had to match, even where the values are equal, as 0 and -0 are. */
double weft_verdict_share_of_bound(const weft_verdict *verdict);
/* Adds a phrase such as "worst at [0,2,1]: 0.5 for 0.5000001, error 1.2e-07 of 4e-07 allowed". */
void weft_verdict_describe(const weft_verdict *verdict, const weft_shape *shape, weft_text *text);

#endif
