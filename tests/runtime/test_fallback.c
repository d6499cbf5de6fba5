/* What happens when a fast variant's kernel does not build. */
#include <stdlib.h>
#include <string.h>

#include "runtime/probe.h"
#include "runtime/scratch.h"
#include "support/device.h"

typedef struct {
    weft_text kernels, notes;
    weft_context *context;
    weft_tensor *x;
} broken;

static void open_broken(broken *setup, bool is_strict) {
    *setup = (broken){scratch_create()};
    scratch_write(&setup->kernels, "elementwise/cpu_tile.cl",
                  "#error this kernel is broken on purpose\n");
    weft_options options = test_options();
    options.profile = "cpu";
    options.strict = is_strict;
    options.kernel_directory = setup->kernels.text;
    options.on_note = keep_note;
    options.user_data = &setup->notes;
    unsetenv("WEFT_STRICT");
    setup->context = open_context(options);
    setup->x = ramp(setup->context, WEFT_SHAPE(4096), WEFT_NCHW);
}

static void close_broken(const broken *setup) {
    weft_tensor_release(setup->x);
    weft_context_release(setup->context);
    scratch_remove(&setup->kernels);
}

TEST(the_general_variant_steps_in_with_a_note) {
    broken setup;
    weft_tensor *y;
    open_broken(&setup, false);
    assert_ok(weft_relu(setup.x, NULL, &y));
    assert_string_equal(statistics_of(setup.context).last_variant, "general");
    assert_non_null(strstr(setup.notes.text, "'tile' failed"));
    assert_holds(y, NULL);
    weft_tensor_release(y);
    close_broken(&setup);
}

TEST(a_strict_context_fails_with_the_compilers_log) {
    broken setup;
    weft_tensor *y;
    open_broken(&setup, true);
    assert_fails(weft_relu(setup.x, NULL, &y), WEFT_DEVICE_ERROR, "relu", "broken on purpose");
    assert_int_equal(statistics_of(setup.context).used_bytes, 4096 * sizeof(float));
    close_broken(&setup);
}

TEST(a_forced_variant_never_falls_back) {
    broken setup;
    weft_tensor *y;
    open_broken(&setup, false);
    weft_context_force_variant(setup.context, "tile");
    assert_fails(weft_relu(setup.x, NULL, &y), WEFT_DEVICE_ERROR, "elementwise_cpu_tile");
    weft_context_force_variant(setup.context, "loom");
    assert_refused(weft_relu(setup.x, NULL, &y), "'loom'", "general");
    close_broken(&setup);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_general_variant_steps_in_with_a_note),
        cmocka_unit_test(a_strict_context_fails_with_the_compilers_log),
        cmocka_unit_test(a_forced_variant_never_falls_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
