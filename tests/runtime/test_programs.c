/* Programs in memory and in the disk cache. */
#include <stdio.h>
#include <string.h>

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

TEST(a_file_that_is_no_cache_is_replaced) {
    weft_text folder = scratch_create();
    scratch_write(&folder, "programs.sqlite", "These words are not the header of a database.");
    assert_compiles_and_then_loads(&folder);
    scratch_remove(&folder);
}

/* The last page of the file holds a part of the one binary. */
static void damage_last_page(const weft_text *folder) {
    enum { PAGE_BYTES = 4096 };
    FILE *file = fopen(scratch_path(folder, "programs.sqlite").text, "r+b");
    if (!file)
        FAIL("there is no cache in %s", folder->text);
    assert_int_equal(fseek(file, 4 - PAGE_BYTES, SEEK_END), 0);
    for (int byte = 4; byte < PAGE_BYTES; byte++)
        fputc(0x55, file);
    assert_int_equal(fclose(file), 0);
}

TEST(a_damaged_binary_is_never_run) {
    weft_text folder = scratch_create();
    run_with_cache(&folder);
    damage_last_page(&folder);
    assert_compiles_and_then_loads(&folder);
    scratch_remove(&folder);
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
    return weft_source_digest(folder->text).low;
}

/* A build that strips its kernels leaves a space for each comment, and takes the same tunings. */
TEST(comments_do_not_change_the_digest_of_the_kernels) {
    weft_text folder = scratch_create();
    uint64_t stripped = digest_with(&folder, "int a; \nint b;  ");
    assert_int_equal(digest_with(&folder, "int a;/* one\n * two **/\nint b; /**/"), stripped);
    assert_int_not_equal(digest_with(&folder, "int a;/* one */\nint c; /**/"), stripped);
    scratch_remove(&folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_shape_compiles_nothing),
        cmocka_unit_test(a_second_context_loads_from_the_disk),
        cmocka_unit_test(a_file_that_is_no_cache_is_replaced),
        cmocka_unit_test(a_damaged_binary_is_never_run),
        cmocka_unit_test(an_unwritable_cache_costs_a_compile_and_a_note),
        cmocka_unit_test(comments_do_not_change_the_digest_of_the_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
