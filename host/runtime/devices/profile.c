/* The table of profiles, and the choice of one for a device. A profile is a row of data for a class
 * of device: which variants (ways to run an op) to try, and their sizes. profile.h explains the
 * columns. */
#include "runtime/devices/profile.h"

#include <string.h>
#include <strings.h>

#include "base/integers.h"
#include "base/text/names.h"
#include "base/text/spelling.h"
#include "base/text/text.h"

enum { CPU, NVIDIA, AMD, INTEL, ADRENO, MALI, POWERVR, GENERIC, TINY };

/* Launch limits, in multiply-adds. A launch with more is cut into pieces, since a desktop's
 * watchdog allows a launch 2 seconds, and a phone's screen can wait for a few frames. */
#define LARGE_CARD (UINT64_C(1) << 37)
#define SMALL_CARD (UINT64_C(1) << 34)
#define PHONE (UINT64_C(1) << 29)

/* Lists of variants, in the order of trying. */
#define ON_DESKTOPS                                                                                \
    "transpose", "vector", "resident", "tree", "fft", "slices", "shared", "gemv", "registers"
#define ON_PHONES "transpose", "vector", "resident", "tree", "fft", "slices", "gemv", "registers"
/* Where local memory is only a part of global memory, a tile in it is a needless copy. */
#define WITHOUT_TILES "vector", "resident", "tree", "fft", "slices", "gemv", "registers"

// clang-format off
static const weft_profile profiles[] = {
    /* The columns are name, variants, group_size, items_per_output, items_per_unit, sums_per_item,
     * launch_limit and feature_layout. */
    [CPU]     = {"cpu",     {"winograd", "gemv", "direct", "depthwise", "tile", "rows", "fft"},
                                                            64,   1,   256,  0,  UINT64_MAX, WEFT_NHWC,
                 .is_processor = true},
    [NVIDIA]  = {"nvidia",  {"matrix", "winograd", ON_DESKTOPS},
                                                            256,  32,  2048, 64, LARGE_CARD, WEFT_NHWC},
    [AMD]     = {"amd",     {"winograd", ON_DESKTOPS},      256,  64,  1024, 32, LARGE_CARD, WEFT_NHWC},
    [INTEL]   = {"intel",   {"matrix", "winograd", ON_DESKTOPS},
                                                            128,  16,  128,  32, SMALL_CARD, WEFT_NHWC,
                 .units_per_group = 16},
    [ADRENO]  = {"adreno",  {ON_PHONES},                    128,  64,  2048, 32, PHONE,      WEFT_IMAGE,
                 .packs_into_images = true, .limits.has_no_exact_division = true},
    [MALI]    = {"mali",    {WITHOUT_TILES},                64,   16,  512,  16, PHONE,      WEFT_NCHW4C,
                 .limits.has_no_exact_division = true},
    [POWERVR] = {"powervr", {ON_PHONES},                    32,   32,  512,  16, PHONE,      WEFT_NCHW4C},
    [GENERIC] = {"generic", {"clblast", ON_DESKTOPS},       128,  32,  1024, 32, SMALL_CARD, WEFT_NHWC},
    [TINY]    = {"tiny",    {ON_PHONES},                    64,   16,  256,  16, PHONE,      WEFT_NCHW4C,
                 .limits = {.group = 64, .local_bytes = 1024, .image_side = 2048,
                            .has_no_halves = true, .has_no_64_bits = true,
                            .has_no_exact_division = true}},
};

/* The first row whose words are in a GPU's name, vendor or version gives its profile. `mali`
 * assumes the least of a phone's GPU, so it serves those that have no profile of their own. Xclipse
 * comes first because it is AMD's design, and its driver may say so. */
static const struct {
    const char *words;
    int profile;
} makers[] = {
    {"Xclipse", MALI},    {"Samsung", MALI},
    {"Maleoon", MALI},    {"Huawei", MALI},      {"HiSilicon", MALI},
    {"NVIDIA", NVIDIA},   {"GeForce", NVIDIA},
    {"Radeon", AMD},      {"AMD", AMD},          {"Advanced Micro Devices", AMD},
    {"Intel", INTEL},
    {"Adreno", ADRENO},   {"Qualcomm", ADRENO},  {"freedreno", ADRENO},
    {"Mali", MALI},       {"Immortalis", MALI},
    {"PowerVR", POWERVR}, {"Imagination", POWERVR},
    {"VideoCore", TINY},  {"Broadcom", TINY},    {"Vivante", TINY},
    {"Apple", GENERIC},
};
// clang-format on

const weft_profile *weft_profile_detect(const weft_device *device) {
    /* A simulator claims to be every type at once. */
    cl_device_type type = device->type & ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT;
    /* Mesa's llvmpipe runs on the processor through a GPU's compiler, which vectorises across
     * work-items, so the variants for GPUs suit it. */
    if (type == CL_DEVICE_TYPE_CPU)
        return &profiles[weft_device_mentions(device, "llvmpipe") ? GENERIC : CPU];
    for (int index = 0; index < WEFT_LENGTH(makers) && type == CL_DEVICE_TYPE_GPU; index++)
        if (weft_device_mentions(device, makers[index].words))
            return &profiles[makers[index].profile];
    if (device->largest_group <= profiles[TINY].limits.group)
        return &profiles[TINY];
    return &profiles[type == CL_DEVICE_TYPE_GPU && device->is_mobile ? MALI : GENERIC];
}

/* A limit of 0 is no limit. */
static size_t within(size_t value, size_t limit) {
    return limit && limit < value ? limit : value;
}

void weft_profile_limit(const weft_profile *profile, weft_device *device) {
    const weft_profile_limits *limits = &profile->limits;
    device->largest_group = within(device->largest_group, limits->group);
    device->local_bytes = within(device->local_bytes, limits->local_bytes);
    device->image_side = within(device->image_side, limits->image_side);
    device->divides_exactly &= !limits->has_no_exact_division;
    device->has_halves &= !limits->has_no_halves;
}

const weft_profile *weft_profile_at(int index) {
    return index < WEFT_LENGTH(profiles) ? &profiles[index] : NULL;
}

weft_status weft_profile_find(const char *name, const weft_profile **profile) {
    weft_text names = {0};
    for (int index = 0; index < WEFT_LENGTH(profiles); index++) {
        *profile = &profiles[index];
        if (strcasecmp(profiles[index].name, name) == 0)
            return WEFT_OK;
        weft_text_add_item(&names, profiles[index].name);
    }
    return WEFT_REFUSE("there is no profile '%s'%s; choose from %s", name,
                       weft_spelling_hint(name, names.text).text, names.text);
}

/* Refuses a name that no profile lists. A variant of any profile may be named, so that one setting
 * serves every device. */
static weft_status check_variant(weft_name name) {
    weft_text names = {0};
    for (int index = 0; index < WEFT_LENGTH(profiles); index++) {
        for (const char *const *variant = profiles[index].variants; *variant; variant++) {
            if (weft_name_is(name, *variant))
                return WEFT_OK;
            if (!strstr(names.text, *variant))
                weft_text_add_item(&names, *variant);
        }
    }
    return WEFT_REFUSE("there is no variant '%.*s' to avoid; choose from %s", name.length,
                       name.text, names.text);
}

static void remove_variant(weft_profile *profile, weft_name name) {
    const char **kept = profile->variants;
    for (const char **variant = profile->variants; *variant; variant++)
        if (!weft_name_is(name, *variant))
            *kept++ = *variant;
    *kept = NULL;
}

weft_status weft_profile_avoid(weft_profile *profile, const char *names) {
    for (weft_name name = {names}; weft_name_next(&name);) {
        WEFT_TRY(check_variant(name));
        remove_variant(profile, name);
    }
    return WEFT_OK;
}
