#include <unistd.h>

#include "cli/files/outputs.h"
#include "cli/scratch.h"

static char letters[] = "new";
static const weft_array word = {WEFT_U8, {1, {3}}, letters};

TEST(one_failure_leaves_every_file_as_it_was) {
    write_text("old.bin", "old");
    const weft_output outputs[] = {{"old.bin", weft_raw_write, &word},
                                   {"fresh.bin", weft_raw_write, &word},
                                   {"not-a-picture.png", weft_png_write, &word}};
    assert_refused(weft_outputs_write(outputs, 3), "not-a-picture.png");
    assert_int_equal(count_files(), 1);
    assert_string_equal(read_text("old.bin").text, "old");
    assert_ok(weft_outputs_write(outputs, 2));
    assert_int_equal(count_files(), 2);
    assert_string_equal(read_text("old.bin").text, "new");
}

TEST(a_link_stays_a_link) {
    write_text("file", "old");
    assert_int_equal(symlink("file", "link"), 0);
    assert_ok(weft_outputs_write(&(weft_output){"link", weft_raw_write, &word}, 1));
    assert_string_equal(read_text("file").text, "new");
}

TEST(a_path_that_cannot_be_written_is_known_beforehand) {
    assert_ok(weft_output_check("fresh.npy"));
    assert_refused(weft_output_check("missing/fresh.npy"), "folder missing");
    assert_refused(weft_output_check("."), "name of a file");
    assert_int_equal(count_files(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(one_failure_leaves_every_file_as_it_was),
        scratch_test(a_link_stays_a_link),
        scratch_test(a_path_that_cannot_be_written_is_known_beforehand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
