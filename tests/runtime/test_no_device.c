/* A machine with no usable device. This is a program of its own, since the ICD loader looks for
 * drivers only once in a process. */
#include <stdlib.h>

#include "runtime/devices/device.h"
#include "runtime/scratch.h"
#include "support/testing.h"

TEST(the_message_says_what_to_install) {
    weft_text no_drivers = scratch_create();
    setenv("OCL_ICD_VENDORS", no_drivers.text, 1);
    unsetenv("OCL_ICD_FILENAMES");
    weft_context *context;
    assert_fails(weft_context_create(NULL, &context), WEFT_DEVICE_ERROR, "no OpenCL device",
                 "pocl-opencl-icd");
    assert_null(context);
    scratch_remove(&no_drivers);
}

TEST(a_gpu_that_can_not_run_weft_is_chosen_only_by_name) {
    static const weft_device_list list = {
        3,
        {{.type = CL_DEVICE_TYPE_GPU, .name = "old", .defect = "it is old"},
         {.type = CL_DEVICE_TYPE_CPU, .name = "first"},
         {.type = CL_DEVICE_TYPE_CPU, .name = "second"}}};
    int index;
    assert_ok(weft_device_choose(&list, NULL, &index));
    assert_int_equal(index, 1);
    assert_ok(weft_device_choose(&list, "old", &index));
    assert_int_equal(index, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_message_says_what_to_install),
        cmocka_unit_test(a_gpu_that_can_not_run_weft_is_chosen_only_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
