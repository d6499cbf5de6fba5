/* Tunings after an upgrade, which an edit of a kernel stands for: the note that they are stale, and
 * the sweep that tries them first. */
#include <sqlite3.h>
#include <string.h>

#include "cli/broken_kernel.h"
#include "cli/scratch.h"
#include "cli/tiny_model.h"

#define WEFT "WEFT_PROFILE=cpu WEFT_KERNEL_DIR=. WEFT_TUNING_DB=t.sqlite '" WEFT_COMMAND "' "
#define RUN WEFT "run neg 2x256 --check"
/* This budget is spent before the first trial. */
#define SHORT_SWEEP WEFT "tune --budget 0.000001 "
#define NEG "neg 2x256 to=nchw"

/* In the elementwise kernel, the default of 64 work-items per group is slow, and 16 is wrong. */
static void write_kernel(void) {
    write_map_kernel("#if GROUP_SIZE == 64\n"
                     "#define store_one(...) { for (volatile int i = 0; i < 30000; i++); "
                     "store_one(__VA_ARGS__); }\n"
                     "#elif GROUP_SIZE == 16\n#define store_one(...)\n#endif");
}

static int add_row(void *text, int count, char **values, char **names) {
    (void)names;
    for (int column = 0; column < count; column++)
        weft_text_add(text, "%s;", values[column]);
    return 0;
}

/* Runs SQL on the tuning file, and returns each value that it selects with a semicolon after it. */
static weft_text execute(const char *sql) {
    sqlite3 *database;
    weft_text values = {0};
    assert_int_equal(sqlite3_open("t.sqlite", &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, add_row, &values, NULL), SQLITE_OK);
    sqlite3_close(database);
    return values;
}

/* Adds a decision whose setup differs from the present one, which has id 1, in one column. */
static void add_stale(const char *column, const char *name, const char *choice) {
    run_shell(0, WEFT "tune --export -");
    weft_text sql = {0};
    weft_text_add(&sql,
                  "CREATE TEMP TABLE other AS SELECT * FROM setups WHERE id = 1;"
                  "UPDATE other SET id = (SELECT max(id) + 1 FROM setups);"
                  "UPDATE other SET %s = 'other ' || id;"
                  "INSERT INTO setups SELECT * FROM other;"
                  "INSERT INTO decisions SELECT id, '%s', '%s', 1, 2, 3 FROM other",
                  column, name, choice);
    execute(sql.text);
}

static int count_notes(const char *line) {
    printed result = run_shell(0, line);
    int count = 0;
    for (const char *at = result.errors.text; (at = strstr(at, "unused, since")); at++)
        count++;
    return count;
}

static weft_text choices_tried(void) {
    return execute("SELECT choice FROM trials WHERE setup = 1 ORDER BY rowid");
}

TEST(the_shortest_sweep_recovers_a_tuning_and_ends_the_note) {
    write_kernel();
    run_shell(0, WEFT "tune neg 2x256 --variant general --param group=32");
    assert_int_equal(count_notes(RUN), 0);
    run_shell(0, "echo '/* upgraded */' >>elementwise/general.cl");
    assert_has(run_shell(0, RUN).errors.text,
               "1 tuning in t.sqlite goes unused, since Weft's kernels have changed; run `weft "
               "tune` again, which tries it first");
    json_decref(first_object(WEFT "check neg 2x256 --json"));

    printed sweep = run_shell(0, SHORT_SWEEP "neg 2x256");
    assert_has(sweep.output.text, "->  general group=32");
    assert_null(strstr(sweep.errors.text, "unused"));
    assert_int_equal(count_notes(RUN), 0);
    assert_string_equal(execute("SELECT setup, choice FROM decisions ORDER BY setup").text,
                        "1;general group=32;2;general group=32;");
    assert_string_equal(execute("PRAGMA user_version").text, "1;");
}

TEST(the_note_counts_the_cases_that_lose_something_and_says_why) {
    write_kernel();
    add_stale("device", "neg 1 to=nchw", "tile");
    add_stale("profile", "neg 2 to=nchw", "tile");
    add_stale("kernels", "neg 3 to=nchw", "default");
    add_stale("kernels", "a graph", "features=nhwc untuned");
    add_stale("driver", "neg 4 to=nchw", "tile");
    assert_int_equal(count_notes(RUN), 0);
    add_stale("driver", NEG, "tile");
    add_stale("driver", NEG, "general group=32");
    assert_int_equal(count_notes(RUN), 1);
    assert_has(run_shell(0, RUN).errors.text,
               "2 tunings in t.sqlite go unused, since the driver has changed");

    /* Only a run that misses a stale one hears of the rest. */
    assert_has(run_shell(0, SHORT_SWEEP "neg 2x256").output.text, "->  general group=32");
    assert_int_equal(count_notes(RUN), 0);
    assert_has(run_shell(0, WEFT "run neg 4").errors.text, "1 tuning in t.sqlite goes unused");
}

TEST(a_later_default_does_not_hide_an_older_winner) {
    write_kernel();
    add_stale("kernels", NEG, "general group=32");
    add_stale("kernels", NEG, "default");
    assert_int_equal(count_notes(RUN), 0);
    assert_has(run_shell(0, SHORT_SWEEP "neg 2x256").output.text, "->  general group=32");
}

TEST(a_stale_winner_is_checked_like_any_candidate) {
    write_kernel();
    add_stale("kernels", NEG, "general group=16");
    printed sweep = run_shell(0, SHORT_SWEEP "neg 2x256");
    assert_has(sweep.errors.text, "'general group=16' is left out as wrong");
    assert_has(sweep.output.text, "->  default");
}

TEST(a_stale_winner_that_is_no_longer_offered_or_was_not_asked_for_is_passed_over) {
    static const char *const choices[] = {"retired", "general group=32 retired=1",
                                          "general group=33"};
    write_kernel();
    for (size_t index = 0; index < sizeof choices / sizeof *choices; index++) {
        add_stale("kernels", NEG, choices[index]);
        assert_null(strstr(run_shell(0, SHORT_SWEEP "neg 2x256").errors.text, "left out"));
    }
    add_stale("kernels", NEG, "general group=32");
    run_shell(0, SHORT_SWEEP "neg 2x256 --variant tile");
    assert_string_equal(choices_tried().text, "general;");
    run_shell(0, SHORT_SWEEP "neg 2x256");
    assert_string_equal(choices_tried().text, "general;general group=32;");
}

TEST(every_step_of_a_model_tries_its_stale_winner_before_any_tries_more) {
    write_kernel();
    write_model("m.onnx", "input a f32 2 256; input b f32 3 128; Neg x a; Neg y b;"
                          "output x f32 2 256; output y f32 3 128");
    add_stale("kernels", NEG, "general group=32");
    add_stale("kernels", "neg 3x128 to=nchw", "general group=32");
    run_shell(0, WEFT "tune m.onnx --variant general --param group=16,32");
    assert_string_equal(choices_tried().text, "general;general group=32;general;general group=32;"
                                              "general group=16;general group=16;");
}

TEST(the_shortest_sweep_tries_a_models_stale_layout_and_no_other) {
    write_kernel();
    write_model("m.onnx", "input x f32 1 4 4 4; input w f32 4 4 1 1; Conv h x w; Conv y h w;"
                          "output y f32 1 4 4 4");
    run_shell(0, SHORT_SWEEP "m.onnx");
    assert_string_equal(choices_tried().text, "features=nhwc;");
    weft_text name = execute("SELECT name FROM decisions");
    name.text[name.length - 1] = '\0';
    add_stale("kernels", name.text, "features=nchw");
    run_shell(0, SHORT_SWEEP "m.onnx");
    assert_string_equal(execute("SELECT choice, outcome FROM trials ORDER BY rowid").text,
                        "features=nhwc;timed;features=nchw;timed;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_shortest_sweep_recovers_a_tuning_and_ends_the_note),
        scratch_test(the_note_counts_the_cases_that_lose_something_and_says_why),
        scratch_test(a_later_default_does_not_hide_an_older_winner),
        scratch_test(a_stale_winner_is_checked_like_any_candidate),
        scratch_test(a_stale_winner_that_is_no_longer_offered_or_was_not_asked_for_is_passed_over),
        scratch_test(every_step_of_a_model_tries_its_stale_winner_before_any_tries_more),
        scratch_test(the_shortest_sweep_tries_a_models_stale_layout_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
