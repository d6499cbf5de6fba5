/* The range test of winograd/gpu.cl: whether the transforms were accurate enough for an output.
 *
 * An output is made from its own window alone (winograd/gpu_transforms.cl). But within one channel
 * each input meets all nine taps, in terms that cancel only when the output's nine sums are added.
 * A large input on a small weight thus makes those sums large, and leaves their rounding errors in
 * a small output. So the test estimates the error from the sums, as a random walk over C channels:
 *
 *     noise = 1.25 * sqrt(C + 16) * the Euclidean norm of the nine sums
 *
 * That is about five standard deviations if the sums were that large from the first channel on. The
 * 16 stands for the roundings of the transforms.
 *
 * One channel may also make a sum large and a later one cancel it, so that the sums end up small
 * although the additions between them rounded at the large size. The test therefore takes this in
 * place of the sums' norm, if it is larger:
 *
 *     the filter's largest |tap| * the Euclidean norm, over the channels, of their sums of |input|
 *
 * The noise must be within what the error bound (docs/accuracy.md) is sure to allow. That grows
 * with the magnitudes of the terms and the bias, and the terms' add up to at least that of their
 * sum:
 *
 *     allowed = 64 * spread + min(4 * C, 768) * (|the terms' sum| + |bias|),
 *     where spread = the window's sum of |input| * the filter's root mean square
 *
 * Both count in units of FLT_EPSILON. */
#include "cl_kernels/gemm/winograd/gpu_transforms.cl"

/* The squares of numbers under 2^-63 are lost. What is allowed, and the inputs' sizes, must be so
 * large that this is nothing beside them. */
#define LEAST_ALLOWED 0x1p-44f

/* What the packing kernel notes of a filter: some weight is not zero; some weight is no whole
 * number; some channel has both a zero and another weight. */
enum { HAS_WEIGHT = 1, HAS_FRACTION = 2, HAS_GAP = 4 };

/* What test_outputs() needs to know of four filters. */
typedef struct {
    float4 root_mean_squares, largest_taps;
    int4 kinds;
} filter_measures;

/* The sum of |input| in each of the four windows of one channel's patch. */
INLINE float4 sizes_of_windows(const float4 *rows) {
    float4 middle = fabs(rows[1]) + fabs(rows[2]);
    float4 upper = middle + fabs(rows[0]), lower = middle + fabs(rows[3]);
    float top = upper.s1 + upper.s2, bottom = lower.s1 + lower.s2;
    return (float4)(top + upper.s0, top + upper.s3, bottom + lower.s0, bottom + lower.s3);
}

/* Adds the squares of row `i` of a tile's 4x4 sums to those of the 2x2 outputs that take them. */
INLINE void add_row_of_squares(int i, float4 m0, float4 m1, float4 m2, float4 m3, float4 *squares) {
    float4 middle = m1 * m1 + m2 * m2, left = middle + m0 * m0, right = middle + m3 * m3;
    if (i < POINTS - 1) {
        squares[0] += left;
        squares[1] += right;
    }
    if (i > 0) {
        squares[2] += left;
        squares[3] += right;
    }
}

/* Tests one window's outputs for four filters, and returns -1 in the lanes that pass. Anything that
 * is not finite fails, since the transforms may overflow where a plain sum does not, and they make
 * NaN of an infinite input.
 *
 * If all of a window's inputs meet zeros of a filter, the output must be exactly 0, and not the
 * transforms' rounding errors. So for a filter with such gaps, an output that is lost in the noise
 * becomes 0, and that change counts as error too. A slightly larger one may still be only the
 * rounding errors of the transformed weights, and fails. */
INLINE int4 test_outputs(float4 *outputs, float4 squares, float size, float size_squares,
                         int channels, const filter_measures *filters, float4 bias) {
    const float deviations = 1.25f, in_transforms = 16, in_weights = 2;
    float walk = deviations * deviations * (channels + in_transforms);
    float4 noise_squared = walk * squares, cancelled = sqrt(size_squares) * filters->largest_taps;
    int4 kinds = filters->kinds;
    float4 spread = size * filters->root_mean_squares, magnitude = fabs(*outputs);
    float4 allowed = 64 * spread + min(4 * channels, 768) * (magnitude + fabs(bias));
    float4 change = magnitude * (1 / FLT_EPSILON);
    int4 has_gap = (kinds & HAS_GAP) != 0;
    int4 is_lost = has_gap & (change * change <= noise_squared);
    int4 is_doubtful = has_gap & ~is_lost & (change < in_weights * spread);
    *outputs = is_lost ? 0 : *outputs;
    allowed -= is_lost ? change : 0;
    float4 allowed_squared = allowed * fabs(allowed);
    int4 is_zero = size == 0 ? -1 : (kinds & HAS_WEIGHT) == 0;
    return (is_zero | (fmin(allowed, (float4)size) >= LEAST_ALLOWED)) &
           (noise_squared <= allowed_squared) & (walk * cancelled * cancelled <= allowed_squared) &
           (allowed_squared < INFINITY) & ~is_doubtful;
}

/* Adds one channel's nine taps to four filters' sums of squares, largest taps and kinds. */
INLINE void measure_taps(const float4 *taps, float4 *squares, float4 *largest, int4 *kinds) {
    float4 magnitudes = 0, fractions = 0, smallest = INFINITY;
    EACH_INDEX(tap, WINDOW) {
        *squares += taps[tap] * taps[tap];
        magnitudes += fabs(taps[tap]);
        fractions += fabs(taps[tap] - rint(taps[tap]));
        *largest = fmax(*largest, fabs(taps[tap]));
        smallest = fmin(smallest, fabs(taps[tap]));
    }
    int4 has_weight = magnitudes != 0, has_fraction = fractions != 0, has_zero = smallest == 0;
    *kinds |= (has_weight & HAS_WEIGHT) | (has_fraction & HAS_FRACTION) |
              (has_weight & has_zero & HAS_GAP);
}

/* Stores the members of four filters' filter_measures. A filter of whole numbers may be
 * counting, and must then be exact. It gets a root mean square of NaN, so all its outputs fail. */
INLINE void store_measures(float4 squares, float4 largest, int4 kinds, int channels,
                           global float4 *measures) {
    int4 is_whole = (kinds & (HAS_WEIGHT | HAS_FRACTION)) == HAS_WEIGHT;
    measures[ROOT_MEAN_SQUARES] = is_whole ? NAN : sqrt(squares / (float)(WINDOW * channels));
    measures[LARGEST_TAPS] = largest;
    measures[KINDS] = convert_float4(kinds);
}
