/* Conversions between stored elements and the numbers that they stand for. */
#ifndef WEFT_REFERENCE_ENCODING_H
#define WEFT_REFERENCE_ENCODING_H

#include "base/type.h"
#include "reference/estimate.h"

/* Room for one element of any type. */
typedef union {
    float f32;
    uint16_t f16;
    int32_t i32;
    int64_t i64;
} weft_any_element;

/* The number that element `at` stands for. It is rounded to float, as in PyTorch's dequantize and
 * its promotion of integers. */
float weft_decode(const weft_description *tensor, const void *data, int64_t at);
/* Stores the number as element `at`. Returns the bound in stored units: how far a kernel's element
 * may be from that one, given the number's error. */
float weft_encode(const weft_description *tensor, void *data, int64_t at, weft_estimate number);
/* The integer of that type that has the same low bits. */
int64_t weft_wrap(weft_type type, int64_t value);
/* The scale, and the zero point of unsigned bytes, with which a byte's values span a range. It
 * takes the steps of ONNX Runtime's DynamicQuantizeLinear, in float, and is defined in
 * byte_range.c. */
weft_quantization weft_quantization_of_range(float lowest, float highest);

#endif
