/* Turns a 1,H,W,C picture upright. libexif reads the orientation tag, whose eight values are the
 * combinations of mirroring each axis and swapping the two. */
#include "cli/files/orientation.h"

#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

/* How to turn a picture upright: which stored axes are reversed, and whether the two are then
 * swapped. */
typedef struct {
    bool reverses_height, reverses_width, transposes;
} turn;

enum { UPRIGHT = 1, LAST_ORIENTATION = 8 };

/* Indexed by EXIF's orientation. */
static const turn turns[LAST_ORIENTATION + 1] = {
    [2] = {false, true, false}, [3] = {true, true, false}, [4] = {true, false, false},
    [5] = {false, false, true}, [6] = {true, false, true}, [7] = {true, true, true},
    [8] = {false, true, true},
};

/* Sets `orientation` if the data has that tag. libexif wants the data after a JPEG's heading. */
static weft_status read_orientation(const uint8_t *exif, size_t bytes, int *orientation) {
    uint8_t *headed = malloc(sizeof WEFT_EXIF_HEADING + bytes);
    if (!headed)
        return WEFT_NO_HOST_MEMORY();
    memcpy(headed, WEFT_EXIF_HEADING, sizeof WEFT_EXIF_HEADING);
    memcpy(headed + sizeof WEFT_EXIF_HEADING, exif, bytes);
    ExifData *data = exif_data_new_from_data(headed, (unsigned)(sizeof WEFT_EXIF_HEADING + bytes));
    free(headed);
    if (!data)
        return WEFT_NO_HOST_MEMORY();
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort))
        *orientation = exif_get_short(entry->data, exif_data_get_byte_order(data));
    exif_data_unref(data);
    return WEFT_OK;
}

/* Replaces the picture by the turned one. Counted in pixels, turned[row, column] = stored[first +
 * row * row_step + column * step]. */
static weft_status apply(turn way, weft_array *picture) {
    int64_t height = picture->shape.size[1], width = picture->shape.size[2];
    int64_t channels = picture->shape.size[3];
    int64_t first =
        (way.reverses_height ? height - 1 : 0) * width + (way.reverses_width ? width - 1 : 0);
    int64_t down = way.reverses_height ? -width : width, across = way.reverses_width ? -1 : 1;
    int64_t rows = way.transposes ? width : height, length = way.transposes ? height : width;
    int64_t row_step = way.transposes ? across : down, step = way.transposes ? down : across;
    weft_array turned;
    WEFT_TRY(weft_array_create(picture->type, WEFT_SHAPE(1, rows, length, channels), &turned));
    for (int64_t row = 0; row < rows; row++)
        weft_copy_elements(weft_array_at(&turned, row * length * channels), 1,
                           weft_array_at(picture, (first + row * row_step) * channels), step,
                           length, (int)channels * weft_type_of(picture->type)->bytes);
    weft_array_free(picture);
    *picture = turned;
    return WEFT_OK;
}

weft_status weft_turn_upright(const uint8_t *exif, size_t bytes, weft_array *picture,
                              weft_text *note) {
    int orientation = UPRIGHT;
    WEFT_TRY(read_orientation(exif, bytes, &orientation));
    if (orientation <= UPRIGHT || orientation > LAST_ORIENTATION)
        return WEFT_OK;
    weft_text_add(note, "%sit is turned upright, as its EXIF orientation says",
                  note->length ? "; " : "");
    return apply(turns[orientation], picture);
}
