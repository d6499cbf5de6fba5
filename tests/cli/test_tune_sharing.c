/* Sweeps that are killed, and sweeps that share a tuning file. They turn only the knob `shares`,
 * which changes the work sizes and needs no new program. */
#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "cli/scratch.h"

#define SWEEP                                                                                      \
    "WEFT_TUNING_DB=t.sqlite exec '" WEFT_COMMAND "' tune --profile cpu --cases cases.txt "        \
    "--variant tile --param shares=1,2,4,8,32"

enum { CASES = 6, KILLS = 5, PATIENCE_MS = 300000 };

static void write_cases(void) {
    weft_text cases = {0};
    for (int index = 0; index < CASES; index++)
        weft_text_add(&cases, "neg %d\n", (index + 8) << 16);
    write_text("cases.txt", cases.text);
}

static pid_t start_sweep(const char *line) {
    pid_t sweep = fork();
    if (sweep == 0) {
        execl("/bin/sh", "sh", "-c", line, (char *)NULL);
        _exit(127);
    }
    assert_true(sweep > 0);
    return sweep;
}

static void assert_ends_well(pid_t sweep) {
    int status;
    assert_int_equal(waitpid(sweep, &status, 0), sweep);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), 0);
}

/* Returns the query's one value, or nothing while there is no file or it has no tables yet. */
static weft_text ask(const char *sql) {
    sqlite3 *database = NULL;
    sqlite3_stmt *query = NULL;
    weft_text answer = {0};
    if (!sqlite3_open_v2("t.sqlite", &database, SQLITE_OPEN_READWRITE, NULL) &&
        !sqlite3_busy_timeout(database, PATIENCE_MS) &&
        !sqlite3_prepare_v2(database, sql, -1, &query, NULL) && sqlite3_step(query) == SQLITE_ROW &&
        sqlite3_column_text(query, 0))
        weft_text_add(&answer, "%s", (const char *)sqlite3_column_text(query, 0));
    sqlite3_finalize(query);
    sqlite3_close(database);
    return answer;
}

static int count(const char *rows) {
    weft_text sql = {0};
    weft_text_add(&sql, "SELECT count(*) FROM %s", rows);
    return (int)strtol(ask(sql.text).text, NULL, 10);
}

#define TIMED "trials WHERE outcome = 'timed'"

/* Lists the timed trials with their times. A trial that was run again would have another time. */
static weft_text finished_trials(void) {
    return ask("SELECT group_concat(printf('[%d %.9g]', rowid, ms), ' ') FROM " TIMED);
}

static void assert_kept(weft_text earlier) {
    weft_text now = finished_trials();
    for (char *trial = earlier.text, *end; (end = strchr(trial, ']')); trial = end + 2) {
        bool is_last = end[1] == '\0';
        end[1] = '\0';
        assert_has(now.text, trial);
        if (is_last)
            break;
    }
}

/* Waits until one more trial is timed. Returns false if the sweep has ended first. */
static bool wait_for_a_trial(pid_t sweep) {
    for (int before = count(TIMED); count(TIMED) == before; usleep(2000))
        if (waitpid(sweep, NULL, WNOHANG) != 0)
            return false;
    return true;
}

TEST(a_sweep_that_is_killed_at_random_moments_keeps_every_finished_trial) {
    write_cases();
    weft_random random = {0};
    weft_text kept = {0};
    int kills = 0;
    for (; kills < KILLS; kills++) {
        pid_t sweep = start_sweep(SWEEP " >/dev/null 2>&1");
        if (!wait_for_a_trial(sweep))
            break;
        usleep((useconds_t)weft_random_between(&random, 0, 40000));
        kill(sweep, SIGKILL);
        waitpid(sweep, NULL, 0);
        assert_string_equal(ask("PRAGMA integrity_check").text, "ok");
        assert_kept(kept);
        kept = finished_trials();
    }
    assert_true(kills >= 2);
    /* The first sweep skips the candidates that a kill fell on, and the second tries them again. */
    run_shell(0, SWEEP);
    run_shell(0, SWEEP);
    assert_kept(kept);
    assert_int_equal(count("trials WHERE outcome != 'timed' AND strikes < 2"), 0);
    assert_true(count("trials") >= 4 * CASES);
    assert_int_equal(count("decisions"), CASES);
}

TEST(an_interrupt_ends_a_sweep_between_two_trials) {
    write_cases();
    pid_t sweep = start_sweep(SWEEP " >table.txt");
    assert_true(wait_for_a_trial(sweep));
    kill(sweep, SIGINT);
    assert_ends_well(sweep);
    assert_has(read_text("table.txt").text, "not reached");
    assert_int_equal(count("trials"), count(TIMED));
}

static int sum_of(const char *path, const char *key) {
    FILE *file = fopen(path, "r");
    if (!file)
        FAIL("there is no %s", path);
    int sum = 0;
    for (json_t *line; (line = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(line))
        sum += (int)number_at(line, key);
    fclose(file);
    return sum;
}

/* Only the default is timed by both tuners, since each needs it to compare with. */
TEST(two_tuners_share_a_file_and_its_work) {
    write_cases();
    pid_t first = start_sweep(SWEEP " --json >1.json"),
          second = start_sweep(SWEEP " --json >2.json");
    assert_ends_well(first);
    assert_ends_well(second);
    assert_int_equal(count("trials WHERE outcome != 'timed' OR strikes > 0"), 0);
    assert_true(count("trials") >= 4 * CASES);
    assert_int_equal(count("decisions"), CASES);
    assert_in_range(sum_of("1.json", "new") + sum_of("2.json", "new"), count("trials"),
                    count("trials") + CASES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_sweep_that_is_killed_at_random_moments_keeps_every_finished_trial),
        scratch_test(an_interrupt_ends_a_sweep_between_two_trials),
        scratch_test(two_tuners_share_a_file_and_its_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
