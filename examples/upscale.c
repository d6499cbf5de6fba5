/* Enlarges a photo 3 times with the ESPCN model, which takes one 224x224 plane at a time. Each
 * colour is cut into squares that overlap by a rim, and the rims are dropped to hide the seams. */
#include "check.h"
#include <png.h>
#include <weft/model.h>

#define CLAMP(value, most) ((value) < 0 ? 0 : (value) < (most) ? (value) : (most))
enum { SIDE = 224, LARGE = 3 * SIDE, RIM = 8, STEP = SIDE - 2 * RIM, MOST = 20 * STEP };
static uint8_t small[MOST][MOST][3], large[3 * MOST][3 * MOST][3];
static float in[SIDE][SIDE], out[LARGE][LARGE];

int main(int argc, char **argv) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (argc != 4 || !png_image_begin_read_from_file(&png, argv[2]))
        give_up(argc != 4 ? "usage: upscale ESPCN.onnx SMALL.png LARGE.png" : png.message);
    int h = (int)png.height, w = (int)png.width, across = 1 + (w - 1) / STEP;
    png.format = PNG_FORMAT_RGB;
    if (h > MOST || w > MOST || !png_image_finish_read(&png, NULL, small, sizeof *small, NULL))
        give_up(*png.message ? png.message : "the photo is too large");
    weft_context *context;
    weft_model *model;
    weft_graph *graph;
    weft_tensor *x, *y; /* a model whose output does not fit y is refused */
    check(weft_context_create(NULL, &context));
    check(weft_model_load(argv[1], &model));
    check(weft_model_graph(model, context, NULL, &graph));
    check(weft_tensor_create(context, WEFT_F32, WEFT_SHAPE(1, 1, SIDE, SIDE), WEFT_NCHW, &x));
    check(weft_tensor_create(context, WEFT_F32, WEFT_SHAPE(1, 1, LARGE, LARGE), WEFT_NCHW, &y));
    for (int n = 0; n / 3 / across * STEP < h; n++) { /* each colour of each square */
        int top = n / 3 / across * STEP - RIM, left = n / 3 % across * STEP - RIM, c = n % 3;
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++)
                in[i][j] = (float)small[CLAMP(top + i, h - 1)][CLAMP(left + j, w - 1)][c] / 255;
        check(weft_tensor_write(x, in, WEFT_NCHW));
        check(weft_graph_run(graph, &x, 1, &y, 1));
        check(weft_tensor_read(y, out, WEFT_NCHW));
        for (int i = 3 * RIM; i < 3 * (RIM + STEP); i++)
            for (int j = 3 * RIM; j < 3 * (RIM + STEP); j++)
                large[3 * top + i][3 * left + j][c] = (uint8_t)CLAMP(out[i][j] * 255 + .5F, 255);
    }
    png = (png_image){NULL, PNG_IMAGE_VERSION, 3 * w, 3 * h, PNG_FORMAT_RGB};
    if (!png_image_write_to_file(&png, argv[3], 0, large, sizeof *large, NULL))
        give_up(png.message);
    weft_tensor_release(x);
    weft_tensor_release(y);
    weft_graph_release(graph);
    weft_model_release(model);
    weft_context_release(context);
}
