#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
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
    assert_int_equal(symlink("missing", "dangling"), 0);
    assert_true(weft_outputs_collide("dangling", "./missing"));
    assert_ok(weft_outputs_write(&(weft_output){"dangling", weft_raw_write, &word}, 1));
    assert_string_equal(read_text("missing").text, "new");
}

static int coming_signal;

static weft_status write_until_signal(FILE *file, const weft_array *array) {
    WEFT_TRY(weft_raw_write(file, array));
    fflush(file);
    raise(coming_signal);
    return WEFT_OK;
}

/* A child writes `count` files, and gets the signal within the last, which is old.bin. */
static void interrupt_write(int number, int count) {
    static weft_output outputs[200];
    for (int index = 0; index < count - 1; index++) {
        outputs[index] = (weft_output){.write = weft_raw_write, .array = &word};
        snprintf(outputs[index].path, sizeof outputs[index].path, "%d.bin", index);
    }
    outputs[count - 1] = (weft_output){"old.bin", write_until_signal, &word};
    coming_signal = number;
    pid_t child = fork();
    if (child == 0) {
        signal(number, SIG_DFL);
        _exit((int)weft_outputs_write(outputs, count));
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == number);
    assert_string_equal(read_text("old.bin").text, "old");
}

TEST(a_signal_within_a_write_leaves_nothing) {
    write_text("old.bin", "old");
    /* So many drafts are not all kept open, and some have names. */
    interrupt_write(SIGINT, 200);
    interrupt_write(SIGTERM, 200);
    interrupt_write(SIGHUP, 2);
    interrupt_write(SIGKILL, 2);
    assert_int_equal(count_files(), 1);
}

TEST(a_signal_that_was_ignored_stays_ignored) {
    void (*earlier)(int) = signal(coming_signal = SIGHUP, SIG_IGN);
    assert_ok(weft_outputs_write(&(weft_output){"file", write_until_signal, &word}, 1));
    signal(SIGHUP, earlier);
    assert_string_equal(read_text("file").text, "new");
}

TEST(a_replaced_file_keeps_its_permissions) {
    write_text("file", "old");
    struct stat file;
    assert_int_equal(chmod("file", 0640), 0);
    assert_ok(weft_outputs_write(&(weft_output){"file", weft_raw_write, &word}, 1));
    assert_true(stat("file", &file) == 0 && (file.st_mode & 0777) == 0640);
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
        scratch_test(a_signal_within_a_write_leaves_nothing),
        scratch_test(a_signal_that_was_ignored_stays_ignored),
        scratch_test(a_replaced_file_keeps_its_permissions),
        scratch_test(a_path_that_cannot_be_written_is_known_beforehand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
