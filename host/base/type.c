/* The table of element types, and the host's loads and stores of single elements, which convert to
 * and from halves in software. */
#include "base/type.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/integers.h"

static const weft_type_info types[] = {
    [WEFT_F32] = {"f32", 4, true, 0, 0},
    [WEFT_F16] = {"f16", 2, true, 0, 0},
    [WEFT_I8] = {"i8", 1, false, INT8_MIN, INT8_MAX},
    [WEFT_U8] = {"u8", 1, false, 0, UINT8_MAX},
    [WEFT_I32] = {"i32", 4, false, INT32_MIN, INT32_MAX},
    [WEFT_I64] = {"i64", 8, false, INT64_MIN, INT64_MAX},
    [WEFT_BOOL] = {"bool", 1, false, 0, 1},
    [WEFT_I16] = {"i16", 2, false, INT16_MIN, INT16_MAX},
    [WEFT_U16] = {"u16", 2, false, 0, UINT16_MAX},
    [WEFT_U32] = {"u32", 4, false, 0, UINT32_MAX},
    [WEFT_U64] = {"u64", 8, false, 0, INT64_MAX},
};

const weft_type_info *weft_type_of(weft_type type) {
    return &types[type];
}

bool weft_type_takes_scale(weft_type type) {
    return type == WEFT_I8 || type == WEFT_U8 || type == WEFT_I16 || type == WEFT_U16;
}

weft_status weft_type_check(weft_type type, weft_quantization quantization) {
    if ((int)type < WEFT_FIRST_TYPE || (int)type > WEFT_LAST_TYPE)
        return WEFT_REFUSE("%d is not an element type", (int)type);
    if (!weft_is_quantized(quantization) && quantization.zero_point == 0)
        return WEFT_OK;
    const weft_type_info *info = &types[type];
    if (!weft_type_takes_scale(type))
        return WEFT_REFUSE("only i8, u8, i16 and u16 carry a scale and a zero point, not %s",
                           info->name);
    if (!weft_is_quantized(quantization))
        return WEFT_REFUSE("the zero point %d needs a scale beside it, as in scale=0.1:zero=%d",
                           quantization.zero_point, quantization.zero_point);
    if (!isnormal(quantization.scale) || quantization.scale < 0)
        return WEFT_REFUSE("the scale must be positive and finite, from 1.2e-38 up, not %g",
                           quantization.scale);
    if (quantization.zero_point < info->lowest || quantization.zero_point > info->highest)
        return WEFT_REFUSE("the zero point %d is outside %s's range, %" PRId64 " to %" PRId64,
                           quantization.zero_point, info->name, info->lowest, info->highest);
    return WEFT_OK;
}

/* C11 has no half type. A half is a sign, 5 bits of exponent and 10 of fraction. Its magnitude is
 * (1024 + fraction) * 2^(exponent - 25), or fraction * 2^-24 if the exponent is 0. */
enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, IMPLICIT_ONE = 1 << 10 };

static double half_to_double(uint16_t half) {
    int magnitude = half & ~HALF_SIGN, exponent = magnitude >> 10, fraction = half % IMPLICIT_ONE;
    int64_t steps = exponent ? (int64_t)(IMPLICIT_ONE + fraction) << (exponent - 1) : fraction;
    double value = magnitude > HALF_INFINITY    ? NAN
                   : magnitude == HALF_INFINITY ? INFINITY
                                                : (double)steps * 0x1p-24;
    return half & HALF_SIGN ? -value : value;
}

/* This converts all of a model's weights, so it works on the double's bits and calls nothing. */
static uint16_t double_to_half(double value) {
    enum { FRACTION_BITS = 52, BIAS = 1023 };
    int sign = signbit(value) ? HALF_SIGN : 0;
    double magnitude = fabs(value);
    if (!(magnitude < 65536))
        return (uint16_t)(sign | (isnan(value) ? HALF_NAN : HALF_INFINITY));
    if (magnitude <= 0x1p-25)
        return (uint16_t)sign;
    uint64_t bits, one = UINT64_C(1) << FRACTION_BITS;
    memcpy(&bits, &magnitude, sizeof bits);
    int own_exponent = (int)(bits >> FRACTION_BITS) - BIAS;
    int exponent = (int)weft_max(own_exponent, -14);
    int shift = FRACTION_BITS - 10 + exponent - own_exponent;
    /* `steps` is the magnitude in units of the half's last place, rounded to the nearest even. For
     * a normal half it includes the implicit 1024, which adds 1 to the exponent field, so the bias
     * below is 14 and not 15. A fraction that rounds up carries into the exponent too, and from the
     * largest into infinity. */
    uint64_t significand = one + bits % one, is_odd = significand >> shift & 1;
    int steps = (int)((significand + (UINT64_C(1) << (shift - 1)) - 1 + is_odd) >> shift);
    return (uint16_t)(sign | ((exponent + 14) * IMPLICIT_ONE + steps));
}

double weft_element_load(weft_type type, const void *data, int64_t index) {
    switch (type) {
    case WEFT_F32: return ((const float *)data)[index];
    case WEFT_F16: return half_to_double(((const uint16_t *)data)[index]);
    case WEFT_U64: return (double)((const uint64_t *)data)[index];
    default: return (double)weft_element_load_integer(type, data, index);
    }
}

static int64_t truncate_and_saturate(double value) {
    if (isnan(value))
        return 0;
    return value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : (int64_t)value;
}

void weft_element_store(weft_type type, void *data, int64_t index, double value) {
    switch (type) {
    case WEFT_F32: ((float *)data)[index] = (float)value; break;
    case WEFT_F16: ((uint16_t *)data)[index] = double_to_half(value); break;
    case WEFT_BOOL: ((uint8_t *)data)[index] = value != 0; break;
    case WEFT_U64:
        ((uint64_t *)data)[index] = value >= 0x1p64 ? UINT64_MAX : value > 0 ? (uint64_t)value : 0;
        break;
    default: weft_element_store_integer(type, data, index, truncate_and_saturate(value));
    }
}

int64_t weft_element_load_bits(weft_type type, const void *data, int64_t index) {
    switch (type) {
    case WEFT_I8: return ((const int8_t *)data)[index];
    case WEFT_I16: return ((const int16_t *)data)[index];
    case WEFT_U16: return ((const uint16_t *)data)[index];
    case WEFT_I32: return ((const int32_t *)data)[index];
    case WEFT_U32: return ((const uint32_t *)data)[index];
    case WEFT_U64:
    case WEFT_I64: return ((const int64_t *)data)[index];
    case WEFT_BOOL: return ((const uint8_t *)data)[index] != 0;
    default: return ((const uint8_t *)data)[index];
    }
}

int64_t weft_element_load_integer(weft_type type, const void *data, int64_t index) {
    int64_t bits = weft_element_load_bits(type, data, index);
    return type == WEFT_U64 && bits < 0 ? INT64_MAX : bits;
}

void weft_element_store_integer(weft_type type, void *data, int64_t index, int64_t value) {
    int64_t saturated = weft_clamp(value, types[type].lowest, types[type].highest);
    switch (type) {
    case WEFT_F32: ((float *)data)[index] = (float)value; break;
    case WEFT_F16: ((uint16_t *)data)[index] = double_to_half((double)value); break;
    case WEFT_I16:
    case WEFT_U16: ((uint16_t *)data)[index] = (uint16_t)saturated; break;
    case WEFT_I32: ((int32_t *)data)[index] = (int32_t)saturated; break;
    case WEFT_U32: ((uint32_t *)data)[index] = (uint32_t)saturated; break;
    case WEFT_U64:
    case WEFT_I64: ((int64_t *)data)[index] = saturated; break;
    case WEFT_BOOL: ((uint8_t *)data)[index] = value != 0; break;
    default: ((uint8_t *)data)[index] = (uint8_t)saturated;
    }
}
