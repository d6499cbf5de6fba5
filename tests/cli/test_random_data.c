/* Random data suits what reads it, and a check that compares nothing finite is no pass. */
#include <math.h>

#include "cli/scratch.h"
#include "cli/tiny_model.h"

#define WEFT "'" WEFT_COMMAND "' "

/* Runs a model whose input x is 4x64 and is also its first output, and holds x to those ends. */
static void assert_drawn(const char *type, const char *statements, double least, double most) {
    weft_text model = {0};
    weft_text_add(&model, "input x %s 4 64; input t f32 10; output x %s 4 64; %s; output y f32 h w",
                  type, type, statements);
    write_model("m.onnx", model.text);
    run_shell(0, WEFT "run m.onnx 4x64 10 -o x.npy -o /dev/null");
    weft_array x;
    assert_ok(weft_array_read("x.npy", &x, &(bool){false}, &(weft_text){0}));
    double lowest = INFINITY, highest = -INFINITY;
    for (int64_t at = 0; at < weft_shape_count(&x.shape); at++) {
        double value = weft_element_load(x.type, x.data, at);
        assert_true(value == trunc(value));
        lowest = fmin(lowest, value);
        highest = fmax(highest, value);
    }
    weft_array_free(&x);
    if (lowest != least || highest != most)
        FAIL("x goes from %g to %g for: %s", lowest, highest, statements);
}

TEST(indices_lie_within_their_axis) {
    assert_drawn("i64", "Gather y t x", 0, 9);
    assert_drawn("f32", "constant c i64 0; CastLike i x c; Gather y t i", 0, 9);
    assert_drawn("i32", "constant c i64 4; CastLike k c x; Add i x k; Gather y t i", 0, 4);
    assert_drawn(
        "i32",
        "constant c i64 0; CastLike k c x; Equal e x k; Gather g t x; Neg n g; Where y e g n", 0,
        9);
}

TEST(a_mask_is_zeros_and_ones) {
    const char *bias = "constant one f32 1; constant low f32 -3e38; CastLike f x one;"
                       "Sub hole one f; Mul bias hole low; Softmax y bias";
    assert_drawn("f32", bias, 0, 1);
    assert_drawn("i64", bias, 0, 1);
    assert_has(run_shell(0, WEFT "check m.onnx").output.text, "1 passed");
}

TEST(an_op_gets_data_with_a_finite_result) {
    run_shell(0, WEFT "check prod 3x2000 axes=1");
    run_shell(0, WEFT "check gather 5 300:i64:extreme");
    write_model("m.onnx", "input x f32 64; Log l x; Softmax y l; output y f32 64");
    run_shell(0, WEFT "check m.onnx");
}

TEST(an_i64_value_keeps_all_its_bits) {
    assert_has(run_shell(0, WEFT "run identity 1:i64:value=9007199254740993").output.text,
               "\n9007199254740993\n");
}

static void assert_inconclusive(const char *line) {
    printed result = run_shell(1, line);
    assert_has(result.output.text, "nothing finite was compared");
    assert_null(strstr(result.output.text, "ok "));
}

TEST(an_op_without_a_finite_result_does_not_pass) {
    write_array("nan.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(4), "nan nan nan nan");
    assert_inconclusive(WEFT "check log 4:value=-1 --expect nan.npy");
    assert_inconclusive(WEFT "run log 4:value=0 --check");
    assert_has(run_shell(1, WEFT "check log 4:value=-1 --json").output.text,
               "\"ok\": false, \"inconclusive\": true");
    run_shell(0, WEFT "check log 4:value=nan");
    run_shell(0, WEFT "check log 0");
}

TEST(nor_does_a_model) {
    write_array("nan.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(4), "nan nan nan nan");
    write_model("m.onnx", "input x f32 4; Log y x; output y f32 4");
    assert_inconclusive(WEFT "check m.onnx 4:value=-1 --expect nan.npy");
    assert_inconclusive(WEFT "check m.onnx nan.npy");
    assert_inconclusive(WEFT "run m.onnx 4:value=-1 --check");
    run_shell(0, WEFT "check m.onnx 4:value=nan");
    write_model("m.onnx",
                "input x f32 4; Log l x; ArgMax y l; Neg z x; output z f32 4; output y i64 1");
    assert_has(run_shell(1, WEFT "check m.onnx 4:value=-1").output.text, "l (output 2): nothing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(indices_lie_within_their_axis),
        scratch_test(a_mask_is_zeros_and_ones),
        scratch_test(an_op_gets_data_with_a_finite_result),
        scratch_test(an_i64_value_keeps_all_its_bits),
        scratch_test(an_op_without_a_finite_result_does_not_pass),
        scratch_test(nor_does_a_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
