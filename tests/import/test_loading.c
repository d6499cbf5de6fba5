/* What a file says, and files that are damaged or of another kind. */
#include "import/model.h"
#include "import/running.h"

static const char varied[] =
    "input x f32 batch 2 4 4; input w f32 2 2 1 1; weight w f32 2x2x1x1; weight two f16 scalar 2;"
    "weight sizes i64 4 1 2 8 8; weight flag bool scalar 1; weight ends i64 1 -1;"
    "function Twice a; b = Add a a; output b; end;"
    "graph yes; p = MaxPool r kernel_shape=[2,2] pads=[0,0,1,1]; output p; end;"
    "graph no; q = Pad r pads=[0,0,1,1,0,0,1,1] mode=reflect; output q; end;"
    "c = Conv x w strides=[1,1]; r = Resize c _ _ sizes mode=cubic;"
    "i = If flag then_branch={yes} else_branch={no}; t = local.Twice i; f = Cast two to=1;"
    "u,v = Split t axis=1; s = Slice u ends ends ends ends; m = Mul v f; y = Concat m u axis=-1;"
    "list floats f32 5; list bytes i8 3 -1 0 1; weight held f32 4; k = Constant value=%;"
    "output y s floats bytes k";

TEST(ports_have_names_types_and_shapes) {
    weft_model *model;
    assert_ok(script_parse("input x f16 batch 3 -1; input w f32 1; weight w f32 1 5;"
                           "input n i64; y = Relu x; output y",
                           &model));
    assert_int_equal(weft_model_input_count(model), 2);
    const weft_port *x = weft_model_input(model, 0), *y = weft_model_output(model, 0);
    assert_string_equal(x->name, "x");
    assert_int_equal(x->type, WEFT_F16);
    assert_shape(x->shape, "-1x3x-1");
    assert_string_equal(x->size_names[0], "batch");
    assert_null(x->size_names[2]);
    assert_shape(weft_model_input(model, 1)->shape, "scalar");
    assert_int_equal(y->shape.rank, -1);
    assert_null(weft_model_input(model, 2));
    assert_null(weft_model_output(model, -1));
    weft_model_release(model);
}

TEST(the_summary_counts_each_op) {
    weft_model *model;
    assert_ok(script_parse("opset 17; input x f32 2; a = Relu x; b = Det a; y = Relu b; output y",
                           &model));
    weft_model_summary summary = weft_model_summarise(model);
    assert_string_equal(summary.format, "ONNX, opset 17");
    assert_int_equal(summary.op_count, 2);
    assert_string_equal(summary.ops[0].name, "Det");
    assert_false(summary.ops[0].is_supported);
    assert_int_equal(summary.ops[1].count, 2);
    assert_true(summary.ops[1].is_supported);
    weft_model_release(model);
}

TEST(nodes_may_come_in_any_order) {
    assert_ok(try_script("input x f32 2; y = Neg b; b = Add a x; a = Relu x; output y",
                         "f32 2 -1 3", "f32 2 1 -6"));
}

TEST(a_broken_graph_names_its_fault) {
    assert_refused(try_script("input x f32 2; y = Add x z; output y", "", ""), "node y", "'z'");
    assert_refused(try_script("input x f32 2; y = Neg x; output z", "", ""), "'z'");
    assert_refused(try_script("input x f32 2; y = Neg x; y = Abs x; output y", "", ""), "two",
                   "'y'");
    assert_refused(try_script("input x f32 2; y = Neg z; z = Add x y; output y", "", ""),
                   "its own output");
    assert_refused(try_script("input x f32 2; y = Add x _; output y", "", ""),
                   "input 2 is missing");
    assert_refused(try_script("input x f32 2; y = Neg x x; output y", "", ""), "at most 1");
    assert_refused(try_script("input x f32 2; y = Concat x x; output y", "", ""),
                   "axis is missing");
    assert_refused(try_script("input x f32 2; input z f32 3; y = Add x z; output y", "", ""),
                   "node y (Add)", "broadcast");
    assert_refused(try_script("function F a; b = local.F a; output b; end;"
                              "input x f32 2; y = local.F x; output y",
                              "", ""),
                   "nest");
}

TEST(other_kinds_of_file_are_refused) {
    static const char picture[] = "\x89PNG\r\n";
    static const char pointer[] = "version https://git-lfs.github.com/spec/v1";
    weft_model *model;
    assert_refused(weft_model_parse(picture, sizeof picture, &model), "not an ONNX model");
    assert_null(model);
    assert_refused(weft_model_parse(pointer, sizeof pointer, &model), "git lfs pull");
    assert_refused(weft_model_parse("", 0, &model), "empty");
    assert_refused(weft_model_load("absent.onnx", &model), "absent.onnx", "No such file");
    assert_refused(weft_model_load(".", &model), "directory");
    assert_refused(weft_model_load(NULL, &model), "NULL");
}

static weft_status check_bytes(const void *data, size_t bytes) {
    weft_model *model;
    WEFT_TRY(weft_model_parse(data, bytes, &model));
    weft_status status = weft_model_check(model);
    weft_model_release(model);
    return status;
}

TEST(a_file_that_is_cut_short_is_refused) {
    weft_array bytes = script_bytes(varied);
    assert_ok(check_bytes(bytes.data, weft_array_bytes(&bytes)));
    for (size_t length = 0; length < weft_array_bytes(&bytes); length++)
        assert_int_not_equal(check_bytes(bytes.data, length), WEFT_OK);
    weft_array_free(&bytes);
}

/* It tells most under the sanitizers. */
TEST(damage_to_any_byte_is_survived) {
    static const uint8_t changes[] = {0x01, 0x02, 0x08, 0x40, 0x80, 0xff};
    weft_array bytes = script_bytes(varied);
    int refused = 0, size = (int)weft_array_bytes(&bytes);
    for (uint8_t *byte = bytes.data; byte < (uint8_t *)bytes.data + size; byte++) {
        for (size_t change = 0; change < sizeof changes; change++) {
            *byte ^= changes[change];
            weft_error_set("%s", "");
            weft_status status = check_bytes(bytes.data, size);
            assert_true(status == WEFT_OK || *weft_last_error());
            refused += status != WEFT_OK;
            *byte ^= changes[change];
        }
    }
    assert_true(refused > size);
    weft_array_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ports_have_names_types_and_shapes),
        cmocka_unit_test(the_summary_counts_each_op),
        cmocka_unit_test(nodes_may_come_in_any_order),
        cmocka_unit_test(a_broken_graph_names_its_fault),
        cmocka_unit_test(other_kinds_of_file_are_refused),
        cmocka_unit_test(a_file_that_is_cut_short_is_refused),
        cmocka_unit_test(damage_to_any_byte_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
