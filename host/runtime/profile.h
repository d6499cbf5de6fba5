/* A profile is what a class of device wants from its kernels, as one row of data. */
#ifndef WEFT_RUNTIME_PROFILE_H
#define WEFT_RUNTIME_PROFILE_H

#include "runtime/device.h"

typedef struct {
    const char *name;
    const char *variants[8]; /* tried in this order before "general"; ended by NULL */
    int group_size;          /* work-items per group of a general variant; a power of two */
    int team_size;           /* work-items that may share one long sum; divides the group */
    bool is_processor;       /* it has the host's vector units, deep stacks and small TLB */
} weft_profile;

const weft_profile *weft_profile_detect(const weft_device *device);
weft_status weft_profile_find(const char *name, const weft_profile **profile);
/* Takes variants out of a copy of a profile. `names` are parted by commas, and may be NULL. */
weft_status weft_profile_avoid(weft_profile *profile, const char *names);

#endif
