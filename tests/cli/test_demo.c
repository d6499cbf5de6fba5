#include "cli/scratch.h"

#define DEMO "'" WEFT_DEMO "' "

TEST(the_demo_takes_even_a_tiny_grey_picture) {
    write_array("tiny.png", weft_png_write, WEFT_U8, WEFT_SHAPE(1, 3), "7 7 7");
    printed result = run_shell(0, DEMO "tiny.png -o new/folder");
    assert_has(result.errors.text, "scaled to 18 by 16");
    assert_has(result.output.text, "20 of 20 results match");
    assert_ok(try_reading("new/folder/4-pooling.png"));
}

TEST(the_demo_does_not_write_over_its_picture) {
    write_array("5-space.png", weft_png_write, WEFT_U8, WEFT_SHAPE(1, 3), "7 7 7");
    assert_has(run_shell(2, DEMO "5-space.png -o .").errors.text, "it is an input");
    assert_file("5-space.png", WEFT_U8, "1x1x1x3", "7 7 7", "");
    assert_int_equal(count_files(), 1);
}

TEST(the_demo_refuses_what_is_not_a_picture) {
    write_array("x.npy", weft_npy_write, WEFT_U8, WEFT_SHAPE(4, 4), NULL);
    assert_has(run_shell(2, DEMO "x.npy").errors.text, "PNG or JPEG");
    assert_has(run_shell(2, DEMO "missing.png").errors.text, "missing.png");
    assert_int_equal(count_files(), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_demo_takes_even_a_tiny_grey_picture),
        scratch_test(the_demo_does_not_write_over_its_picture),
        scratch_test(the_demo_refuses_what_is_not_a_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
