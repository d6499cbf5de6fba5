/* Compares a result with a peer, which is another library's result for the same inputs. The peer
 * becomes the expected values, with a tolerance in proportion to its largest finite magnitude. */
#include "harness/checks/peer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "verify/tolerance.h"

/* Converts the peer to the result's type, and takes over its data. Each element's bound is
 * `tolerance` times the largest finite value, or least[index] if `least` is given and that is
 * wider. With a tolerance of 0, every bit must match. */
static weft_status expect_within(double tolerance, const weft_description *result,
                                 const float *least, weft_array *peer, weft_expected *expected) {
    weft_type type = result->type;
    if (weft_type_of(peer->type)->is_float && !weft_type_of(type)->is_float &&
        !weft_is_quantized(result->quantization))
        return WEFT_REFUSE("the expected file is %s, but the result is %s; save it as integers",
                           weft_type_of(peer->type)->name, weft_type_of(type)->name);
    /* A conversion would saturate such a value, and a result that saturated too would pass. */
    bool are_integers = !weft_type_of(peer->type)->is_float && !weft_type_of(type)->is_float;
    int64_t misfit = are_integers ? weft_array_find_misfit(peer, type) : -1;
    if (misfit >= 0)
        return WEFT_REFUSE(
            "the expected file has %" PRId64 ", and the result is %s, which can't hold it",
            weft_element_load_integer(peer->type, peer->data, misfit), weft_type_of(type)->name);
    WEFT_TRY(weft_array_convert(peer, type, result->quantization));
    *expected = (weft_expected){0};
    if (tolerance > 0) {
        WEFT_TRY(weft_bounds_from_largest(peer, tolerance, 0, &expected->allowed));
        for (int64_t index = least ? weft_shape_count(&peer->shape) : 0; index-- > 0;)
            expected->allowed[index] = fmaxf(expected->allowed[index], least[index]);
    }
    expected->values = peer->data;
    peer->data = NULL;
    return WEFT_OK;
}

weft_status weft_expect_peer(const weft_call *call, const weft_expected *reference,
                             weft_array *peer, weft_expected *expected) {
    double tolerance = weft_tolerance(call->output.type == WEFT_F16 || peer->type == WEFT_F16);
    return expect_within(call->domain == WEFT_FLOATING ? tolerance : 0, &call->output,
                         reference->allowed, peer, expected);
}

weft_shape weft_peer_shape(const weft_case *test_case) {
    const weft_shape *shape = &test_case->call.output.shape;
    return weft_case_transposes(test_case, shape)
               ? weft_shape_permuted(shape, weft_case_channels_last(test_case))
               : *shape;
}

weft_status weft_peer_create(weft_case *test_case, weft_array *array, weft_peer *peer) {
    weft_shape shape = weft_peer_shape(test_case);
    *peer = (weft_peer){.has_other_shape = !weft_shape_equal(&array->shape, &shape)};
    if (peer->has_other_shape)
        return WEFT_OK;
    if (weft_case_transposes(test_case, &shape))
        WEFT_TRY(weft_array_permute(array, weft_case_channels_first(test_case)));

    weft_expected reference;
    WEFT_TRY(weft_case_fill(test_case));
    WEFT_TRY(weft_case_expect(NULL, test_case, &reference));
    weft_status status = weft_expect_peer(&test_case->call, &reference, array, &peer->expected);
    weft_expected_free(&reference);
    return status;
}

weft_verdict weft_peer_judge(const weft_peer *peer, const weft_case *test_case,
                             const weft_array *got) {
    weft_verdict verdict = peer->has_other_shape
                               ? weft_verdict_of_other_shape(&got->shape)
                               : weft_compare(got, &peer->expected, test_case->call.domain);
    weft_verdict_require_finite(&verdict, test_case);
    return verdict;
}

/* The tolerance for a graph's output. Another library rounds differently in every layer, so it is
 * looser than one op's. */
static double graph_tolerance(bool in_halves, weft_type type, weft_type peer) {
    if (!weft_type_of(type)->is_float)
        return 0;
    return in_halves || type == WEFT_F16 || peer == WEFT_F16 ? 2e-2 : 5e-4;
}

weft_status weft_graph_peer_judge(const weft_array *got, weft_array *peer,
                                  weft_graph_peer_options options, weft_verdict *verdict) {
    if (!weft_shape_equal(&got->shape, &peer->shape)) {
        *verdict = weft_verdict_of_other_shape(&got->shape);
        return WEFT_OK;
    }
    weft_expected expected;
    weft_description result = {got->type, got->shape, .quantization = options.quantization};
    WEFT_TRY(expect_within(graph_tolerance(options.in_halves, got->type, peer->type), &result, NULL,
                           peer, &expected));
    *verdict = weft_compare(got, &expected, WEFT_FLOATING);
    weft_expected_free(&expected);
    verdict->is_inconclusive =
        verdict->lacks_finite && weft_verdict_passes(verdict) && options.must_be_finite;
    return WEFT_OK;
}
