/* scale=FILE.npy:qaxis=A on the command line. */
#include "base/integers.h"
#include "cli/scratch.h"

#define RUN "'" WEFT_COMMAND "' run "

static void write_operands(void) {
    write_array("s.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(2), "0.5 4");
    write_array("w.npy", weft_npy_write, WEFT_I8, WEFT_SHAPE(2, 3), "2 4 6 1 0 -1");
    write_array("x.npy", weft_npy_write, WEFT_U8, WEFT_SHAPE(1, 3), "11 12 13");
    write_array("f.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(1, 2), "3 -8");
}

TEST(a_file_gives_a_scale_to_each_channel) {
    write_operands();
    run_shell(0,
              RUN "linear x.npy:scale=1:zero=10 w.npy:scale=s.npy:qaxis=0 to=i8:scale=2 -o y.npy");
    assert_file("y.npy", WEFT_I8, "1x2", "7 -4", "");
    run_shell(0, RUN "dequantize w.npy:qaxis=0:scale=s.npy -o y.npy");
    assert_file("y.npy", WEFT_F32, "2x3", "1 2 3 4 0 -4", "");
    run_shell(0, RUN "quantize f.npy to=u8:scale=s.npy:qaxis=-1:zero=9 -o y.npy");
    assert_file("y.npy", WEFT_U8, "1x2", "15 7", "");
}

TEST(it_is_never_ignored) {
    const char *const refusals[][2] = {
        {RUN "relu w.npy:scale=s.npy:qaxis=0", "give this one number"},
        {RUN "dequantize w.npy:scale=0.5:qaxis=0", "a file of scales"},
        {RUN "dequantize w.npy:scale=s.npy:qaxis=1", "don't fit axis 1 of 2x3"},
        {RUN "dequantize f.npy:i8:scale=s.npy", "holds floats"},
        {RUN "linear x.npy:scale=1 w.npy:scale=s.npy:qaxis=1", "qaxis=0"},
        {RUN "linear x.npy:scale=1 w.npy:scale=f.npy", "-8, and each must be positive"},
        {RUN "relu f.npy to=i8:scale=s.npy", "only quantize"},
    };
    write_operands();
    for (int index = 0; index < WEFT_LENGTH(refusals); index++)
        assert_has(run_shell(2, refusals[index][0]).errors.text, refusals[index][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_file_gives_a_scale_to_each_channel),
        scratch_test(it_is_never_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
