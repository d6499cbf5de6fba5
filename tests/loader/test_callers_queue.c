/* An app that reaches OpenCL by itself, and whose first call into Weft brings a queue. */
#include <stdlib.h>

#include "loader/mocks.h"
#include "loader/negation.h"
#include "runtime/devices/loader_search.h"
#include "support/device.h"

enum { MOST_PLATFORMS = 8 };

static cl_device_id first_device(const weft_opencl_calls *own) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_device_id device;
    cl_uint count = 0;
    own->GetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    for (cl_uint at = 0; at < count && at < MOST_PLATFORMS; at++)
        if (own->GetDeviceIDs(platforms[at], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
            return device;
    FAIL("there is no OpenCL device");
}

TEST(a_context_from_a_queue_loads_the_library) {
    weft_opencl_calls own;
    assert_ok(weft_opencl_find(&weft_opencl_searches[WEFT_LINUX], &own));
    cl_device_id device = first_device(&own);
    cl_context opencl = own.CreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = own.CreateCommandQueue(opencl, device, 0, NULL);
    weft_options options = test_options();
    weft_context *context;

    setenv("WEFT_OPENCL_LIBRARY", MOCK_LACKING, 1);
    assert_fails(weft_context_from_queue(&options, queue, &context), WEFT_DEVICE_ERROR,
                 "lacks clCreateImage");
    setenv("WEFT_OPENCL_LIBRARY", "", 1);
    assert_ok(weft_context_from_queue(&options, queue, &context));
    assert_negates(context);

    weft_context_release(context);
    own.ReleaseCommandQueue(queue);
    own.ReleaseContext(opencl);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_context_from_a_queue_loads_the_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
