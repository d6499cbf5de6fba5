/* A profile is what a class of device wants from its kernels, as one row of data. */
#ifndef WEFT_RUNTIME_DEVICES_PROFILE_H
#define WEFT_RUNTIME_DEVICES_PROFILE_H

#include "runtime/devices/device.h"

/* What a profile takes away from a device that has more. 0 takes nothing away. */
typedef struct {
    size_t group, local_bytes, image_side;
    bool has_no_halves, has_no_64_bits, has_no_exact_division;
} weft_profile_limits;

typedef struct {
    const char *name;
    const char *variants[10]; /* tried in this order before "general"; ended by NULL */
    int group_size;           /* work-items per group, where a kernel may choose; a power of two */
    int items_per_output;     /* of a general variant: the items that may share one long sum */
    int items_per_unit;       /* that keep a compute unit busy while they wait for memory */
    int sums_per_item;        /* that a product may keep in registers */
    uint64_t launch_limit;    /* the default of the option of that name */
    weft_layout feature_layout; /* that a graph gives to what convolutions work on */
    bool is_processor;          /* it has the host's vector units, deep stacks and small TLB */
    bool packs_into_images;     /* it reads weights fastest through its texture cache */
    weft_profile_limits limits;
} weft_profile;

const weft_profile *weft_profile_detect(const weft_device *device);
/* NULL past the last. */
const weft_profile *weft_profile_at(int index);
weft_status weft_profile_find(const char *name, const weft_profile **profile);
/* Makes a description of a device no larger than the profile allows. */
void weft_profile_limit(const weft_profile *profile, weft_device *device);
/* Takes variants out of a copy of a profile. `names` are parted by commas, and may be NULL. */
weft_status weft_profile_avoid(weft_profile *profile, const char *names);

#endif
