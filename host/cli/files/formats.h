/* The file formats. A reader leaves a `note` if the array is not quite what the file holds.
 * Whether or not it succeeds, the array must be freed. */
#ifndef WEFT_CLI_FILES_FORMATS_H
#define WEFT_CLI_FILES_FORMATS_H

#include <stdio.h>

#include "base/text/text.h"
#include "verify/array.h"

/* Any of the formats, told by its content. Messages start with the path. */
weft_status weft_array_read(const char *path, weft_array *array, bool *is_picture, weft_text *note);
/* The same for an array that is to become `type`. A float64 goes straight to it, and not through
 * f32. Without a type, one that is too large for f32 is refused. */
weft_status weft_array_read_as(const char *path, weft_type type, weft_array *array,
                               bool *is_picture, weft_text *note);

weft_status weft_npy_read(FILE *file, weft_type type, weft_array *array, weft_text *note);
/* These two give 1,H,W,C, upright; weft_array_read() turns that into 1,C,H,W. The samples are as
 * they are stored, in u8, or in i32 if they have 16 bits. */
weft_status weft_png_read(FILE *file, weft_array *array, weft_text *note);
weft_status weft_jpeg_read(FILE *file, weft_array *array, weft_text *note);

/* A writer leaves it to its caller to ask the stream whether everything arrived. */
typedef weft_status weft_writer(FILE *file, const weft_array *array);
weft_writer weft_npy_write, weft_png_write, weft_raw_write;

/* A PNG holds u8 as H,W, C,H,W or 1,C,H,W, with 1 to 4 channels. */
weft_status weft_png_check(weft_type type, const weft_shape *shape);

#endif
