/* How a picture's samples become a model's numbers: --range, --mean and --std. */
#ifndef WEFT_CLI_FILES_NORMALIZATION_H
#define WEFT_CLI_FILES_NORMALIZATION_H

#include "base/error.h"
#include "base/type.h"

/* A sample goes from 0 to `range`, and a float stands for (sample - mean) / deviation. A list has
 * no number, one, or one for each channel. Integers are the samples from 0 to 255, unless something
 * is given and they have a scale to hold such floats by. */
typedef struct {
    weft_list mean, deviation;
    weft_quantization quantization;
    double range; /* if it is 0, the lists tell whether it is 1 or 255 */
} weft_normalization;

/* An element is (sample - offset) / divisor, for samples from 0 to 255. */
typedef struct {
    double offset, divisor;
} weft_levels;

bool weft_normalization_is_given(const weft_normalization *given);
/* Refuses lists that leave the range in doubt. */
weft_status weft_normalization_check_range(const weft_normalization *given);
/* The same, and what does not suit the tensor, or a picture whose white is stored as `white`. */
weft_status weft_normalization_check(const weft_normalization *given, weft_type type,
                                     int64_t channels, double white);
weft_levels weft_levels_of(const weft_normalization *given, weft_type type, int64_t channel);

#endif
