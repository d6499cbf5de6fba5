/* What all of the family's kernels share: the roots of unity, and the way into and out of a
 * transform. Each kernel computes only forward transforms of complex numbers. sample_of() and
 * part_of_result() turn the real and the inverse ones into those.
 *
 * Options: those of common/general_output.cl. A second input is the window. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/fourier/args.h"

/* exp(-2 pi i k / length), for k below the length. The nearest quarter turn is taken out in
 * integers, so the error stays within 2 ulps of 1 at any length, and the quarter turns themselves
 * are exact. The rest is at most an eighth of a turn, where Taylor's series are short. */
INLINE float2 root_of_unity(const fourier_args *args, int k) {
    int n = args->length;
    int quarters = (8 * k >= n) + (8 * k >= 3 * n) + (8 * k >= 5 * n) + (8 * k >= 7 * n);
    float a = (4 * k - quarters * n) * args->quarter_step, s = a * a;
    float sine = a + a * s * (-1.f / 6 + s * (1.f / 120 + s * (-1.f / 5040 + s * (1.f / 362880))));
    float cosine =
        1 +
        s * (-.5f + s * (1.f / 24 + s * (-1.f / 720 + s * (1.f / 40320 - s * (1.f / 3628800)))));
    float2 root = quarters & 1 ? (float2)(-sine, -cosine) : (float2)(cosine, -sine);
    return quarters & 2 ? -root : root;
}

INLINE float2 complex_product(float2 a, float2 b) {
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE int offset_in_line(const line_args *line, int place) {
    return (place >> line->block_shift) * line->stride + (place & ((1 << line->block_shift) - 1));
}

/* Where one transform reads and writes. */
typedef struct {
    int x_address, first_sample, result_address;
} transform_place;

/* `index` is the output's, with 0 on the transformed axis and on the last. */
INLINE transform_place place_at(const fourier_args *args, const int *index) {
    transform_place place;
    place.x_address = address_of(&args->general.views[1], index);
    place.first_sample = index[RANK - 3] * args->frame_step;
    place.result_address = address_of(&args->results, index);
    return place;
}

/* Whether the bin is its own mirror image, and so is real in the spectrum of a real signal. */
INLINE bool is_self_conjugate(const fourier_args *args, int bin) {
    return bin == 0 || 2 * bin == args->length;
}

/* Number n of a transform's input. If the output is real, x has only the lower half of a spectrum,
 * and the upper half is its conjugated mirror image. */
INLINE float2 sample_of(EACH_INPUT(DECLARE_INPUT) const fourier_args *args, int x_address,
                        int first_sample, int n) {
    const numbers_args *numbers = &args->general.numbers;
    bool is_mirrored = args->has_real_output && 2 * n > args->length;
    int place = is_mirrored ? args->length - n : n;
    if (place >= args->samples)
        return 0;
    int address = x_address + offset_in_line(&args->x_line, first_sample + place);
    float2 sample = (float2)(LOAD_NUMBER(1, input1, address, numbers), 0);
    if (!args->has_real_input && !(args->has_real_output && is_self_conjugate(args, n)))
        sample.y = LOAD_NUMBER(1, input1, address + args->x_line.imaginary, numbers) *
                   (is_mirrored ? -args->imaginary_sign : args->imaginary_sign);
#if INPUT_COUNT == 2
    const view_args *window = &args->general.views[2];
    sample *= LOAD_NUMBER(2, input2, window->offset + offset_along(window, RANK - 1, n), numbers);
#endif
    return sample;
}

/* The real or the imaginary part of a result, from that part of the forward transform. A part that
 * is 0 by symmetry is exactly 0, since rounding must not decide the sign of a phase. */
INLINE float part_of_result(const fourier_args *args, int bin, bool is_imaginary, float part) {
    if (!is_imaginary)
        return part * args->scale;
    return args->has_real_input && is_self_conjugate(args, bin)
               ? 0
               : part * args->scale * args->imaginary_sign;
}

/* Adds a term to a sum by Kahan's method. `excess` is how much too large rounding has made the sum
 * so far. */
#define ADD_COMPENSATED(type, sum, excess, term)                                                   \
    do {                                                                                           \
        type corrected = (term) - (excess), total = (sum) + corrected;                             \
        (excess) = total - (sum)-corrected;                                                        \
        (sum) = total;                                                                             \
    } while (0)
