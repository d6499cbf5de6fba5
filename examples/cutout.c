/* Cuts a person out of a photo, with MediaPipe's selfie segmentation. */
#include <err.h>
#include <png.h>
#include <stdlib.h>
#include <weft/model.h>

#define CHECK(call) ((call) == WEFT_OK ? (void)0 : errx(1, "%s", weft_last_error()))
#define SAMPLES .quantization = {1.0F / 255} /* bytes that stand for 0 to 1 */
#define BILINEAR(h, w) WEFT_ARGUMENTS(WEFT_NUMBERS("size", h, w), WEFT_WORD("mode", "bilinear"))
enum { BYTES, PHOTO, COLOURS, SMALL, INPUT, OUTPUT, MASK, ALPHA, COUNT, SIDE = 256 };

int main(int argc, char **argv) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (argc != 4 || !png_image_begin_read_from_file(&png, argv[2]))
        errx(1, "%s", argc != 4 ? "give SELFIE.tflite PHOTO.png CUTOUT.png" : png.message);
    png.format = PNG_FORMAT_RGBA;
    size_t area = (size_t)png.height * png.width;
    uint8_t *pixels = calloc(area, 5);
    if (!pixels || !png_image_finish_read(&png, NULL, pixels, 0, NULL))
        errx(1, "%s", pixels ? png.message : "the photo is too large");
    uint8_t *alpha = pixels + 4 * area;

    weft_context *context;
    weft_model *model;
    weft_graph *graph;
    weft_tensor *t[COUNT] = {NULL};
    CHECK(weft_context_create(NULL, &context));
    CHECK(weft_model_load(argv[1], &model));
    CHECK(weft_model_graph(model, context, NULL, &graph));
    CHECK(weft_tensor_create(context, WEFT_U8, WEFT_SHAPE(1, 4, png.height, png.width), WEFT_NHWC,
                             &t[BYTES]));
    CHECK(weft_tensor_write(t[BYTES], pixels, WEFT_NHWC));
    CHECK(weft_run("relabel", &t[BYTES], 1, NULL, WEFT_RESULT(SAMPLES), &t[PHOTO]));
    CHECK(weft_run("slice", &t[PHOTO], 1, WEFT_ARGUMENTS(WEFT_NUMBERS("stops", 1, 3)), NULL,
                   &t[COLOURS]));
    CHECK(weft_run("resize", &t[COLOURS], 1, BILINEAR(SIDE, SIDE), WEFT_RESULT(.type = WEFT_F32),
                   &t[SMALL]));
    /* The model's axes are N,H,W,C. Both permutes are views. */
    CHECK(weft_permute(t[SMALL], WEFT_LIST(0, 2, 3, 1), NULL, &t[INPUT]));
    CHECK(weft_graph_run(graph, &t[INPUT], 1, &t[OUTPUT], 1));
    CHECK(weft_permute(t[OUTPUT], WEFT_LIST(0, 3, 1, 2), NULL, &t[MASK]));
    CHECK(weft_run("resize", &t[MASK], 1, BILINEAR(png.height, png.width),
                   WEFT_RESULT(.type = WEFT_U8, SAMPLES), &t[ALPHA]));
    CHECK(weft_tensor_read(t[ALPHA], alpha, WEFT_NCHW));

    for (size_t pixel = 0; pixel < area; pixel++)
        pixels[4 * pixel + 3] = alpha[pixel];
    if (!png_image_write_to_file(&png, argv[3], 0, pixels, 0, NULL))
        errx(1, "%s", png.message);
    for (int index = 0; index < COUNT; index++)
        weft_tensor_release(t[index]);
    weft_graph_release(graph);
    weft_model_release(model);
    weft_context_release(context);
    free(pixels);
}
