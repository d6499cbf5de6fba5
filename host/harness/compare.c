#include "harness/compare.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "layouts/image.h"

/* Infinite where only one of the two is NaN. */
static double distance(const weft_array *got, const void *expected, int64_t index) {
    if (!weft_type_of(got->type)->is_float) {
        int64_t a = weft_element_load_integer(got->type, got->data, index);
        int64_t b = weft_element_load_integer(got->type, expected, index);
        return (double)(a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a);
    }
    double a = weft_element_load(got->type, got->data, index);
    double b = weft_element_load(got->type, expected, index);
    return isnan(a) != isnan(b) ? INFINITY : isnan(a) ? 0 : fabs(a - b);
}

static bool is_flushed(weft_type type, double value, double expected) {
    return value == 0 && fabs(expected) < (type == WEFT_F16 ? 0x1p-14 : FLT_MIN);
}

static bool lacks_finite(const weft_array *got, const weft_expected *expected) {
    int64_t count = weft_shape_count(&got->shape);
    for (int64_t index = 0; index < count; index++)
        if (isfinite(weft_element_load(got->type, expected->values, index)) &&
            (!expected->allowed || isfinite(expected->allowed[index])))
            return false;
    return count > 0;
}

/* An image may change a NaN's payload, and flush a denormal. */
static weft_verdict compare(const weft_array *got, const weft_expected *expected,
                            weft_domain domain, bool through_image) {
    weft_verdict verdict = {.worst = -1, .lacks_finite = lacks_finite(got, expected)};
    int64_t count = weft_shape_count(&got->shape), bytes = weft_type_of(got->type)->bytes;
    double worst_share = -1;
    for (int64_t index = 0; index < count; index++) {
        const char *wanted = (const char *)expected->values + index * bytes;
        if (memcmp((const char *)got->data + index * bytes, wanted, (size_t)bytes) == 0)
            continue;
        double value = weft_element_load(got->type, got->data, index);
        double error = distance(got, expected->values, index);
        if (isnan(value) && error == 0 && (domain != WEFT_BITS || through_image))
            continue;
        if (through_image && is_flushed(got->type, value, weft_element_load(got->type, wanted, 0)))
            continue;
        double allowed = expected->allowed ? expected->allowed[index] : 0;
        bool is_wrong = !expected->allowed || !(error <= allowed);
        verdict.wrong_elements += is_wrong;
        /* Right elements rank from 0 to 1 by the share of their bound, and wrong ones above. */
        double share = is_wrong ? 2 + error : error > 0 && isfinite(allowed) ? error / allowed : 0;
        if (share > worst_share) {
            worst_share = share;
            verdict.worst = index;
            verdict.got = value;
            verdict.expected = weft_element_load(got->type, wanted, 0);
            verdict.error = error;
            verdict.allowed = allowed;
        }
    }
    return verdict;
}

weft_verdict weft_compare(const weft_array *got, const weft_expected *expected,
                          weft_domain domain) {
    return compare(got, expected, domain, false);
}

static bool goes_through_image(const weft_call *call) {
    bool does = weft_may_be_image(&call->output);
    for (int input = 0; input < call->input_count; input++)
        does |= weft_may_be_image(&call->inputs[input]);
    return does && weft_type_of(call->output.type)->is_float;
}

weft_verdict weft_judge(const weft_case *trial, const weft_outcome *outcome,
                        const weft_expected *expected) {
    weft_verdict verdict =
        compare(&outcome->values, expected, trial->call.domain, goes_through_image(&trial->call));
    verdict.dirty_lanes = outcome->dirty_lanes;
    verdict.touched_guards = outcome->touched_guards;
    return verdict;
}

/* An empty input is no finite one: its mean is NaN by definition. */
static bool is_all_finite(const weft_array *array) {
    int64_t count = weft_shape_count(&array->shape);
    for (int64_t index = 0; index < count; index++)
        if (!isfinite(weft_element_load(array->type, array->data, index)))
            return false;
    return count > 0;
}

void weft_verdict_require_finite(weft_verdict *verdict, const weft_case *trial) {
    bool shows_nothing = verdict->lacks_finite && weft_verdict_passes(verdict);
    for (int input = 0; shows_nothing && input < trial->input_count; input++)
        shows_nothing = is_all_finite(&trial->inputs[input].array);
    verdict->is_inconclusive = shows_nothing;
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

static double largest_finite(const weft_array *array) {
    double largest = 0;
    for (int64_t index = 0, count = weft_shape_count(&array->shape); index < count; index++) {
        double magnitude = fabs(weft_element_load(array->type, array->data, index));
        largest = isfinite(magnitude) ? fmax(largest, magnitude) : largest;
    }
    return largest;
}

weft_status weft_expect_within(double tolerance, const weft_description *result, const float *least,
                               weft_array *peer, weft_expected *expected) {
    weft_type type = result->type;
    if (weft_type_of(peer->type)->is_float && !weft_type_of(type)->is_float &&
        !weft_is_quantized(result->quantization))
        return WEFT_REFUSE("the expected file is %s, but the result is %s; save it as integers",
                           weft_type_of(peer->type)->name, weft_type_of(type)->name);
    /* Converting would saturate it, and a result that has saturated too would pass. */
    bool are_integers = !weft_type_of(peer->type)->is_float && !weft_type_of(type)->is_float;
    int64_t misfit = are_integers ? weft_array_find_misfit(peer, type) : -1;
    if (misfit >= 0)
        return WEFT_REFUSE(
            "the expected file has %" PRId64 ", and the result is %s, which can't hold it",
            weft_element_load_integer(peer->type, peer->data, misfit), weft_type_of(type)->name);
    WEFT_TRY(weft_array_convert(peer, type, result->quantization));
    *expected = (weft_expected){0};
    if (tolerance > 0) {
        int64_t count = weft_shape_count(&peer->shape);
        expected->allowed = calloc((size_t)count + 1, sizeof *expected->allowed);
        if (!expected->allowed)
            return WEFT_NO_HOST_MEMORY();
        double bound = weft_type_of(type)->is_float ? tolerance * largest_finite(peer) : 0;
        for (int64_t index = 0; index < count; index++)
            expected->allowed[index] = fmaxf((float)bound, least ? least[index] : 0);
    }
    expected->values = peer->data;
    peer->data = NULL;
    return WEFT_OK;
}

weft_status weft_expect_peer(const weft_call *call, const weft_expected *reference,
                             weft_array *peer, weft_expected *expected) {
    double tolerance = call->output.type == WEFT_F16 || peer->type == WEFT_F16 ? 4e-3 : 1e-4;
    return weft_expect_within(call->domain == WEFT_FLOATING ? tolerance : 0, &call->output,
                              reference->allowed, peer, expected);
}
