/* How a picture's samples become a model's numbers: --range, --mean and --std. */
#ifndef WEFT_CLI_FILES_NORMALIZATION_H
#define WEFT_CLI_FILES_NORMALIZATION_H

#include "base/error.h"
#include "base/type.h"

/* Samples are scaled to go from 0 to `range`, and a float element is (sample - mean) / deviation.
 * Each list is empty, has one number, or has one for each channel. An integer tensor holds the
 * samples from 0 to 255, unless it is quantized and one of the flags is given; it then holds those
 * floats, quantized. */
typedef struct {
    weft_list mean, deviation;
    weft_quantization quantization;
    double range; /* 0 if not given: the lists then decide between 1 and 255 */
} weft_normalization;

/* An element is (sample - offset) / divisor, for samples from 0 to 255. */
typedef struct {
    double offset, divisor;
} weft_levels;

bool weft_normalization_is_given(const weft_normalization *given);
/* Refuses means and deviations from which the range can't be told. */
weft_status weft_normalization_check_range(const weft_normalization *given);
/* Makes that check too, and refuses flags that don't suit the tensor's type and channels, or a
 * picture whose white is stored as `white`. */
weft_status weft_normalization_check(const weft_normalization *given, weft_type type,
                                     int64_t channels, double white);
weft_levels weft_levels_of(const weft_normalization *given, weft_type type, int64_t channel);

#endif
