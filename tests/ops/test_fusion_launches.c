/* Few results of many terms, as in a squeeze-and-excitation block, take a GPU one launch. */
#include "base/integers.h"
#include "runtime/context.h"
#include "support/device.h"

TEST(a_group_shares_out_the_terms_that_it_can) {
    const struct {
        const char *profile, *line;
        cl_uint compute_units;
        uint64_t launches; /* a packer's too */
    } cases[] = {
        {"nvidia", "conv2d 1x962x1x1:nhwc 243x962x1x1 243 then=relu", 100, 2},
        {"nvidia", "linear 2x40000 30x40000 30", 100, 3},
        {"nvidia", "mean 1x72x28x28:nhwc axes=2,3", 100, 1},
        {"adreno", "conv2d 1x960x7x7:image:f16 158x960x1x1:f16 158", 2, 2},
        {"adreno", "conv_transpose2d 1x400x2x2:nchw8c 400x6x3x3 6 stride=2", 2, 1},
        {"tiny", "linear 1x14000 9x14000:variable", 1, 1},
    };
    for (int index = 0; index < WEFT_LENGTH(cases); index++) {
        weft_context *context = open_with_profile(cases[index].profile);
        context->device.compute_units = cases[index].compute_units;
        assert_true(line_passes(context, cases[index].line, NULL));
        uint64_t launches = statistics_of(context).launches;
        if (launches != cases[index].launches)
            FAIL("%s takes %d launches", cases[index].line, (int)launches);
        weft_context_release(context);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_shares_out_the_terms_that_it_can),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
