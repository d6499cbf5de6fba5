/* Other libraries' results, from the case files in $WEFT_TEST_DATA/cases. A line there is
 * `CASE -> FILE [exact]` or `CASE -> error`. Both the reference and the device must agree. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/files/formats.h"
#include "harness/checks/peer.h"
#include "support/device.h"
#include "verify/compare.h"

static void read_file(const char *path, weft_array *array) {
    weft_text note = {0};
    bool is_picture;
    assert_ok(weft_array_read(path, array, &is_picture, &note));
}

static weft_status load_case(const char *line, weft_case *test_case) {
    WEFT_TRY(weft_case_parse_line(line, test_case));
    for (int input = 0; input < test_case->input_count; input++)
        read_file(test_case->inputs[input].path, &test_case->inputs[input].array);
    return weft_case_bind(test_case);
}

static bool reference_agrees(const weft_case *test_case, const char *path, bool is_exact) {
    const weft_description *output = &test_case->call.output;
    weft_array peer = {0};
    read_file(path, &peer);
    if (peer.type != output->type || !weft_shape_equal(&peer.shape, &output->shape))
        FAIL("%s: the result is not of the shape and type of %s", test_case->text.text, path);
    weft_expected reference, expected;
    assert_ok(weft_case_expect(NULL, test_case, &reference));
    assert_ok(weft_expect_peer(&test_case->call, &reference, &peer, &expected));
    weft_array values = {output->type, output->shape, reference.values};
    weft_expected held_to = {expected.values, is_exact ? NULL : expected.allowed};
    bool agrees = weft_compare(&values, &held_to, test_case->call.domain).wrong_elements == 0;
    if (!agrees)
        print_error("%s: the reference differs from %s\n", test_case->text.text, path);
    weft_expected_free(&reference);
    weft_expected_free(&expected);
    return agrees;
}

static bool line_holds(char *line) {
    char *arrow = strstr(line, " -> "), result[256], rule[16] = "";
    if (!arrow || sscanf(arrow, " -> %255s %15s", result, rule) < 1)
        FAIL("there is no result in: %s", line);
    *arrow = '\0';
    weft_case test_case;
    weft_status status = load_case(line, &test_case);
    bool holds = status == (strcmp(result, "error") == 0 ? WEFT_INVALID_ARGUMENT : WEFT_OK);
    if (!holds)
        print_error("%s: %s\n", line, status ? weft_last_error() : "it is not refused");
    else if (status == WEFT_OK)
        holds = reference_agrees(&test_case, result, strcmp(rule, "exact") == 0) &&
                passes_check(shared_context, &test_case, NULL);
    weft_case_free(&test_case);
    return holds;
}

static void assert_file_holds(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        FAIL("$WEFT_TEST_DATA/cases has no %s", path);
    int lines = 0, failures = 0;
    for (char line[1024]; fgets(line, sizeof line, file); lines++)
        failures += !line_holds(line);
    fclose(file);
    assert_true(lines > 0);
    assert_int_equal(failures, 0);
}

TEST(core) {
    assert_file_holds("core.txt");
}

TEST(corners) {
    assert_file_holds("corners.txt");
}

TEST(types) {
    assert_file_holds("types.txt");
}

TEST(compute) {
    assert_file_holds("compute.txt");
}

TEST(real_data) {
    assert_file_holds("real.txt");
}

int main(void) {
    const char *folder = getenv("WEFT_TEST_DATA");
    if (!folder || !*folder) {
        print_message("skipped: WEFT_TEST_DATA is not set\n");
        return TEST_SKIPPED;
    }
    if (chdir(folder) != 0 || chdir("cases") != 0) {
        print_error("there is no folder %s/cases; give WEFT_TEST_DATA as an absolute path\n",
                    folder);
        return EXIT_FAILURE;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(core),    cmocka_unit_test(corners),   cmocka_unit_test(types),
        cmocka_unit_test(compute), cmocka_unit_test(real_data),
    };
    return cmocka_run_group_tests(tests, open_shared_context, close_shared_context);
}
