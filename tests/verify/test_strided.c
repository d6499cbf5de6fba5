/* The faults that a comparison of a kernel's whole output memory must find, and those it excuses.
 */
#include <float.h>
#include <math.h>

#include "layouts/image.h"
#include "support/testing.h"
#include "verify/poison.h"
#include "verify/strided.h"

enum { ELEMENTS = 6, ROOM = 3 * WEFT_GUARD_ELEMENTS };

/* A result of 1x3x1x2 in blocks of four channels, so that every fourth float is a padding lane. */
static const float values[ELEMENTS] = {1, 2, FLT_MIN / 2, 4, NAN, 6};
static const float bounds[ELEMENTS] = {0.25f};
enum { FIRST = 0, DENORMAL = 1, NOT_A_NUMBER = 2, PADDING_LANE = 3 }; /* in the first block */

static const weft_rules computes = {WEFT_FLOATING}, moves = {WEFT_BITS},
                        moves_through_image = {WEFT_BITS, true};

typedef struct {
    weft_strided place;
    float memory[ROOM];
} output;

/* Leaves in `out` what a right kernel would, and returns the result's first block. */
static float *write_right_result(bool is_image, output *out) {
    weft_shape shape = WEFT_SHAPE(1, 3, 1, 2);
    weft_view view = is_image ? weft_image_view(&shape) : weft_view_dense(&shape, WEFT_NCHW4C);
    out->place = is_image ? weft_strided_in_image(&view) : weft_strided_in_buffer(&view, WEFT_F32);
    assert_in_range(out->place.count, 8, ROOM);
    weft_strided_write(&out->place, WEFT_F32, values, out->memory);
    float *block = out->memory + out->place.view.offset;
    block[PADDING_LANE] = block[4 + PADDING_LANE] = 0;
    return block;
}

static weft_mismatches compare(const output *out, weft_rules rules) {
    weft_expected result = {(void *)values, rules.domain == WEFT_BITS ? NULL : (float *)bounds};
    weft_expected_memory expected;
    assert_ok(weft_expected_memory_create(&out->place, WEFT_F32, &result, &expected));
    weft_mismatches found = weft_compare_memory(out->memory, &expected, rules);
    weft_expected_memory_free(&expected);
    return found;
}

/* Changes the float `offset` places from the start of a right result, and counts the mismatches. */
static int64_t mismatches_with(int offset, float value, weft_rules rules) {
    output out;
    write_right_result(false, &out)[offset] = value;
    return compare(&out, rules).count;
}

static float poison(void) {
    float value;
    weft_fill_poison(WEFT_F32, &value, 1);
    return value;
}

TEST(a_right_result_passes_in_a_buffer_and_in_an_image) {
    for (int is_image = 0; is_image < 2; is_image++) {
        output out;
        float read[ELEMENTS];
        write_right_result(is_image, &out);
        assert_int_equal(compare(&out, moves).count, 0);
        weft_strided_read(&out.place, WEFT_F32, out.memory, read);
        assert_memory_equal(read, values, sizeof values);
    }
}

TEST(a_write_in_a_guard_is_found) {
    assert_int_equal(mismatches_with(-WEFT_GUARD_ELEMENTS, 0, computes), 1);
    assert_int_equal(mismatches_with(-1, 0, computes), 1);
    assert_int_equal(mismatches_with(8, 0, computes), 1);
    /* Poison is a NaN, but another NaN is a write all the same. */
    assert_int_equal(mismatches_with(8, NAN, computes), 1);
    assert_int_equal(mismatches_with(8, NAN, moves_through_image), 1);
}

TEST(poison_left_in_an_element_is_found) {
    assert_int_equal(mismatches_with(FIRST, poison(), computes), 1);
    assert_int_equal(mismatches_with(FIRST, poison(), moves_through_image), 1);
}

TEST(every_bit_of_a_padding_lane_must_be_zero) {
    assert_int_equal(mismatches_with(PADDING_LANE, poison(), computes), 1);
    assert_int_equal(mismatches_with(PADDING_LANE, -0.0f, moves_through_image), 1);
}

TEST(only_an_image_may_flush_a_denormal) {
    assert_int_equal(mismatches_with(DENORMAL, 0, moves_through_image), 0);
    assert_int_equal(mismatches_with(DENORMAL, 0, moves), 1);
    assert_int_equal(mismatches_with(DENORMAL, FLT_MIN / 4, moves_through_image), 1);
    assert_int_equal(mismatches_with(FIRST, 0, moves_through_image), 1);
}

TEST(a_value_just_outside_its_bound_is_found) {
    assert_int_equal(mismatches_with(FIRST, 1.25f, computes), 0);
    assert_int_equal(mismatches_with(FIRST, nextafterf(1.25f, 2), computes), 1);
}

TEST(a_nan_keeps_its_payload_only_when_moved_between_buffers) {
    assert_int_equal(mismatches_with(NOT_A_NUMBER, -NAN, computes), 0);
    assert_int_equal(mismatches_with(NOT_A_NUMBER, -NAN, moves_through_image), 0);
    assert_int_equal(mismatches_with(NOT_A_NUMBER, -NAN, moves), 1);
    assert_int_equal(mismatches_with(NOT_A_NUMBER, 0, computes), 1);
}

TEST(the_first_mismatch_in_memory_is_reported) {
    output out;
    float *block = write_right_result(false, &out);
    block[4] = 7;
    block[8] = 9;
    weft_mismatches found = compare(&out, computes);
    assert_true(found.count == 2 && found.got == 7 && found.expected == 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_right_result_passes_in_a_buffer_and_in_an_image),
        cmocka_unit_test(a_write_in_a_guard_is_found),
        cmocka_unit_test(poison_left_in_an_element_is_found),
        cmocka_unit_test(every_bit_of_a_padding_lane_must_be_zero),
        cmocka_unit_test(only_an_image_may_flush_a_denormal),
        cmocka_unit_test(a_value_just_outside_its_bound_is_found),
        cmocka_unit_test(a_nan_keeps_its_payload_only_when_moved_between_buffers),
        cmocka_unit_test(the_first_mismatch_in_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
