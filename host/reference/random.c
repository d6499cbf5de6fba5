/* The references of random_uniform and random_normal. */
#include "reference/evaluation.h"

typedef struct {
    double first, second; /* each from 0 up to 1, in steps of 2^-24 */
} fractions;

/* Philox 2x32 with 10 rounds, whose counter is the element's number and the draw. */
static fractions draw_fractions(const weft_call *call, int64_t element) {
    uint32_t key = (uint32_t)weft_arguments_integer(&call->arguments, "seed");
    uint32_t first = (uint32_t)element;
    uint32_t second = (uint32_t)weft_arguments_integer(&call->arguments, "draw");
    for (int round = 0; round < 10; round++, key += 0x9e3779b9) {
        uint64_t product = first * UINT64_C(0xd256d193);
        first = (uint32_t)(product >> 32) ^ key ^ second;
        second = (uint32_t)product;
    }
    return (fractions){ldexp(first >> 8, -24), ldexp(second >> 8, -24)};
}

static double parameter(const weft_call *call, const char *name) {
    return weft_arguments_list(&call->arguments, name)->values[0];
}

/* offset + scale * standard. The two parameters, the product and the sum are each rounded once, and
 * `ulps` is the error of `standard`. */
static weft_estimate scaled(double offset, double scale, double standard, double ulps) {
    double term = scale * standard;
    weft_estimate y = weft_within_ulps_of(offset + term, 2, fabs(offset) + fabs(term));
    y.error += weft_within_ulps(term, ulps).error;
    return y;
}

static void random_uniform(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    double low = parameter(call, "low"), high = parameter(call, "high");
    for (int64_t at = 0, count = weft_shape_count(&call->output.shape); at < count; at++)
        weft_put_real(evaluation, at, scaled(low, high - low, draw_fractions(call, at).first, 0));
}

/* OpenCL allows log 3 ulps, which the root halves, sqrt 3 and cospi 4. Their product adds a half.
 */
static void random_normal(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    double mean = parameter(call, "mean"), deviation = parameter(call, "deviation");
    for (int64_t at = 0, count = weft_shape_count(&call->output.shape); at < count; at++) {
        fractions drawn = draw_fractions(call, at);
        /* This sine is the cosine of that share of a turn, and is exact at its zeros. */
        double cosine = sin(2 * M_PI * (fabs(drawn.second - 0.5) - 0.25));
        weft_put_real(evaluation, at,
                      scaled(mean, deviation, sqrt(-2 * log(1 - drawn.first)) * cosine, 9));
    }
}

const weft_reference weft_random_references[] = {
    {"random_uniform", random_uniform},
    {"random_normal", random_normal},
    {NULL},
};
