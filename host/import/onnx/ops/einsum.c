/* Einsum of one or two operands, as sums, permutations and a batch of matrix products. A label is
 * the character that names an axis in the equation, such as each letter of "ij,jk->ik". */
#include <ctype.h>
#include <string.h>

#include "import/onnx/op.h"

/* A string with a label for each axis, used as an ordered set. It has room for the labels of two
 * operands. */
typedef struct {
    char letters[2 * WEFT_MAX_RANK + 1];
} labels;

typedef struct {
    weft_value *value;
    labels axes;
} operand;

static void add_letter(labels *set, char letter) {
    set->letters[strlen(set->letters)] = letter;
}

static bool has(labels set, char letter) {
    return strchr(set.letters, letter) != NULL;
}

/* The labels of `set`, in its order, that are in `other`, or with `is_in_other` false those that
 * are not. */
static labels filtered(labels set, labels other, bool is_in_other) {
    labels kept = {0};
    for (const char *letter = set.letters; *letter; letter++)
        if (has(other, *letter) == is_in_other)
            add_letter(&kept, *letter);
    return kept;
}

/* The labels of `first`, followed by those that only `second` has. */
static labels union_of(labels first, labels second) {
    labels rest = filtered(second, first, false);
    for (const char *letter = rest.letters; *letter; letter++)
        add_letter(&first, *letter);
    return first;
}

/* An ellipsis of n axes gets the last n of these labels, so that the ellipses of two operands line
 * up at their ends, as in a broadcast. */
static const char ellipsis_labels[WEFT_MAX_RANK + 1] = "76543210";

/* Parses one term of the equation, up to a comma, an arrow or the end. An ellipsis stands for
 * `unnamed` axes. */
static labels read_labels(weft_builder *b, const char **text, int64_t unnamed) {
    labels set = {0};
    for (bool has_ellipsis = false; !b->status && **text && !strchr(",-", **text); ++*text) {
        if (!has_ellipsis && unnamed >= 0 && strncmp(*text, "...", 3) == 0) {
            has_ellipsis = true;
            *text += 2;
            for (const char *label = ellipsis_labels + WEFT_MAX_RANK - unnamed; *label; label++)
                add_letter(&set, *label);
        } else if (isalpha((unsigned char)**text) && !has(set, **text)) {
            add_letter(&set, **text);
        } else if (isalpha((unsigned char)**text)) {
            WEFT_LACKING(b, "an equation with a diagonal");
        } else if (**text != ' ') {
            WEFT_MALFORMED(b, "its equation does not suit its inputs");
        }
        if (strlen(set.letters) > WEFT_MAX_RANK)
            WEFT_LACKING(b, "more than %d axes", WEFT_MAX_RANK);
    }
    return set;
}

static int count_letters(const char *term) {
    int count = 0;
    for (; *term && !strchr(",-", *term); term++)
        count += isalpha((unsigned char)*term) != 0;
    return count;
}

/* Parses the result's term. An equation without an arrow implies one: the axes of the ellipses, and
 * then the letters that occur once, in ASCII order. */
static labels read_result(weft_builder *b, const char *text, labels left, labels right) {
    labels result = {0};
    for (const char *label = ellipsis_labels; *label; label++)
        if (has(left, *label) || has(right, *label))
            add_letter(&result, *label);
    if (strncmp(text, "->", 2) == 0) {
        text += 2;
        result = read_labels(b, &text, (int64_t)strlen(result.letters));
    } else {
        for (int letter = 'A'; letter <= 'z'; letter++)
            if (has(left, (char)letter) != has(right, (char)letter))
                add_letter(&result, (char)letter);
    }
    if (*text || *filtered(result, union_of(left, right), false).letters)
        WEFT_MALFORMED(b, "its equation does not suit its inputs");
    if (strlen(result.letters) > WEFT_MAX_RANK)
        WEFT_LACKING(b, "more than %d axes", WEFT_MAX_RANK);
    return result;
}

static int axis_of(const operand *x, char letter) {
    return (int)(strchr(x->axes.letters, letter) - x->axes.letters);
}

/* Appends the sizes of x's `axes` to `shape`, and returns their product. A caller that wants only
 * the product passes a temporary, &WEFT_SCALAR. */
static int64_t append_sizes(const operand *x, labels axes, weft_shape *shape) {
    int first = shape->rank;
    for (const char *letter = axes.letters; *letter; letter++)
        weft_shape_append(shape, weft_sizes(x->value).size[axis_of(x, *letter)]);
    return weft_shape_product(shape, first, shape->rank);
}

/* Sums x over the axes that are not wanted, and permutes the others into the wanted order. */
static weft_value *arranged(weft_builder *b, operand x, labels wanted) {
    unsigned summed = 0;
    for (const char *letter = x.axes.letters; *letter; letter++)
        summed |= (unsigned)!has(wanted, *letter) << axis_of(&x, *letter);
    x = (operand){weft_reduced(b, "sum", x.value, summed, false), filtered(x.axes, wanted, true)};
    weft_list order = {0};
    for (const char *letter = wanted.letters; *letter; letter++)
        order.values[order.count++] = axis_of(&x, *letter);
    if (strcmp(x.axes.letters, wanted.letters) == 0)
        return x.value;
    return WEFT_APPLY(b, "permute", x.value, {"axes", order});
}

/* x as a tensor of three axes, each of which merges one set of labels. */
static weft_value *as_matrices(weft_builder *b, operand x, labels batch, labels rows,
                               labels columns) {
    weft_shape shape =
        WEFT_SHAPE(append_sizes(&x, batch, &WEFT_SCALAR), append_sizes(&x, rows, &WEFT_SCALAR),
                   append_sizes(&x, columns, &WEFT_SCALAR));
    return weft_as_shape(b, arranged(b, x, union_of(union_of(batch, rows), columns)), shape);
}

/* Broadcasts x along each shared axis where it has size 1 and the other operand does not. */
static void broadcast(weft_builder *b, operand *x, const operand *other, labels shared) {
    weft_shape shape = weft_sizes(x->value);
    for (const char *letter = shared.letters; *letter; letter++)
        shape.size[axis_of(x, *letter)] = weft_sizes(other->value).size[axis_of(other, *letter)];
    x->value = weft_expanded(b, x->value, shape);
}

/* Multiplies two operands as a batch of matrices. A label that both have is a batch axis if the
 * result has it too, and is otherwise summed by the product. */
static operand product(weft_builder *b, operand x, operand y, labels result) {
    labels shared = filtered(x.axes, y.axes, true);
    labels batch = filtered(shared, result, true), inner = filtered(shared, result, false);
    labels rows = filtered(filtered(x.axes, shared, false), result, true);
    labels columns = filtered(filtered(y.axes, shared, false), result, true);
    broadcast(b, &x, &y, shared);
    broadcast(b, &y, &x, shared);
    weft_shape shape = {0};
    append_sizes(&x, union_of(batch, rows), &shape);
    append_sizes(&y, columns, &shape);
    weft_value *left = as_matrices(b, x, batch, rows, inner);
    weft_value *z = weft_binary(b, "matmul", left, as_matrices(b, y, batch, inner, columns));
    return (operand){weft_as_shape(b, z, shape), union_of(union_of(batch, rows), columns)};
}

static weft_value *einsum(weft_builder *b, const weft_onnx_call *call) {
    if (call->input_count > 2)
        return WEFT_LACKING(b, "more than two inputs");
    const char *text = weft_onnx_string(call, "equation", "");
    operand operands[2] = {0};
    for (int index = 0; index < call->input_count; index++) {
        text += index > 0 && *text == ',';
        int unnamed = weft_rank(call->inputs[index]) - count_letters(text);
        operands[index] = (operand){call->inputs[index], read_labels(b, &text, unnamed)};
        if ((int)strlen(operands[index].axes.letters) != weft_rank(call->inputs[index]))
            WEFT_MALFORMED(b, "its equation does not suit its inputs");
    }
    if (b->status)
        return call->x;
    labels result = read_result(b, text, operands[0].axes, operands[1].axes);
    if (b->status)
        return call->x;
    return arranged(
        b, operands[1].value ? product(b, operands[0], operands[1], result) : operands[0], result);
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_einsum[] = {
    {"Einsum", 12, 1, WEFT_ONNX_MANY, einsum, WEFT_ONNX_FLOATS, "equation:string!"},
    {NULL},
};
