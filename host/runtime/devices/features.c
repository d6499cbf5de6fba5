/* The table of features, and how each is recognised in what a driver announces. */
#include "runtime/devices/features.h"

#include <string.h>

/* Looks for a whole name, since many extensions' names begin with another's. */
static bool has(const weft_abilities *abilities, const char *extension) {
    size_t length = strlen(extension);
    for (const char *found = abilities->extensions; (found = strstr(found, extension));
         found += length)
        if (found[length] == ' ' || found[length] == '\0')
            return true;
    return false;
}

/* For cl_kernels/gemm/quantized/gpu_dot_instruction.cl. */
static const char *byte_dot_product(const weft_abilities *abilities) {
    return abilities->nvidia_capability >= 61                  ? "-DHAS_DP4A"
           : has(abilities, "cl_amd_device_attribute_query")   ? "-DHAS_AMD_DOT"
           : has(abilities, "cl_arm_integer_dot_product_int8") ? "-DHAS_ARM_DOT"
           : has(abilities, "cl_qcom_dot_product8")            ? "-DHAS_QUALCOMM_DOT"
           : has(abilities, "cl_khr_integer_dot_product")      ? "-DHAS_KHRONOS_DOT"
                                                               : NULL;
}

/* For cl_kernels/gpu/subgroups.cl. Khronos's functions need a later OpenCL C, which Intel's
 * compiler turns into longer code, so Intel's own come first. */
static const char *subgroups(const weft_abilities *abilities) {
    if (abilities->nvidia_capability >= 30)
        return "-DHAS_SUBGROUPS -DHAS_PTX_SHUFFLE";
    if (has(abilities, "cl_intel_subgroups"))
        return "-DHAS_SUBGROUPS -DHAS_INTEL_SHUFFLE";
    if (!abilities->has_subgroups && !has(abilities, "cl_khr_subgroups"))
        return NULL;
    return abilities->is_opencl_3 ? "-DHAS_SUBGROUPS -cl-std=CL3.0"
                                  : "-DHAS_SUBGROUPS -cl-std=CL2.0";
}

/* For cl_kernels/gemm/matrix/gpu_instruction.cl. Intel's instruction is defined only for subgroups
 * of the device's smallest size, and its operands need twice the usual registers. */
#define MORE_REGISTERS "-cl-intel-256-GRF-per-thread"
static const char *matrix_engine(const weft_abilities *abilities) {
    if (has(abilities, "cl_intel_subgroup_matrix_multiply_accumulate"))
        return abilities->intel_subgroup_size == 8    ? "-DMAD_LANES=8 " MORE_REGISTERS
               : abilities->intel_subgroup_size == 16 ? "-DMAD_LANES=16 " MORE_REGISTERS
                                                      : NULL;
    return abilities->nvidia_capability >= 80   ? "-DMMA_TERMS=16"
           : abilities->nvidia_capability >= 75 ? "-DMMA_TERMS=8"
                                                : NULL;
}

const weft_feature_row weft_features[WEFT_FEATURE_COUNT] = {
    [WEFT_BYTE_DOT_PRODUCT] = {"the dot product of bytes", "gemm/quantized/gpu_dot_proof",
                               byte_dot_product},
    [WEFT_SUBGROUPS] = {"subgroups", "gpu/subgroups_proof", subgroups},
    [WEFT_MATRIX_ENGINE] = {"the matrix engine", "gemm/matrix/gpu_proof", matrix_engine},
};

/* A query that the driver refuses counts as 0. */
static int ask_number(cl_device_id device, cl_device_info name) {
    cl_uint number = 0;
    return clGetDeviceInfo(device, name, sizeof number, &number, NULL) ? 0 : (int)number;
}

static int smallest_intel_subgroup(cl_device_id device) {
    enum { INTEL_SUBGROUP_SIZES = 0x4108, MOST_SIZES = 16 };
    size_t sizes[MOST_SIZES] = {0};
    if (clGetDeviceInfo(device, INTEL_SUBGROUP_SIZES, sizeof sizes, sizes, NULL))
        return 0;
    size_t smallest = sizes[0];
    for (int index = 1; index < MOST_SIZES && sizes[index]; index++)
        smallest = sizes[index] < smallest ? sizes[index] : smallest;
    return (int)smallest;
}

void weft_features_detect(cl_device_id device, const char *version, const char *extensions,
                          const char **options) {
    enum { NVIDIA_MAJOR_VERSION = 0x4000, NVIDIA_MINOR_VERSION, MOST_SUBGROUPS = 0x105c };
    weft_abilities abilities = {extensions, strstr(version, "OpenCL 3.") == version};
    abilities.has_subgroups = abilities.is_opencl_3 && ask_number(device, MOST_SUBGROUPS) > 0;
    if (has(&abilities, "cl_nv_device_attribute_query"))
        abilities.nvidia_capability = 10 * ask_number(device, NVIDIA_MAJOR_VERSION) +
                                      ask_number(device, NVIDIA_MINOR_VERSION);
    if (has(&abilities, "cl_intel_required_subgroup_size"))
        abilities.intel_subgroup_size = smallest_intel_subgroup(device);
    for (int feature = 0; feature < WEFT_FEATURE_COUNT; feature++)
        options[feature] = weft_features[feature].options_for(&abilities);
}
