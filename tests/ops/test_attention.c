/* What random cases of attention don't reach: long sequences, wide heads, and rows that a mask
 * leaves nothing of. Each is tried on every fast variant. */
#include <float.h>
#include <math.h>

#include "base/attention.h"
#include "base/integers.h"
#include "support/device.h"

static const struct {
    const char *profile, *variant;
} kernels[] = {{"cpu", "tile"}, {"cpu", "rows"}, {"nvidia", "registers"}, {"nvidia", "tree"}};

/* `change`, unless it is NULL, alters the case's random inputs. */
static void assert_every_kernel_passes(const char *line, void (*change)(weft_case *test_case)) {
    weft_case test_case;
    fill_case(line, &test_case);
    if (change)
        change(&test_case);
    for (int index = 0; index < WEFT_LENGTH(kernels); index++) {
        weft_context *context = open_with_profile(kernels[index].profile);
        assert_true(passes_check(context, &test_case, kernels[index].variant));
        weft_context_release(context);
    }
    weft_case_free(&test_case);
}

static void set_floats(weft_case *test_case, int input, int64_t first, int64_t count, float value) {
    for (int64_t at = first; at < first + count; at++)
        ((float *)test_case->inputs[input].array.data)[at] = value;
}

enum { KEYS = 1300, DEPTH = 8, VALID_KEYS = 1201 };

/* Row 0 of the mask is all -inf, and row 1 the lowest float. Row 2 hides whole blocks before the
 * first key that it sees. The keys past the length hold NaN. */
static void mask_whole_rows(weft_case *test_case) {
    set_floats(test_case, WEFT_MASK, 0, KEYS, -INFINITY);
    set_floats(test_case, WEFT_MASK, KEYS, KEYS, -FLT_MAX);
    set_floats(test_case, WEFT_MASK, 2 * (int64_t)KEYS, KEYS / 2, -INFINITY);
    for (int input = WEFT_KEYS; input <= WEFT_VALUES; input++)
        set_floats(test_case, input, (int64_t)VALID_KEYS * DEPTH,
                   (int64_t)(KEYS - VALID_KEYS) * DEPTH, NAN);
    *(int32_t *)test_case->inputs[WEFT_MASK + 1].array.data = VALID_KEYS;
}

TEST(masked_rows_and_keys_past_the_length_in_a_cache_that_is_split) {
    assert_every_kernel_passes("attention 2x4x8 1x1300x8 1x1300x8 4x1300 scalar:i32",
                               mask_whole_rows);
}

TEST(a_window_that_skips_blocks_of_wide_heads) {
    assert_every_kernel_passes(
        "attention 2x130x20:f16 1x200x20:f16 1x200x270:f16 causal=last window=70", NULL);
}

/* The first rows lie before the first key, and two valid keys leave most splits empty. */
TEST(whole_blocks_of_rows_and_splits_that_see_no_key) {
    assert_every_kernel_passes(
        "attention 2x130x8 1x1300x8 1x1300x8 130x1300 scalar:i32:value=60 causal=last window=3",
        NULL);
    assert_every_kernel_passes(
        "attention 2x4x8 1x1300x8 1x1300x8 4x1300 scalar:i32:value=2 causal=last", NULL);
}

TEST(a_long_sequence_needs_no_memory_for_its_scores) {
    weft_context *context = open_with_profile("cpu");
    assert_true(scratch_share(context, "attention 1500x8 1500x8 1500x8", NULL) == 0);
    weft_context_release(context);
}

TEST(calls_that_make_no_sense_are_refused) {
    assert_refused(try_line("attention 8 3x8 3x8"), "q is 8", "positions");
    assert_refused(try_line("attention 2x8 8x3 3x8"), "k is 8x3", "permute k");
    assert_refused(try_line("attention 2x8 3x8 4x8"), "as many positions");
    assert_refused(try_line("attention 3x2x8 2x3x8 2x3x8"), "heads", "multiple");
    assert_refused(try_line("attention 2x1x2x8 3x1x3x8 3x1x3x8"), "before the heads");
    assert_refused(try_line("attention 2x8 3x8 3x8 3x2:bool"), "mask is 3x2", "2x3");
    assert_refused(try_line("attention 2x8 3x8 3x8 2x3:u8"), "u8", "bool");
    assert_refused(try_line("attention 2x1x2x8 3x8 3x8 2x3:i64"), "lengths are 2x3", "to bool");
    assert_refused(try_line("attention 2x8 3x8 3x8 3 scalar"), "lengths are f32");
    assert_refused(try_line("attention 2x8:i32 3x8:i32 3x8:i32"), "f32 or f16");
    assert_refused(try_line("attention 2x8 3x8 3x8 window=2"), "causal=first");
    assert_refused(try_line("attention 2x8 3x8 3x8 scale=inf"), "finite");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masked_rows_and_keys_past_the_length_in_a_cache_that_is_split),
        cmocka_unit_test(a_window_that_skips_blocks_of_wide_heads),
        cmocka_unit_test(whole_blocks_of_rows_and_splits_that_see_no_key),
        cmocka_unit_test(a_long_sequence_needs_no_memory_for_its_scores),
        cmocka_unit_test(calls_that_make_no_sense_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
