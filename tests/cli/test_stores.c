/* The program cache and a user's files, among other processes and on a disk that fails. */
#include <string.h>

#include "cli/scratch.h"
#include "cli/tiny_model.h"

#define WEFT "'" WEFT_COMMAND "'"
#define NEGATE WEFT " run neg x.npy"
#define RUN_MODEL WEFT " run m.onnx x.npy"

static void write_input(void) {
    write_array("x.npy", weft_npy_write, WEFT_F32, WEFT_SHAPE(3), "1 2 3");
}

TEST(eight_processes_share_a_cold_cache_while_some_are_killed) {
    write_input();
    for (int round = 0; round < 3; round++) {
        weft_text line = {0};
        weft_text_add(&line,
                      "export WEFT_CACHE_DIR=$PWD/cache; for n in 1 2 3 4; do"
                      " timeout -s KILL 0.%d$n " NEGATE " -o /dev/null &"
                      " " NEGATE " -o y$n.npy 2>notes$n & done; wait; cat notes? >&2",
                      2 * round + 1);
        assert_null(strstr(run_shell(0, line.text).errors.text, "can't be kept"));
        for (int process = 1; process <= 4; process++) {
            weft_text path = {0};
            weft_text_add(&path, "y%d.npy", process);
            assert_file(path.text, WEFT_F32, "3", "-1 -2 -3", "");
        }
        run_shell(0, "WEFT_CACHE_DIR=$PWD/cache " NEGATE " --check && rm -r cache y?.npy");
    }
}

/* The model has three programs. One process is killed as soon as the first is in the cache, when
 * its other threads are still building, and another runs beside it. */
TEST(a_process_that_is_killed_amid_a_parallel_build_leaves_a_sound_cache) {
    write_model("m.onnx", "input x f32 3; Neg n x; Softmax s x; Abs a x; output n f32 3;"
                          "output s f32 3; output a f32 3");
    write_input();
    printed result = run_shell(
        0, "export WEFT_CACHE_DIR=$PWD/cache WEFT_COMPILE_THREADS=3; " RUN_MODEL
           " >/dev/null & one=$!;"
           " " RUN_MODEL " -o beside/ & while kill -0 $one && ! ls cache/programs/*/*; do :; done"
           " >/dev/null 2>&1; kill -9 $one; wait; " RUN_MODEL " --check -o after/ &&"
           " diff -r beside after && " WEFT " compile m.onnx");
    assert_null(strstr(result.errors.text, "can't be kept"));
    assert_has(result.output.text, "0 compiled and 3 loaded");
    assert_file("after/n.npy", WEFT_F32, "3", "-1 -2 -3", "");
}

TEST(a_full_disk_loses_nothing_and_leaves_no_partial_file) {
    write_text("old.npy", "old");
    /* A limit on a file's size fails a write as a full disk does. The driver's files stay under it.
     */
    printed result = run_shell(3, "trap '' XFSZ; ulimit -f 16384; " WEFT
                                  " run neg 8000000:value=1 --variant general -o old.npy");
    assert_has(result.errors.text, "old.npy");
    assert_string_equal(read_text("old.npy").text, "old");
    assert_int_equal(count_files(), 1);
}

TEST(a_home_that_cannot_be_written_costs_only_a_note) {
    write_input();
    /* The home lies under a file, since permissions don't stop root. CTest gives PoCL's own cache
     * another folder. */
    printed result =
        run_shell(0, "unset WEFT_CACHE_DIR WEFT_TUNING_DB XDG_CACHE_HOME XDG_DATA_HOME;"
                     "HOME=$PWD/x.npy/home " NEGATE " -o y.npy");
    assert_has(result.errors.text, "WEFT_CACHE_DIR");
    assert_file("y.npy", WEFT_F32, "3", "-1 -2 -3", "");
    assert_int_equal(count_files(), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(eight_processes_share_a_cold_cache_while_some_are_killed),
        scratch_test(a_process_that_is_killed_amid_a_parallel_build_leaves_a_sound_cache),
        scratch_test(a_full_disk_loses_nothing_and_leaves_no_partial_file),
        scratch_test(a_home_that_cannot_be_written_costs_only_a_note),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
