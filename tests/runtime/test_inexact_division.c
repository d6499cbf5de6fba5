/* Division and square roots on a device whose own are two ulps off, as a phone's may be. */
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "runtime/context.h"
#include "runtime/programs/source.h"
#include "runtime/scratch.h"
#include "support/device.h"

enum { COUNT = 2048 };
static weft_text folder;

/* Returns the text of common/division.cl, with the device's own operations moved by so many
 * ulps. */
static weft_text inexact_division(int ulps) {
    weft_kernel_file kernel;
    assert_int_equal(weft_source_read(NULL, "cl_kernels/common/division.cl", &kernel), WEFT_OK);
    const char *rest = strstr(kernel.text, "INLINE");
    assert_non_null(rest);
    weft_text source = {0};
    weft_text_add(&source,
                  "%.*s\n#undef DEVICE_QUOTIENT\n#undef DEVICE_ROOT\n"
                  "#define MOVED(x) (isnormal(x) ? AS(float, AS(int, x) + %d) : (x))\n"
                  "#define DEVICE_QUOTIENT(a, b) MOVED((a) / (b))\n"
                  "#define DEVICE_ROOT(x) MOVED(sqrt(x))\n%s",
                  (int)(rest - kernel.text), kernel.text, ulps, rest);
    free(kernel.allocated);
    return source;
}

/* Counts the elements y[i] that differ from start + slope * i, and releases the tensor. */
static int count_wrong(weft_tensor *y, double start, double slope) {
    weft_array array = read_array(y);
    int wrong = 0;
    for (int at = 0; at < weft_shape_count(&array.shape); at++)
        wrong += weft_element_load(array.type, array.data, at) != start + slope * at;
    weft_array_free(&array);
    weft_tensor_release(y);
    return wrong;
}

static int count_faults(weft_context *context) {
    weft_tensor *counting = ramp(context, WEFT_SHAPE(COUNT, 1), WEFT_NCHW), *n, *squares, *copies,
                *y;
    weft_tensor *one = tensor_of(context, WEFT_F32, WEFT_SCALAR, WEFT_NCHW, "1");
    assert_ok(weft_add(counting, one, NULL, &n));
    assert_ok(weft_mul(n, n, NULL, &squares));
    assert_ok(
        weft_run("expand", &n, 1, WEFT_ARGUMENTS(WEFT_NUMBERS("shape", COUNT, 7)), NULL, &copies));
    assert_ok(weft_div(n, n, WEFT_RESULT(.then = "floor"), &y));
    int faults = count_wrong(y, 1, 0);
    assert_ok(weft_div(squares, n, NULL, &y));
    faults += count_wrong(y, 1, 1);
    assert_ok(weft_sqrt(squares, WEFT_RESULT(.then = "ceil"), &y));
    faults += count_wrong(y, 1, 1);
    assert_ok(weft_mean(copies, WEFT_LIST(1), false, WEFT_RESULT(.type = WEFT_I32), &y));
    faults += count_wrong(y, 1, 1);
    RELEASE(counting, one, n, squares, copies);
    return faults;
}

static weft_context *open_inexact(const char *profile, int ulps) {
    scratch_write(&folder, "common/division.cl", inexact_division(ulps).text);
    weft_options options = test_options();
    options.profile = profile;
    options.kernel_directory = folder.text;
    return open_context(options);
}

TEST(whole_quotients_and_roots_are_exact) {
    const struct {
        const char *profile;
        int ulps;
    } ways[] = {{"adreno", -2}, {"mali", 2}, {"cpu", -2}};
    for (int index = 0; index < WEFT_LENGTH(ways); index++) {
        weft_context *context = open_inexact(ways[index].profile, ways[index].ulps);
        context->device.divides_exactly = false;
        assert_int_equal(count_faults(context), 0);
        weft_context_release(context);
    }
}

TEST(ties_zeros_and_infinities_are_kept) {
    weft_context *context = open_inexact("adreno", -2);
    weft_tensor *a = tensor_of(context, WEFT_F32, WEFT_SHAPE(5), WEFT_NCHW, "4.5 7.5 inf 0 3"), *y,
                *steps;
    weft_tensor *b = tensor_of(context, WEFT_F32, WEFT_SHAPE(5), WEFT_NCHW, "0 inf -2 0 -3");
    assert_ok(weft_div(a, b, NULL, &y));
    assert_holds(y, "inf 0 -inf nan -1");
    assert_ok(weft_convert(a, WEFT_RESULT(.type = WEFT_U8, .quantization = {3, 0}), &steps));
    assert_holds(steps, "2 2 255 0 1");
    RELEASE(a, b, y, steps);
    weft_context_release(context);
}

TEST(quotients_are_exact_far_from_1) {
    weft_context *context = open_inexact("adreno", 2);
    weft_tensor *a = tensor_of(context, WEFT_F32, WEFT_SHAPE(4), WEFT_NCHW,
                               "0x15p-125 -0x15p120 0x15p-100 0x3p20"),
                *y;
    weft_tensor *b =
        tensor_of(context, WEFT_F32, WEFT_SHAPE(4), WEFT_NCHW, "0x7p-125 0x3p120 0x3p-103 0x3p18");
    assert_ok(weft_div(a, b, NULL, &y));
    weft_array got = read_array(y);
    assert_memory_equal(got.data, ((float[]){3, -7, 56, 4}), 4 * sizeof(float));
    weft_array_free(&got);
    RELEASE(a, b, y);
    weft_context_release(context);
}

/* This shows that the division is inexact, and so that the other tests could fail. */
TEST(a_device_that_claims_to_be_exact_is_not_corrected) {
    weft_context *context = open_inexact("adreno", -2);
    context->device.divides_exactly = true;
    assert_true(count_faults(context) >= COUNT);
    weft_context_release(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_quotients_and_roots_are_exact),
        cmocka_unit_test(ties_zeros_and_infinities_are_kept),
        cmocka_unit_test(quotients_are_exact_far_from_1),
        cmocka_unit_test(a_device_that_claims_to_be_exact_is_not_corrected),
    };
    folder = scratch_create();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    scratch_remove(&folder);
    return failures;
}
