/* Programs in memory, in the disk cache, and exported. */
#include <glob.h>
#include <string.h>
#include <unistd.h>
#include <weft/programs.h>

#include "runtime/context.h"
#include "runtime/programs/source.h"
#include "runtime/scratch.h"
#include "support/device.h"

static weft_text notes;

static void negate(weft_context *context, int64_t count) {
    weft_tensor *x = ramp(context, WEFT_SHAPE(count), WEFT_NCHW), *y;
    assert_ok(weft_neg(x, NULL, &y));
    weft_array got = read_array(y);
    for (int64_t at = 0; at < count; at++)
        assert_true(((float *)got.data)[at] == (float)-at);
    weft_array_free(&got);
    RELEASE(x, y);
}

/* Runs one op in a new context, and returns its statistics. */
static weft_statistics run_with_cache(const weft_text *folder) {
    weft_options options = test_options();
    options.cache_directory = folder->text;
    options.on_note = keep_note;
    options.user_data = &notes;
    notes = (weft_text){0};
    weft_context *context = open_context(options);
    negate(context, 3);
    weft_statistics statistics = statistics_of(context);
    weft_context_release(context);
    return statistics;
}

static void assert_compiles_and_then_loads(const weft_text *folder) {
    weft_statistics first = run_with_cache(folder), second = run_with_cache(folder);
    assert_int_equal(first.compilations, 1);
    assert_int_equal(first.cache_loads, 0);
    assert_int_equal(second.compilations, 0);
    assert_int_equal(second.cache_loads, 1);
}

TEST(a_new_shape_compiles_nothing) {
    weft_context *context = open_context(test_options());
    negate(context, 10001);
    negate(context, 20003);
    assert_int_equal(statistics_of(context).compilations, 1);
    weft_context_release(context);
}

TEST(a_second_context_loads_from_the_disk) {
    weft_text folder = scratch_create();
    assert_compiles_and_then_loads(&folder);
    assert_string_equal(notes.text, "");
    scratch_remove(&folder);
}

TEST(a_damaged_binary_is_never_run_and_is_replaced) {
    weft_text folder = scratch_create();
    glob_t found;
    run_with_cache(&folder);
    assert_int_equal(glob(scratch_path(&folder, "programs/*/*").text, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    assert_int_equal(truncate(found.gl_pathv[0], 1000), 0);
    globfree(&found);
    assert_compiles_and_then_loads(&folder);
    scratch_remove(&folder);
}

typedef struct {
    void *data;
    size_t bytes;
} exported;

/* `driver` stands in for the last letter of the driver's version, unless it is 0. */
static exported export_a_negation(char driver) {
    weft_context *context = open_context(test_options());
    exported made;
    if (driver)
        context->device.driver_version[strlen(context->device.driver_version) - 1] = driver;
    negate(context, 3);
    assert_ok(weft_programs_export(context, &made.data, &made.bytes));
    weft_context_release(context);
    return made;
}

static weft_statistics run_after_import(const char *folder, exported programs, int used,
                                        int passed_over) {
    weft_options options = test_options();
    options.cache_directory = folder;
    weft_context *context = open_context(options);
    int counts[2];
    assert_ok(weft_programs_import(context, programs.data, programs.bytes, counts, counts + 1));
    assert_int_equal(counts[0], used);
    assert_int_equal(counts[1], passed_over);
    negate(context, 3);
    weft_statistics statistics = statistics_of(context);
    weft_context_release(context);
    return statistics;
}

TEST(an_import_needs_no_cache_folder_and_fills_one_that_is_there) {
    weft_text folder = scratch_create();
    exported programs = export_a_negation(0);
    assert_int_equal(run_after_import("", programs, 1, 0).compilations, 0);
    assert_int_equal(run_after_import(folder.text, programs, 1, 0).compilations, 0);
    assert_int_equal(run_with_cache(&folder).compilations, 0);
    weft_programs_free(programs.data);
    scratch_remove(&folder);
}

TEST(the_programs_of_another_driver_are_passed_over) {
    exported foreign = export_a_negation('~'), own = export_a_negation(0);
    assert_int_equal(run_after_import("", foreign, 0, 1).compilations, 1);
    char *both = test_malloc(foreign.bytes + own.bytes);
    memcpy(both, foreign.data, foreign.bytes);
    memcpy(both + foreign.bytes, own.data, own.bytes);
    exported joined = {both, foreign.bytes + own.bytes};
    assert_int_equal(run_after_import("", joined, 1, 1).compilations, 0);
    test_free(both);
    weft_programs_free(foreign.data);
    weft_programs_free(own.data);
}

TEST(bad_arguments_are_refused) {
    weft_options options = test_options();
    weft_context *context = open_context(options), *another;
    void *data = &data;
    size_t bytes;
    assert_refused(weft_programs_export(NULL, &data, &bytes), "NULL");
    assert_null(data);
    assert_refused(weft_programs_export(context, &data, NULL), "NULL");
    assert_refused(weft_programs_import(context, NULL, 1, NULL, NULL), "NULL");
    assert_refused(weft_programs_import(context, "text", 4, NULL, NULL), "not an export");
    options.compile_threads = -1;
    assert_refused(weft_context_create(&options, &another), "compile_threads");
    weft_context_release(context);
}

/* The cache's folder lies inside a file, since permissions would not stop root. */
TEST(an_unwritable_cache_costs_a_compile_and_a_note) {
    weft_text folder = scratch_create(), unwritable = scratch_path(&folder, "file/cache");
    scratch_write(&folder, "file", "");
    assert_int_equal(run_with_cache(&unwritable).compilations, 1);
    assert_non_null(strstr(notes.text, unwritable.text));
    assert_non_null(strstr(notes.text, "WEFT_CACHE_DIR"));
    scratch_remove(&folder);
}

static uint64_t digest_with(const weft_text *folder, const char *copy_kernel) {
    scratch_write(folder, "common/copy.cl", copy_kernel);
    weft_digest digest;
    assert_ok(weft_source_digest(folder->text, &digest));
    return digest.low;
}

/* A build that strips its kernels leaves one space for spaces and comments, and takes the same
 * tunings. */
TEST(comments_do_not_change_the_digest_of_the_kernels) {
    weft_text folder = scratch_create();
    uint64_t stripped = digest_with(&folder, "int a; \nint b; ");
    assert_int_equal(digest_with(&folder, "int a;/* one\n * two **/\nint   b; /**/"), stripped);
    assert_int_not_equal(digest_with(&folder, "int a;/* one */\nint c; /**/"), stripped);
    scratch_remove(&folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_shape_compiles_nothing),
        cmocka_unit_test(a_second_context_loads_from_the_disk),
        cmocka_unit_test(a_damaged_binary_is_never_run_and_is_replaced),
        cmocka_unit_test(an_import_needs_no_cache_folder_and_fills_one_that_is_there),
        cmocka_unit_test(the_programs_of_another_driver_are_passed_over),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(an_unwritable_cache_costs_a_compile_and_a_note),
        cmocka_unit_test(comments_do_not_change_the_digest_of_the_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
