/* The fast Fourier transform of the `fft` variant, in Stockham's form: each stage reads one array
 * and writes another, and the results come out in order. There is a stage for each factor of the
 * length. Before a stage, the array holds transforms of the length `span`, the product of the
 * earlier factors, and the stage joins `radix` of them into one.
 *
 * A batch of transforms is interleaved: number n of transform t is element (n << shift) + t. Apart
 * from that, each element may be a vector with a transform in each lane.
 *
 * Options, besides those of fourier/signal.cl:
 *   WORK_SPACE  local or global: where the two arrays are
 *   WORK_LANES  1 or 16: the lanes of an element
 *   IS_STAGED   1 if the results go to the scratch memory, for fourier/unstage.cl to store */
#include "cl_kernels/fourier/signal.cl"

#if WORK_LANES == 1
typedef float lanes;
#else
typedef JOIN(float, WORK_LANES) lanes;
#endif

typedef struct __attribute__((aligned(8 * WORK_LANES))) {
    lanes re, im;
} element;

INLINE element element_of(lanes re, lanes im) {
    element made;
    made.re = re;
    made.im = im;
    return made;
}

// clang-format off
INLINE element plus(element a, element b)    { return element_of(a.re + b.re, a.im + b.im); }
INLINE element minus(element a, element b)   { return element_of(a.re - b.re, a.im - b.im); }
INLINE element scaled(element a, float real) { return element_of(a.re * real, a.im * real); }
INLINE element times_minus_i(element a)      { return element_of(a.im, -a.re); }
// clang-format on

INLINE element turned(element a, float2 root) {
    return element_of(a.re * root.x - a.im * root.y, a.re * root.y + a.im * root.x);
}

/* A transform of 2 to 5 elements that lie `gap` apart, whose results go `span` apart. Element r is
 * first multiplied by w^r. */
INLINE void butterfly(int radix, WORK_SPACE const element *from, int gap, float2 w,
                      WORK_SPACE element *to, int span) {
    float2 w2 = complex_product(w, w);
    element a = from[0], b = turned(from[gap], w);
    if (radix == 2) {
        to[0] = plus(a, b);
        to[span] = minus(a, b);
        return;
    }
    element c = turned(from[2 * gap], w2);
    if (radix == 3) {
        const float sin_120 = 0.866025404f;
        element even = minus(a, scaled(plus(b, c), 0.5f));
        element odd = times_minus_i(scaled(minus(b, c), sin_120));
        to[0] = plus(a, plus(b, c));
        to[span] = plus(even, odd);
        to[2 * span] = minus(even, odd);
        return;
    }
    element d = turned(from[3 * gap], complex_product(w2, w));
    if (radix == 4) {
        element odd = times_minus_i(minus(b, d));
        to[0] = plus(plus(a, c), plus(b, d));
        to[span] = plus(minus(a, c), odd);
        to[2 * span] = minus(plus(a, c), plus(b, d));
        to[3 * span] = minus(minus(a, c), odd);
        return;
    }
    const float cos_72 = 0.309016994f, cos_144 = -0.809016994f;
    const float sin_72 = 0.951056516f, sin_144 = 0.587785252f;
    element e = turned(from[4 * gap], complex_product(w2, w2));
    element outer_sum = plus(b, e), inner_sum = plus(c, d);
    element outer_odd = times_minus_i(minus(b, e)), inner_odd = times_minus_i(minus(c, d));
    element even_1 = plus(a, plus(scaled(outer_sum, cos_72), scaled(inner_sum, cos_144)));
    element even_2 = plus(a, plus(scaled(outer_sum, cos_144), scaled(inner_sum, cos_72)));
    element odd_1 = plus(scaled(outer_odd, sin_72), scaled(inner_odd, sin_144));
    element odd_2 = minus(scaled(outer_odd, sin_144), scaled(inner_odd, sin_72));
    to[0] = plus(a, plus(outer_sum, inner_sum));
    to[span] = plus(even_1, odd_1);
    to[2 * span] = plus(even_2, odd_2);
    to[3 * span] = minus(even_2, odd_2);
    to[4 * span] = minus(even_1, odd_1);
}

/* This work-item's share of a stage's butterflies. */
INLINE void join_by_butterflies(const fourier_args *args, int shift, int radix, uint span,
                                WORK_SPACE const element *from, WORK_SPACE element *to) {
    uint count = args->length / radix, root_step = count / span;
    ROLLED(uint at = get_local_id(0); at < count << shift; at += GROUP_SIZE) {
        uint within = at % (span << shift);
        butterfly(radix, from + at, count << shift,
                  root_of_unity(args, (within >> shift) * root_step),
                  to + (at - within) * radix + within, span << shift);
    }
}

/* The same for a prime above 5, where each result is a sum of its own. */
INLINE void join_by_sums(const fourier_args *args, int shift, int radix, uint span,
                         WORK_SPACE const element *from, WORK_SPACE element *to) {
    uint length = args->length, count = length / radix, joined = span * radix << shift;
    ROLLED(uint at = get_local_id(0); at < length << shift; at += GROUP_SIZE) {
        uint first = (at / joined * span << shift) + at % (span << shift);
        uint turn = (at % joined >> shift) * (count / span), phase = 0;
        lanes re = 0, im = 0, re_excess = 0, im_excess = 0;
        ROLLED(int r = 0; r < radix; r++) {
            element term = turned(from[first + (r * count << shift)], root_of_unity(args, phase));
            ADD_COMPENSATED(lanes, re, re_excess, term.re);
            ADD_COMPENSATED(lanes, im, im_excess, term.im);
            phase += phase + turn >= length ? turn - length : turn;
        }
        to[at] = element_of(re, im);
    }
}

/* The radix of the stage that follows transforms of the length `span`. */
INLINE int next_radix(const fourier_args *args, uint span) {
    uint rest = args->length / span;
    if (rest % 2 == 0)
        return rest % 4 == 0 ? 4 : 2;
    ROLLED(uint factor = 3; factor * factor <= rest; factor += 2) {
        if (rest % factor == 0)
            return factor;
    }
    return rest;
}

/* This work-item's share of a stage. */
INLINE void run_stage(const fourier_args *args, int shift, int radix, uint span,
                      WORK_SPACE const element *from, WORK_SPACE element *to) {
    switch (radix) {
    case 2: join_by_butterflies(args, shift, 2, span, from, to); break;
    case 3: join_by_butterflies(args, shift, 3, span, from, to); break;
    case 4: join_by_butterflies(args, shift, 4, span, from, to); break;
    case 5: join_by_butterflies(args, shift, 5, span, from, to); break;
    default: join_by_sums(args, shift, radix, span, from, to);
    }
}

/* The place of a transform. A batch's spare transforms repeat the last one, and are not stored. */
INLINE transform_place place_of(const fourier_args *args, int transform) {
    int index[RANK];
    unravel(&args->transforms, min(transform, args->transform_count - 1), index);
    return place_at(args, index);
}

#if IS_STAGED
#define RESULTS_IN(output, scratch) (scratch)
#define STORE_PART(results, address, value) ((global float *)(results))[address] = (value)
#else
#define RESULTS_IN(output, scratch) (output)
#define STORE_PART(results, address, value)                                                        \
    store_one(results, address, finish(value, &args->general.numbers))
#endif

INLINE void store_bin(global void *results, const fourier_args *args, int result_address, int bin,
                      float re, float im) {
    int address = result_address + offset_in_line(&args->result_line, bin);
    STORE_PART(results, address, part_of_result(args, bin, false, re));
    if (!args->has_real_output)
        STORE_PART(results, address + args->result_line.imaginary,
                   part_of_result(args, bin, true, im));
}
