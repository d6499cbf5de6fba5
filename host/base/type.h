/* Element types, and single elements on the host. */
#ifndef WEFT_BASE_TYPE_H
#define WEFT_BASE_TYPE_H

#include <weft/types.h>

enum { WEFT_LARGEST_HALF = 65504 };

typedef struct {
    const char *name;
    int bytes;
    bool is_float;
    int64_t lowest, highest; /* of an integer type, as far as an int64_t reaches */
} weft_type_info;

enum { WEFT_FIRST_TYPE = WEFT_F32, WEFT_LAST_TYPE = WEFT_U64 };

const weft_type_info *weft_type_of(weft_type type);
/* Refuses a value that is not a type, and a scale or zero point that the type can't have. */
weft_status weft_type_check(weft_type type, weft_quantization quantization);

/* Whether the type may have a scale and a zero point: the integers of 8 and 16 bits may. */
bool weft_type_takes_scale(weft_type type);

/* Whether the kernels compute on the type in 64 bits, since an int can't hold it. */
static inline bool weft_type_is_wide(weft_type type) {
    return type == WEFT_I64 || type == WEFT_U32 || type == WEFT_U64;
}

static inline bool weft_is_quantized(weft_quantization quantization) {
    return quantization.scale != 0;
}

static inline bool weft_quantization_equal(weft_quantization a, weft_quantization b) {
    return a.scale == b.scale && a.zero_point == b.zero_point;
}

/* Load and store element `index` of `data`. A store to a float type rounds to nearest even. A store
 * to an integer type truncates and saturates, and NaN gives 0. The _integer functions keep all 64
 * bits, which a double would not, but a u64 too large for an int64_t loads as INT64_MAX. */
double weft_element_load(weft_type type, const void *data, int64_t index);
void weft_element_store(weft_type type, void *data, int64_t index, double value);
int64_t weft_element_load_integer(weft_type type, const void *data, int64_t index);
void weft_element_store_integer(weft_type type, void *data, int64_t index, int64_t value);
/* As weft_element_load_integer(), but such a u64 keeps its bits, and so comes out negative. */
int64_t weft_element_load_bits(weft_type type, const void *data, int64_t index);

#endif
