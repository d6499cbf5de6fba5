/* The tuning file: claims on candidates, setups, and the files that are refused. No device is
 * needed. */
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/scratch.h"
#include "runtime/stores/store.h"
#include "support/testing.h"

static const weft_setup usual = {{"device", "driver", "profile", "kernels"}};
static weft_text folder, path;

static int make_folder(void **state __attribute__((unused))) {
    folder = scratch_create();
    path = scratch_path(&folder, "tunings.sqlite");
    return 0;
}

static int remove_folder(void **state __attribute__((unused))) {
    scratch_remove(&folder);
    return 0;
}

static weft_store *open_store(void) {
    weft_store *store;
    assert_ok(weft_store_open(path.text, &usual, &store));
    return store;
}

/* Starts another process, which claims the candidate and then hangs. */
static pid_t start_tuner(void) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t tuner = fork();
    bool is_claimed = false;
    if (tuner == 0) {
        weft_store *store;
        if (weft_store_open(path.text, &usual, &store) == WEFT_OK)
            weft_store_claim(store, "relu 8", "tile", &is_claimed);
        if (write(ends[1], &is_claimed, 1) == 1)
            sleep(60);
        _exit(0);
    }
    assert_int_equal(read(ends[0], &is_claimed, 1), 1);
    assert_true(is_claimed);
    close(ends[0]);
    close(ends[1]);
    return tuner;
}

static void kill_tuner(pid_t tuner) {
    kill(tuner, SIGKILL);
    assert_int_equal(waitpid(tuner, NULL, 0), tuner);
}

static weft_status keep_outcome(void *outcome, const weft_trial *trial) {
    *(weft_trial_outcome *)outcome = trial->outcome;
    return WEFT_OK;
}

/* Returns the candidate's outcome as a sweep sees it. If that sweep `concludes`, it pardons an
 * interrupted trial. */
static weft_trial_outcome look(bool concludes) {
    weft_store *store = open_store();
    weft_trial_outcome outcome = WEFT_UNTRIED;
    assert_ok(weft_store_read_trials(store, "relu 8", keep_outcome, &outcome));
    if (concludes)
        assert_ok(weft_store_retry_interrupted(store, "relu 8"));
    weft_store_close(store);
    return outcome;
}

TEST(the_mark_of_a_living_tuner_is_no_crash_and_keeps_others_off) {
    pid_t tuner = start_tuner();
    weft_trial_outcome outcome = look(true);
    weft_store *store = open_store();
    bool is_claimed;
    weft_status status = weft_store_claim(store, "relu 8", "tile", &is_claimed);
    weft_store_close(store);
    kill_tuner(tuner);
    assert_ok(status);
    assert_int_equal(outcome, WEFT_RUNNING);
    assert_false(is_claimed);
}

TEST(one_death_skips_a_candidate_for_a_sweep_and_two_for_good) {
    kill_tuner(start_tuner());
    assert_int_equal(look(false), WEFT_INTERRUPTED);
    assert_int_equal(look(true), WEFT_INTERRUPTED);
    assert_int_equal(look(true), WEFT_UNTRIED);
    kill_tuner(start_tuner());
    assert_int_equal(look(true), WEFT_CRASHED);
    assert_int_equal(look(true), WEFT_CRASHED);
}

TEST(a_failure_is_tried_again_and_a_wrong_result_is_not) {
    weft_store *store = open_store();
    bool is_claimed;
    weft_trial trial = {"relu 8", "tile", WEFT_FAILED, .reason = "out of memory"};
    assert_ok(weft_store_write_trial(store, &trial));
    assert_int_equal(look(true), WEFT_UNTRIED);
    assert_ok(weft_store_claim(store, trial.name, trial.choice, &is_claimed));
    assert_true(is_claimed);
    trial.outcome = WEFT_WRONG;
    assert_ok(weft_store_write_trial(store, &trial));
    assert_int_equal(look(true), WEFT_WRONG);
    assert_ok(weft_store_claim(store, trial.name, trial.choice, &is_claimed));
    assert_false(is_claimed);
    weft_store_close(store);
}

static weft_status list_choice(void *list, const weft_stored_choice *stored) {
    weft_text_add(list, "%s: %s%s%s;", stored->name, stored->choice,
                  stored->has_other_driver ? " (driver)" : "",
                  stored->has_other_kernels ? " (kernels)" : "");
    return WEFT_OK;
}

static void decide(void) {
    weft_store *store = open_store();
    assert_ok(weft_store_write_decision(store, &(weft_decision){"relu 8", "tile", 1, 2, 3}));
    weft_store_close(store);
}

TEST(a_decision_is_stale_for_another_driver_or_kernels_and_unseen_by_other_devices) {
    decide();
    const char *const expected[] = {[WEFT_SETUP_DEVICE] = "",
                                    [WEFT_SETUP_DRIVER] = "relu 8: tile (driver);",
                                    [WEFT_SETUP_PROFILE] = "",
                                    [WEFT_SETUP_KERNELS] = "relu 8: tile (kernels);"};
    for (int part = 0; part < WEFT_SETUP_PARTS; part++) {
        weft_setup other = usual;
        weft_text list = {0};
        other.parts[part][0] = 'X';
        assert_ok(weft_store_read_choices(path.text, &other, list_choice, &list));
        assert_string_equal(list.text, expected[part]);
    }
    weft_text list = {0};
    assert_ok(weft_store_read_choices(path.text, &usual, list_choice, &list));
    assert_string_equal(list.text, "relu 8: tile;");
}

static weft_digest digest_of_file(void) {
    static char bytes[1 << 16];
    FILE *file = fopen(path.text, "rb");
    if (!file)
        FAIL("the file is gone");
    size_t count = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    assert_in_range(count, 1, sizeof bytes - 1);
    return weft_digest_of(bytes, count);
}

static void assert_left_alone(weft_status status, const char *phrase) {
    weft_digest before = digest_of_file();
    weft_store *store;
    assert_fails(weft_store_open(path.text, &usual, &store), status, path.text, phrase);
    assert_fails(weft_store_read_choices(path.text, &usual, list_choice, &(weft_text){0}), status,
                 path.text, phrase);
    assert_int_equal(digest_of_file().low, before.low);
}

static void execute(const char *sql) {
    sqlite3 *database;
    assert_int_equal(sqlite3_open(path.text, &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

TEST(a_newer_file_is_left_alone) {
    decide();
    execute("PRAGMA user_version = 2");
    assert_left_alone(WEFT_UNSUPPORTED, "format 2");
}

TEST(a_file_that_is_cut_short_or_is_something_else_is_left_alone) {
    decide();
    assert_int_equal(truncate(path.text, 6000), 0);
    assert_left_alone(WEFT_INVALID_ARGUMENT, "damaged");
    scratch_write(&folder, "tunings.sqlite", "milk, eggs and flour");
    assert_left_alone(WEFT_INVALID_ARGUMENT, "damaged");
    scratch_write(&folder, "tunings.sqlite", "\n");
    assert_left_alone(WEFT_INVALID_ARGUMENT, "damaged");
    remove(path.text);
    execute("CREATE TABLE recipes (name)");
    assert_left_alone(WEFT_INVALID_ARGUMENT, "Weft did not make it");
}

TEST(an_empty_file_is_a_new_one) {
    scratch_write(&folder, "tunings.sqlite", "");
    assert_ok(weft_store_read_choices(path.text, &usual, list_choice, &(weft_text){0}));
    decide();
}

#define store_test(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(the_mark_of_a_living_tuner_is_no_crash_and_keeps_others_off),
        store_test(one_death_skips_a_candidate_for_a_sweep_and_two_for_good),
        store_test(a_failure_is_tried_again_and_a_wrong_result_is_not),
        store_test(a_decision_is_stale_for_another_driver_or_kernels_and_unseen_by_other_devices),
        store_test(a_newer_file_is_left_alone),
        store_test(a_file_that_is_cut_short_or_is_something_else_is_left_alone),
        store_test(an_empty_file_is_a_new_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
