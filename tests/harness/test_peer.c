/* The comparison of a result with another library's. */
#include "harness/checks/peer.h"
#include "support/cases.h"

static bool agrees_with_peer(const char *line, float got) {
    weft_case test_case;
    weft_array peer;
    weft_expected expected;
    assert_ok(bind_case(line, &test_case));
    assert_ok(weft_array_create(WEFT_F32, WEFT_SHAPE(2), &peer));
    spell_array(&peer, "100 1");
    assert_ok(weft_expect_peer(&test_case.call, &(weft_expected){0}, &peer, &expected));
    weft_verdict verdict = weft_compare(&(weft_array){WEFT_F32, WEFT_SHAPE(2), (float[]){100, got}},
                                        &expected, test_case.call.domain);
    weft_expected_free(&expected);
    weft_case_free(&test_case);
    return weft_verdict_passes(&verdict);
}

TEST(a_peer_is_held_to_a_share_of_its_largest_value) {
    assert_true(agrees_with_peer("exp 2", 1.009f));
    assert_false(agrees_with_peer("exp 2", 1.011f));
    assert_false(agrees_with_peer("identity 2", 1.000001f));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_peer_is_held_to_a_share_of_its_largest_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
