/* The `attention` pass recognises softmax(q k^T * scale + mask) v where a model spells it out, and
 * its transpose, v^T softmax(...)^T. scores.c finds the nodes between the two products. This file
 * turns them into the scale and the one mask that the op takes, and looks through what exporters do
 * to q, k and v on their way: scaling, transposing, and repeating heads.
 *
 * It adds the nodes that a match would need before it knows that the match holds, and ends by
 * pruning those that were not needed. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/attention.h"
#include "graph/passes/pass.h"
#include "graph/passes/transformers/scores.h"
#include "layouts/transform.h"
#include "ops/core/typed.h"

/* Adding this much or less to a score gives the same float whatever the score. */
#define ABSORBING_BIAS (-1e20)

/* An attention while it is being built. After a failure, the functions that take one add nothing
 * more, and return one of the values that they were given. */
typedef struct {
    weft_net *net;
    weft_status status;
    bool fits; /* false once the nodes turn out to compute something that the op can't */
    weft_value *q, *k, *v, *mask; /* the mask is floats to add, or NULL */
    weft_shape scores;            /* their shape, whose leading axes all the inputs follow */
    double scale, softcap;
} draft;

/* Adds a node, and leaves it to the host if it reads only constants. */
static weft_value *call(draft *d, const char *op, weft_value *const *inputs, int count,
                        const weft_argument *arguments) {
    weft_value *y = NULL;
    if (!d->status)
        d->status = weft_net_call(d->net, op, inputs, count, arguments, NULL, &y);
    if (!d->status && y->producer)
        d->status = weft_pass_fold(d->net, y->producer);
    return d->status ? inputs[0] : y;
}

static weft_value *number(draft *d, double value) {
    weft_value *scalar = NULL;
    if (!d->status)
        d->status = weft_net_scalar(d->net, WEFT_F32, value, &scalar);
    return d->status ? d->q : scalar;
}

static weft_value *reshaped(draft *d, weft_value *x, weft_shape shape) {
    if (!weft_shape_equal(weft_shape_of(x), &shape))
        x = weft_before_reshapes(x);
    return weft_shape_equal(weft_shape_of(x), &shape)
               ? x
               : call(d, "reshape", &x, 1, WEFT_ARGUMENTS(weft_shape_argument("shape", &shape)));
}

/* `shape` with other sizes on its last two axes. */
static weft_shape with_matrices(weft_shape shape, int64_t rows, int64_t columns) {
    shape.size[shape.rank - 2] = rows;
    shape.size[shape.rank - 1] = columns;
    return shape;
}

static int64_t size_of(const weft_value *x, int from_end) {
    return weft_shape_size_from_end(weft_shape_of(x), from_end);
}

static weft_argument swapping_last_axes(int rank) {
    weft_argument axes = {"axes", {rank}};
    for (int axis = 0; axis < rank; axis++)
        axes.numbers.values[axis] = axis < rank - 2 ? axis : 2 * rank - 3 - axis;
    return axes;
}

/* Swaps the last two axes. Where the net has just swapped them, perhaps between reshapes that would
 * have to copy, this takes what it swapped. */
static weft_value *transposed(draft *d, weft_value *x) {
    weft_value *inner = weft_before_reshapes(x);
    inner = weft_has_same_matrices(inner, x) ? inner : x;
    weft_value *swapped = weft_transposed_in(inner);
    if (!swapped)
        swapped =
            call(d, "permute", &inner, 1, WEFT_ARGUMENTS(swapping_last_axes(weft_rank(inner))));
    return reshaped(d, swapped, with_matrices(weft_sizes(x), size_of(x, 1), size_of(x, 2)));
}

/* Moves into the scale a factor on the queries or the keys, which a few views may follow. */
static weft_value *unscaled(draft *d, weft_value *x) {
    enum { MOST_VIEWS = 3 };
    const weft_node *views[MOST_VIEWS];
    int count = 0;
    double factor;
    weft_value *inner = x, *plain;
    while (!(plain = weft_scaled_in(inner, &factor))) {
        if (count == MOST_VIEWS ||
            (!weft_made_by(inner, "reshape") && !weft_made_by(inner, "permute")))
            return x;
        views[count++] = inner->producer;
        inner = inner->producer->inputs[0];
    }
    d->scale *= factor;
    while (count > 0 && !d->status) {
        weft_node view = *views[--count];
        view.inputs[0] = plain;
        d->status = weft_net_add(d->net, &view, &plain);
    }
    return d->status ? x : plain;
}

/* How often in a row each head of x is repeated by an `expand`, whose input is put in `heads`. */
static int64_t count_repeats(weft_value *x, weft_value **heads) {
    const weft_node *expand = weft_made_by(weft_before_reshapes(x), "expand");
    if (!expand || !weft_has_same_matrices(expand->output, x) ||
        !weft_has_same_matrices(expand->inputs[0], x))
        return 1;
    *heads = expand->inputs[0];
    int64_t repeats = size_of(expand->output, 3);
    bool repeats_only_heads =
        size_of(*heads, 3) == 1 && weft_value_count(*heads) * repeats == weft_value_count(x);
    return repeats_only_heads && size_of(x, 3) % repeats == 0 ? repeats : 1;
}

/* Where a model repeats the heads of k and v to match q's, the op can share them instead. */
static void group_heads(draft *d) {
    weft_value **inputs[] = {&d->k, &d->v}, *heads[2];
    int64_t repeats = count_repeats(d->k, &heads[0]);
    if (repeats == 1 || count_repeats(d->v, &heads[1]) != repeats ||
        size_of(d->k, 3) != size_of(d->q, 3) || size_of(d->v, 3) != size_of(d->q, 3))
        return;
    for (int side = 0; side < 2; side++) {
        weft_shape shape = weft_sizes(*inputs[side]);
        shape.size[shape.rank - 3] /= repeats;
        *inputs[side] = reshaped(d, heads[side], shape);
    }
}

/* Gives q, k or v the leading axes of `to` in place of those of `from`. It must have a matrix of
 * its own for each of the scores', unless nothing changes. */
static weft_value *regrouped(draft *d, weft_value *x, const weft_shape *from,
                             const weft_shape *to) {
    if (weft_shape_equal(from, to))
        return x;
    weft_shape whole = with_matrices(*from, size_of(x, 2), size_of(x, 1));
    d->fits &= weft_shape_equal(weft_shape_of(x), &whole);
    return d->fits ? reshaped(d, x, with_matrices(*to, size_of(x, 2), size_of(x, 1))) : x;
}

/* Makes the draft follow the scores into another shape. The mask can do so if it still only repeats
 * along whole axes, which are those that get a stride of 0. */
static void regroup(draft *d, const weft_shape *to) {
    if (weft_shape_equal(&d->scores, to))
        return;
    d->q = regrouped(d, d->q, &d->scores, to);
    d->k = regrouped(d, d->k, &d->scores, to);
    if (d->mask) {
        weft_view dense = weft_view_dense(weft_shape_of(d->mask), WEFT_NCHW), view;
        weft_view repeated = weft_view_broadcast(&dense, &d->scores);
        d->fits &= weft_view_reshape(&repeated, to, &view);
        for (int axis = 0; d->fits && axis < to->rank; axis++)
            view.shape.size[axis] = view.stride[axis] ? view.shape.size[axis] : 1;
        d->mask = d->fits ? reshaped(d, d->mask, view.shape) : d->mask;
    }
    d->scores = *to;
}

static void scale_scores(draft *d, double factor) {
    d->scale *= factor;
    d->softcap *= factor;
    if (d->mask)
        d->mask = call(d, "mul", WEFT_VALUES(d->mask, number(d, factor)), NULL);
    /* A smaller factor could bring a masked score back among the others. */
    d->fits &= !d->mask || factor >= 1e-4;
}

/* The op adds its mask, so a score can be replaced only by a number that absorbs it. A model may
 * also use a milder number that is still far below any score, such as -1e9. If nothing else changes
 * the scores then, all that counts is that a fully masked row has equal weights. */
static void fill_scores(draft *d, const weft_score_step *step, bool is_last) {
    double fill = step->number;
    if (fill > ABSORBING_BIAS && fill <= -WEFT_LARGEST_HALF && is_last && !d->mask)
        fill = -FLT_MAX;
    d->fits &= fill <= ABSORBING_BIAS;
    weft_value *inputs[] = {step->operand, d->mask ? d->mask : number(d, 0), NULL};
    inputs[2] = inputs[1];
    inputs[step->fills_where ? 1 : 2] = number(d, fill);
    d->mask = call(d, "where", inputs, 3, NULL);
}

static void take_step(draft *d, const weft_score_step *step, bool is_last) {
    weft_value *operand = step->operand;
    if (step->kind == WEFT_ADDS_TO_SCORES || step->kind == WEFT_SCALES_ROWS ||
        step->kind == WEFT_FILLS_SCORES)
        regroup(d, weft_shape_of(step->result));
    if (!d->fits)
        return;
    switch (step->kind) {
    case WEFT_RESHAPES_SCORES: break;
    case WEFT_SCALES_SCORES: scale_scores(d, step->number); break;
    case WEFT_SCALES_ROWS:
        d->fits &= !d->mask && d->softcap == 0;
        d->q = call(d, "mul", WEFT_VALUES(d->q, operand), NULL);
        break;
    case WEFT_CLAMPS_SCORES:
        d->fits &= step->number <= ABSORBING_BIAS && d->mask;
        d->mask = d->fits ? call(d, "maximum", WEFT_VALUES(d->mask, operand), NULL) : NULL;
        break;
    case WEFT_CAPS_SCORES:
        d->fits &= !d->mask && d->softcap == 0;
        d->softcap = 1;
        break;
    case WEFT_ADDS_TO_SCORES:
        operand = weft_made_by(operand, "expand") ? operand->producer->inputs[0] : operand;
        d->mask = d->mask ? call(d, "add", WEFT_VALUES(d->mask, operand), NULL) : operand;
        break;
    case WEFT_FILLS_SCORES: fill_scores(d, step, is_last); break;
    }
}

/* The bools of a mask that is where(bools, 0, -inf), or else the mask itself. */
static weft_value *simplest_mask(weft_value *mask) {
    const weft_node *node = weft_made_by_any_types(mask, "where");
    double kept, masked;
    bool only_masks = node && weft_is_number(node->inputs[1], &kept) &&
                      weft_is_number(node->inputs[2], &masked) && kept == 0 && masked == -INFINITY;
    return only_masks ? node->inputs[0] : mask;
}

/* Whether the recipe's input, a matrix, is 0 up to its diagonal and masks all after it. */
static weft_status read_causality(weft_net *net, const weft_recipe *recipe, int64_t first,
                                  int64_t count, void *answer) {
    (void)first, (void)count;
    const weft_value *mask = recipe->inputs[0];
    int64_t columns = size_of(mask, 1);
    void *copy;
    weft_status status = weft_constant_copy(net, mask, 0, weft_value_count(mask), &copy);
    int32_t is_causal = 1;
    for (int64_t at = 0; !status && is_causal && at < weft_value_count(mask); at++) {
        double bias = weft_element_load(weft_value_type(mask), copy, at);
        is_causal = at % columns <= at / columns ? bias == 0 : bias <= ABSORBING_BIAS;
    }
    free(copy);
    *(int32_t *)answer = is_causal;
    return status;
}

/* A causal attention skips half of its work. A mask that follows an open size is not looked at,
 * since that would read it at each new size. */
static bool has_causal_mask(draft *d) {
    weft_value *mask = d->mask, *fact;
    if (!mask || !weft_is_known_float(mask) || mask->producer || mask->open_elements || d->status ||
        size_of(mask, 2) != size_of(d->q, 2) || size_of(mask, 1) != size_of(d->k, 2) ||
        weft_value_count(mask) != size_of(mask, 1) * size_of(mask, 2))
        return false;
    d->status = weft_net_derive(d->net, &(weft_recipe){read_causality, {mask}},
                                &(weft_description){WEFT_I32}, &fact);
    return !d->status && weft_element_of(fact, 0) != 0;
}

/* Describes the draft as a node, and sets `shape` to that of its result. Clears `fits` if the op
 * refuses it. */
static void describe(draft *d, bool zeroes_nans, weft_node *attention, weft_shape *shape) {
    bool is_causal = has_causal_mask(d);
    weft_value *inputs[] = {d->q, d->k, d->v, d->mask ? simplest_mask(d->mask) : NULL};
    int count = WEFT_MASK + (d->mask && !is_causal);
    d->fits &= isnormal((float)d->scale) &&
               (d->softcap == 0 || (d->softcap > 0 && isnormal((float)d->softcap)));
    if (d->status || !d->fits)
        return;
    d->status = weft_node_describe(
        "attention", count,
        WEFT_ARGUMENTS(WEFT_NUMBERS("scale", d->scale), WEFT_NUMBERS("softcap", d->softcap),
                       WEFT_WORD("causal", is_causal ? "first" : "none"),
                       WEFT_WORD("masked_rows", zeroes_nans ? "zeros" : "nans")),
        NULL, attention);
    if (d->status)
        return;
    for (; attention->input_count < count; attention->input_count++)
        attention->inputs[attention->input_count] = inputs[attention->input_count];
    weft_call bound;
    d->fits = weft_node_bind(attention, &bound) == WEFT_OK;
    *shape = bound.output.shape;
}

/* Replaces `node`, the second product, whose weights have the shape `weights`. If `is_transposed`,
 * it has the values first, and both its inputs and its result are transposed. */
static weft_status rewrite(weft_net *net, weft_node *node, const weft_scores *found,
                           const weft_shape *weights, bool is_transposed) {
    draft d = {net, .fits = true, .scores = weft_sizes(found->product->output), .scale = 1};
    d.q = unscaled(&d, found->product->inputs[0]);
    d.k = transposed(&d, unscaled(&d, found->product->inputs[1]));
    for (int index = found->step_count - 1; index >= 0; index--)
        take_step(&d, &found->steps[index], index == 0);
    d.v = is_transposed ? transposed(&d, node->inputs[0]) : node->inputs[1];
    d.v = regrouped(&d, d.v, weights, &d.scores);
    group_heads(&d);
    weft_node attention;
    weft_shape shape, wanted = weft_sizes(node->output);
    describe(&d, found->zeroes_nans, &attention, &shape);
    if (d.status || !d.fits || weft_shape_count(&shape) != weft_shape_count(&wanted))
        return d.status;
    if (!is_transposed && weft_shape_equal(&shape, &wanted))
        return weft_net_replace(net, node, &attention);
    weft_value *y;
    attention.asked_type = weft_value_type(node->output);
    attention.sources = node->sources;
    WEFT_TRY(weft_net_add(net, &attention, &y));
    if (!is_transposed)
        return weft_net_rewrite(net, node, "reshape", &y, 1,
                                WEFT_ARGUMENTS(weft_shape_argument("shape", &wanted)));
    y = reshaped(&d, y, with_matrices(wanted, size_of(node->output, 1), size_of(node->output, 2)));
    WEFT_TRY(d.status);
    return weft_net_rewrite(net, node, "permute", &y, 1,
                            WEFT_ARGUMENTS(swapping_last_axes(wanted.rank)));
}

static bool multiplies_matrices(const weft_node *node) {
    return weft_node_is(node, "matmul") && node->input_count == 2 && weft_is_float(node->output) &&
           weft_rank(node->inputs[0]) >= 2 && weft_rank(node->inputs[1]) >= 2 &&
           weft_value_count(node->inputs[0]) > 0 && weft_value_count(node->inputs[1]) > 0;
}

/* Constant keys are a layer's weights, as in a classifier, and a product reads those packed. The
 * op's fast kernels keep whole heads close at hand, so very wide ones are left to the products too.
 */
static bool is_attention(const weft_value *weights, int64_t value_features, weft_scores *found) {
    const int64_t most_features = 512;
    return weights && weft_find_scores(weights, found) && multiplies_matrices(found->product) &&
           !found->product->inputs[1]->is_constant && value_features <= most_features &&
           size_of(found->product->inputs[0], 1) <= most_features;
}

weft_status weft_pass_attention(weft_net *net) {
    bool has_matched = false;
    for (weft_node *node = net->first; node; node = node->next) {
        if (!multiplies_matrices(node))
            continue;
        weft_scores found;
        const weft_value *weights = node->inputs[0];
        bool is_transposed = !is_attention(weights, size_of(node->output, 1), &found);
        if (is_transposed)
            weights = node->inputs[1]->readers == 1 ? weft_transposed_in(node->inputs[1]) : NULL;
        if (is_transposed && !is_attention(weights, size_of(node->output, 2), &found))
            continue;
        has_matched = true;
        net->place = node;
        net->source = node->sources;
        WEFT_TRY(weft_error_about(
            node->sources, rewrite(net, node, &found, weft_shape_of(weights), is_transposed)));
    }
    net->place = NULL;
    return has_matched ? weft_pass_prune(net) : WEFT_OK;
}
