/* OpenCL's error codes as Weft's statuses. */
#ifndef WEFT_RUNTIME_DEVICES_STATUS_H
#define WEFT_RUNTIME_DEVICES_STATUS_H

#include <weft/opencl.h>

#include "base/error.h"

void weft_opencl_error_set(cl_int code, const char *action);

/* After a failure, the error message is "could not ACTION: the code's name". */
static inline weft_status weft_opencl_status(cl_int code, const char *action) {
    if (code == CL_SUCCESS)
        return WEFT_OK;
    weft_opencl_error_set(code, action);
    bool lacks_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return lacks_memory ? WEFT_OUT_OF_MEMORY : WEFT_DEVICE_ERROR;
}

#endif
