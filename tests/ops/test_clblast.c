/* The `clblast` variant. CLBlast has two paths: one kernel for small products, and for large ones
 * padded copies in a temporary. Lowering its threshold sends small cases down the second. */
#include <weft/opencl.h> /* first, since it says which OpenCL to compile for */

#include <clblast_c.h>

#include "base/integers.h"
#include "runtime/context.h"
#include "support/device.h"

static const char *const lines[] = {
    "matmul 70x130 130x65",
    "matmul 2x1x33x250:view 3x250x17:view",
    "linear 3x40x129 67x129 67 then=relu",
    "linear 250x5:nhwc 17x5:nhwc 17",
    "conv2d 2x17x9x11 250x17x1x1 250",
    "conv2d 1x250x23x19:nhwc 3x250x1x1",
};

static void set_smallest_large_side(size_t side) {
    assert_int_equal(CLBlastOverrideParameters(shared_context->device.id, "GemmRoutine",
                                               CLBlastPrecisionSingle, 1,
                                               (const char *[]){"XGEMM_MIN_INDIRECT_SIZE"}, &side),
                     CLBlastSuccess);
}

static void assert_every_line_passes(void) {
    int failures = 0;
    for (int index = 0; index < WEFT_LENGTH(lines); index++)
        failures += !line_passes(shared_context, lines[index], "clblast");
    assert_int_equal(failures, 0);
}

TEST(the_small_path_is_right_and_needs_no_temporary) {
    set_smallest_large_side(1 << 10);
    assert_every_line_passes();
    assert_true(scratch_share(shared_context, "matmul 128x192 192x64", "clblast") == 0);
}

TEST(the_large_path_is_right_and_takes_its_temporary_from_the_pool) {
    set_smallest_large_side(1);
    assert_every_line_passes();
    assert_true(scratch_share(shared_context, "matmul 128x192 192x64", "clblast") > 0);
}

/* Padded to whole tiles, these matrices would be larger than they are. */
TEST(a_large_temporary_is_cut_down_along_any_side) {
    set_smallest_large_side(1);
    for (const char *const *line =
             (const char *[]){"matmul 1000x65 65x65", "matmul 65x1000 1000x65",
                              "linear 65x65 1000x65 1000", NULL};
         *line; line++) {
        assert_true(scratch_share(shared_context, *line, "clblast") <= 1);
        assert_true(line_passes(shared_context, *line, "clblast"));
    }
}

/* Equal terms all round the same way. */
TEST(a_long_sum_keeps_its_precision) {
    set_smallest_large_side(1 << 10);
    assert_true(line_passes(shared_context, "matmul 4x50176:value=1 50176x4:value=0.00001992984",
                            "clblast"));
    assert_true(line_passes(shared_context, "linear 5x2500 3x2500 3", "clblast"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_small_path_is_right_and_needs_no_temporary),
        cmocka_unit_test(the_large_path_is_right_and_takes_its_temporary_from_the_pool),
        cmocka_unit_test(a_large_temporary_is_cut_down_along_any_side),
        cmocka_unit_test(a_long_sum_keeps_its_precision),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
