/* Decodes stored elements into the numbers that they stand for, and encodes results, with their
 * error bounds, into the output's type. A quantized element counts steps of its tensor's scale from
 * the zero point. */
#include "reference/encoding.h"

/* The error allowed for a kernel's division by the scale. */
enum { DIVISION_ULPS = 3 };

float weft_decode(const weft_description *tensor, const void *data, int64_t at) {
    double element = weft_element_load(tensor->type, data, at);
    if (!weft_is_quantized(tensor->quantization))
        return (float)element;
    return (float)((element - tensor->quantization.zero_point) * tensor->quantization.scale);
}

/* The number in steps of a quantized tensor's scale. */
static weft_estimate in_steps(weft_estimate number, double scale) {
    weft_estimate steps = weft_within_ulps(number.value / scale, DIVISION_ULPS);
    steps.error = (isfinite(steps.value) ? steps.error : 0) + number.error / scale;
    return steps;
}

/* A quantized tensor's `value` is in steps of its scale. */
static void store(const weft_description *tensor, void *data, int64_t at, double value) {
    if (weft_is_quantized(tensor->quantization))
        value = (double)nearbyintf((float)value) + tensor->quantization.zero_point;
    weft_element_store(tensor->type, data, at, value);
}

/* The value that the element has after it is rounded and saturated to the tensor's type. */
static double as_stored(const weft_description *tensor, double value) {
    weft_any_element element;
    store(tensor, &element, 0, value);
    return weft_element_load(tensor->type, &element, 0);
}

float weft_encode(const weft_description *tensor, void *data, int64_t at, weft_estimate number) {
    if (weft_is_quantized(tensor->quantization))
        number = in_steps(number, tensor->quantization.scale);
    store(tensor, data, at, number.value);
    if (number.error == 0 || isinf(number.error))
        return (float)number.error;
    /* A bool may come out either way if the number could be 0. */
    if (tensor->type == WEFT_BOOL)
        return fabs(number.value) <= number.error ? 1 : 0;
    /* Rounding is monotonic, so the ends of the interval give the furthest elements. Both ends
     * round to the expected element unless a rounding tie lies between them. */
    double lowest = as_stored(tensor, number.value - number.error);
    double highest = as_stored(tensor, number.value + number.error);
    if (lowest == highest)
        return 0;
    double expected = weft_element_load(tensor->type, data, at);
    return (float)fmax(weft_distance(lowest, expected), weft_distance(highest, expected));
}

int64_t weft_wrap(weft_type type, int64_t value) {
    switch (type) {
    case WEFT_I8: return (int8_t)value;
    case WEFT_U8: return (uint8_t)value;
    case WEFT_I16: return (int16_t)value;
    case WEFT_U16: return (uint16_t)value;
    case WEFT_I32: return (int32_t)value;
    case WEFT_U32: return (uint32_t)value;
    case WEFT_BOOL: return value != 0;
    default: return value;
    }
}
