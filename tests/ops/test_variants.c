/* Random cases against the reference, amid poison and guards: every op, and every variant. */
#include <string.h>

#include "harness/cases/random_case.h"
#include "harness/device/execute.h"
#include "runtime/devices/profile.h"
#include "support/device.h"

enum { MOST_DRAWS = 2000 };

static bool suits(weft_context *context, const weft_case *test_case, const char *variant) {
    if (weft_shape_count(&test_case->call.output.shape) == 0)
        return false;
    weft_outcome outcome;
    weft_status status =
        weft_execute(context, test_case, variant, weft_destination_of(test_case), &outcome);
    weft_outcome_free(&outcome);
    return status != WEFT_UNSUPPORTED;
}

/* The ops of a family share their list of variants. */
static const weft_op *draw_relative(weft_random *random, const weft_op *op) {
    const weft_op *relative;
    do
        relative = weft_op_at((int)weft_random_between(random, 0, weft_op_count() - 1));
    while (relative->variants != op->variants);
    return relative;
}

static bool is_first_of_its_family(int index) {
    for (int earlier = 0; earlier < index; earlier++)
        if (weft_op_at(earlier)->variants == weft_op_at(index)->variants)
            return false;
    return true;
}

/* Of the next case that the variant suits; NULL is the profile's choice. */
static bool next_case_passes(weft_context *context, weft_random *random, const weft_op *op,
                             const char *variant) {
    for (int draw = 0; draw < MOST_DRAWS; draw++) {
        weft_case test_case;
        assert_ok(weft_case_draw(variant ? draw_relative(random, op) : op, random, &test_case));
        assert_ok(weft_case_fill(&test_case));
        bool is_suited = suits(context, &test_case, variant);
        bool passes = is_suited && passes_check(context, &test_case, variant);
        weft_case_free(&test_case);
        if (is_suited)
            return passes;
    }
    FAIL("no case of %s suits the variant %s", op->name, variant ? variant : "of the profile");
}

static void check_every_op(const char *profile, uint64_t seed) {
    weft_context *context = open_with_profile(profile);
    int failures = 0;
    for (int index = 0; index < weft_op_count(); index++) {
        weft_random random = {.seed = seed + (uint64_t)index};
        failures += !next_case_passes(context, &random, weft_op_at(index), NULL);
    }
    weft_context_release(context);
    assert_int_equal(failures, 0);
}

static bool is_in_profile(const char *profile_name, const weft_variant *variant) {
    const weft_profile *profile;
    assert_ok(weft_profile_find(profile_name, &profile));
    for (const char *const *name = profile->variants; *name; name++)
        if (strcmp(*name, variant->name) == 0)
            return true;
    return strcmp(variant->name, "general") == 0;
}

static void check_every_variant(const char *profile, uint64_t seed, int cases) {
    weft_context *context = open_with_profile(profile);
    int failures = 0;
    for (int index = 0; index < weft_op_count(); index++) {
        if (!is_first_of_its_family(index))
            continue;
        const weft_op *op = weft_op_at(index);
        weft_random random = {.seed = seed + (uint64_t)index};
        for (const weft_variant *variant = op->variants; variant->name; variant++)
            for (int turn = 0; turn < cases && is_in_profile(profile, variant); turn++)
                failures += !next_case_passes(context, &random, op, variant->name);
    }
    weft_context_release(context);
    assert_int_equal(failures, 0);
}

TEST(every_op_under_the_cpu_profile) {
    check_every_op("cpu", 1000);
}

TEST(every_op_under_the_tiny_profile) {
    check_every_op("tiny", 2000);
}

TEST(every_variant_under_the_cpu_profile) {
    check_every_variant("cpu", 3000, 4);
}

TEST(every_variant_under_the_generic_profile) {
    check_every_variant("generic", 4000, 2);
}

TEST(every_variant_is_in_a_profile) {
    for (int index = 0; index < weft_op_count(); index++)
        for (const weft_variant *variant = weft_op_at(index)->variants; variant->name; variant++)
            assert_true(is_in_profile("cpu", variant) || is_in_profile("generic", variant) ||
                        is_in_profile("nvidia", variant));
}

TEST(the_variants_for_processors_decline_under_other_profiles) {
    weft_context *context = open_with_profile("generic");
    weft_case test_case;
    fill_case("conv2d 1x1x40x40 1x1x3x3", &test_case);
    assert_false(suits(context, &test_case, "tile"));
    assert_false(suits(context, &test_case, "depthwise"));
    weft_case_free(&test_case);
    weft_context_release(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_op_under_the_cpu_profile),
        cmocka_unit_test(every_op_under_the_tiny_profile),
        cmocka_unit_test(every_variant_under_the_cpu_profile),
        cmocka_unit_test(every_variant_under_the_generic_profile),
        cmocka_unit_test(every_variant_is_in_a_profile),
        cmocka_unit_test(the_variants_for_processors_decline_under_other_profiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
