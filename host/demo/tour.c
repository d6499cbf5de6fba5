/* What the demo does to its picture. Each demo_step() runs an op, and each @ in its text stands for
 * the shape of the next of its ARRAYS(). `x` is the picture in floats from 0 to 1. */
#include "base/integers.h"
#include "steps.h"

#define FLOATS(shape, ...) (&(weft_array){WEFT_F32, shape, (float[]){__VA_ARGS__}})

static int height_of(const weft_array *x) {
    return (int)x->shape.size[2];
}

static int width_of(const weft_array *x) {
    return (int)x->shape.size[3];
}

/* A squeeze-and-excitation block whose weights make it a white balance. The first layer finds how
 * far each colour's mean is above the other two. The second lowers the gates of the colours that
 * are in excess. */
static void squeeze_and_excite(demo *tour, const weft_array *x) {
    const weft_array *excess = FLOATS(WEFT_SHAPE(3, 3), 2, -1, -1, -1, 2, -1, -1, -1, 2);
    const weft_array *damping = FLOATS(WEFT_SHAPE(3, 3), -3, 0, 3, -2, -3, -2, 3, 0, -3);
    const weft_array *open = FLOATS(WEFT_SHAPE(3), 2.5f, 2.5f, 2.5f);
    const weft_array *y = demo_step(tour, ARRAYS(x), "mean @:nhwc axes=2,3");
    y = demo_step(tour, ARRAYS(y, excess), "linear @ @ then=relu");
    y = demo_step(tour, ARRAYS(y, damping, open), "linear @ @ @ then=sigmoid");
    y = demo_step(tour, ARRAYS(y), "reshape @ shape=1,3,1,1");
    y = demo_step(tour, ARRAYS(x, y), "mul @:nhwc @:nchw");
    demo_show(tour, "1-squeeze-excite.png", "before and after a gate that damps a colour cast", 2,
              ARRAYS(x, y));
}

static void shuffle_pixels(demo *tour, const weft_array *x) {
    if (height_of(x) % 2 || width_of(x) % 2)
        x = demo_step(tour, ARRAYS(x), "slice @:nhwc starts=0,0,0,0 stops=1,3,%d,%d",
                      height_of(x) / 2 * 2, width_of(x) / 2 * 2);
    const weft_array *deep = demo_step(tour, ARRAYS(x), "pixel_unshuffle @:nhwc factor=2 to=nchw");
    const weft_array *back = demo_step(tour, ARRAYS(deep), "pixel_shuffle @:nchw factor=2");
    weft_array planes = {deep->type, WEFT_SHAPE(12, 1, height_of(deep), width_of(deep)),
                         deep->data};
    demo_show(tour, "2-unshuffled.png", "12 channels at half size: 4 of red, 4 of green, 4 of blue",
              4, ARRAYS(&planes));
    demo_show(tour, "2-shuffled.png", "those shuffled back into the picture", 1, ARRAYS(back));
}

static void take_views(demo *tour, const weft_array *x) {
    int side = (int)weft_min(height_of(x), width_of(x)) * 3 / 4;
    int top = (height_of(x) - side) / 2, left = (width_of(x) - side) / 2;
    const weft_array *middle =
        demo_step(tour, ARRAYS(x), "slice @:nhwc starts=0,0,%d,%d stops=1,3,%d,%d", top, left,
                  top + side, left + side);
    const weft_array *turned = demo_step(tour, ARRAYS(middle), "permute @:nhwc axes=0,1,3,2");
    const weft_array *bright = demo_step(tour, ARRAYS(middle), "sqrt @:nhwc to=input");
    demo_step(tour, ARRAYS(x), "flatten @:nhwc start=1");
    demo_show(tour, "3-views.png", "a slice, that with H and W swapped, and brightened in place", 3,
              ARRAYS(middle, turned, bright));
}

static void pool_blocks(demo *tour, const weft_array *x) {
    /* The mosaic has about 37 tiles along the longer side. */
    int tile = (int)weft_divide_up(weft_max(height_of(x), width_of(x)), 37);
    x = demo_step(tour, ARRAYS(x), "convert @:nhwc to=nchw4c");
    const weft_array *mosaic = demo_step(tour, ARRAYS(x), "adaptive_avg_pool2d @:nchw4c size=%d,%d",
                                         height_of(x) / tile + 1, width_of(x) / tile + 1);
    mosaic = demo_step(tour, ARRAYS(mosaic), "adaptive_max_pool2d @:nchw4c size=%d,%d",
                       height_of(x), width_of(x));
    const weft_array *blurred = demo_step(
        tour, ARRAYS(x), "avg_pool2d @:nchw4c kernel=7 stride=1 padding=3 count_include_pad=0");
    const weft_array *dilated =
        demo_step(tour, ARRAYS(x), "max_pool2d @:nchw4c kernel=7 stride=1 padding=3");
    const weft_array *mean = FLOATS(WEFT_SHAPE(3), 0.2f, 0.15f, 0.1f);
    const weft_array *variance = FLOATS(WEFT_SHAPE(3), 0.4f, 0.4f, 0.4f);
    const weft_array *vivid = demo_step(tour, ARRAYS(x, mean, variance), "batch_norm @:nchw4c @ @");
    demo_show(tour, "4-pooling.png", "adaptive pools down and up, average, maximum, batch_norm", 2,
              ARRAYS(mosaic, blurred, dilated, vivid));
}

/* Spreads the pixels of each 3x3 block over a batch of 9 pictures, and gathers them again. The
 * paddings make each side a multiple of the block, and show as a frame of the zero point. */
static void deal_into_batches(demo *tour, const weft_array *picture) {
    int frame = 18, bottom = frame + 2 - (height_of(picture) + 2) % 3,
        right = frame + 2 - (width_of(picture) + 2) % 3;
    const weft_array *batch = demo_step(
        tour, ARRAYS(picture),
        "space_to_batch_nd @:u8:scale=0.01:zero=128 block=3,3 paddings=%d,%d,%d,%d axis=2", frame,
        bottom, frame, right);
    const weft_array *back =
        demo_step(tour, ARRAYS(batch), "batch_to_space_nd @:u8 block=3,3 crops=%d,%d,%d,%d axis=2",
                  frame, bottom, frame, right);
    demo_show(tour, "5-batches.png", "a batch of 9, padded with the zero point's grey", 3,
              ARRAYS(batch));
    demo_show(tour, "5-space.png", "those cropped and woven back into the picture", 1,
              ARRAYS(back));
}

void demo_tour(demo *tour, const weft_array *picture) {
    demo_heading(tour, "1. Binary ops across layouts: squeeze-and-excitation");
    const weft_array *x = demo_step(tour, ARRAYS(picture), "dequantize @:u8:nhwc:scale=0.003922");
    squeeze_and_excite(tour, x);
    demo_heading(tour, "2. Pixel shuffle and its inverse");
    shuffle_pixels(tour, x);
    demo_heading(tour, "3. Views and in-place ops keep the layout");
    take_views(tour, x);
    demo_heading(tour, "4. Pooling on a blocked layout");
    pool_blocks(tour, x);
    demo_heading(tour, "5. Space to batch and back, quantized");
    deal_into_batches(tour, picture);
}
