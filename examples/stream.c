/* Doubles the size of a video, with bicubic weights. While the device works on one frame, the next
 * is on its way there and the one before on its way back.
 *
 *     ffmpeg -i in.mp4 -s 640x360 -f rawvideo -pix_fmt rgb24 - | stream 640 360 |
 *         ffplay -f rawvideo -pixel_format rgb24 -video_size 1280x720 -
 */
#include "check.h"

enum { COLOURS = 3, FACTOR = 2, PHASES = FACTOR * FACTOR, TAPS = 5, REACH = TAPS / 2, SLOTS = 3 };

/* A frame in flight. `in` and `out` must be left alone until their transfers have been waited
 * for. */
typedef struct {
    weft_tensor *small, *large;
    unsigned char *in, *out;
    size_t in_bytes;
    weft_transfer *upload, *download;
} slot;

/* Bicubic (Catmull-Rom) filters for the points a quarter of a pixel to either side, in 128ths. Each
 * colour gets four output channels, one for each pixel of a 2x2 block, which the pixel shuffle then
 * puts in place. */
static weft_tensor *make_weights(weft_context *context) {
    static const float taps[FACTOR][TAPS] = {{-3, 29, 111, -9, 0}, {0, -9, 111, 29, -3}};
    float values[COLOURS * PHASES][TAPS][TAPS];
    for (int channel = 0; channel < COLOURS * PHASES; channel++)
        for (int y = 0; y < TAPS; y++)
            for (int x = 0; x < TAPS; x++)
                values[channel][y][x] =
                    taps[channel / FACTOR % FACTOR][y] * taps[channel % FACTOR][x] / (128 * 128);
    weft_tensor *weights;
    weft_description description = {WEFT_F32, WEFT_SHAPE((int64_t)COLOURS * PHASES, 1, TAPS, TAPS)};
    check(weft_tensor_from_data(context, values, &description, &weights));
    check(weft_tensor_set_constant(weights, true));
    return weights;
}

/* Creates a u8 frame. Its scale of 1 makes it quantized, so that floats written to it are rounded,
 * where a plain u8 would truncate them. */
static weft_tensor *make_frame(weft_context *context, int64_t width, int64_t height) {
    weft_tensor *frame;
    check(weft_tensor_create(context, WEFT_U8, WEFT_SHAPE(1, COLOURS, height, width), WEFT_NHWC,
                             &frame));
    check(weft_tensor_set_quantization(frame, (weft_quantization){.scale = 1}));
    return frame;
}

static slot make_slot(weft_context *context, int64_t width, int64_t height) {
    slot made = {make_frame(context, width, height),
                 make_frame(context, FACTOR * width, FACTOR * height)};
    made.in_bytes = (size_t)(width * height * COLOURS);
    made.in = malloc(made.in_bytes);
    made.out = malloc(made.in_bytes * PHASES);
    if (!made.in || !made.out)
        give_up("out of memory");
    return made;
}

/* Queues a frame's upload, ops and download, without waiting. Tensors may be released while ops on
 * them are still queued. */
static void start(slot *frame, weft_tensor *weights) {
    weft_tensor *padded, *phases;
    check(weft_tensor_start_write(frame->small, frame->in, WEFT_NHWC, &frame->upload));
    check(weft_pad(frame->small, WEFT_LIST(0, 0, 0, 0, REACH, REACH, REACH, REACH),
                   WEFT_PAD_REPLICATE, WEFT_NO_LIST, WEFT_RESULT(.type = WEFT_F32), &padded));
    check(weft_conv2d(padded, weights, NULL, WEFT_NO_LIST, WEFT_NO_LIST, WEFT_NO_LIST, COLOURS,
                      NULL, &phases));
    check(weft_pixel_shuffle(phases, FACTOR, WEFT_RESULT(.into = frame->large), NULL));
    check(weft_tensor_start_read(frame->large, frame->out, WEFT_NHWC, &frame->download));
    weft_tensor_release(padded);
    weft_tensor_release(phases);
}

static void finish(slot *frame) {
    check(weft_transfer_wait(frame->upload));
    check(weft_transfer_wait(frame->download));
    if (frame->download && fwrite(frame->out, frame->in_bytes, PHASES, stdout) != PHASES)
        give_up("a frame could not be written");
    frame->upload = frame->download = NULL;
}

int main(int argc, char **argv) {
    int64_t width = argc == 3 ? strtoll(argv[1], NULL, 10) : 0;
    int64_t height = argc == 3 ? strtoll(argv[2], NULL, 10) : 0;
    if (width < 1 || height < 1 || width > INT32_MAX || height > INT32_MAX)
        give_up("usage: stream WIDTH HEIGHT < SMALL.rgb > LARGE.rgb");
    weft_context *context;
    check(weft_context_create(NULL, &context));
    weft_tensor *weights = make_weights(context);
    slot slots[SLOTS];
    for (int index = 0; index < SLOTS; index++)
        slots[index] = make_slot(context, width, height);

    int next = 0;
    size_t got;
    while ((got = fread(slots[next].in, 1, slots[next].in_bytes, stdin)) == slots[next].in_bytes) {
        start(&slots[next], weights);
        next = (next + 1) % SLOTS;
        finish(&slots[next]);
    }

    for (int turn = 0; turn < SLOTS; turn++) {
        slot *frame = &slots[(next + turn) % SLOTS];
        finish(frame);
        weft_tensor_release(frame->small);
        weft_tensor_release(frame->large);
        free(frame->in);
        free(frame->out);
    }
    weft_tensor_release(weights);
    weft_context_release(context);
    if (got)
        give_up("the last frame is cut short; are the width and the height right?");
}
