/* Compares a result with the reference's. Each expected element has a bound (`allowed`), the
 * largest error that a right kernel can make; without bounds the elements must be equal. A verdict
 * counts the wrong elements and describes the worst. */
#include "verify/compare.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

double weft_smallest_normal(weft_type type) {
    return type == WEFT_F16 ? 0x1p-14 : FLT_MIN;
}

/* The absolute difference of two elements. It is 0 for two NaNs, and infinite if only one is NaN.
 * Integers are subtracted as integers, since a double can't tell large neighbours apart. */
static double distance(weft_type type, const void *got, const void *expected, int64_t index) {
    if (!weft_type_of(type)->is_float) {
        int64_t a = weft_element_load_bits(type, got, index);
        int64_t b = weft_element_load_bits(type, expected, index);
        bool is_above = type == WEFT_U64 ? (uint64_t)a > (uint64_t)b : a > b;
        return (double)(is_above ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a);
    }
    double a = weft_element_load(type, got, index), b = weft_element_load(type, expected, index);
    return isnan(a) != isnan(b) ? INFINITY : isnan(a) ? 0 : fabs(a - b);
}

/* Whether an element counts as equal to the expected one, so that its bound plays no part. */
static bool counts_as_equal(weft_type type, const void *got, const weft_expected *expected,
                            int64_t index, weft_rules rules) {
    int64_t bytes = weft_type_of(type)->bytes, offset = index * bytes;
    if (!memcmp((const char *)got + offset, (const char *)expected->values + offset, (size_t)bytes))
        return true;
    double value = weft_element_load(type, got, index);
    double wanted = weft_element_load(type, expected->values, index);
    /* Two NaNs with other payloads differ only for an op that just moves bits between buffers. An
     * image may also flush a denormal to zero. */
    if (isnan(value) && isnan(wanted))
        return rules.domain != WEFT_BITS || expected->allowed || rules.through_image;
    return rules.through_image && value == 0 && fabs(wanted) < weft_smallest_normal(type);
}

static bool is_within_bound(const weft_expected *expected, int64_t index, double error) {
    return expected->allowed && error <= expected->allowed[index];
}

bool weft_element_is_right(weft_type type, const void *got, const weft_expected *expected,
                           int64_t index, weft_rules rules) {
    return counts_as_equal(type, got, expected, index, rules) ||
           is_within_bound(expected, index, distance(type, got, expected->values, index));
}

/* Whether there are elements, but none with a finite expected value and bound, so that any result
 * would prove little. */
static bool lacks_finite(const weft_array *got, const weft_expected *expected) {
    int64_t count = weft_shape_count(&got->shape);
    for (int64_t index = 0; index < count; index++)
        if (isfinite(weft_element_load(got->type, expected->values, index)) &&
            (!expected->allowed || isfinite(expected->allowed[index])))
            return false;
    return count > 0;
}

static double share_of_bound(double error, double allowed) {
    return error > 0 && isfinite(allowed) ? error / allowed : 0;
}

weft_verdict weft_compare_by(const weft_array *got, const weft_expected *expected,
                             weft_rules rules) {
    weft_verdict verdict = {.worst = -1, .lacks_finite = lacks_finite(got, expected)};
    double worst_rank = -1;
    for (int64_t index = 0, count = weft_shape_count(&got->shape); index < count; index++) {
        if (counts_as_equal(got->type, got->data, expected, index, rules))
            continue;
        double error = distance(got->type, got->data, expected->values, index);
        double allowed = expected->allowed ? expected->allowed[index] : 0;
        bool is_wrong = !is_within_bound(expected, index, error);
        verdict.wrong_elements += is_wrong;
        /* Right elements rank from 0 to 1 by the share of their bound, and wrong ones above. */
        double rank = is_wrong ? 2 + error : share_of_bound(error, allowed);
        if (rank > worst_rank) {
            worst_rank = rank;
            verdict.worst = index;
            verdict.got = weft_element_load(got->type, got->data, index);
            verdict.expected = weft_element_load(got->type, expected->values, index);
            verdict.error = error;
            verdict.allowed = allowed;
        }
    }
    return verdict;
}

weft_verdict weft_compare(const weft_array *got, const weft_expected *expected,
                          weft_domain domain) {
    return weft_compare_by(got, expected, (weft_rules){domain});
}

double weft_verdict_share_of_bound(const weft_verdict *verdict) {
    if (verdict->wrong_elements)
        return verdict->error > verdict->allowed ? verdict->error / verdict->allowed : INFINITY;
    return share_of_bound(verdict->error, verdict->allowed);
}

weft_verdict weft_verdict_of_other_shape(const weft_shape *shape) {
    return (weft_verdict){.wrong_elements = weft_shape_count(shape),
                          .worst = -1,
                          .error = INFINITY,
                          .has_other_shape = true};
}

bool weft_verdict_passes(const weft_verdict *verdict) {
    return !verdict->wrong_elements && !verdict->dirty_lanes && !verdict->touched_guards &&
           !verdict->is_inconclusive && !verdict->has_other_shape;
}

static void describe_worst(const weft_verdict *verdict, const weft_shape *shape, weft_text *text) {
    weft_text_add(text, "worst at [");
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t stride = weft_shape_product(shape, axis + 1, shape->rank);
        weft_text_add(text, "%s%" PRId64, axis ? "," : "",
                      verdict->worst / stride % shape->size[axis]);
    }
    weft_text_add(text, "]: %.9g for %.9g, error %.2g of %.2g allowed", verdict->got,
                  verdict->expected, verdict->error, verdict->allowed);
}

void weft_verdict_describe(const weft_verdict *verdict, const weft_shape *shape, weft_text *text) {
    if (verdict->call) {
        weft_text_add(text, "in its call of %s, ", verdict->call);
        shape = &verdict->call_shape;
    }
    if (verdict->touched_guards)
        weft_text_add(text, "%" PRId64 " written outside the result; ", verdict->touched_guards);
    if (verdict->dirty_lanes)
        weft_text_add(text, "%" PRId64 " padding lanes not zero; ", verdict->dirty_lanes);
    if (verdict->wrong_elements)
        weft_text_add(text, "%" PRId64 " of %" PRId64 " elements wrong; ", verdict->wrong_elements,
                      weft_shape_count(shape));
    if (verdict->has_other_shape)
        weft_text_add(text, "the shapes differ");
    else if (verdict->is_inconclusive)
        weft_text_add(text, "nothing finite was compared, since the expected values are all NaN, "
                            "infinite or without a bound; give inputs that have a finite result");
    else if (verdict->worst < 0)
        weft_text_add(text, "every element exact");
    else
        describe_worst(verdict, shape, text);
}
