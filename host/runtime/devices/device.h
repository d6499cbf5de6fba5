/* Finding and describing OpenCL devices. */
#ifndef WEFT_RUNTIME_DEVICES_DEVICE_H
#define WEFT_RUNTIME_DEVICES_DEVICE_H

#include "runtime/devices/loader.h"

enum { WEFT_MAX_DEVICES = 32 };

typedef struct {
    cl_device_id id;
    cl_platform_id platform;
    cl_device_type type;
    const char *defect; /* why Weft can't run on it, or NULL */
    /* The texts have any length, and are freed by weft_device_release(). */
    char *name, *vendor, *version, *driver_version, *platform_name, *platform_version;
    cl_uint compute_units;
    cl_uint vector_floats; /* in one of a processor's registers */
    cl_ulong memory_bytes, largest_allocation, cache_bytes, local_bytes;
    size_t largest_group;    /* along the first axis */
    size_t image_side;       /* the most texels along either side of an image; 0 if it has none */
    bool divides_exactly;    /* it can round division and sqrt correctly */
    bool has_halves;         /* it can compute in them; any device can store them */
    bool is_mobile;          /* it shows a sign of being in a phone or a small board */
    const char *dot_product; /* its instruction for bytes, as
                                cl_kernels/gemm/quantized/gpu_dot_instruction.cl names it */
} weft_device;

typedef struct {
    int count;
    weft_device devices[WEFT_MAX_DEVICES];
} weft_device_list;

/* Every platform's devices. With none, it fails and says what to install. */
weft_status weft_device_list_all(weft_device_list *list);
void weft_device_list_release(weft_device_list *list);
/* By index or part of a name; for NULL or "", the first sound GPU, else the first sound one. */
weft_status weft_device_choose(const weft_device_list *list, const char *wanted, int *index);
/* After a failure the description holds nothing. */
weft_status weft_device_describe(cl_device_id id, weft_device *device);
void weft_device_release(weft_device *device);
/* Whether its name, its vendor or its version has those words, in any letter case. */
bool weft_device_mentions(const weft_device *device, const char *words);
/* "gpu", "cpu" or "accelerator". */
const char *weft_device_kind(const weft_device *device);

/* Of its cache, what its work can count on. A virtual machine with a few of a processor's cores is
 * told of the whole cache, which the other cores fill too. */
static inline cl_ulong weft_device_own_cache_bytes(const weft_device *device) {
    const cl_ulong most = (cl_ulong)device->compute_units * (16 << 20);
    return device->cache_bytes < most ? device->cache_bytes : most;
}

#endif
