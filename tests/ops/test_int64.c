/* Arithmetic in i64, on every pair of numbers from either side of the places where a word
 * overflows. The profile `tiny` has no 64-bit integers, so its kernels work on pairs of words. */
#include "base/integers.h"
#include "support/device.h"

// clang-format off
static const int64_t edges[] = {
    0, 1, 2, 3, 31, 32, 63, 64, -1, -2, -3, -64,
    INT32_MAX, INT32_MAX + INT64_C(1), UINT32_MAX, UINT32_MAX + INT64_C(1), UINT32_MAX + INT64_C(2),
    INT32_MIN, INT32_MIN - INT64_C(1), -(int64_t)UINT32_MAX, -(int64_t)UINT32_MAX - 1,
    INT64_C(0x180000000), INT64_C(0x1ffffffff), INT64_C(0x20000000000001), -INT64_C(0x20000000000001),
    INT64_C(0x123456789abcdef), -INT64_C(0x123456789abcdef), INT64_C(0x4000000000000000),
    INT64_MAX - 1, INT64_MAX, INT64_MIN + 1, INT64_MIN,
};
// clang-format on
_Static_assert(WEFT_LENGTH(edges) == 32, "the cases below have that many");

static void assert_right_on_every_pair(weft_context *context, const char *op, const char *type,
                                       const char *variant) {
    weft_text line = {0};
    weft_text_add(&line, "%s 32x1:%s 32:%s", op, type, type);
    weft_case test_case;
    fill_case(line.text, &test_case);
    for (int input = 0; input < 2; input++)
        memcpy(test_case.inputs[input].array.data, edges, sizeof edges);
    assert_true(passes_check(context, &test_case, variant));
    weft_case_free(&test_case);
}

static void assert_exact(const char *profile, const char *elementwise, const char *reducing) {
    static const char *const ops[] = {"add",
                                      "sub",
                                      "mul",
                                      "div",
                                      "remainder",
                                      "less",
                                      "bitwise_left_shift",
                                      "bitwise_right_shift"};
    static const char *const reductions[] = {
        "sum 3x5000:i64:extreme axes=1",
        "mean 20x70:i64 axes=1",
        "amin 70x40:i64:extreme axes=0",
        "argmax 2x9000:i64:extreme axis=1",
    };
    weft_context *context = open_with_profile(profile);
    for (int index = 0; index < WEFT_LENGTH(ops); index++)
        assert_right_on_every_pair(context, ops[index], "i64", elementwise);
    assert_right_on_every_pair(context, "pow", "i64", NULL);
    assert_right_on_every_pair(context, "div", "u64", elementwise);
    assert_true(line_passes(context, "where 9x70:bool 70:i64:extreme 9x1:i64", elementwise));
    for (int index = 0; index < WEFT_LENGTH(reductions); index++)
        assert_true(line_passes(context, reductions[index], reducing));
    weft_context_release(context);
}

TEST(pairs_of_words_are_exact) {
    assert_exact("tiny", "vector", "tree");
}

TEST(vectors_of_64_bits_are_exact) {
    assert_exact("cpu", "tile", "tile");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_of_words_are_exact),
        cmocka_unit_test(vectors_of_64_bits_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
