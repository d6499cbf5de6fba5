/* A feature is something beyond OpenCL 1.2 that a kernel may use where the device has it: an
 * extension, a compiler's builtin or inline assembly. Every op also works without it. None is
 * used before it has passed its proof (runtime/programs/proof.h). */
#ifndef WEFT_RUNTIME_DEVICES_FEATURES_H
#define WEFT_RUNTIME_DEVICES_FEATURES_H

#include "runtime/devices/loader.h"

typedef enum {
    WEFT_BYTE_DOT_PRODUCT,
    WEFT_SUBGROUPS,
    WEFT_MATRIX_ENGINE,
    WEFT_FEATURE_COUNT
} weft_feature;

/* What a driver announces, from which a device's features follow. */
typedef struct {
    const char *extensions;
    bool is_opencl_3;
    bool has_subgroups;      /* those of OpenCL 3.0, which need not be in the list of extensions */
    int nvidia_capability;   /* NVIDIA's compute capability times 10, or 0 */
    int intel_subgroup_size; /* the smallest that one of Intel's devices has, or 0 */
} weft_abilities;

typedef struct {
    const char *name;  /* for a note */
    const char *proof; /* its known-answer test is the kernel in cl_kernels/PROOF.cl */
    /* The compiler options that select the device's form of the feature, or NULL if it has none. */
    const char *(*options_for)(const weft_abilities *abilities);
} weft_feature_row;

extern const weft_feature_row weft_features[WEFT_FEATURE_COUNT];

/* Sets options[k] to the device's options for feature k. The texts are the device's own. */
void weft_features_detect(cl_device_id device, const char *version, const char *extensions,
                          const char **options);

#endif
