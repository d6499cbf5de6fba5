/* Cuts a person out of a photo, with MediaPipe's selfie segmentation. */
#include "check.h"
#include <png.h>
#include <weft/model.h>

#define SAMPLES .quantization = {1.0F / 255} /* bytes that stand for 0 to 1 */
#define BILINEAR(h, w) WEFT_ARGUMENTS(WEFT_NUMBERS("size", h, w), WEFT_WORD("mode", "bilinear"))
enum { SIDE = 256, RGBA = 4 };

/* Makes the model's N,H,W,C input from the photo's RGB channels. The slice and the permute are
 * views, so only the resize launches a kernel. */
static weft_tensor *input_for(weft_tensor *photo) {
    weft_tensor *colours, *small, *input;
    check(
        weft_run("slice", &photo, 1, WEFT_ARGUMENTS(WEFT_NUMBERS("stops", 1, 3)), NULL, &colours));
    check(weft_run("resize", &colours, 1, BILINEAR(SIDE, SIDE), WEFT_RESULT(.type = WEFT_F32),
                   &small));
    check(weft_permute(small, WEFT_LIST(0, 2, 3, 1), NULL, &input));
    weft_tensor_release(colours);
    weft_tensor_release(small);
    return input;
}

/* Runs the model, and returns its mask as 1,1,H,W. A model whose output is not one plane does not
 * fit `output`, and is refused. */
static weft_tensor *find_mask(weft_context *context, const char *path, weft_tensor *photo) {
    weft_model *model;
    weft_graph *graph;
    weft_tensor *input = input_for(photo), *mask, *output;
    check(weft_model_load(path, &model));
    check(weft_model_graph(model, context, NULL, &graph));
    check(weft_tensor_create(context, WEFT_F32, WEFT_SHAPE(1, SIDE, SIDE, 1), WEFT_NCHW, &output));
    check(weft_graph_run(graph, &input, 1, &output, 1));
    check(weft_permute(output, WEFT_LIST(0, 3, 1, 2), NULL, &mask));
    weft_tensor_release(input);
    weft_tensor_release(output);
    weft_graph_release(graph);
    weft_model_release(model);
    return mask;
}

/* The mask is enlarged straight into the photo's fourth channel. */
static void cut_out(const char *model_path, uint8_t *pixels, int height, int width) {
    weft_context *context;
    weft_tensor *photo, *alpha;
    weft_description description = {WEFT_U8, WEFT_SHAPE(1, RGBA, height, width), WEFT_NHWC,
                                    SAMPLES};
    check(weft_context_create(NULL, &context));
    check(weft_tensor_from_data(context, pixels, &description, &photo));
    check(weft_run("slice", &photo, 1, WEFT_ARGUMENTS(WEFT_NUMBERS("starts", 0, 3)), NULL, &alpha));
    weft_tensor *mask = find_mask(context, model_path, photo);
    check(weft_run("resize", &mask, 1, BILINEAR(height, width), WEFT_RESULT(.into = alpha), NULL));
    check(weft_tensor_read(photo, pixels, WEFT_NHWC));
    weft_tensor_release(mask);
    weft_tensor_release(alpha);
    weft_tensor_release(photo);
    weft_context_release(context);
}

int main(int argc, char **argv) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (argc != 4 || !png_image_begin_read_from_file(&png, argv[2]))
        give_up(argc != 4 ? "usage: cutout SELFIE.tflite PHOTO.png CUTOUT.png" : png.message);
    png.format = PNG_FORMAT_RGBA;
    uint8_t *pixels = calloc((size_t)png.height * png.width, RGBA);
    if (!pixels || !png_image_finish_read(&png, NULL, pixels, 0, NULL))
        give_up(pixels ? png.message : "the photo is too large");
    cut_out(argv[1], pixels, (int)png.height, (int)png.width);
    if (!png_image_write_to_file(&png, argv[3], 0, pixels, 0, NULL))
        give_up(png.message);
    free(pixels);
}
