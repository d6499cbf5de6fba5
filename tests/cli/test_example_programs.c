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

TEST(a_graph_built_by_hand_runs_on_two_sizes) {
    assert_string_equal(run_shell(0, EXAMPLE("edges")).output.text, "0 4 4 0\n0 0 4 4 0 0\n");
}

/* Red is x, green 10 y and blue 100, each averaged over two by two pixels. */
TEST(an_apps_kernels_hand_memory_to_weft_and_take_it_back) {
    assert_string_equal(run_shell(0, EXAMPLE("own_kernel")).output.text,
                        "105.5 107.5 125.5 127.5\n");
}

/* Cubic weights keep a slope straight: between 'A' and 'E' lie 'B' and 'D'. */
TEST(a_stream_is_enlarged_frame_by_frame_in_order) {
    enum { FRAMES = 5, WIDTH = 6, COLOURS = 3 };
    weft_text small = {0};
    for (int frame = 0; frame < FRAMES; frame++)
        for (int at = 0; at < WIDTH * COLOURS; at++)
            weft_text_add(&small, "%c", 'A' + 4 * (at / COLOURS) + at % COLOURS + frame);
    write_text("small.rgb", small.text);
    weft_text large = run_shell(0, EXAMPLE("stream") " 6 1 < small.rgb").output;
    assert_int_equal(strlen(large.text), 4 * small.length);
    for (int row = 0; row < 2 * FRAMES; row++)
        for (int at = 3 * COLOURS; at < 9 * COLOURS; at++)
            assert_int_equal(large.text[row * 2 * WIDTH * COLOURS + at],
                             'A' + 2 * (at / COLOURS) - 1 + at % COLOURS + row / 2);
    assert_has(run_shell(1, EXAMPLE("stream") " 7 1 < small.rgb").errors.text, "cut short");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_backward_pass_keeps_the_layout_and_gives_the_gradient),
        scratch_test(a_graph_built_by_hand_runs_on_two_sizes),
        scratch_test(an_apps_kernels_hand_memory_to_weft_and_take_it_back),
        scratch_test(a_stream_is_enlarged_frame_by_frame_in_order),
        scratch_test(squeeze_and_excitation_gates_each_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
