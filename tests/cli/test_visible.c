/* Names from a model or a path stay text, wherever the command shows them. */
#include "cli/files/visible.h"
#include "cli/scratch.h"
#include "cli/tiny_model.h"

#define WEFT "'" WEFT_COMMAND "' "
/* ESC, a line feed, C1's CSI, a right-to-left override with its end, and a byte that is no UTF-8.
 */
#define NAME "a\033[2J\nb\302\233\342\200\256\342\200\254\233"
#define SHOWN "a\\u001b[2J\\u000ab\\u009b\\u202e\\u202c\\x9b"

static void assert_plain(const char *text) {
    for (const char *letter = text; *letter; letter++)
        if (*letter != '\n' && (*letter < ' ' || *letter > '~'))
            FAIL("byte %d is in: %s", *letter, text);
}

static void assert_shown(int status, const char *line) {
    printed result = run_shell(status, line);
    assert_plain(result.output.text);
    assert_plain(result.errors.text);
    assert_has(status ? result.errors.text : result.output.text, SHOWN);
}

TEST(only_a_format_starts_a_line_and_other_scripts_stay) {
    char text[256];
    FILE *file = fmemopen(text, sizeof text, "w");
    assert_true(weft_visible_printf(file, "%s\n%3d %s\n", NAME, 7, "größe 入力"));
    weft_visible_message(file, "list:\n  item\nweft: false", false);
    weft_visible_message(file, "log:\nline\r", true);
    fclose(file);
    assert_string_equal(text, SHOWN "\n  7 größe 入力\nlist:\n  item\\u000aweft: false\n"
                                    "log:\n  line\\u000d\n");
}

TEST(every_verb_shows_a_name_as_text) {
    write_model("m.onnx", "input x f32 2; Relu '" NAME "' x; output '" NAME "' f32 2");
    assert_shown(0, WEFT "info m.onnx");
    assert_shown(0, WEFT "run m.onnx 2");
    assert_shown(0, WEFT "check m.onnx");
    assert_shown(0, WEFT "bench m.onnx --runs 1");
    assert_shown(2, WEFT "run m.onnx 2 -o y.npy -o z.npy");
    assert_shown(2, WEFT "run relu '" NAME "'");
    run_shell(0, WEFT "run m.onnx 2 -o out/ && test -f out/a__2J_b_________.npy");
    write_model("m.onnx", "input x f32 2; '" NAME "' y x; output y f32 2");
    assert_shown(2, WEFT "info m.onnx");
}

TEST(json_has_the_same_names_in_escapes) {
    write_model("\302\233\177", "input x f32 2; Relu y x; output y f32 2");
    assert_plain(run_shell(0, WEFT "info \302\233\177 --json").output.text);
    json_t *object = first_object(WEFT "info \302\233\177 --json");
    assert_string_equal(json_string_value(json_object_get(object, "model")), "\302\233\177");
    json_decref(object);
}

TEST(a_cell_is_no_formula_and_stays_in_its_row) {
    write_model("=1+1,\n.onnx", "input x f32 2; Relu y x; output y f32 2");
    printed result = run_shell(0, WEFT "tune '=1+1,\n.onnx' --budget 1 --csv -");
    /* The case is spelled as a shell takes it, so this name starts with a quote already. */
    assert_has(result.output.text, "\n\"'=1+1,\\u000a.onnx'\",");
    write_model("+1.onnx", "input x f32 2; Relu y x; output y f32 2");
    result = run_shell(0, WEFT "tune +1.onnx --budget 1 --csv -");
    assert_has(result.output.text, "'+1.onnx");
    assert_null(strstr(result.output.text, "\n+1.onnx"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_format_starts_a_line_and_other_scripts_stay),
        scratch_test(every_verb_shows_a_name_as_text),
        scratch_test(json_has_the_same_names_in_escapes),
        scratch_test(a_cell_is_no_formula_and_stays_in_its_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
