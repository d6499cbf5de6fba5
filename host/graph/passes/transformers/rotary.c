/* The `rotary` pass recognises a rotary embedding that is spelled out in simpler ops. With a and b
 * for the first and the second elements of x's pairs, models write either of
 *
 *   x * cos + join(-b, a) * sin                  with a column of the tables for each element
 *   join(a * cos - b * sin, b * cos + a * sin)   with a column for each pair
 *
 * The join is a concat of two halves, or one that interleaves. Whatever views make a and b, they
 * are told by where their elements lie. A concat of the result and the rest of a longer x then
 * becomes a part of the op. */
#include "graph/passes/pass.h"
#include "layouts/transform.h"
#include "ops/core/typed.h"

enum { MOST_VIEWS = 8 };

/* Where a value's elements lie in the row-major array of `base`. */
typedef struct {
    const weft_value *base;
    weft_view view;
} origin;

static const weft_node *view_op_of(const weft_value *value) {
    const weft_node *node = value->producer;
    return node && node->op->as_view && weft_node_is(node, node->op->name) ? node : NULL;
}

/* Follows the value back through the view ops that lead to it, as far as strides express them. */
static origin origin_of(const weft_value *value) {
    const weft_node *views[MOST_VIEWS];
    int count = 0;
    for (; count < MOST_VIEWS && view_op_of(value); value = value->producer->inputs[0])
        views[count++] = value->producer;
    origin found = {value, weft_view_dense(weft_shape_of(value), WEFT_NCHW)};
    while (count > 0) {
        const weft_node *node = views[--count];
        weft_view input = found.view;
        weft_call call;
        if (weft_node_bind(node, &call) != WEFT_OK ||
            !node->op->as_view(&call, &input, &found.view))
            found = (origin){node->output, weft_view_dense(weft_shape_of(node->output), WEFT_NCHW)};
    }
    return found;
}

/* Whether `part`, in whatever shape, is `count` of the columns of `whole`, which go from `first` on
 * in that step. */
static bool is_columns_of(const weft_value *part, const origin *whole, int64_t first, int64_t step,
                          int64_t count) {
    weft_window window = weft_window_over(&whole->view.shape);
    int last = window.shape.rank - 1;
    window.start[last] = first;
    window.step[last] = step;
    window.shape.size[last] = count;
    origin given = origin_of(part);
    weft_view wanted, got;
    return given.base == whole->base && weft_value_count(part) == weft_shape_count(&window.shape) &&
           weft_view_slice(&whole->view, &window, &wanted) &&
           weft_view_reshape(&given.view, &window.shape, &got) && weft_view_equal(&got, &wanted);
}

static bool are_pairs_of(const weft_value *a, const weft_value *b, const origin *x,
                         bool is_interleaved) {
    int64_t pairs = weft_shape_size_from_end(&x->view.shape, 1) / 2, step = is_interleaved ? 2 : 1;
    return is_columns_of(a, x, 0, step, pairs) &&
           is_columns_of(b, x, is_interleaved ? 1 : pairs, step, pairs);
}

/* How many neighbouring elements a concat of two takes from its first input at a time, or 0 if the
 * node is no such concat. */
static int64_t run_of(const weft_node *concat) {
    int axis;
    if (!weft_node_is(concat, "concat") || concat->input_count != 2 ||
        weft_shape_axis(weft_shape_of(concat->output),
                        weft_arguments_integer(&concat->arguments, "axis"), &axis) != WEFT_OK)
        return 0;
    return weft_shape_product(weft_shape_of(concat->inputs[0]), axis, weft_rank(concat->output));
}

/* Whether the node joins a and b into rows of that many pairs, in one of the two ways. */
static bool joins_pairs(const weft_node *concat, int64_t pairs, bool *is_interleaved) {
    int64_t run = run_of(concat);
    *is_interleaved = run == 1;
    return run > 0 && (run == 1 || run == pairs) &&
           weft_same_shape(concat->inputs[0], concat->inputs[1]);
}

/* The x of -x, which reshapes may follow, or NULL. */
static weft_value *negated_in(weft_value *value) {
    const weft_node *node = weft_before_reshapes(value)->producer;
    double factor;
    weft_value *x = node ? weft_scaled_in(node->output, &factor) : NULL;
    return weft_node_is(node, "neg") ? node->inputs[0] : x && factor == -1 ? x : NULL;
}

/* Fills in a call of the op. False if the op refuses it. */
static bool describe(weft_value *x, weft_value *cosines, weft_value *sines, bool is_interleaved,
                     int64_t width, weft_node *rotary) {
    weft_call call;
    if (weft_node_describe("rotary_embedding", 3,
                           WEFT_ARGUMENTS(WEFT_NUMBERS("interleaved", is_interleaved),
                                          WEFT_NUMBERS("width", (double)width)),
                           NULL, rotary) != WEFT_OK)
        return false;
    rotary->inputs[0] = x;
    rotary->inputs[1] = cosines;
    rotary->inputs[2] = sines;
    rotary->input_count = 3;
    return weft_node_bind(rotary, &call) == WEFT_OK;
}

/* x * cos + join(-b, a) * sin. The bits of `order` choose the order of each op's inputs. */
static weft_status recognise_sum(weft_net *net, weft_node *node) {
    for (int order = 0; order < 8; order++) {
        const weft_node *plain = weft_made_only_by(node->inputs[order & 1], "mul");
        const weft_node *turned = weft_made_only_by(node->inputs[!(order & 1)], "mul");
        if (!plain || !turned)
            return WEFT_OK;
        weft_value *x = plain->inputs[order >> 1 & 1], *joined = turned->inputs[order >> 2];
        const weft_node *concat = weft_before_reshapes(joined)->producer;
        bool is_interleaved;
        if (!joins_pairs(concat, weft_last_size(x) / 2, &is_interleaved) ||
            !weft_same_shape(x, node->output) || !weft_same_shape(x, joined))
            continue;
        const weft_value *b = negated_in(concat->inputs[0]);
        origin whole = origin_of(x);
        weft_value *cosines = plain->inputs[!(order >> 1 & 1)];
        weft_node rotary;
        if (b && are_pairs_of(concat->inputs[1], b, &whole, is_interleaved) &&
            weft_last_size(cosines) == weft_last_size(x) &&
            describe(x, cosines, turned->inputs[!(order >> 2)], is_interleaved, weft_last_size(x),
                     &rotary))
            return weft_net_replace(net, node, &rotary);
    }
    return WEFT_OK;
}

static bool multiplies(const weft_value *product, const weft_value *u, const weft_value *v) {
    const weft_node *mul = weft_made_by(product, "mul");
    return mul && ((mul->inputs[0] == u && mul->inputs[1] == v) ||
                   (mul->inputs[0] == v && mul->inputs[1] == u));
}

/* The nearest value that view ops make `part` from, and that has that many elements, or NULL. */
static weft_value *whole_of(weft_value *part, int64_t count) {
    for (int views = 0; views < MOST_VIEWS && view_op_of(part); views++) {
        part = part->producer->inputs[0];
        if (weft_value_count(part) == count)
            return part;
    }
    return NULL;
}

/* Replaces the concat by a rotation of the tensor whose pairs are a and b, if there is one. */
static weft_status rotate_pairs(weft_net *net, weft_node *concat, weft_value *a, weft_value *b,
                                weft_value *cosines, weft_value *sines, bool *is_done) {
    weft_value *x = whole_of(a, 2 * weft_value_count(a)), *y;
    bool is_interleaved;
    if (!x || weft_rank(a) == 0 || weft_last_size(cosines) != weft_last_size(a) ||
        !joins_pairs(concat, weft_last_size(a), &is_interleaved))
        return WEFT_OK;
    weft_shape rows = weft_sizes(a);
    rows.size[rows.rank - 1] *= 2;
    origin given = origin_of(x), whole = given;
    weft_value stand_in = {{weft_value_type(x), rows}};
    weft_node rotary;
    *is_done = weft_view_reshape(&given.view, &rows, &whole.view) &&
               are_pairs_of(a, b, &whole, is_interleaved) &&
               describe(&stand_in, cosines, sines, is_interleaved, 0, &rotary);
    if (!*is_done)
        return WEFT_OK;
    rotary.inputs[0] = x;
    if (!weft_shape_equal(weft_shape_of(x), &rows))
        WEFT_TRY(weft_net_reshape(net, x, rows, &rotary.inputs[0]));
    if (weft_shape_equal(weft_shape_of(concat->output), &rows))
        return weft_net_replace(net, concat, &rotary);
    rotary.sources = concat->sources;
    rotary.asked_type = weft_value_type(concat->output);
    WEFT_TRY(weft_net_add(net, &rotary, &y));
    return weft_net_rewrite(
        net, concat, "reshape", &y, 1,
        WEFT_ARGUMENTS(weft_shape_argument("shape", weft_shape_of(concat->output))));
}

/* join(a * cos - b * sin, b * cos + a * sin). The bits of `order` are as in recognise_sum(). */
static weft_status recognise_join(weft_net *net, weft_node *concat) {
    const weft_node *sub = weft_made_only_by(weft_before_reshapes(concat->inputs[0]), "sub");
    const weft_node *add = weft_made_only_by(weft_before_reshapes(concat->inputs[1]), "add");
    const weft_node *first = sub && add ? weft_made_by(sub->inputs[0], "mul") : NULL;
    const weft_node *second = first ? weft_made_by(sub->inputs[1], "mul") : NULL;
    bool is_done = false;
    for (int order = 0; second && order < 8 && !is_done; order++) {
        weft_value *a = first->inputs[order & 1], *cosines = first->inputs[!(order & 1)];
        weft_value *b = second->inputs[order >> 1 & 1], *sines = second->inputs[!(order >> 1 & 1)];
        if (multiplies(add->inputs[order >> 2], b, cosines) &&
            multiplies(add->inputs[!(order >> 2)], a, sines) && weft_same_shape(a, b) &&
            weft_same_shape(a, sub->output))
            WEFT_TRY(rotate_pairs(net, concat, a, b, cosines, sines, &is_done));
    }
    return WEFT_OK;
}

/* concat(rotary_embedding(x[..., :width]), x[..., width:]). */
static weft_status take_in_rest(weft_net *net, weft_node *concat) {
    const weft_value *rotated = concat->inputs[0], *rest = concat->inputs[1];
    const weft_node *rotary =
        weft_made_only_by(weft_before_reshapes(concat->inputs[0]), "rotary_embedding");
    if (!rotary || rotated->readers != 1 || !weft_same_shape(rotated, rotary->output) ||
        run_of(concat) != weft_last_size(rotated))
        return WEFT_OK;
    weft_node longer = *rotary;
    longer.inputs[0] = whole_of(rotary->inputs[0], weft_value_count(concat->output));
    if (!longer.inputs[0] || !weft_same_shape(longer.inputs[0], concat->output) ||
        weft_last_size(rotated) + weft_last_size(rest) != weft_last_size(concat->output))
        return WEFT_OK;
    origin whole = origin_of(longer.inputs[0]);
    bool is_split = is_columns_of(rotary->inputs[0], &whole, 0, 1, weft_last_size(rotated)) &&
                    is_columns_of(rest, &whole, weft_last_size(rotated), 1, weft_last_size(rest));
    return is_split ? weft_net_replace(net, concat, &longer) : WEFT_OK;
}

weft_status weft_pass_rotary(weft_net *net, weft_node *node) {
    if (!weft_is_float(node->output) || weft_rank(node->output) == 0 ||
        weft_value_count(node->output) == 0)
        return WEFT_OK;
    if (weft_node_is(node, "add"))
        return recognise_sum(net, node);
    if (run_of(node))
        WEFT_TRY(recognise_join(net, node));
    return run_of(node) ? take_in_rest(net, node) : WEFT_OK;
}
