/* Pictures as models take and give them. A picture itself is 1,C,H,W with the stored samples,
 * in u8, or in i32 if they have 16 bits. */
#ifndef WEFT_CLI_FILES_PICTURE_H
#define WEFT_CLI_FILES_PICTURE_H

#include "base/text/text.h"
#include "cli/files/normalization.h"
#include "verify/array.h"

static inline double weft_picture_white(const weft_array *picture) {
    return picture->type == WEFT_U8 ? UINT8_MAX : UINT16_MAX;
}

/* Brings 16-bit samples to the range from 0 to 255. If `type` is a float they keep their fractions,
 * and else they become u8, with a note. */
weft_status weft_picture_rescale(weft_array *picture, weft_type type, weft_text *note);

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
