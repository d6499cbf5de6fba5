#include <math.h>

#include "base/integers.h"
#include "base/type.h"
#include "support/testing.h"

static uint16_t half_of(double value) {
    uint16_t half;
    weft_element_store(WEFT_F16, &half, 0, value);
    return half;
}

static double value_of(int bits) {
    uint16_t half = (uint16_t)bits;
    return weft_element_load(WEFT_F16, &half, 0);
}

static int64_t as_integer(weft_type type, double value) {
    int64_t element[1] = {0};
    weft_element_store(type, element, 0, value);
    return weft_element_load_integer(type, element, 0);
}

TEST(halves_have_the_standard_bits) {
    static const struct {
        double value;
        uint16_t bits;
    } known[] = {{0.0, 0x0000},      {-0.0, 0x8000},     {1, 0x3c00},       {-2, 0xc000},
                 {65504, 0x7bff},    {0x1p-14, 0x0400},  {0x1p-24, 0x0001}, {0x1.554p-2, 0x3555},
                 {INFINITY, 0x7c00}, {-INFINITY, 0xfc00}};
    for (int index = 0; index < WEFT_LENGTH(known); index++) {
        assert_int_equal(half_of(known[index].value), known[index].bits);
        assert_true(value_of(known[index].bits) == known[index].value);
    }
    assert_true(isnan(value_of(half_of(NAN))));
    assert_true(isnan(value_of(0x7c01)));
}

TEST(every_gap_between_halves_rounds_to_nearest_even) {
    for (int bits = 0; bits < 0x7bff; bits++) {
        double tie = (value_of(bits) + value_of(bits + 1)) / 2;
        assert_int_equal(half_of(value_of(bits)), bits);
        assert_int_equal(half_of(nextafter(tie, 0)), bits);
        assert_int_equal(half_of(tie), bits + bits % 2);
        assert_int_equal(half_of(-nextafter(tie, INFINITY)), 0x8000 | (bits + 1));
    }
}

TEST(halves_overflow_from_the_last_tie) {
    assert_int_equal(half_of(65519.999), 0x7bff);
    assert_int_equal(half_of(65520), 0x7c00);
    assert_int_equal(half_of(-1e300), 0xfc00);
}

TEST(integers_truncate_and_saturate) {
    assert_int_equal(as_integer(WEFT_I8, -2.9), -2);
    assert_int_equal(as_integer(WEFT_I8, -129), -128);
    assert_int_equal(as_integer(WEFT_U8, 255.9), 255);
    assert_int_equal(as_integer(WEFT_U8, -1), 0);
    assert_int_equal(as_integer(WEFT_I32, INFINITY), INT32_MAX);
    assert_int_equal(as_integer(WEFT_I32, NAN), 0);
    assert_int_equal(as_integer(WEFT_I64, 0x1p63), INT64_MAX);
    assert_int_equal(as_integer(WEFT_I64, -INFINITY), INT64_MIN);
    assert_int_equal(as_integer(WEFT_BOOL, 0.25), 1);
}

TEST(i64_keeps_every_bit) {
    int64_t elements[2] = {0};
    weft_element_store_integer(WEFT_I64, elements, 1, INT64_MAX - 1);
    assert_int_equal(weft_element_load_integer(WEFT_I64, elements, 1), INT64_MAX - 1);
    assert_int_equal(elements[0], 0);
}

TEST(only_bytes_carry_a_sound_quantization) {
    assert_ok(weft_type_check(WEFT_I8, (weft_quantization){0.5F, -128}));
    assert_refused(weft_type_check(WEFT_F32, (weft_quantization){0.5F, 0}), "i16 and u16", "f32");
    assert_refused(weft_type_check(WEFT_U8, (weft_quantization){-1, 0}), "positive", "-1");
    assert_refused(weft_type_check(WEFT_U8, (weft_quantization){NAN, 0}), "finite");
    assert_refused(weft_type_check(WEFT_U8, (weft_quantization){0, 3}), "scale");
    assert_refused(weft_type_check(WEFT_U8, (weft_quantization){1, 256}), "256", "0 to 255");
    assert_refused(weft_type_check(WEFT_DEFAULT_TYPE, (weft_quantization){0}), "element type");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_have_the_standard_bits),
        cmocka_unit_test(every_gap_between_halves_rounds_to_nearest_even),
        cmocka_unit_test(halves_overflow_from_the_last_tie),
        cmocka_unit_test(integers_truncate_and_saturate),
        cmocka_unit_test(i64_keeps_every_bit),
        cmocka_unit_test(only_bytes_carry_a_sound_quantization),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
