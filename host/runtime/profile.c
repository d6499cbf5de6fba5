#include "runtime/profile.h"

#include <string.h>
#include <strings.h>

#include "base/integers.h"
#include "base/text.h"

enum { CPU, GENERIC };

static const weft_profile profiles[] = {
    [CPU] = {.name = "cpu",
             .variants = {"depthwise", "winograd", "tile", "rows"},
             .group_size = 64,
             .team_size = 1,
             .is_processor = true},
    [GENERIC] = {.name = "generic", .variants = {"clblast"}, .group_size = 64, .team_size = 64},
};

/* The first rule that fits a device gives its profile. */
static const struct {
    cl_device_type type;
    const char *part_of_name;
    int profile;
} rules[] = {
    /* Mesa runs on the processor through a GPU's compiler, whose vectors are work-items. */
    {CL_DEVICE_TYPE_CPU, "llvmpipe", GENERIC},
    {CL_DEVICE_TYPE_CPU, "", CPU},
};

const weft_profile *weft_profile_detect(const weft_device *device) {
    /* A simulator claims to be every type at once. */
    cl_device_type type = device->type & ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT;
    for (int index = 0; index < WEFT_LENGTH(rules); index++)
        if (type == rules[index].type && strstr(device->name, rules[index].part_of_name))
            return &profiles[rules[index].profile];
    return &profiles[GENERIC];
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
