/* Follows an attention's weights back, through the softmax and what is done to the scores, to the
 * product of the queries and the keys. */
#include "graph/passes/transformers/scores.h"

#include <math.h>

bool weft_has_same_matrices(const weft_value *a, const weft_value *b) {
    bool is_same = weft_rank(a) >= 2 && weft_rank(b) >= 2;
    for (int from_end = 1; from_end <= 2; from_end++)
        is_same &= weft_shape_size_from_end(weft_shape_of(a), from_end) ==
                   weft_shape_size_from_end(weft_shape_of(b), from_end);
    return is_same;
}

weft_value *weft_transposed_in(const weft_value *value) {
    const weft_node *permute = weft_made_by(value, "permute");
    int rank = weft_rank(value);
    if (!permute || rank < 2)
        return NULL;
    for (int axis = 0; axis < rank; axis++) {
        int64_t from = weft_arguments_integer_or(&permute->arguments, "axes", axis, 0);
        if ((from + rank) % rank != (axis < rank - 2 ? axis : 2 * rank - 3 - axis))
            return NULL;
    }
    return permute->inputs[0];
}

/* The floats that the value only regroups the matrices of, or converts, or NULL. A conversion to
 * halves counts only if `may_round`. */
static weft_value *passed_through(const weft_value *value, bool may_round) {
    const weft_node *node = weft_made_by(value, "reshape");
    if (!node && (may_round || weft_value_type(value) == WEFT_F32))
        node = weft_made_by_any_types(value, "convert");
    weft_value *x = node ? node->inputs[0] : NULL;
    return x && weft_is_float(x) && weft_has_same_matrices(x, value) ? x : NULL;
}

/* If the value is made from two alternatives or operands, takes the one on that side to be the
 * scores: describes the step, and returns them. Otherwise it returns NULL. */
static weft_value *binary_step_from(const weft_value *value, int side, weft_score_step *step) {
    const weft_node *node = weft_made_by_any_types(value, "where");
    if (node) {
        step->kind = WEFT_FILLS_SCORES;
        step->operand = node->inputs[0];
        step->fills_where = side == 1;
        return weft_is_number(node->inputs[2 - side], &step->number) ? node->inputs[1 + side]
                                                                     : NULL;
    }
    node = value->producer;
    if (!node || node->input_count != 2)
        return NULL;
    weft_value *other = step->operand = node->inputs[1 - side];
    bool is_number = weft_is_number(other, &step->number);
    if (weft_node_is(node, "add"))
        step->kind = WEFT_ADDS_TO_SCORES;
    else if (weft_node_is(node, "maximum") && is_number)
        step->kind = WEFT_CLAMPS_SCORES;
    else if (weft_node_is(node, "mul") && !is_number && weft_last_size(other) == 1)
        step->kind = WEFT_SCALES_ROWS;
    else
        return NULL;
    return node->inputs[side];
}

static bool find_steps(weft_value *scores, int count, weft_scores *found);

/* Whether `step` makes its result from scores that come from a product. `count` steps follow it. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than WEFT_MOST_SCORE_STEPS
static bool follows_scores(weft_value *from, weft_score_step step, int count, weft_scores *found) {
    if (!from || count == WEFT_MOST_SCORE_STEPS ||
        weft_value_count(from) != weft_value_count(step.result) ||
        (step.kind != WEFT_RESHAPES_SCORES && !weft_same_shape(from, step.result)))
        return false;
    found->steps[count] = step;
    return find_steps(from, count + 1, found);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than WEFT_MOST_SCORE_STEPS
static bool find_steps(weft_value *scores, int count, weft_scores *found) {
    if (scores->readers != 1 || !weft_is_float(scores))
        return false;
    found->step_count = count;
    if ((found->product = weft_made_by(scores, "matmul")))
        return true;
    for (int side = 0; side < 2; side++) {
        weft_score_step step = {.result = scores};
        weft_value *from = binary_step_from(scores, side, &step);
        if (follows_scores(from, step, count, found))
            return true;
    }
    weft_score_step step = {WEFT_RESHAPES_SCORES, scores};
    weft_value *from = passed_through(scores, false);
    if (!from && (from = weft_scaled_in(scores, &step.number)))
        step.kind = WEFT_SCALES_SCORES;
    if (!from && weft_made_by(scores, "tanh")) {
        from = scores->producer->inputs[0];
        step.kind = WEFT_CAPS_SCORES;
    }
    return follows_scores(from, step, count, found);
}

/* The x of where(x != x, 0, x), if nothing else reads x or the comparison, or NULL. */
static weft_value *without_nans_in(const weft_value *value) {
    const weft_node *where = weft_made_by_any_types(value, "where");
    const weft_node *is_nan = where ? weft_made_by_any_types(where->inputs[0], "not_equal") : NULL;
    double fill;
    if (!is_nan || !weft_is_number(where->inputs[1], &fill) || fill != 0)
        return NULL;
    weft_value *x = where->inputs[2];
    bool is_only_guarded = x->readers == 3 && is_nan->output->readers == 1;
    return is_nan->inputs[0] == x && is_nan->inputs[1] == x && is_only_guarded &&
                   weft_same_shape(x, value)
               ? x
               : NULL;
}

bool weft_find_scores(const weft_value *weights, weft_scores *found) {
    found->zeroes_nans = false;
    if (weights->readers != 1 || weft_rank(weights) < 2)
        return false;
    for (int steps = 0; !weft_made_by(weights, "softmax"); steps++) {
        const weft_value *guarded = without_nans_in(weights);
        found->zeroes_nans |= guarded != NULL;
        weights = guarded ? guarded : passed_through(weights, true);
        if (!weights || (!guarded && weights->readers != 1) || steps == WEFT_MOST_SCORE_STEPS)
            return false;
    }
    const weft_node *softmax = weights->producer;
    int64_t axis = weft_arguments_integer(&softmax->arguments, "axis");
    return (axis == -1 || axis == weft_rank(weights) - 1) &&
           find_steps(softmax->inputs[0], 0, found);
}
