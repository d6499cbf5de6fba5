/* A program of its own, since the ICD loader looks for drivers only once in a process. */
#include <stdlib.h>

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_message_says_what_to_install),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
