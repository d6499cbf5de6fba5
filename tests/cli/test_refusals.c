/* Bad command lines. They run with no OpenCL platform, so each must be refused before a device. */
#include "cli/scratch.h"
#include "cli/tiny_model.h"

static void assert_bad(const char *arguments, const char *phrase) {
    weft_text line = {0};
    weft_text_add(&line, "OCL_ICD_VENDORS=$PWD OCL_ICD_FILENAMES= '%s' %s", WEFT_COMMAND,
                  arguments);
    int files = count_files();
    printed result = run_shell(2, line.text);
    assert_has(result.errors.text, phrase);
    assert_string_equal(result.output.text, "");
    assert_int_equal(count_files(), files);
}

TEST(bad_verbs_and_flags) {
    assert_bad("", "give a verb");
    assert_bad("walk", "no verb 'walk'");
    assert_bad("run", "needs a case");
    assert_bad("run relu 4 --fast", "--fast");
    assert_bad("run relu 4 -o", "needs a value");
    assert_bad("run relu 4 --runs 3", "does not take --runs");
    assert_bad("bench relu 4 --runs 0", "'0'");
    assert_bad("check --op rule", "rule");
    assert_bad("check --profile toaster", "toaster");
    assert_bad("check relu 4 --variant quick", "quick");
    assert_bad("ops rule", "rule");
}

TEST(what_is_not_built) {
    assert_bad("tune", "needs a case");
    assert_bad("run relu 4 --precision f64", "f32 or f16");
}

TEST(bad_cases_and_outputs) {
    assert_bad("run add 2x3 4 -o y.npy", "2x3");
    assert_bad("run pixel_shuffle 1x10x2x2 factor=3 -o y.npy --raw y.bin", "10");
    assert_bad("run relu 4 -o y.npy --raw missing/y.bin", "missing");
    assert_bad("run relu 4 -o y.npy -o z.npy", "twice");
    assert_bad("run relu 4 -o y.npy --raw y.npy", "its own file");
    assert_bad("run relu 4 --no-pass fuse", "--no-pass goes with a model");
    assert_bad("bench relu 4 --trace trace.json", "--trace goes with a model");
    assert_bad("check --mean 0.5", "--mean goes with a model");
    assert_bad("run relu 2x2 -o y.png", "to=u8");
    assert_bad("run relu 2x2:u8 -o y.jpg", ".npy or .png");
}

TEST(a_list_is_checked_to_its_end_before_any_case_runs) {
    write_text("cases.txt", "relu 4\n\n# a comment\nrelu 4:nwhc\n");
    assert_bad("bench --cases cases.txt", "cases.txt:4: ");
    write_text("cases.txt", "# nothing\n");
    assert_bad("check --cases cases.txt", "no case");
    write_bytes("cases.txt", "\xff\xfer\0e\0l\0u\0", 10);
    assert_bad("check --cases cases.txt", "UTF-16");
}

TEST(a_model_that_cannot_run_is_refused_whole_before_its_inputs) {
    write_model("m.onnx", "input x f32 2; Brew tea x; Relu y tea; Pour cup y; output cup f32 2");
    assert_bad("run m.onnx missing.npy -o y.npy", "Brew");
    assert_bad("bench m.onnx", "cup");
    write_text("text.onnx", "not a model");
    assert_bad("run text.onnx 2", "text.onnx");
    assert_bad("info missing.onnx", "missing.onnx");
    assert_bad("info", "one model");
}

TEST(bad_inputs_of_a_model) {
    write_model("m.onnx", "input a f32 n 3 h 2; input b i32; output a f32 n 3 h 2");
    write_array("bytes.npy", weft_npy_write, WEFT_U8, WEFT_SHAPE(1, 3, 1, 2), NULL);
    write_array("wide.npy", weft_npy_write, WEFT_I64, WEFT_SCALAR, "5000000000");
    write_array("x.png", weft_png_write, WEFT_U8, WEFT_SHAPE(3, 1, 2), NULL);
    assert_bad("run m.onnx 1x3x4x2", "input b (i32, scalar) is missing");
    assert_bad("bench m.onnx", "input a (f32, n x 3 x h x 2) is missing");
    assert_bad("run m.onnx 1x3x4x2 scalar 2", "one input too many");
    assert_bad("run m.onnx c=scalar", "names no input; the model takes a, b");
    assert_bad("run m.onnx b=scalar b=scalar", "given twice");
    assert_bad("run m.onnx 1x4x2x3 scalar", "--axes nhwc");
    assert_bad("run m.onnx 1x3x4x2 scalar --axes nhwc", "leave out --axes");
    assert_bad("run m.onnx 1x3x4x2:f16 scalar", "--precision f16");
    assert_bad("run m.onnx bytes.npy scalar", "add :f32");
    assert_bad("run m.onnx 1x3x4x2 wide.npy", "add :i32");
    assert_bad("run m.onnx x.png x.png", "as input b: the model takes scalar");
    assert_bad("run m.onnx 1x3x4x2 scalar --mean 0.5", "there is none");
    assert_bad("run m.onnx x.png scalar --std 0", "positive");
}

TEST(bad_outputs_and_flags_of_a_model) {
    write_model("m.onnx", "input x f32 2; Relu y x; Neg z x; output y f32 2; output z f32 2");
    assert_bad("run m.onnx 2 -o y.npy", "2 outputs (y, z), but -o is given 1 time");
    assert_bad("run m.onnx 2 -o y.npy -o ./y.npy", "its own file");
    assert_bad("run m.onnx 2 -o out/ --raw y.bin", "--raw is given 1 time");
    assert_bad("run m.onnx 2 -o y.npy -o missing/z.npy", "missing");
    assert_bad("check m.onnx --expect y.npy", "--expect is given 1 time");
    assert_bad("run m.onnx 2 then=relu", "goes with an op");
    assert_bad("run m.onnx 2 --no-pass fuze", "fuse");
    assert_bad("bench m.onnx to=f16", "only a layout");
    assert_bad("bench m.onnx --trace missing/trace.json", "missing");
    write_text("cases.txt", "m.onnx\nrelu 2\n");
    assert_bad("bench --cases cases.txt --trace trace.json", "one model");
    assert_bad("report --cases cases.txt", "weft bench");
}

TEST(no_output_replaces_an_input) {
    write_model("m.onnx", "input x f32 2; constant w f32 w.bin; Mul y x w; output y f32 2");
    write_bytes("w.bin", &(float){2}, sizeof(float));
    write_array("y.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(2), "1 2");
    write_text("report.json", "relu 4\n");
    run_shell(0, "ln -s y.npy soft && ln y.npy hard && ln -s . here");
    assert_bad("run m.onnx y.npy -o m.onnx", "it is the model (m.onnx)");
    assert_bad("run here/m.onnx y.npy --raw w.bin", "external data");
    assert_bad("run m.onnx y.npy -o ./", "it is an input (y.npy)");
    assert_bad("run relu y.npy -o soft", "an input");
    assert_bad("run relu soft -o here/y.npy", "an input");
    assert_bad("run relu y.npy --raw hard", "an input");
    assert_bad("run relu y.npy -o - >>y.npy", "an input");
    assert_bad("run relu /dev/stdin -o y.npy <y.npy", "an input");
    assert_bad("run dequantize 1x2:i8:scale=y.npy -o y.npy", "an input");
    assert_bad("run relu y.npy --dump y.npy", "takes a folder");
    assert_bad("bench m.onnx --trace m.onnx", "the model");
    assert_bad("tune m.onnx --export m.onnx", "the model");
    assert_bad("tune relu y.npy --page hard", "an input");
    assert_bad("tune --cases report.json --csv report.json", "the list of cases");
    assert_bad("tune --cases - --csv report.json <report.json", "the list of cases");
    assert_bad("tune --import report.json --export here/report.json", "--import");
    assert_bad("report --cases report.json -o .", "the list of cases");
    assert_has(run_shell(2, "WEFT_TUNING_DB=t.db '" WEFT_COMMAND "' run relu 4 --raw here/t.db")
                   .errors.text,
               "the tuning file");
    assert_file("y.npy", WEFT_F32, "2", "1 2", "");
}

TEST(no_two_outputs_share_a_file) {
    write_model("m.onnx", "input x f32 2; Relu y x; Neg z x; output y f32 2; output z f32 2");
    run_shell(0, "ln -s y.npy dangling");
    assert_bad("run relu 4 -o y.npy --raw dangling", "its own file");
    assert_bad("run relu 4 -o - --raw /dev/stdout", "its own file");
    assert_bad("run relu 4 -o new/ --raw new", "its own file");
    assert_bad("run m.onnx 2 -o ./ --raw z.npy --raw z.bin", "its own file");
    assert_bad("tune relu 4 --csv y.npy --page dangling", "two files");
}

TEST(numbers_that_would_change_their_meaning) {
    write_model("m.onnx", "input x f16 1 1 h w; Relu y x; output y f16 1 1 h w");
    write_array("x.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(1, 1, 1, 2), "inf 70000");
    write_array("x.png", weft_png_write, WEFT_U8, WEFT_SHAPE(2, 2), NULL);
    write_array("wide.npy", weft_npy_write, WEFT_I64, WEFT_SHAPE(1), "300");
    assert_bad("run m.onnx x.npy", "can't hold the file's 70000");
    assert_bad("run relu 4:f16:value=70000", "can't hold value=70000");
    assert_bad("check relu 1:u8:value=255 --expect wide.npy", "has 300");
    assert_bad("run m.onnx x.png --mean 0.5 --std 1.01", "ambiguous");
    assert_bad("run m.onnx x.png --range 0", "value of white");
    assert_bad("run relu x.png --range 255", "--range goes with a model");
}

TEST(no_device_is_a_failure_of_the_system) {
    printed result = run_shell(3, "OCL_ICD_VENDORS=$PWD OCL_ICD_FILENAMES= '" WEFT_COMMAND
                                  "' run relu 4 -o y.npy");
    assert_has(result.errors.text, "install");
    assert_int_equal(count_files(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(bad_verbs_and_flags),
        scratch_test(what_is_not_built),
        scratch_test(bad_cases_and_outputs),
        scratch_test(a_list_is_checked_to_its_end_before_any_case_runs),
        scratch_test(a_model_that_cannot_run_is_refused_whole_before_its_inputs),
        scratch_test(bad_inputs_of_a_model),
        scratch_test(bad_outputs_and_flags_of_a_model),
        scratch_test(no_output_replaces_an_input),
        scratch_test(no_two_outputs_share_a_file),
        scratch_test(numbers_that_would_change_their_meaning),
        scratch_test(no_device_is_a_failure_of_the_system),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
