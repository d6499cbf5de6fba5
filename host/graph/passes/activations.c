/* The `activations` pass recognises SiLU, hardswish and GELU where a model spells them out in
 * simpler ops. Each is coefficient * x * gate(x), and exporters multiply the three in every
 * order. */
#include <math.h>

#include "graph/passes/pass.h"

enum { MOST_FACTORS = 3, MOST_PENDING = 8 };

/* A tree of `mul` and `div` nodes, flattened to coefficient * factors[0] * factors[1] * ... */
typedef struct {
    int count; /* it may exceed MOST_FACTORS, but only so many factors are kept */
    weft_value *factors[MOST_FACTORS];
    double coefficient;
} product;

/* Whether `number` equals `wanted`, to about the precision of x's type. Here and below, `x` is the
 * activation's input. */
static bool is_near(double number, double wanted, const weft_value *x) {
    return fabs(number - wanted) <= fabs(wanted) * (x->description.type == WEFT_F16 ? 1e-3 : 1e-6);
}

static bool is_constant_near(const weft_value *value, double wanted, const weft_value *x) {
    double number;
    return weft_is_number(value, &number) && is_near(number, wanted, x);
}

/* Flattens the product that computes `root`. An inner product is split into its factors only if it
 * has no other reader, and `x`, which may be NULL, is never split. MOST_PENDING bounds the
 * search. */
static product factors_of(weft_value *root, const weft_value *x) {
    product found = {.coefficient = 1};
    weft_value *pending[MOST_PENDING] = {root};
    for (int count = 1, steps = 0; count > 0; steps++) {
        weft_value *value = pending[--count];
        bool may_split = value != x && (value == root || value->readers == 1) &&
                         steps + count + 2 <= MOST_PENDING;
        const weft_node *node = may_split ? value->producer : NULL;
        double number;
        if (weft_is_number(value, &number)) {
            found.coefficient *= number;
        } else if (weft_node_is(node, "mul")) {
            pending[count++] = node->inputs[0];
            pending[count++] = node->inputs[1];
        } else if (weft_node_is(node, "div") && weft_is_number(node->inputs[1], &number)) {
            found.coefficient /= number;
            pending[count++] = node->inputs[0];
        } else if (found.count++ < MOST_FACTORS) {
            found.factors[found.count - 1] = value;
        }
    }
    return found;
}

/* The u of sum = u + number, or NULL. */
static weft_value *term_beside(const weft_value *sum, double number, const weft_value *x) {
    const weft_node *add = weft_made_by(sum, "add");
    for (int side = 0; add && side < 2; side++)
        if (is_constant_near(add->inputs[side], number, x))
            return add->inputs[1 - side];
    return NULL;
}

/* The u of multiple = u * number, or NULL. */
static weft_value *factor_beside(weft_value *multiple, double number, const weft_value *x) {
    product found = factors_of(multiple, x);
    return found.count == 1 && is_near(found.coefficient, number, x) ? found.factors[0] : NULL;
}

/* The u of gate = 1 + function(u), or NULL. */
static weft_value *inside_one_plus(const weft_value *gate, const char *function,
                                   const weft_value *x) {
    const weft_value *term = term_beside(gate, 1, x);
    const weft_node *node = term ? weft_made_by(term, function) : NULL;
    return node ? node->inputs[0] : NULL;
}

static bool is_sigmoid(const weft_value *gate, const weft_value *x) {
    const weft_node *node = weft_made_by(gate, "sigmoid");
    return node && node->inputs[0] == x;
}

static bool is_hardsigmoid(const weft_value *gate, const weft_value *x) {
    const weft_node *node = weft_made_by(gate, "hardsigmoid");
    return node && node->inputs[0] == x && is_near(weft_real_of(node, "slope"), 1.0 / 6, x) &&
           weft_real_of(node, "offset") == 0.5;
}

/* Whether gate = clip(x + 3, 0, 6). */
static bool is_ramp_to_six(const weft_value *gate, const weft_value *x) {
    const weft_node *node = weft_made_by(gate, "clip");
    return node && weft_real_of(node, "min") == 0 && weft_real_of(node, "max") == 6 &&
           term_beside(node->inputs[0], 3, x) == x;
}

/* Whether gate = 1 + erf(x / sqrt(2)). */
static bool is_one_plus_erf(const weft_value *gate, const weft_value *x) {
    weft_value *inside = inside_one_plus(gate, "erf", x);
    return inside && factor_beside(inside, M_SQRT1_2, x) == x;
}

/* Whether term = 0.044715 * x^3. */
static bool is_cubic_term(weft_value *term, const weft_value *x) {
    product found = factors_of(term, x);
    const weft_node *power = found.count == 1 ? weft_made_by(found.factors[0], "pow") : NULL;
    bool is_cube = power ? power->inputs[0] == x && is_constant_near(power->inputs[1], 3, x)
                         : found.count == 3 && found.factors[0] == x && found.factors[1] == x &&
                               found.factors[2] == x;
    return is_cube && is_near(found.coefficient, 0.044715, x);
}

/* Whether gate = 1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)). */
static bool is_one_plus_tanh(const weft_value *gate, const weft_value *x) {
    weft_value *inside = inside_one_plus(gate, "tanh", x);
    const weft_value *sum = inside ? factor_beside(inside, sqrt(M_2_PI), x) : NULL;
    const weft_node *add = sum ? weft_made_by(sum, "add") : NULL;
    for (int side = 0; add && side < 2; side++)
        if (add->inputs[side] == x && is_cubic_term(add->inputs[1 - side], x))
            return true;
    return false;
}

/* In each row, op(x) = coefficient * x * gate(x). */
static const struct {
    const char *op;
    bool (*is_gate)(const weft_value *gate, const weft_value *x);
    double coefficient;
} spellings[] = {
    {"silu", is_sigmoid, 1},
    {"hardswish", is_hardsigmoid, 1},
    {"hardswish", is_ramp_to_six, 1.0 / 6},
    {"gelu", is_one_plus_erf, 0.5},
    {"gelu_tanh", is_one_plus_tanh, 0.5},
    {NULL},
};

weft_status weft_pass_activations(weft_net *net, weft_node *node) {
    product found = factors_of(node->output, NULL);
    for (int side = 0; found.count == 2 && weft_is_float(node->output) && side < 2; side++) {
        weft_value *x = found.factors[side];
        for (int index = 0; spellings[index].op && weft_same_shape(x, node->output); index++)
            if (is_near(found.coefficient, spellings[index].coefficient, node->output) &&
                spellings[index].is_gate(found.factors[1 - side], x))
                return weft_net_rewrite(net, node, spellings[index].op, &x, 1, NULL);
    }
    return WEFT_OK;
}
