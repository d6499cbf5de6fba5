/* The references of fused_linear and block_linear, which differ only in how w is stored.
 *
 *     h[..., n] = bias[n] + the sum over k of normalized(x)[..., k] * w[n, k]
 *     y[..., n] = h[..., n], or with a gate, activation(h[..., n]) * h[..., N + n] */
#include "reference/blocks/packing.h"
#include "reference/dot.h"

enum { X, WEIGHTS, BIAS, NORM_WEIGHT };

/* A row of x after the norm, or as it is if there is none. */
typedef struct {
    double ulps;       /* that the norm adds to each term */
    double magnitudes; /* the sum of those of its finite elements, before or after the division */
} row_facts;

/* A row of w. */
typedef struct {
    double *weights;
    double most_steps; /* from weft_unpack_row(), or 0 for floats */
    double bias;
} column;

static int64_t depth_of(const weft_call *call) {
    return weft_shape_size_from_end(&call->inputs[X].shape, 1);
}

static int64_t rows_of(const weft_call *call) {
    return weft_shape_product(&call->output.shape, 0, call->output.shape.rank - 1);
}

/* The scratch memory has two rows of w, all of x, and the facts of x's rows. */
static size_t scratch_bytes(const weft_call *call) {
    return (size_t)((2 + rows_of(call)) * depth_of(call)) * sizeof(double) +
           (size_t)rows_of(call) * sizeof(row_facts);
}

/* An element of the bias or of the norm's weight, which may be one number for all. */
static double entry_of(const weft_evaluation *evaluation, int input, int64_t at) {
    bool is_shared = weft_shape_count(&evaluation->call->inputs[input].shape) == 1;
    return evaluation->numbers[input][is_shared ? 0 : at];
}

/* The root halves the error of the sum of squares, in which each square may be flushed to zero. It
 * adds 2 ulps itself, and the mean and the two multiplications 2 more. A sum of squares that
 * overflows gives no bound. */
static double ulps_of_norm(double squares, double mean, int64_t depth) {
    if (isfinite(squares) && squares > FLT_MAX / 2)
        return INFINITY;
    return weft_sum_ulps(depth) / 2 + 4 + (squares > 0 ? FLT_MIN / mean / FLT_EPSILON : 0);
}

static row_facts load_row(const weft_evaluation *evaluation, int64_t row, double *values) {
    const weft_call *call = evaluation->call;
    int64_t depth = depth_of(call);
    const float *x = evaluation->numbers[X] + row * depth;
    bool normalizes = call->input_count > NORM_WEIGHT && depth > 0;
    double squares = 0, factor = 1;
    row_facts facts = {0};
    if (normalizes) {
        for (int64_t k = 0; k < depth; k++)
            squares += (double)x[k] * x[k];
        float epsilon = (float)weft_arguments_list(&call->arguments, "eps")->values[0];
        double mean = squares / (double)depth + epsilon;
        factor = 1 / sqrt(mean);
        facts.ulps = ulps_of_norm(squares, mean, depth);
    }
    for (int64_t k = 0; k < depth; k++) {
        double weighted = x[k] * (normalizes ? entry_of(evaluation, NORM_WEIGHT, k) : 1);
        values[k] = weighted * factor;
        facts.magnitudes += isfinite(values[k]) ? fmax(fabs(weighted), fabs(values[k])) : 0;
    }
    return facts;
}

static void load_column(const weft_evaluation *evaluation, int64_t n, column *loaded) {
    const weft_call *call = evaluation->call;
    int64_t depth = depth_of(call), first = n * call->inputs[WEIGHTS].shape.size[1];
    loaded->bias = call->input_count > BIAS ? entry_of(evaluation, BIAS, n) : 0;
    if (weft_call_has_blocks(call))
        loaded->most_steps = weft_unpack_row(weft_block_format_of(&call->arguments),
                                             (const uint32_t *)evaluation->inputs[WEIGHTS] + first,
                                             depth, loaded->weights);
    else
        for (int64_t k = 0; k < depth; k++)
            loaded->weights[k] = evaluation->numbers[WEIGHTS][first + k];
}

/* A kernel may round each weight as it unpacks it, or else multiply a block's sum by its scale.
 * Either takes an ulp. A sum that could overflow before it is scaled has no bound, and neither has
 * one whose scales are not finite. */
static weft_estimate sum_of(const double *x, row_facts facts, const column *w, int64_t depth) {
    weft_dot dot = {w->bias, fabs(w->bias)};
    for (int64_t k = 0; k < depth; k++)
        weft_dot_add(&dot, x[k], w->weights[k]);
    if (isinf(facts.ulps) || isinf(w->most_steps) || facts.magnitudes * w->most_steps > FLT_MAX)
        return (weft_estimate){dot.sum, INFINITY};
    double ulps = weft_sum_ulps(depth) + facts.ulps + (w->most_steps > 0);
    return weft_in_float_range(weft_within_ulps_of(dot.sum, ulps, dot.magnitudes));
}

/* Whether `a` is infinite and `b` may have either sign, so that their product is not determined. */
static bool is_lost(weft_estimate a, weft_estimate b) {
    return isinf(a.error) || (isinf(a.value) && fabs(b.value) <= b.error && b.error > 0);
}

static weft_estimate gated(weft_estimate gate, weft_estimate up) {
    weft_estimate y = weft_within_ulps(gate.value * up.value, 1);
    if (is_lost(gate, up) || is_lost(up, gate))
        return (weft_estimate){y.value, INFINITY};
    y.error += fabs(gate.value) * up.error + (fabs(up.value) + up.error) * gate.error;
    return weft_in_float_range(y);
}

/* NULL for no gate. */
static const weft_reference *activation_of(weft_gate gate) {
    const weft_reference *activation = weft_elementwise_references;
    while (activation->name && strcmp(activation->name, weft_gates[gate]) != 0)
        activation++;
    return activation->name ? activation : NULL;
}

static void fused_linear(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    int64_t depth = depth_of(call), rows = rows_of(call);
    int64_t columns = weft_shape_size_from_end(&call->output.shape, 1);
    double *scratch = evaluation->scratch, *x = scratch + 2 * depth;
    row_facts *facts = (row_facts *)(void *)(x + rows * depth);
    for (int64_t row = 0; row < rows; row++)
        facts[row] = load_row(evaluation, row, x + row * depth);
    /* The gate is evaluated as a fused activation is. */
    weft_evaluation gating = {.then = activation_of(weft_call_gate(call))};
    column first = {scratch}, second = {scratch + depth};
    for (int64_t n = 0; n < columns; n++) {
        load_column(evaluation, n, &first);
        if (gating.then)
            load_column(evaluation, columns + n, &second);
        for (int64_t row = 0; row < rows; row++) {
            weft_estimate y = sum_of(x + row * depth, facts[row], &first, depth);
            if (gating.then)
                y = gated(weft_activate(&gating, y),
                          sum_of(x + row * depth, facts[row], &second, depth));
            if (isinf(y.error))
                weft_put_undetermined(evaluation, row * columns + n, y.value);
            else
                weft_put_real(evaluation, row * columns + n, y);
        }
    }
}

const weft_reference weft_fused_linear_references[] = {
    {"fused_linear", fused_linear, .scratch_bytes = scratch_bytes},
    {"block_linear", fused_linear, .scratch_bytes = scratch_bytes},
    {NULL}};
