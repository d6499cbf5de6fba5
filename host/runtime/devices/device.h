/* Finding and describing OpenCL devices. */
#ifndef WEFT_RUNTIME_DEVICES_DEVICE_H
#define WEFT_RUNTIME_DEVICES_DEVICE_H

#include "runtime/devices/features.h"

enum { WEFT_MAX_DEVICES = 32 };

typedef struct {
    cl_device_id id;
    cl_platform_id platform;
    cl_device_type type;
    const char *defect; /* why Weft can't run on it, or NULL */
    /* The texts have any length, and are freed by weft_device_release(). */
    char *name, *vendor, *version, *driver_version, *platform_name, *platform_version;
    cl_uint compute_units;
    cl_uint vector_floats; /* how many floats fit one of a processor's vector registers */
    cl_ulong memory_bytes, largest_allocation, cache_bytes, local_bytes;
    size_t largest_group; /* the most work-items in a one-dimensional work-group */
    size_t image_side;    /* the most texels along either side of an image; 0 if it has none */
    bool divides_exactly; /* it can round division and sqrt correctly */
    bool has_halves;      /* it can compute in halves; any device can store them */
    bool is_mobile;       /* it shows a sign of being in a phone or a small board */
    /* The compiler options for each feature. NULL if the device lacks it, or its proof failed. */
    const char *features[WEFT_FEATURE_COUNT];
} weft_device;

typedef struct {
    int count;
    weft_device devices[WEFT_MAX_DEVICES];
} weft_device_list;

/* Lists the devices of every platform. If there are none, it fails and says what to install. */
weft_status weft_device_list_all(weft_device_list *list);
void weft_device_list_release(weft_device_list *list);
/* `wanted` is an index, or part of a device's or a platform's name. NULL or "" chooses the first
 * GPU without a defect, or else the first such device of any kind. */
weft_status weft_device_choose(const weft_device_list *list, const char *wanted, int *index);
/* After a failure, the description needs no release. */
weft_status weft_device_describe(cl_device_id id, weft_device *device);
void weft_device_release(weft_device *device);
/* Whether the device's name, vendor or version contains those words, in any letter case. */
bool weft_device_mentions(const weft_device *device, const char *words);
/* Returns "gpu", "cpu" or "accelerator". */
const char *weft_device_kind(const weft_device *device);

/* The part of the device's cache that its kernels can count on, at most 16 MiB for each compute
 * unit. A virtual machine with a few of a processor's cores is told the size of the whole cache,
 * which the other cores fill too. */
static inline cl_ulong weft_device_own_cache_bytes(const weft_device *device) {
    const cl_ulong most = (cl_ulong)device->compute_units * (16 << 20);
    return device->cache_bytes < most ? device->cache_bytes : most;
}

#endif
