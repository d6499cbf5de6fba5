/* The files of the program cache. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "runtime/scratch.h"
#include "runtime/stores/disk_cache.h"
#include "support/testing.h"

enum { DAY = 24 * 60 * 60 };

static weft_text folder;

static int make_folder(void **state) {
    (void)state;
    folder = scratch_create();
    return 0;
}

static int remove_folder(void **state) {
    (void)state;
    scratch_remove(&folder);
    return 0;
}

/* The keys here are small numbers, so all their files lie in one folder. */
static weft_text name_of(uint64_t key, const char *ending) {
    weft_text name = {0};
    weft_text_add(&name, "programs/0/%032" PRIx64 "%s", key, ending);
    return name;
}

static void save(uint64_t key, const char *text) {
    assert_true(weft_disk_cache_save(folder.text, (weft_digest){key}, text, strlen(text) + 1));
}

static bool holds(uint64_t key, const char *text) {
    size_t bytes;
    char *content = weft_disk_cache_load(folder.text, (weft_digest){key}, &bytes);
    if (!content)
        return false;
    assert_int_equal(bytes, strlen(text) + 1);
    assert_string_equal(content, text);
    free(content);
    return true;
}

static bool exists(const char *name) {
    return access(scratch_path(&folder, name).text, F_OK) == 0;
}

static void set_age(const char *name, int seconds) {
    const struct timespec then = {time(NULL) - seconds}, times[] = {then, then};
    assert_int_equal(utimensat(AT_FDCWD, scratch_path(&folder, name).text, times, 0), 0);
}

TEST(a_save_replaces_the_file_of_its_key_alone) {
    assert_false(holds(1, ""));
    save(1, "one");
    save(2, "two");
    save(1, "another");
    assert_true(holds(1, "another") && holds(2, "two"));
}

TEST(a_file_that_is_cut_short_changed_or_misnamed_counts_as_missing) {
    weft_text path = scratch_path(&folder, name_of(1, "").text);
    const int bytes = (int)(sizeof "one" + sizeof(weft_digest));
    for (int place = 0; place < bytes; place++) {
        save(1, "one");
        assert_int_equal(truncate(path.text, place), 0);
        assert_false(holds(1, "one"));
        save(1, "one");
        int file = open(path.text, O_RDWR);
        char byte = 0;
        assert_int_equal(pread(file, &byte, 1, place), 1);
        byte ^= 1;
        assert_int_equal(pwrite(file, &byte, 1, place), 1);
        close(file);
        assert_false(holds(1, "one"));
    }
    save(1, "one");
    assert_int_equal(rename(path.text, scratch_path(&folder, name_of(2, "").text).text), 0);
    assert_false(holds(2, "one"));
}

TEST(a_folder_with_too_many_files_loses_its_oldest) {
    for (int key = 0; key < WEFT_CACHE_FOLDER_FILES; key++)
        save(key, "binary");
    set_age(name_of(7, "").text, DAY);
    save(WEFT_CACHE_FOLDER_FILES, "binary");
    for (int key = 0; key <= WEFT_CACHE_FOLDER_FILES; key++)
        assert_int_equal(holds(key, "binary"), key != 7);
}

TEST(a_folder_with_too_many_bytes_loses_its_oldest_until_the_rest_fit) {
    for (int key = 1; key <= 3; key++)
        save(key, "binary");
    for (int key = 1; key <= 3; key++) {
        weft_text name = name_of(key, "");
        assert_int_equal(
            truncate(scratch_path(&folder, name.text).text, WEFT_CACHE_FOLDER_BYTES / 2), 0);
        set_age(name.text, key * DAY);
    }
    save(4, "binary");
    assert_true(holds(4, "binary") && exists(name_of(1, "").text));
    assert_false(exists(name_of(2, "").text) || exists(name_of(3, "").text));
}

TEST(what_killed_processes_and_older_versions_left_goes_once_it_is_old) {
    weft_text draft = name_of(1, ".0");
    const char *const names[] = {draft.text, "programs.sqlite", "programs/0/notes.txt"};
    for (int index = 0; index < 3; index++)
        scratch_write(&folder, names[index], "left");
    save(1, "one");
    assert_true(holds(1, "one") && exists(names[0]) && exists(names[1]));
    for (int index = 0; index < 3; index++)
        set_age(names[index], 40 * DAY);
    save(2, "two");
    assert_false(exists(names[0]) || exists(names[1]));
    assert_true(exists(names[2]));
}

#define folder_test(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        folder_test(a_save_replaces_the_file_of_its_key_alone),
        folder_test(a_file_that_is_cut_short_changed_or_misnamed_counts_as_missing),
        folder_test(a_folder_with_too_many_files_loses_its_oldest),
        folder_test(a_folder_with_too_many_bytes_loses_its_oldest_until_the_rest_fit),
        folder_test(what_killed_processes_and_older_versions_left_goes_once_it_is_old),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
