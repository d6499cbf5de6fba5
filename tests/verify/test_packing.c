/* The host's own conversions between layouts, and the poison in guards. */
#include "support/cases.h"
#include "verify/packing.h"
#include "verify/poison.h"

enum { POISON = 0x7b };

static weft_array ramp_of(weft_shape shape) {
    weft_array array;
    assert_ok(weft_array_create(WEFT_U8, shape, &array));
    spell_array(&array, NULL);
    return array;
}

static void assert_packs(weft_shape shape, weft_layout layout, const uint8_t *expected,
                         size_t count) {
    weft_array array = ramp_of(shape);
    uint8_t packed[32];
    assert_int_equal(weft_packed_count(&shape, layout), count);
    weft_fill_poison(WEFT_U8, packed, sizeof packed);
    weft_pack(&array, layout, packed);
    assert_memory_equal(packed, expected, count);
    weft_array_free(&array);
}

TEST(each_layout_has_the_order_of_its_definition) {
    assert_packs(WEFT_SHAPE(1, 3, 2), WEFT_NCHW, (uint8_t[]){0, 1, 2, 3, 4, 5}, 6);
    assert_packs(WEFT_SHAPE(1, 3, 2), WEFT_NHWC, (uint8_t[]){0, 2, 4, 1, 3, 5}, 6);
    assert_packs(WEFT_SHAPE(3), WEFT_NCHW8C, (uint8_t[]){0, 1, 2}, 3);
    const uint8_t blocked[] = {0, 2,      4,      6,      1, 3,      5,      7,
                               8, POISON, POISON, POISON, 9, POISON, POISON, POISON};
    assert_packs(WEFT_SHAPE(1, 5, 2), WEFT_NCHW4C, blocked, sizeof blocked);
}

TEST(unpacking_counts_the_lanes_that_are_not_zero) {
    weft_array array;
    assert_ok(weft_array_create(WEFT_F32, WEFT_SHAPE(2, 3), &array));
    assert_int_equal(weft_unpack((float[]){1, 2, 3, 0, 4, 5, 6, 0}, WEFT_NCHW4C, &array), 0);
    assert_memory_equal(array.data, ((float[]){1, 2, 3, 4, 5, 6}), 6 * sizeof(float));
    assert_int_equal(weft_unpack((float[]){1, 2, 3, 0, 4, 5, 6, -0.0f}, WEFT_NCHW4C, &array), 1);
    weft_array_free(&array);
}

TEST(one_changed_byte_of_a_guard_is_found) {
    uint8_t guard[4 * sizeof(float)];
    weft_fill_poison(WEFT_F32, guard, 4);
    assert_int_equal(weft_count_unpoisoned(WEFT_F32, guard, 4), 0);
    guard[sizeof guard - 1] = 0;
    assert_int_equal(weft_count_unpoisoned(WEFT_F32, guard, 4), 1);
}

TEST(arrays_are_permuted_and_pasted) {
    weft_array array = ramp_of(WEFT_SHAPE(2, 3)), larger;
    assert_ok(weft_array_permute(&array, (int[]){1, 0}));
    assert_shape(array.shape, "3x2");
    assert_ok(weft_array_create(WEFT_U8, WEFT_SHAPE(4, 3), &larger));
    weft_array_paste(&array, (int64_t[]){1, 1}, &larger);
    assert_memory_equal(larger.data, ((uint8_t[]){0, 0, 0, 0, 0, 3, 0, 1, 4, 0, 2, 5}), 12);
    weft_array_free(&array);
    weft_array_free(&larger);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_layout_has_the_order_of_its_definition),
        cmocka_unit_test(unpacking_counts_the_lanes_that_are_not_zero),
        cmocka_unit_test(one_changed_byte_of_a_guard_is_found),
        cmocka_unit_test(arrays_are_permuted_and_pasted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
