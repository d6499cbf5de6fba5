/* Devices whose drivers describe them in unusual ways. */
#include <string.h>

#include "base/integers.h"
#include "faults/shim.h"
#include "runtime/context.h"
#include "support/device.h"

static int forget_answers(void **state __attribute__((unused))) {
    forget_replaced_answers();
    return 0;
}

TEST(texts_of_any_length_are_kept_whole) {
    const cl_uint names[] = {CL_DEVICE_NAME,      CL_DEVICE_VENDOR, CL_DEVICE_VERSION,
                             CL_DRIVER_VERSION,   CL_PLATFORM_NAME, CL_PLATFORM_VERSION,
                             CL_DEVICE_EXTENSIONS};
    static char text[100000];
    const char end[] = " cl_khr_fp16";
    memset(text, 'x', sizeof text);
    memcpy(text + sizeof text - sizeof end, end, sizeof end);
    for (int index = 0; index < WEFT_LENGTH(names); index++)
        replace_answer(names[index], text, sizeof text);
    weft_options options = test_options();
    options.device = "x cl_khr_fp16";
    weft_context *context = open_context(options);
    assert_string_equal(weft_context_device_name(context), text);
    assert_string_equal(context->device.platform_version, text);
    assert_true(context->device.has_halves);
    weft_tensor *x = ramp(context, WEFT_SHAPE(3), WEFT_NCHW);
    assert_ok(weft_neg(x, WEFT_RESULT(.into = x), NULL));
    assert_holds(x, "0 -1 -2");
    weft_tensor_release(x);
    weft_context_release(context);
}

static void replace_text(cl_uint name, const char *text) {
    replace_answer(name, text, strlen(text) + 1);
}

static uint64_t launch_limit_of_a_gpu(const char *profile, const char *extensions,
                                      cl_bool shares_memory) {
    const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
    replace_answer(CL_DEVICE_TYPE, &gpu, sizeof gpu);
    replace_answer(CL_DEVICE_HOST_UNIFIED_MEMORY, &shares_memory, sizeof shares_memory);
    replace_text(CL_DEVICE_NAME, "G1");
    replace_text(CL_DEVICE_VENDOR, "A new maker");
    replace_text(CL_DEVICE_VERSION, "OpenCL 3.0 ");
    replace_text(CL_DEVICE_PROFILE, profile);
    replace_text(CL_DEVICE_EXTENSIONS, extensions);
    weft_context *context = open_with_profile("");
    uint64_t limit = context->profile.launch_limit;
    weft_context_release(context);
    forget_replaced_answers();
    return limit;
}

TEST(an_unknown_gpu_with_a_sign_of_a_phone_gets_short_launches) {
    assert_int_equal(launch_limit_of_a_gpu("FULL_PROFILE", "", CL_FALSE), UINT64_C(1) << 34);
    assert_int_equal(launch_limit_of_a_gpu("FULL_PROFILE", "", CL_TRUE), 1 << 29);
    assert_int_equal(launch_limit_of_a_gpu("EMBEDDED_PROFILE", "", CL_FALSE), 1 << 29);
    assert_int_equal(launch_limit_of_a_gpu("FULL_PROFILE", "cl_arm_printf", CL_FALSE), 1 << 29);
}

TEST(a_driver_that_fails_is_not_taken_for_a_missing_one) {
    static const char too_wide[64];
    weft_context *context;
    replace_answer(CL_DEVICE_TYPE, too_wide, sizeof too_wide);
    assert_fails(weft_context_create(NULL, &context), WEFT_DEVICE_ERROR, "is installed",
                 "CL_INVALID_VALUE");
}

TEST(a_device_that_can_take_no_arguments_says_so) {
    static const size_t bytes = 256;
    weft_context *context;
    replace_answer(CL_DEVICE_MAX_PARAMETER_SIZE, &bytes, sizeof bytes);
    assert_fails(weft_context_create(NULL, &context), WEFT_DEVICE_ERROR, "bytes of arguments");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(texts_of_any_length_are_kept_whole, forget_answers),
        cmocka_unit_test(an_unknown_gpu_with_a_sign_of_a_phone_gets_short_launches),
        cmocka_unit_test_teardown(a_driver_that_fails_is_not_taken_for_a_missing_one,
                                  forget_answers),
        cmocka_unit_test_teardown(a_device_that_can_take_no_arguments_says_so, forget_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
