/* A profile is one row of data for a class of device: which variants to try, and their sizes. */
#ifndef WEFT_RUNTIME_DEVICES_PROFILE_H
#define WEFT_RUNTIME_DEVICES_PROFILE_H

#include "runtime/devices/device.h"

/* Limits that a profile imposes even on a device that can do more. A size of 0 imposes none. */
typedef struct {
    size_t group, local_bytes, image_side;
    bool has_no_halves, has_no_64_bits, has_no_exact_division;
} weft_profile_limits;

typedef struct weft_profile {
    const char *name;
    const char *variants[16]; /* tried in this order before "general"; ended by NULL */
    int group_size;           /* work-items per group, where a kernel may choose; a power of two */
    int items_per_output;     /* work-items that may share one long sum in a general variant */
    int items_per_unit;       /* work-items that keep a compute unit busy despite memory waits */
    int sums_per_item;        /* sums that a GEMM's work-item may keep in registers */
    uint64_t launch_limit;    /* the default of the option of that name */
    weft_layout feature_layout; /* what a graph's convolutions read and write */
    /* The compute units that run a work-group between them, or 0 if each runs its own. */
    int units_per_group;
    bool is_processor;      /* the device is a CPU: vector units, deep stacks, a small TLB */
    bool packs_into_images; /* the device reads weights fastest through its texture cache */
    weft_profile_limits limits;
} weft_profile;

const weft_profile *weft_profile_detect(const weft_device *device);
/* Returns NULL for an index past the last profile. */
const weft_profile *weft_profile_at(int index);
weft_status weft_profile_find(const char *name, const weft_profile **profile);
/* Lowers the numbers and abilities in a device's description to the profile's limits. */
void weft_profile_limit(const weft_profile *profile, weft_device *device);
/* Removes the named variants from a copy of a profile. `names` are parted by commas, and may be
 * NULL. */
weft_status weft_profile_avoid(weft_profile *profile, const char *names);

#endif
