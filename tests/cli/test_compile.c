/* weft compile, and what the command shows while it builds a model's programs. */
#include <pty.h>
#include <string.h>
#include <unistd.h>

#include "cli/scratch.h"
#include "cli/tiny_model.h"

#define WEFT "'" WEFT_COMMAND "' "

/* The passes can't fuse these ops, so the model has two programs. */
static void write_two_programs(void) {
    write_model("m.onnx", "input a f32 40 64; Softmax s a; Neg n a; output s f32 40 64;"
                          "output n f32 40 64");
}

static double count_in(const char *line, const char *key) {
    json_t *object = first_object(line);
    double count = number_at(object, key);
    json_decref(object);
    return count;
}

TEST(an_export_spares_another_cache_every_compilation_and_gives_the_same_bits) {
    write_two_programs();
    write_text("cases", "m.onnx\nexp 3\n");
    assert_true(count_in("WEFT_CACHE_DIR= " WEFT "compile --cases cases --export p --json",
                         "compiled") == 3);
    assert_has(run_shell(0, "cat p p | WEFT_CACHE_DIR=new " WEFT "compile --import -").output.text,
               "6 imported, and 0 passed over");
    assert_true(count_in("WEFT_CACHE_DIR=new " WEFT "compile --cases cases --json", "loaded") == 3);
    run_shell(0, "WEFT_CACHE_DIR=new " WEFT "run m.onnx 40x64 -o loaded/ && WEFT_CACHE_DIR= " WEFT
                 "run m.onnx 40x64 -o compiled/ && diff -r loaded compiled");
    run_shell(0, "WEFT_CACHE_DIR=new " WEFT "compile --cases cases --export - >q &&"
                 " test $(wc -c <p) = $(wc -c <q)");
}

TEST(bad_files_are_refused_and_nothing_is_written) {
    run_shell(0, WEFT "compile exp 3 --export p && head -c 100 p >short");
    write_text("text", "weft tunings 1\n");
    assert_has(run_shell(2, WEFT "compile --import short --export q").errors.text,
               "short: the exported programs are damaged (they are cut short)");
    assert_has(run_shell(2, WEFT "compile --import text").errors.text, "not an export");
    assert_has(run_shell(2, WEFT "compile --import none").errors.text, "none: No such file");
    assert_has(run_shell(2, WEFT "compile --import p --export p").errors.text, "--import");
    assert_has(run_shell(2, WEFT "compile --export q").errors.text, "needs a case");
    assert_has(run_shell(2, "WEFT_COMPILE_THREADS=0 " WEFT "compile exp 3").errors.text,
               "WEFT_COMPILE_THREADS");
    assert_has(run_shell(0, "WEFT_CACHE_DIR= " WEFT "compile --import p").errors.text,
               "nothing is kept");
    assert_int_equal(count_files(), 3);
}

TEST(progress_shows_on_a_terminal_only_and_is_erased) {
    int reader, terminal;
    char name[256], shown[4096] = "";
    weft_text line = {0};
    write_two_programs();
    assert_string_equal(run_shell(0, WEFT "compile m.onnx").errors.text, "");
    assert_int_equal(openpty(&reader, &terminal, name, NULL, NULL), 0);
    weft_text_add(&line, WEFT "compile m.onnx 2>%s", name);
    assert_null(strstr(run_shell(0, line.text).output.text, "building"));
    close(terminal);
    size_t length = 0;
    for (ssize_t got; (got = read(reader, shown + length, sizeof shown - 1 - length)) > 0;)
        length += (size_t)got;
    close(reader);
    assert_has(shown, "[1/2] building programs");
    assert_null(strchr(shown, '\n'));
    assert_string_equal(strrchr(shown, '\r'), "\r\033[K");
}

/* PoCL keeps the code that it generates for a launch in a folder that is named after the size of
 * the work-group, and the code for a binary in "0-0-0". A kernel that calls a function which
 * common/pocl_builtins.cl lacks prints a count of errors. */
TEST(pocl_generates_the_code_of_a_kernel_once_and_needs_no_header) {
    if (!strstr(run_shell(0, WEFT "devices | grep -A 2 '^[*]'").output.text, "Portable Computing"))
        skip();
    write_two_programs();
    write_text("cases", "m.onnx\nconv2d 1x16x9x9:f16:nhwc 16x16x3x3:f16 then=gelu\n"
                        "mean 1x16x9x9:u8:scale=0.5 axes=2,3\n");
    printed result =
        run_shell(0, "export POCL_CACHE_DIR=$PWD/pocl"
                     " WEFT_CACHE_DIR=$PWD/cache; for profile in cpu adreno cpu; do " WEFT
                     "compile --cases cases --profile $profile >/dev/null; done;"
                     "find pocl -name '*.so' | cut -d / -f 5 | sort -u");
    assert_string_equal(result.errors.text, "");
    assert_string_equal(result.output.text, "0-0-0\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(an_export_spares_another_cache_every_compilation_and_gives_the_same_bits),
        scratch_test(bad_files_are_refused_and_nothing_is_written),
        scratch_test(progress_shows_on_a_terminal_only_and_is_erased),
        scratch_test(pocl_generates_the_code_of_a_kernel_once_and_needs_no_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
