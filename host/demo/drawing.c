/* Draws the demo's default picture, a sunset over a lake. It has a colour cast for the
 * squeeze-and-excitation gate to correct, and ripples and ridges for the pooling to smooth. x and y
 * are measured from the top left, in units of the picture's height. */
#include <math.h>

#include "base/error.h"
#include "pictures.h"

enum { WIDTH = 960, HEIGHT = 640, RIDGES = 4 };
static const double shore = 0.66, sun_x = 0.98, sun_y = 0.3;

typedef struct {
    double part[3];
} colour;

/* Mixes two colours. The weight of `to` is clamped to the range from 0 to 1, so a distance in
 * pixels as the weight gives an edge that is blurred over one pixel. */
static colour blend(colour from, colour to, double weight) {
    for (int index = 0; index < 3; index++)
        from.part[index] += (to.part[index] - from.part[index]) * fmin(fmax(weight, 0), 1);
    return from;
}

static colour sky(double x, double y) {
    colour high = {{0.36, 0.22, 0.45}}, low = {{1, 0.58, 0.25}}, sun = {{1, 0.96, 0.75}};
    double from_sun = hypot(x - sun_x, y - sun_y);
    colour glow = blend(blend(high, low, y / 0.45), sun, 0.8 * exp(-7 * from_sun));
    return blend(glow, sun, (0.075 - from_sun) * HEIGHT);
}

/* The y of a ridge's outline: a sum of sine waves, each of about twice the frequency and half the
 * height of the last. */
static double crest(int ridge, double x) {
    double y = 0.39 + 0.07 * ridge;
    for (int octave = 0; octave < 7; octave++)
        y +=
            0.04 * pow(0.5, octave) * sin(4.3 * pow(2.07, octave) * x + 2.4 * ridge * (octave + 1));
    return y;
}

static colour land(double x, double y) {
    colour far = {{0.8, 0.4, 0.36}}, near = {{0.14, 0.09, 0.19}}, seen = sky(x, y);
    for (int ridge = 0; ridge < RIDGES; ridge++)
        seen =
            blend(seen, blend(far, near, ridge / (RIDGES - 1.0)), (y - crest(ridge, x)) * HEIGHT);
    return seen;
}

/* Below the shore, the lake shows the land mirrored and rippled. */
static colour scene(double x, double y) {
    double depth = y - shore;
    if (depth < 0)
        return land(x, y);
    double ripple = sin(14 / (depth + 0.1) + 1.5 * sin(11 * x + 60 * depth));
    colour mirrored = land(x + 0.05 * depth * ripple, shore - depth * (1.5 + 0.07 * ripple));
    return blend(mirrored, (colour){{0.16, 0.2, 0.34}}, 0.25);
}

weft_status picture_draw(weft_array *picture) {
    WEFT_TRY(weft_array_create(WEFT_U8, WEFT_SHAPE(1, 3, HEIGHT, WIDTH), picture));
    uint8_t(*planes)[HEIGHT][WIDTH] = picture->data;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            colour seen = scene((double)x / HEIGHT, (double)y / HEIGHT);
            for (int index = 0; index < 3; index++)
                planes[index][y][x] = (uint8_t)lround(255 * seen.part[index]);
        }
    }
    return WEFT_OK;
}
