/* A case writes a scale for each channel as tags, as in w.npy:scale=s.npy:qaxis=0, and an op takes
 * it as its last input. */
#ifndef WEFT_HARNESS_CASES_CHANNEL_SCALES_H
#define WEFT_HARNESS_CASES_CHANNEL_SCALES_H

#include "harness/cases/case.h"

/* Of a parsed case: adds that input, for the caller to load with the others. */
weft_status weft_channel_scales_add(weft_case *trial);
/* Once the inputs are complete: gives it the shape that the op takes. */
weft_status weft_channel_scales_fit(weft_case *trial);

#endif
