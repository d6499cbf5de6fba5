#include <math.h>
#include <string.h>

#include "cli/scratch.h"

/* `elements` is a string literal of their bytes. */
#define write_npy(version, descr, fortran, shape, elements)                                        \
    write_parts(version,                                                                           \
                "{'descr': " descr ", 'fortran_order': " fortran ", 'shape': " shape ", }\n",      \
                elements, sizeof(elements) - 1)

static void write_parts(int version, const char *dict, const char *elements, size_t bytes) {
    char file[256] = {'\x93', 'N', 'U', 'M', 'P', 'Y', (char)version, 0, (char)strlen(dict)};
    char *end = stpcpy(file + (version == 1 ? 10 : 12), dict);
    memcpy(end, elements, bytes);
    write_bytes("a.npy", file, (size_t)(end - file) + bytes);
}

TEST(every_version_is_read) {
    for (int version = 1; version <= 3; version++) {
        write_npy(version, "'<f4'", "False", "(2,)", "\0\0\x80\x3f\0\0\0\xc0");
        assert_file("a.npy", WEFT_F32, "2", "1 -2", "");
    }
    write_npy(1, "'|b1'", "False", "(1L, 2L)", "\1\0");
    assert_file("a.npy", WEFT_BOOL, "1x2", "1 0", "");
}

TEST(either_byte_order_is_read) {
    write_npy(1, "'>f2'", "False", "()", "\x3e\0");
    assert_file("a.npy", WEFT_F16, "scalar", "1.5", "");
    write_npy(1, "'>i4'", "False", "(1,)", "\0\0\1\2");
    assert_file("a.npy", WEFT_I32, "1", "258", "");
}

TEST(fortran_order_becomes_row_major) {
    write_npy(1, "'|u1'", "True", "(2, 3, 2)", "\0\6\2\10\4\12\1\7\3\11\5\13");
    assert_file("a.npy", WEFT_U8, "2x3x2", NULL, "");
}

TEST(types_that_weft_lacks_are_changed_with_a_note) {
    write_npy(1, "'>f8'", "False", "(1,)", "\x3f\xf8\0\0\0\0\0\0");
    assert_file("a.npy", WEFT_F32, "1", "1.5", "float64 is narrowed to f32");
}

static double read_number_as(weft_type type) {
    weft_array array;
    assert_ok(weft_array_read_as("a.npy", type, &array, &(bool){false}, &(weft_text){0}));
    double number = weft_element_load(type, array.data, 0);
    weft_array_free(&array);
    return number;
}

TEST(a_float64_does_not_go_through_f32_or_overflow_unasked) {
    write_npy(1, "'>f8'", "False", "(1,)", "\x41\x70\0\0\x10\0\0\0");
    assert_true(read_number_as(WEFT_I64) == 16777217);
    write_npy(1, "'>f8'", "False", "(1,)", "\x7e\0\0\0\0\0\0\0");
    assert_refused(try_reading("a.npy"), "too large for f32", ":f32");
    assert_true(isinf(read_number_as(WEFT_F32)));
}

TEST(what_is_written_reads_back) {
    for (int type = WEFT_FIRST_TYPE; type <= WEFT_LAST_TYPE; type++) {
        write_array("a.npy", weft_npy_write, type, WEFT_SHAPE(2, 1), "1 0");
        assert_file("a.npy", type, "2x1", "1 0", "");
    }
    write_array("a.npy", weft_npy_write, WEFT_U8, WEFT_SHAPE(0), "");
    assert_file("a.npy", WEFT_U8, "0", "", "");
    weft_text file = read_text("a.npy");
    assert_int_equal(file.length % 64, 0);
    assert_has(file.text + 10, "{'descr': '|u1', 'fortran_order': False, 'shape': (0,), }");
}

TEST(a_bad_file_is_named_for_what_it_is) {
    write_npy(1, "'<f4'", "False", "(3,)", "\0\0\0\0\0");
    assert_refused(try_reading("a.npy"), "a.npy", "truncated", "1 of the 3");
    write_npy(1, "'<c8'", "False", "(0,)", "");
    assert_refused(try_reading("a.npy"), "<c8", "astype");
    write_npy(1, "[('x', '<f4')]", "False", "(0,)", "");
    assert_refused(try_reading("a.npy"), "records");
    write_npy(1, "'<f4'", "False", "(1, 1, 1, 1, 1, 1, 1, 1, 1)", "");
    assert_refused(try_reading("a.npy"), "more than 8 axes");
    write_npy(1, "'<f4'", "False", "(two,)", "");
    assert_refused(try_reading("a.npy"), "header");
    write_npy(4, "'<f4'", "False", "(0,)", "");
    assert_refused(try_reading("a.npy"), "version 4");
    write_text("a.npy", "PK\3\4");
    assert_refused(try_reading("a.npy"), ".npz");
    write_text("a.npy", "");
    assert_refused(try_reading("a.npy"), "empty");
    assert_refused(try_reading("."), "directory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(every_version_is_read),
        scratch_test(either_byte_order_is_read),
        scratch_test(fortran_order_becomes_row_major),
        scratch_test(types_that_weft_lacks_are_changed_with_a_note),
        scratch_test(a_float64_does_not_go_through_f32_or_overflow_unasked),
        scratch_test(what_is_written_reads_back),
        scratch_test(a_bad_file_is_named_for_what_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
