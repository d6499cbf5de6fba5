#include "runtime/profile.h"

#include <strings.h>

#include "base/integers.h"
#include "base/text.h"

/* The first row that fits a device is its profile. The last fits all. */
static const weft_profile profiles[] = {
    {.name = "cpu",
     .device_types = CL_DEVICE_TYPE_CPU,
     .variants = {"tile", "rows"},
     .group_size = 64,
     .team_size = 1,
     .wants_huge_pages = true},
    {.name = "generic", .device_types = CL_DEVICE_TYPE_ALL, .group_size = 64, .team_size = 64},
};

const weft_profile *weft_profile_detect(const weft_device *device) {
    const weft_profile *profile = profiles, *last = &profiles[WEFT_LENGTH(profiles) - 1];
    while (profile < last && (device->type & ~CL_DEVICE_TYPE_DEFAULT & ~profile->device_types))
        profile++;
    return profile;
}

weft_status weft_profile_find(const char *name, const weft_profile **profile) {
    weft_text names = {0};
    for (int index = 0; index < WEFT_LENGTH(profiles); index++) {
        *profile = &profiles[index];
        if (strcasecmp(profiles[index].name, name) == 0)
            return WEFT_OK;
        weft_text_add_item(&names, profiles[index].name);
    }
    return WEFT_REFUSE("there is no profile '%s'; choose from %s", name, names.text);
}
