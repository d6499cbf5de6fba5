/* Tunings as text, and what ordinary calls make of them. Under `cpu`, a small elementwise op runs
 * on `general`, so one that runs on `tile` has been tuned. */
#include <stdlib.h>

#include "runtime/context.h"
#include "support/device.h"

#define CASE "relu 2x16 to=nchw"

static weft_options cpu_options(void) {
    weft_options options = test_options();
    options.profile = "cpu";
    return options;
}

/* An export of one tuning. Part `stale_part` of its setup differs from the context's, unless that
 * is -1. */
static weft_text export_of(weft_context *context, const char *name, const char *choice,
                           int stale_part) {
    weft_setup setup;
    assert_ok(weft_setup_find(context, &setup));
    weft_text text = {0};
    weft_text_add(&text, "weft tunings 1\n");
    for (int part = 0; part < WEFT_SETUP_PARTS; part++)
        weft_text_add(&text, "%s%s\t", setup.parts[part], part == stale_part ? "0" : "");
    weft_text_add(&text, "%s\t%s\n", name, choice);
    return text;
}

static void import(weft_context *context, const char *choice) {
    int used;
    assert_ok(weft_tunings_import(context, export_of(context, CASE, choice, -1).text, &used));
    assert_int_equal(used, 1);
}

static const char *variant_of_relu(weft_context *context) {
    weft_tensor *x = ramp(context, WEFT_SHAPE(2, 16), WEFT_NCHW), *y;
    assert_ok(weft_run("relu", &x, 1, NULL, NULL, &y));
    const char *variant = statistics_of(context).last_variant;
    assert_holds(y, NULL);
    RELEASE(x, y);
    return variant;
}

TEST(a_warm_call_takes_up_a_tuning_and_drops_it_again) {
    assert_string_equal(variant_of_relu(shared_context), "general");
    import(shared_context, "tile shares=1");
    assert_string_equal(variant_of_relu(shared_context), "tile");
    import(shared_context, "default");
    assert_string_equal(variant_of_relu(shared_context), "general");
}

TEST(a_choice_that_no_longer_plans_gives_way_to_the_default) {
    static const char *const choices[] = {"winograd", "transpose", "tile shares", "tile shares=1x"};
    for (size_t index = 0; index < sizeof choices / sizeof *choices; index++) {
        import(shared_context, choices[index]);
        assert_string_equal(variant_of_relu(shared_context), "general");
    }
    import(shared_context, "tile shares=777 retired=2");
    assert_string_equal(variant_of_relu(shared_context), "tile");
}

TEST(a_stale_tuning_is_ignored) {
    import(shared_context, "default");
    for (int part = 0; part < WEFT_SETUP_PARTS; part++) {
        int used;
        assert_ok(weft_tunings_import(shared_context,
                                      export_of(shared_context, CASE, "tile", part).text, &used));
        assert_int_equal(used, 0);
    }
    assert_string_equal(variant_of_relu(shared_context), "general");
}

TEST(forced_and_avoided_variants_win) {
    import(shared_context, "tile");
    weft_context_force_variant(shared_context, "general");
    assert_string_equal(variant_of_relu(shared_context), "general");
    weft_context_force_variant(shared_context, NULL);

    weft_options options = cpu_options();
    options.avoided_variants = "rows, TILE";
    weft_context *context = open_context(options);
    import(context, "tile");
    assert_string_equal(variant_of_relu(context), "general");
    weft_context_release(context);
}

TEST(exports_can_be_joined_and_come_back_as_they_were) {
    weft_context *context = open_context(cpu_options());
    weft_text current = export_of(context, CASE, "tile rows=4", -1), both = {0};
    weft_text_add(&both, "%s\r\n%.*s\r\n", export_of(context, "neg 3 to=nchw", "tile", 0).text,
                  (int)current.length - 1, current.text);
    int used;
    char *text;
    assert_ok(weft_tunings_import(context, both.text, &used));
    assert_int_equal(used, 1);
    assert_ok(weft_tunings_export(context, &text));
    assert_string_equal(text, current.text);
    weft_tunings_free(text);
    weft_context_release(context);
}

TEST(text_with_a_fault_is_refused_whole) {
    import(shared_context, "default");
    weft_text text = export_of(shared_context, CASE, "tile", -1);
    weft_text_add(&text, "half\ta line");
    assert_refused(weft_tunings_import(shared_context, text.text, NULL), "line 3", "6 fields");
    assert_refused(weft_tunings_import(shared_context, "", NULL), "weft tunings 1");
    assert_fails(weft_tunings_import(shared_context, "weft tunings 2\n", NULL), WEFT_UNSUPPORTED,
                 "format 2");
    assert_string_equal(variant_of_relu(shared_context), "general");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warm_call_takes_up_a_tuning_and_drops_it_again),
        cmocka_unit_test(a_choice_that_no_longer_plans_gives_way_to_the_default),
        cmocka_unit_test(a_stale_tuning_is_ignored),
        cmocka_unit_test(forced_and_avoided_variants_win),
        cmocka_unit_test(exports_can_be_joined_and_come_back_as_they_were),
        cmocka_unit_test(text_with_a_fault_is_refused_whole),
    };
    return cmocka_run_group_tests(tests, open_shared_cpu_context, close_shared_context);
}
