/* Element types, and single elements on the host. */
#ifndef WEFT_BASE_TYPE_H
#define WEFT_BASE_TYPE_H

#include <weft/types.h>

enum { WEFT_LARGEST_HALF = 65504 };

typedef struct {
    const char *name;
    int bytes;
    bool is_float;
    int64_t lowest, highest; /* of an integer type */
} weft_type_info;

enum { WEFT_FIRST_TYPE = WEFT_F32, WEFT_LAST_TYPE = WEFT_BOOL };

const weft_type_info *weft_type_of(weft_type type);
/* Also refuses a scale or zero point that the type can't carry. */
weft_status weft_type_check(weft_type type, weft_quantization quantization);

static inline bool weft_is_quantized(weft_quantization quantization) {
    return quantization.scale != 0;
}

static inline bool weft_quantization_equal(weft_quantization a, weft_quantization b) {
    return a.scale == b.scale && a.zero_point == b.zero_point;
}

/* Element `index` of `data`. Stores round to nearest even into a float; into an integer they
 * truncate and saturate, and NaN gives 0. The integer forms keep all 64 bits. */
double weft_element_load(weft_type type, const void *data, int64_t index);
void weft_element_store(weft_type type, void *data, int64_t index, double value);
int64_t weft_element_load_integer(weft_type type, const void *data, int64_t index);
void weft_element_store_integer(weft_type type, void *data, int64_t index, int64_t value);

#endif
