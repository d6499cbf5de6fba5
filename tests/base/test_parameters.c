#include <math.h>

#include "base/parameters.h"
#include "support/testing.h"

static const char *const modes[] = {"near", "far", NULL};
static const weft_parameter parameters[] = {
    {"kernel", "the window", WEFT_PAIR, WEFT_POSITIVE, WEFT_REQUIRED},
    {"padding", "the margins", WEFT_SIDES, WEFT_NOT_NEGATIVE, .fallback = 0},
    {"stops", "the ends", WEFT_INTEGERS, .presence = WEFT_OPTIONAL},
    {"slope", "the tilt", WEFT_REAL, .fallback = 0.25},
    {"flag", "a switch", WEFT_FLAG, .fallback = 1},
    {"mode", "a word", WEFT_CHOICE, .choices = modes},
    {NULL},
};

static weft_arguments bound;

static weft_status bind(const weft_argument *given) {
    bound = (weft_arguments){0};
    return weft_arguments_bind(parameters, given, &bound);
}

/* Beside the one argument that is required. */
#define BIND(...) bind(WEFT_ARGUMENTS(WEFT_NUMBERS("kernel", 3), __VA_ARGS__))

static void assert_bound(const char *name, weft_list expected) {
    const weft_list *list = weft_arguments_list(&bound, name);
    assert_int_equal(list->count, expected.count);
    assert_memory_equal(list->values, expected.values, (size_t)expected.count * sizeof(double));
}

TEST(defaults_are_filled_in) {
    assert_ok(BIND({"slope", WEFT_NO_LIST}));
    assert_bound("padding", WEFT_LIST(0, 0, 0, 0));
    assert_bound("slope", WEFT_LIST(0.25));
    assert_bound("flag", WEFT_LIST(1));
    assert_bound("stops", WEFT_NO_LIST);
    assert_bound("of another op", WEFT_NO_LIST);
}

TEST(pairs_and_sides_are_spelled_out) {
    assert_ok(BIND(WEFT_NUMBERS("padding", 1, 2)));
    assert_bound("kernel", WEFT_LIST(3, 3));
    assert_bound("padding", WEFT_LIST(1, 2, 1, 2));
    assert_ok(BIND(WEFT_NUMBERS("padding", 1, 2, 3, 4)));
    assert_bound("padding", WEFT_LIST(1, 2, 3, 4));
}

TEST(a_word_becomes_its_place) {
    assert_ok(BIND(WEFT_WORD("mode", "far")));
    assert_int_equal(weft_arguments_integer(&bound, "mode"), 1);
}

TEST(lists_may_hold_words_or_fractions) {
    static const weft_parameter lists[] = {
        {"modes", "some words", WEFT_CHOICES, .presence = WEFT_OPTIONAL, .choices = modes},
        {"slopes", "some tilts", WEFT_REALS, .presence = WEFT_OPTIONAL},
        {NULL},
    };
#define BIND_LISTS(...)                                                                            \
    (bound = (weft_arguments){0}, weft_arguments_bind(lists, WEFT_ARGUMENTS(__VA_ARGS__), &bound))
    assert_ok(BIND_LISTS(WEFT_WORD("modes", "far,near,far"), WEFT_NUMBERS("slopes", 0.5, -2)));
    assert_bound("modes", WEFT_LIST(1, 0, 1));
    assert_bound("slopes", WEFT_LIST(0.5, -2));
    assert_ok(BIND_LISTS(WEFT_NUMBERS("modes", 0, 1)));
    assert_bound("modes", WEFT_LIST(0, 1));
    assert_refused(BIND_LISTS(WEFT_WORD("modes", "far,middle")), "near, far", "'middle'");
    assert_refused(BIND_LISTS(WEFT_NUMBERS("modes", 2)), "no choice", "2");
}

TEST(the_largest_integer_stays_large) {
    assert_ok(BIND(WEFT_NUMBERS("stops", (double)INT64_MAX, -4)));
    assert_true(weft_arguments_integer_or(&bound, "stops", 0, 7) > INT32_MAX);
    assert_int_equal(weft_arguments_integer_or(&bound, "stops", 1, 7), -4);
    assert_int_equal(weft_arguments_integer_or(&bound, "stops", 2, 7), 7);
}

TEST(wrong_names_are_refused_with_the_right_ones) {
    assert_refused(bind(NULL), "kernel=", "the window");
    assert_refused(BIND(WEFT_NUMBERS("pad", 1)), "'pad'", "kernel, padding");
    assert_refused(BIND(WEFT_NUMBERS("kernel", 1)), "kernel", "twice");
    assert_refused(BIND(WEFT_WORD("mode", "middle")), "near, far", "'middle'");
}

TEST(wrong_values_are_refused) {
    assert_refused(BIND(WEFT_NUMBERS("padding", 1, 2, 3)), "padding", "not 3");
    assert_refused(BIND(WEFT_NUMBERS("padding", -1)), "0 or more", "-1");
    assert_refused(BIND(WEFT_NUMBERS("padding", 1e12)), "at most");
    assert_refused(BIND(WEFT_NUMBERS("stops", 1.5)), "whole", "1.5");
    assert_refused(BIND(WEFT_NUMBERS("stops", NAN)), "whole");
    assert_refused(BIND(WEFT_NUMBERS("flag", 2)), "0 or 1");
    assert_refused(BIND(WEFT_WORD("slope", "steep")), "numbers", "'steep'");
    assert_refused(BIND({"stops", {.count = WEFT_MAX_LIST + 1}}), "up to 16");
    assert_refused(bind(WEFT_ARGUMENTS(WEFT_NUMBERS("kernel", 0))), "1 or more");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_filled_in),
        cmocka_unit_test(pairs_and_sides_are_spelled_out),
        cmocka_unit_test(a_word_becomes_its_place),
        cmocka_unit_test(lists_may_hold_words_or_fractions),
        cmocka_unit_test(the_largest_integer_stays_large),
        cmocka_unit_test(wrong_names_are_refused_with_the_right_ones),
        cmocka_unit_test(wrong_values_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
