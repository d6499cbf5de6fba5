/* Recognises SiLU, hardswish and GELU in pieces. Each is x, times a gate of x, times a number, and
 * exporters multiply the three in every order. */
#include <math.h>

#include "graph/passes/pass.h"

enum { MOST_FACTORS = 3, MOST_PENDING = 8 };

typedef struct {
    int count; /* past MOST_FACTORS if there are more */
    weft_value *factors[MOST_FACTORS];
    double coefficient;
} product;

/* As near as the type of x can spell it. */
static bool is_near(double number, double wanted, const weft_value *x) {
    return fabs(number - wanted) <= fabs(wanted) * (x->description.type == WEFT_F16 ? 1e-3 : 1e-6);
}

static bool is_constant_near(const weft_value *value, double wanted, const weft_value *x) {
    double number;
    return weft_is_number(value, &number) && is_near(number, wanted, x);
}

/* It goes into `root`, and into the products that only their parent reads, but never into `x`. */
static product factors_of(weft_value *root, const weft_value *x) {
    product all = {.coefficient = 1};
    weft_value *pending[MOST_PENDING] = {root};
    for (int count = 1, steps = 0; count > 0; steps++) {
        weft_value *value = pending[--count];
        bool may_open = value != x && (value == root || value->readers == 1) &&
                        steps + count + 2 <= MOST_PENDING;
        const weft_node *node = may_open ? value->producer : NULL;
        double number;
        if (weft_is_number(value, &number)) {
            all.coefficient *= number;
        } else if (weft_node_is(node, "mul")) {
            pending[count++] = node->inputs[0];
            pending[count++] = node->inputs[1];
        } else if (weft_node_is(node, "div") && weft_is_number(node->inputs[1], &number)) {
            all.coefficient /= number;
            pending[count++] = node->inputs[0];
        } else if (all.count++ < MOST_FACTORS) {
            all.factors[all.count - 1] = value;
        }
    }
    return all;
}

/* The other term of a sum with that number, or NULL. */
static weft_value *term_beside(const weft_value *sum, double number, const weft_value *x) {
    const weft_node *add = weft_made_by(sum, "add");
    for (int side = 0; add && side < 2; side++)
        if (is_constant_near(add->inputs[side], number, x))
            return add->inputs[1 - side];
    return NULL;
}

/* The one factor of a multiple by that number, or NULL. */
static weft_value *factor_beside(weft_value *multiple, double number, const weft_value *x) {
    product all = factors_of(multiple, x);
    return all.count == 1 && is_near(all.coefficient, number, x) ? all.factors[0] : NULL;
}

/* The u of 1 + function(u), or NULL. */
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

static bool is_ramp_to_six(const weft_value *gate, const weft_value *x) {
    const weft_node *node = weft_made_by(gate, "clip");
    return node && weft_real_of(node, "min") == 0 && weft_real_of(node, "max") == 6 &&
           term_beside(node->inputs[0], 3, x) == x;
}

static bool is_one_plus_erf(const weft_value *gate, const weft_value *x) {
    weft_value *inside = inside_one_plus(gate, "erf", x);
    return inside && factor_beside(inside, M_SQRT1_2, x) == x;
}

static bool is_cubic_term(weft_value *term, const weft_value *x) {
    product all = factors_of(term, x);
    const weft_node *power = all.count == 1 ? weft_made_by(all.factors[0], "pow") : NULL;
    bool is_cube =
        power ? power->inputs[0] == x && is_constant_near(power->inputs[1], 3, x)
              : all.count == 3 && all.factors[0] == x && all.factors[1] == x && all.factors[2] == x;
    return is_cube && is_near(all.coefficient, 0.044715, x);
}

static bool is_one_plus_tanh(const weft_value *gate, const weft_value *x) {
    weft_value *inside = inside_one_plus(gate, "tanh", x);
    const weft_value *sum = inside ? factor_beside(inside, sqrt(M_2_PI), x) : NULL;
    const weft_node *add = sum ? weft_made_by(sum, "add") : NULL;
    for (int side = 0; add && side < 2; side++)
        if (add->inputs[side] == x && is_cubic_term(add->inputs[1 - side], x))
            return true;
    return false;
}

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
    product all = factors_of(node->output, NULL);
    for (int side = 0; all.count == 2 && weft_is_float(node->output) && side < 2; side++) {
        weft_value *x = all.factors[side];
        for (int index = 0; spellings[index].op && weft_same_shape(x, node->output); index++)
            if (is_near(all.coefficient, spellings[index].coefficient, node->output) &&
                spellings[index].is_gate(all.factors[1 - side], x))
                return weft_net_rewrite(net, node, spellings[index].op, &x, 1, NULL);
    }
    return WEFT_OK;
}
