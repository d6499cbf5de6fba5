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

static bool is_named(const char *variant, const char *name, size_t length) {
    return strlen(variant) == length && strncasecmp(variant, name, length) == 0;
}

/* Any profile's will do, so that one setting serves every device. */
static weft_status check_variant(const char *name, size_t length) {
    weft_text names = {0};
    for (int index = 0; index < WEFT_LENGTH(profiles); index++) {
        for (const char *const *variant = profiles[index].variants; *variant; variant++) {
            if (is_named(*variant, name, length))
                return WEFT_OK;
            weft_text_add_item(&names, *variant);
        }
    }
    return WEFT_REFUSE("there is no variant '%.*s' to avoid; choose from %s", (int)length, name,
                       names.text);
}

static void remove_variant(weft_profile *profile, const char *name, size_t length) {
    const char **kept = profile->variants;
    for (const char **variant = profile->variants; *variant; variant++)
        if (!is_named(*variant, name, length))
            *kept++ = *variant;
    *kept = NULL;
}

weft_status weft_profile_avoid(weft_profile *profile, const char *names) {
    while (names && *(names += strspn(names, ", "))) {
        size_t length = strcspn(names, ", ");
        WEFT_TRY(check_variant(names, length));
        remove_variant(profile, names, length);
        names += length;
    }
    return WEFT_OK;
}
