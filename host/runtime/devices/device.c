/* Lists the OpenCL devices of all platforms, asks the driver for what Weft needs to know of each,
 * and chooses one. A device's defect is a reason why Weft can't run on it. */
#include "runtime/devices/device.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/integers.h"
#include "base/system/system.h"
#include "base/text/text.h"
#include "runtime/devices/status.h"

typedef enum { OF_DEVICE, OF_PLATFORM } text_owner;

static cl_int ask(const weft_device *device, text_owner owner, cl_uint name, size_t room,
                  char *text, size_t *bytes) {
    return owner == OF_PLATFORM ? clGetPlatformInfo(device->platform, name, room, text, bytes)
                                : clGetDeviceInfo(device->id, name, room, text, bytes);
}

/* The caller frees the text, also after a failure. */
static cl_int ask_text(const weft_device *device, text_owner owner, cl_uint name, char **text) {
    size_t bytes = 0;
    cl_int code = ask(device, owner, name, 0, NULL, &bytes);
    if (code)
        return code;
    *text = calloc(bytes + 1, 1);
    return *text ? ask(device, owner, name, bytes + 1, *text, NULL) : CL_OUT_OF_HOST_MEMORY;
}

static cl_int ask_texts(weft_device *device) {
    const struct {
        text_owner owner;
        cl_uint name;
        char **place;
    } texts[] = {
        {OF_DEVICE, CL_DEVICE_NAME, &device->name},
        {OF_DEVICE, CL_DEVICE_VENDOR, &device->vendor},
        {OF_DEVICE, CL_DEVICE_VERSION, &device->version},
        {OF_DEVICE, CL_DRIVER_VERSION, &device->driver_version},
        {OF_PLATFORM, CL_PLATFORM_NAME, &device->platform_name},
        {OF_PLATFORM, CL_PLATFORM_VERSION, &device->platform_version},
    };
    cl_int code = CL_SUCCESS;
    for (int index = 0; index < WEFT_LENGTH(texts) && code == CL_SUCCESS; index++)
        code = ask_text(device, texts[index].owner, texts[index].name, texts[index].place);
    return code;
}

/* The largest side that an image may have both ways, or 0 if the device has no images. */
static size_t image_side(cl_device_id id) {
    cl_bool has_images = CL_FALSE;
    size_t width = 0, height = 0;
    clGetDeviceInfo(id, CL_DEVICE_IMAGE_SUPPORT, sizeof has_images, &has_images, NULL);
    clGetDeviceInfo(id, CL_DEVICE_IMAGE2D_MAX_WIDTH, sizeof width, &width, NULL);
    clGetDeviceInfo(id, CL_DEVICE_IMAGE2D_MAX_HEIGHT, sizeof height, &height, NULL);
    return !has_images ? 0 : width < height ? width : height;
}

/* Guesses whether the device is in a phone or a small board. Only makers of phones' GPUs have these
 * extensions, and only such GPUs and those that are built into a processor share the host's
 * memory. */
static bool is_mobile(cl_device_id id, const char *extensions) {
    char profile[sizeof "EMBEDDED_PROFILE"] = "";
    cl_bool shares_memory = CL_FALSE;
    clGetDeviceInfo(id, CL_DEVICE_PROFILE, sizeof profile, profile, NULL);
    clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shares_memory, &shares_memory, NULL);
    return weft_this_system == WEFT_ANDROID || shares_memory ||
           strcmp(profile, "EMBEDDED_PROFILE") == 0 || strstr(extensions, "cl_arm_") ||
           strstr(extensions, "cl_qcom_") || strstr(extensions, "cl_img_");
}

static cl_int ask_extensions(weft_device *device) {
    char *extensions = NULL;
    cl_int code = ask_text(device, OF_DEVICE, CL_DEVICE_EXTENSIONS, &extensions);
    if (code == CL_SUCCESS) {
        device->has_halves = strstr(extensions, "cl_khr_fp16");
        weft_features_detect(device->id, device->version, extensions, device->features);
        /* PoCL 6's compiler crashes the process on the proof of subgroups. */
        if (weft_device_mentions(device, "PoCL") && strncmp(device->driver_version, "6.", 2) == 0)
            device->features[WEFT_SUBGROUPS] = NULL;
        device->is_mobile = is_mobile(device->id, extensions);
    }
    free(extensions);
    return code;
}

static bool predates_1_2(const char *version) {
    return strstr(version, "OpenCL 1.0 ") == version || strstr(version, "OpenCL 1.1 ") == version;
}

weft_status weft_device_describe(cl_device_id id, weft_device *device) {
    *device = (weft_device){.id = id};
    cl_bool is_available = CL_FALSE, has_compiler = CL_FALSE;
    cl_device_fp_config arithmetic = 0;
    size_t axis_limits[16] = {0}, argument_bytes = 0;
    const struct {
        cl_device_info name;
        void *place;
        size_t bytes;
    } queries[] = {
        {CL_DEVICE_TYPE, &device->type, sizeof device->type},
        {CL_DEVICE_MAX_COMPUTE_UNITS, &device->compute_units, sizeof(cl_uint)},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, &device->vector_floats, sizeof(cl_uint)},
        {CL_DEVICE_GLOBAL_MEM_SIZE, &device->memory_bytes, sizeof(cl_ulong)},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, &device->largest_allocation, sizeof(cl_ulong)},
        {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, &device->cache_bytes, sizeof(cl_ulong)},
        {CL_DEVICE_LOCAL_MEM_SIZE, &device->local_bytes, sizeof(cl_ulong)},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, &device->largest_group, sizeof(size_t)},
        {CL_DEVICE_MAX_WORK_ITEM_SIZES, axis_limits, sizeof axis_limits},
        {CL_DEVICE_MAX_PARAMETER_SIZE, &argument_bytes, sizeof argument_bytes},
        {CL_DEVICE_SINGLE_FP_CONFIG, &arithmetic, sizeof arithmetic},
        {CL_DEVICE_PLATFORM, (void *)&device->platform, sizeof(cl_platform_id)},
        {CL_DEVICE_AVAILABLE, &is_available, sizeof is_available},
        {CL_DEVICE_COMPILER_AVAILABLE, &has_compiler, sizeof has_compiler},
    };
    cl_int code = CL_SUCCESS;
    for (int index = 0; index < WEFT_LENGTH(queries) && code == CL_SUCCESS; index++)
        code = clGetDeviceInfo(id, queries[index].name, queries[index].bytes, queries[index].place,
                               NULL);
    code = code ? code : ask_texts(device);
    code = code ? code : ask_extensions(device);
    if (code) {
        weft_device_release(device);
        return weft_opencl_status(code, "describe the device");
    }
    if (axis_limits[0] < device->largest_group)
        device->largest_group = axis_limits[0];
    device->image_side = image_side(id);
    device->divides_exactly = arithmetic & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    /* 256 bytes of kernel arguments are all that OpenCL's embedded profile promises. */
    device->defect = !is_available                   ? "its driver says that it is not available"
                     : !has_compiler                 ? "its driver has no compiler"
                     : predates_1_2(device->version) ? "its driver is older than OpenCL 1.2"
                     : argument_bytes <= 256
                         ? "its kernels take too few bytes of arguments, and Weft's need up to 1024"
                         : NULL;
    return WEFT_OK;
}

void weft_device_release(weft_device *device) {
    free(device->name);
    free(device->vendor);
    free(device->version);
    free(device->driver_version);
    free(device->platform_name);
    free(device->platform_version);
    *device = (weft_device){0};
}

/* A platform that has no device, or a broken one, must not hide the others. `failure` gets the
 * status of the last device that could not be described. */
static void add_devices(cl_platform_id platform, weft_device_list *list, weft_status *failure) {
    cl_device_id ids[WEFT_MAX_DEVICES];
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, WEFT_MAX_DEVICES, ids, &count) != CL_SUCCESS)
        return;
    int found = (int)weft_min(count, WEFT_MAX_DEVICES);
    for (int index = 0; index < found && list->count < WEFT_MAX_DEVICES; index++) {
        weft_status status = weft_device_describe(ids[index], &list->devices[list->count]);
        if (status)
            *failure = status;
        else
            list->count++;
    }
}

weft_status weft_device_list_all(weft_device_list *list) {
    /* Drivers start up in these calls, and PoCL shows a second thread no device meanwhile. */
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    cl_platform_id platforms[WEFT_MAX_DEVICES];
    cl_uint count = 0;
    weft_status failure = WEFT_OK;
    list->count = 0;
    WEFT_TRY(weft_opencl_load());
    pthread_mutex_lock(&starting);
    if (clGetPlatformIDs(WEFT_MAX_DEVICES, platforms, &count) == CL_SUCCESS)
        for (int index = 0; index < weft_min(count, WEFT_MAX_DEVICES); index++)
            add_devices(platforms[index], list, &failure);
    pthread_mutex_unlock(&starting);
    if (list->count == 0 && failure)
        return weft_error_about("an OpenCL driver is installed, but failed", failure);
    if (list->count == 0)
        return WEFT_FAIL(WEFT_DEVICE_ERROR,
                         "no OpenCL device was found; install your GPU's OpenCL driver (on Debian "
                         "and Ubuntu: nvidia-opencl-icd, intel-opencl-icd or mesa-opencl-icd), or "
                         "pocl-opencl-icd to run on the CPU");
    return WEFT_OK;
}

void weft_device_list_release(weft_device_list *list) {
    while (list->count > 0)
        weft_device_release(&list->devices[--list->count]);
}

/* A search for a substring that ignores letter case. */
static bool contains(const char *text, const char *part) {
    for (; *text; text++)
        if (strncasecmp(text, part, strlen(part)) == 0)
            return true;
    return false;
}

bool weft_device_mentions(const weft_device *device, const char *words) {
    return contains(device->name, words) || contains(device->vendor, words) ||
           contains(device->version, words);
}

static bool is_wanted(const weft_device *device, int index, const char *wanted) {
    char *end;
    long number = strtol(wanted, &end, 10);
    /* A large number, such as 4090, is part of a name. */
    if (*end == '\0' && number < WEFT_MAX_DEVICES)
        return number == index;
    return contains(device->name, wanted) || contains(device->platform_name, wanted);
}

/* By default a GPU is preferred to any other device, and that to one with a defect. */
static int merit_of(const weft_device *device) {
    return device->defect ? 0 : device->type & CL_DEVICE_TYPE_GPU ? 2 : 1;
}

static int first_of_the_best(const weft_device_list *list) {
    int best = 0;
    for (int index = 1; index < list->count; index++)
        if (merit_of(&list->devices[index]) > merit_of(&list->devices[best]))
            best = index;
    return best;
}

weft_status weft_device_choose(const weft_device_list *list, const char *wanted, int *index) {
    *index = first_of_the_best(list);
    if (!wanted || !*wanted)
        return WEFT_OK;
    weft_text names = {0};
    for (int place = 0; place < list->count; place++) {
        if (is_wanted(&list->devices[place], place, wanted)) {
            *index = place;
            return WEFT_OK;
        }
        weft_text_add(&names, "%s%d (%.200s)", place ? ", " : "", place, list->devices[place].name);
    }
    return WEFT_REFUSE("no device matches '%s'; choose from %s", wanted, names.text);
}

const char *weft_device_kind(const weft_device *device) {
    return device->type & CL_DEVICE_TYPE_GPU   ? "gpu"
           : device->type & CL_DEVICE_TYPE_CPU ? "cpu"
                                               : "accelerator";
}
