/* Draws random input shapes and parameters (a weft_sample) for dft and stft. */
#include "harness/samplers/draw.h"

/* The reference sums a whole transform for each result, so the samples are small. */
enum { MOST_NUMBERS = WEFT_SAMPLE_ELEMENTS / 8 };

/* Often a length that audio models use, and otherwise any, with whatever prime factors. */
static int64_t draw_length(weft_random *random) {
    static const int64_t usual[] = {16, 20, 60, 64, 256, 400, 512, 1200};
    return weft_random_one_in(random, 3)
               ? usual[weft_random_between(random, 0, WEFT_LENGTH(usual) - 1)]
               : weft_draw_size(random);
}

/* A shape of that rank, with `samples` along `axis` and `parts` along the last. */
static weft_shape draw_signals(weft_random *random, int rank, int axis, int64_t samples,
                               int parts) {
    weft_shape batch = weft_draw_shape(random, rank - 2, weft_max(MOST_NUMBERS / samples, 1));
    weft_draw_emptiness(random, &batch, batch.rank);
    weft_shape x = {0};
    for (int at = 0; at < rank - 1; at++)
        weft_shape_append(&x, at == axis ? samples : batch.size[at - (at > axis)]);
    weft_shape_append(&x, parts);
    return x;
}

void weft_sample_dft(weft_random *random, weft_sample *sample) {
    int rank = weft_draw_rank(random, 2), axis = (int)weft_random_between(random, 0, rank - 2);
    bool is_inverse = weft_random_one_in(random, 2), is_onesided = weft_random_one_in(random, 2);
    int parts = is_onesided ? 1 + is_inverse : (int)weft_random_between(random, 1, 2);
    int64_t length = draw_length(random);
    int64_t samples = is_inverse && is_onesided ? length / 2 + 1 : length;
    if (samples == 1 || weft_random_one_in(random, 3)) {
        samples = weft_random_between(random, length / 3 + 1, length + 3);
        weft_sample_add_integer(sample, "length", length);
    }
    weft_sample_add_input(sample, draw_signals(random, rank, axis, samples, parts));
    weft_sample_add_integer(sample, "axis", weft_draw_signed_axis(random, axis, rank));
    weft_sample_add_integer(sample, "inverse", is_inverse);
    weft_sample_add_integer(sample, "onesided", is_onesided);
}

void weft_sample_stft(weft_random *random, weft_sample *sample) {
    int rank = (int)weft_max(weft_draw_rank(random, 3) - 1, 2);
    bool is_onesided = weft_random_one_in(random, 2), has_window = weft_random_one_in(random, 2);
    int64_t length = draw_length(random);
    int64_t step = weft_random_between(random, length / 4 + 1, length + 2);
    int64_t samples = length + weft_random_between(random, 0, 20 * step);
    int parts = is_onesided ? 1 : (int)weft_random_between(random, 1, 2);
    weft_sample_add_input(sample, draw_signals(random, rank, rank - 2, samples, parts));
    if (has_window)
        weft_sample_add_input(sample, WEFT_SHAPE(length));
    if (!has_window || weft_random_one_in(random, 2))
        weft_sample_add_integer(sample, "length", length);
    weft_sample_add_integer(sample, "step", step);
    weft_sample_add_integer(sample, "onesided", is_onesided);
}
