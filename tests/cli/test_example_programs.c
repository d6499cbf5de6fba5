#include "cli/scratch.h"

#define EXAMPLE(name) "'" WEFT_EXAMPLES "/" name "'"

/* The numbers are those of PyTorch's autograd. */
TEST(the_backward_pass_keeps_the_layout_and_gives_the_gradient) {
    printed result = run_shell(0, EXAMPLE("backward"));
    assert_string_equal(result.output.text,
                        "x      nhwc  1.000 -2.000  0.500  3.000  0.000 -1.500\n"
                        "y      nhwc  0.881 -0.538  0.189  2.642  0.000 -0.566\n"
                        "flat   nhwc  0.881 -0.538  0.189  2.642  0.000 -0.566\n"
                        "grad y nhwc  0.881 -0.538  0.189  2.642  0.000 -0.566\n"
                        "grad x nhwc  1.238 -0.039  0.182  2.790  0.106 -0.103\n");
}

/* The first pixel is 1, 2, 3, and its gates are the sigmoids of -2, 0 and 2. */
TEST(squeeze_and_excitation_gates_each_channel) {
    printed result = run_shell(0, EXAMPLE("squeeze_excite"));
    assert_string_equal(result.output.text, "0.119 1.000 2.642\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_backward_pass_keeps_the_layout_and_gives_the_gradient),
        scratch_test(squeeze_and_excitation_gates_each_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
