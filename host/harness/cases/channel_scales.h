/* Per-channel quantization scales. A case writes them as tags, as in w.npy:scale=s.npy:qaxis=0, but
 * an op takes them as its last input. These functions turn the tags into that input. */
#ifndef WEFT_HARNESS_CASES_CHANNEL_SCALES_H
#define WEFT_HARNESS_CASES_CHANNEL_SCALES_H

#include "harness/cases/case.h"

/* Appends the scales to a parsed case's inputs, for the caller to load with the other files. It
 * also replaces quantize, dequantize and convert by quantize_by or dequantize_by. */
weft_status weft_channel_scales_add(weft_case *test_case);
/* Once the inputs are loaded, checks the scales and gives them the shape that the op takes. */
weft_status weft_channel_scales_fit(weft_case *test_case);

#endif
