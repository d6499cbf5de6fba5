/* Reads JPEG files with libjpeg, whose errors arrive by longjmp(). */
#include "cli/files/formats.h"

#include <jerror.h>
#include <jpeglib.h>
#include <setjmp.h>
#include <string.h>

#include "cli/files/orientation.h"

typedef struct {
    struct jpeg_decompress_struct jpeg; /* first, so that the handlers can find the rest */
    struct jpeg_error_mgr errors;
    jmp_buf escape;
} decoder;

static void on_error(j_common_ptr jpeg) {
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    weft_error_set("this is not a whole 8-bit JPEG (%s)", message);
    longjmp(((decoder *)jpeg)->escape, 1);
}

/* When pixels are lost, libjpeg only warns and fills in grey, so those warnings become errors here.
 * The other warnings are harmless. */
static void on_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_error(jpeg);
}

/* Converts CMYK to RGB in place. The file stores how much light each ink lets through, so a colour
 * is its ink's value times black's. */
static void inks_to_rgb(weft_array *array) {
    uint8_t *samples = array->data;
    int64_t pixels = weft_shape_product(&array->shape, 0, 3);
    for (int64_t pixel = 0; pixel < pixels; pixel++) {
        int black = samples[pixel * 4 + 3];
        for (int ink = 0; ink < 3; ink++)
            samples[pixel * 3 + ink] = (uint8_t)((samples[pixel * 4 + ink] * black + 127) / 255);
    }
    array->shape.size[3] = 3;
}

/* Applies the EXIF orientation. XMP data also uses APP1 markers, so the heading is checked. */
static weft_status follow_exif(jpeg_saved_marker_ptr marker, weft_array *array, weft_text *note) {
    size_t heading = sizeof WEFT_EXIF_HEADING;
    for (; marker; marker = marker->next)
        if (marker->data_length > heading && memcmp(marker->data, WEFT_EXIF_HEADING, heading) == 0)
            return weft_turn_upright(marker->data + heading, marker->data_length - heading, array,
                                     note);
    return WEFT_OK;
}

static weft_status decode(j_decompress_ptr jpeg, FILE *file, weft_array *array, weft_text *note) {
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, file);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    jpeg_start_decompress(jpeg);
    int64_t height = jpeg->output_height, width = jpeg->output_width;
    int64_t channels = jpeg->output_components;
    WEFT_TRY(weft_array_create(WEFT_U8, WEFT_SHAPE(1, height, width, channels), array));
    for (int64_t row = 0; row < height; row++)
        jpeg_read_scanlines(jpeg, (JSAMPROW[]){weft_array_at(array, row * width * channels)}, 1);
    if (jpeg->out_color_space == JCS_CMYK) {
        inks_to_rgb(array);
        weft_text_add(note, "CMYK is converted to RGB");
    }
    return follow_exif(jpeg->marker_list, array, note);
}

static weft_status try_decode(decoder *reader, FILE *file, weft_array *array, weft_text *note) {
    if (setjmp(reader->escape))
        return WEFT_INVALID_ARGUMENT;
    return decode(&reader->jpeg, file, array, note);
}

weft_status weft_jpeg_read(FILE *file, weft_array *array, weft_text *note) {
    decoder reader = {0};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    weft_status status = try_decode(&reader, file, array, note);
    jpeg_destroy_decompress(&reader.jpeg);
    return status;
}
