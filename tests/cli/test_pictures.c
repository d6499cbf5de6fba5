#include "cli/scratch.h"

#include <jpeglib.h>
#include <png.h>
#include <unistd.h>

typedef struct {
    int colour_type, depth, interlace;
} png_kind;

/* One row of two pixels, with a gamma that a reader must not apply. */
static void write_png(png_kind kind, const char *row) {
    FILE *file = fopen("a.png", "wb");
    png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(writer);
    png_init_io(writer, file);
    png_set_IHDR(writer, info, 2, 1, kind.depth, kind.colour_type, kind.interlace, 0, 0);
    png_set_gAMA(writer, info, 1);
    if (kind.colour_type == PNG_COLOR_TYPE_PALETTE) {
        png_set_PLTE(writer, info, (png_color[]){{1, 2, 3}, {4, 5, 6}}, 2);
        png_set_tRNS(writer, info, (png_byte[]){9}, 1, NULL);
    }
    png_write_info(writer, info);
    png_write_image(writer, (png_bytep[]){(png_bytep)row});
    png_write_end(writer, NULL);
    png_destroy_write_struct(&writer, &info);
    fclose(file);
}

/* One pixel, at a quality that keeps it. */
static void write_jpeg(J_COLOR_SPACE space, int channels, const char *pixel) {
    FILE *file = fopen("a.jpg", "wb");
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct writer = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&writer);
    jpeg_stdio_dest(&writer, file);
    writer.image_width = writer.image_height = 1;
    writer.input_components = channels;
    writer.in_color_space = space;
    jpeg_set_defaults(&writer);
    jpeg_set_colorspace(&writer, space);
    jpeg_set_quality(&writer, 100, TRUE);
    jpeg_simple_progression(&writer);
    jpeg_start_compress(&writer, TRUE);
    jpeg_write_scanlines(&writer, (JSAMPROW[]){(JSAMPROW)pixel}, 1);
    jpeg_finish_compress(&writer);
    jpeg_destroy_compress(&writer);
    fclose(file);
}

TEST(every_kind_of_png_gives_its_stored_values) {
    write_png((png_kind){PNG_COLOR_TYPE_RGB, 8, PNG_INTERLACE_ADAM7}, "\1\2\3\4\5\6");
    assert_file("a.png", WEFT_U8, "1x3x1x2", "1 4 2 5 3 6", "");
    write_png((png_kind){PNG_COLOR_TYPE_GRAY_ALPHA, 8}, "\100\0\3\4");
    assert_file("a.png", WEFT_U8, "1x2x1x2", "64 3 0 4", "");
    write_png((png_kind){PNG_COLOR_TYPE_GRAY, 1}, "\x80");
    assert_file("a.png", WEFT_U8, "1x1x1x2", "255 0", "");
    write_png((png_kind){PNG_COLOR_TYPE_PALETTE, 4}, "\x10");
    assert_file("a.png", WEFT_U8, "1x4x1x2", "4 1 5 2 6 3 255 9", "");
    write_png((png_kind){PNG_COLOR_TYPE_GRAY, 16}, "\x40\x40\xff\xff");
    assert_file("a.png", WEFT_U8, "1x1x1x2", "64 255", "16-bit");
}

TEST(a_written_png_reads_back) {
    for (int channels = 1; channels <= 4; channels++) {
        weft_shape shape = WEFT_SHAPE(1, channels, 3, 5);
        write_array("a.png", weft_png_write, WEFT_U8, shape, NULL);
        assert_file("a.png", WEFT_U8, weft_shape_text(&shape).text, NULL, "");
    }
    assert_refused(weft_png_check(WEFT_F32, &WEFT_SHAPE(2, 2)), "f32", "to=u8");
    assert_refused(weft_png_check(WEFT_U8, &WEFT_SHAPE(2, 1, 2, 2)), "2x1x2x2");
    assert_refused(weft_png_check(WEFT_U8, &WEFT_SHAPE(5, 2, 2)), "5x2x2");
}

TEST(jpegs_are_grey_or_rgb) {
    write_jpeg(JCS_GRAYSCALE, 1, "\x50");
    assert_file("a.jpg", WEFT_U8, "1x1x1x1", "80", "");
    write_jpeg(JCS_RGB, 3, "\x10\x20\x30");
    assert_file("a.jpg", WEFT_U8, "1x3x1x1", "16 32 48", "");
    write_jpeg(JCS_CMYK, 4, "\xff\x80\x00\x80");
    assert_file("a.jpg", WEFT_U8, "1x3x1x1", "128 64 0", "CMYK");
}

TEST(a_truncated_picture_is_refused) {
    write_jpeg(JCS_RGB, 3, "\x10\x20\x30");
    assert_int_equal(truncate("a.jpg", (off_t)read_text("a.jpg").length - 20), 0);
    assert_refused(try_reading("a.jpg"), "a.jpg", "JPEG");
    write_array("a.png", weft_png_write, WEFT_U8, WEFT_SHAPE(9, 9), NULL);
    assert_int_equal(truncate("a.png", (off_t)read_text("a.png").length - 30), 0);
    assert_refused(try_reading("a.png"), "a.png", "truncated");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(every_kind_of_png_gives_its_stored_values),
        scratch_test(a_written_png_reads_back),
        scratch_test(jpegs_are_grey_or_rgb),
        scratch_test(a_truncated_picture_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
