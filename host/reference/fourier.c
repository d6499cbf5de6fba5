/* The references of dft and stft, which sum by the definition. */
#include <complex.h>

#include "reference/dense.h"
#include "reference/evaluation.h"

/* The output is [outer][frames][bins][inner][parts], and x is [outer][samples][inner][parts]. A DFT
 * has one frame. */
typedef struct {
    int64_t outer, frames, samples, bins, inner, x_parts, y_parts;
    int64_t length, step;
    bool is_inverse;
} sizes;

static sizes sizes_of(const weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape, *y = &call->output.shape;
    const weft_arguments *arguments = &call->arguments;
    int axis = weft_dense_axis(x, weft_arguments_integer_or(arguments, "axis", 0, -2));
    bool has_frames = y->rank > x->rank;
    sizes s = {weft_shape_product(x, 0, axis),
               has_frames ? y->size[axis] : 1,
               x->size[axis],
               y->size[axis + has_frames],
               weft_shape_product(x, axis + 1, x->rank - 1),
               x->size[x->rank - 1],
               y->size[y->rank - 1],
               weft_arguments_integer(arguments, "length"),
               weft_arguments_integer(arguments, "step"),
               weft_arguments_integer(arguments, "inverse")};
    if (!s.length)
        s.length = call->input_count == 2 ? call->inputs[1].shape.size[0]
                   : s.y_parts == 1       ? s.bins
                                          : s.samples;
    return s;
}

/* The scratch memory holds the roots of unity, and then one transform's signal. */
static size_t scratch_bytes(const weft_call *call) {
    return 2 * (size_t)sizes_of(call).length * sizeof(double complex);
}

/* `first` is the place in x of the frame's first sample. For a real result, the upper half of the
 * spectrum mirrors the lower, and the imaginary part of a bin that mirrors itself is ignored. */
static double complex sample_at(const weft_evaluation *evaluation, const sizes *s, int64_t first,
                                int64_t n) {
    bool is_mirrored = s->y_parts == 1 && n > s->length - n;
    n = is_mirrored ? s->length - n : n;
    if (n >= s->samples)
        return 0;
    const float *parts = evaluation->numbers[0] + (first + n * s->inner) * s->x_parts;
    bool is_real = s->x_parts == 1 || (s->y_parts == 1 && (n == 0 || 2 * n == s->length));
    double weight = evaluation->call->input_count == 2 ? evaluation->numbers[1][n] : 1;
    double imaginary = is_real ? 0 : is_mirrored ? -parts[1] : parts[1];
    return weight * parts[0] + weight * imaginary * I;
}

/* A term of an FFT passes through a stage for each factor of the length. A root of unity is within
 * 2 ulps, its powers up to the fourth add as much each, and a butterfly rounds at most 4 times,
 * which is under 8 ulps for each doubling of the length. The window, the scale and a compensated
 * sum take 8 more. An infinity becomes NaN or not as the roots fall, and so may a sum near float's
 * limit. */
static void put_part(const weft_evaluation *evaluation, const sizes *s, int64_t at, double sum,
                     double magnitude) {
    double scale = s->is_inverse ? 1 / (double)s->length : 1;
    weft_estimate y =
        weft_within_ulps_of(sum * scale, 8 + 8 * log2((double)s->length), magnitude * scale);
    /* Each of the terms may have been flushed to zero on its way. */
    y.error += magnitude > 0 ? 4 * FLT_MIN * (double)s->length : 0;
    if (magnitude < FLT_MAX / 2)
        weft_put_real(evaluation, at, y);
    else
        weft_put_undetermined(evaluation, at, y.value);
}

/* `result` is the place in the output of the first bin. */
static void transform(const weft_evaluation *evaluation, const sizes *s, int64_t first,
                      int64_t result) {
    double complex *roots = evaluation->scratch, *signal = roots + s->length;
    double magnitude = 0;
    for (int64_t n = 0; n < s->length; n++) {
        signal[n] = sample_at(evaluation, s, first, n);
        magnitude += cabs(signal[n]);
    }
    for (int64_t bin = 0; bin < s->bins; bin++) {
        double re = 0, im = 0;
        for (int64_t n = 0, power = 0; n < s->length; n++) {
            re += creal(signal[n]) * creal(roots[power]) - cimag(signal[n]) * cimag(roots[power]);
            im += creal(signal[n]) * cimag(roots[power]) + cimag(signal[n]) * creal(roots[power]);
            power += power < s->length - bin ? bin : bin - s->length;
        }
        int64_t at = (result + bin * s->inner) * s->y_parts;
        put_part(evaluation, s, at, re, magnitude);
        if (s->y_parts == 2)
            put_part(evaluation, s, at + 1, im, magnitude);
    }
}

static void fourier(const weft_evaluation *evaluation) {
    sizes s = sizes_of(evaluation->call);
    double complex *roots = evaluation->scratch;
    /* The mirror images are made exact, so that what symmetry cancels comes out as 0 or nearly. */
    for (int64_t k = 0; 2 * k <= s.length; k++) {
        double angle = (s.is_inverse ? 2 : -2) * M_PI * (double)k / (double)s.length;
        roots[k] = 2 * k == s.length ? -1 : cos(angle) + sin(angle) * I;
        roots[k ? s.length - k : 0] = conj(roots[k]);
    }
    for (int64_t outer = 0; outer < s.outer; outer++)
        for (int64_t frame = 0; frame < s.frames; frame++)
            for (int64_t inner = 0; inner < s.inner; inner++)
                transform(evaluation, &s, (outer * s.samples + frame * s.step) * s.inner + inner,
                          (outer * s.frames + frame) * s.bins * s.inner + inner);
}

const weft_reference weft_fourier_references[] = {
    {"dft", fourier, .scratch_bytes = scratch_bytes},
    {"stft", fourier, .scratch_bytes = scratch_bytes},
    {NULL},
};
