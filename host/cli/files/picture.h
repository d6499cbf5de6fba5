/* Pictures as models take and give them. A picture itself is u8 1,C,H,W. */
#ifndef WEFT_CLI_FILES_PICTURE_H
#define WEFT_CLI_FILES_PICTURE_H

#include "base/text.h"
#include "harness/array.h"

/* A float stands for (sample / 255 - mean) / deviation. A list has no number, one, or one for each
 * channel. If a number is over 1, they are all in the samples' own units, and there is no / 255.
 * Integers are the samples, unless there is a list and they have a scale to hold such floats by. */
typedef struct {
    weft_list mean, deviation;
    weft_quantization quantization;
} weft_normalization;

/* Replaces a picture by an array of that type and shape, in which -1 is any size or any rank. It
 * leaves a `note` of what was resized or recoloured. */
weft_status weft_picture_fit(weft_array *picture, weft_type type, const weft_shape *shape,
                             const weft_normalization *normalization, weft_text *note);

/* How many channels a picture of that shape has. `declared` is the shape as the model has it. */
int64_t weft_picture_channels(const weft_shape *shape, const weft_shape *declared);
/* Refuses a shape that is not that of one picture. */
weft_status weft_picture_check(const weft_shape *shape);
/* The picture that an array stands for. Whether or not this succeeds, it must be freed. */
weft_status weft_picture_render(const weft_array *array, const weft_shape *declared,
                                const weft_normalization *normalization, weft_array *picture,
                                weft_text *note);

#endif
