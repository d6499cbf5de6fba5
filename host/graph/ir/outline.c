/* Writes a net out as words, leaving out its varying parts, and digests them. A varying value is
 * left out only where it is read in the expected way, so any other reader tells two nets apart. */
#include "graph/ir/outline.h"

#include "base/attention.h"
#include "base/integers.h"
#include "graph/ir/constants.h"

/* One digest of many words is much faster than a digest of each field. */
typedef struct {
    weft_digest digest;
    size_t count;
    uint64_t words[512];
} word_stream;

static weft_digest flush(word_stream *stream) {
    weft_digest_add(&stream->digest, stream->words, stream->count * sizeof *stream->words);
    stream->count = 0;
    return stream->digest;
}

static void add_word(word_stream *stream, uint64_t word) {
    if (stream->count == WEFT_LENGTH(stream->words))
        flush(stream);
    stream->words[stream->count++] = word;
}

static void add_real(word_stream *stream, double number) {
    uint64_t word;
    memcpy(&word, &number, sizeof word);
    add_word(stream, word);
}

static void add_op(word_stream *stream, const weft_op *op, const weft_arguments *arguments) {
    add_word(stream, (uintptr_t)op);
    for (int index = 0; op && op->parameters && op->parameters[index].name; index++) {
        const weft_list *list = &arguments->lists[index];
        add_word(stream, list->count);
        for (int place = 0; place < list->count; place++)
            add_real(stream, list->values[place]);
    }
}

/* The axis along which the node appends to one of the net's inputs, or -1. */
static int appended_axis(const weft_node *node) {
    if (!node || !node->op->concatenates || !node->inputs[0]->is_input)
        return -1;
    int rank = weft_rank(node->output);
    return (int)(weft_arguments_integer(&node->arguments, "axis") + rank) % rank;
}

static bool reads_cache(const weft_node *node, int input) {
    const weft_value *value = node->inputs[input];
    return node->op->family == WEFT_FAMILY_ATTENTION && node->input_count == WEFT_MASK &&
           input != WEFT_QUERIES && appended_axis(value->producer) == weft_rank(value) - 2;
}

static bool reads_constant_positions(const weft_node *node, int input) {
    const weft_value *value = node->inputs[input];
    return node->op->indexes_tables && input == weft_op_index_input(node->op) &&
           value->is_constant && !value->producer;
}

bool weft_net_attends_to_cache(const weft_net *net) {
    for (const weft_node *node = net->first; node && !net->takeover && !net->handover;
         node = node->next)
        if (node->input_count > WEFT_KEYS && reads_cache(node, WEFT_KEYS))
            return true;
    return false;
}

static bool are_equal(const weft_value *a, const weft_value *b) {
    return weft_value_type(a) == weft_value_type(b) &&
           weft_shape_equal(weft_shape_of(a), weft_shape_of(b)) &&
           memcmp(a->data, b->data, weft_value_bytes(a)) == 0;
}

bool weft_net_find_varying_parts(const weft_net *net, weft_varying_parts *parts) {
    word_stream stream = {0};
    *parts = (weft_varying_parts){0};
    for (const weft_node *node = net->first; node; node = node->next) {
        parts->cache_count += appended_axis(node) >= 0;
        for (int input = 0; input < node->input_count; input++) {
            weft_value *value = node->inputs[input];
            if (reads_constant_positions(node, input)) {
                if (!value->data || (parts->positions && !are_equal(parts->positions, value)))
                    return false;
                parts->positions = value;
            } else if (!reads_cache(node, input)) {
                continue;
            }
            add_op(&stream, node->op, &node->arguments);
            add_word(&stream, value->number);
        }
    }
    parts->readers = flush(&stream);
    return true;
}

/* Of the size on `varying_axis`, which may be -1, only whether it is 0 or 1 counts. */
static void add_value(word_stream *stream, const weft_value *value, int varying_axis) {
    const weft_description *tensor = &value->description;
    add_word(stream, (uint64_t)value->number << 32 | value->open_axes);
    add_word(stream, (uint64_t)tensor->quantization.zero_point << 32 | tensor->type << 8 |
                         tensor->shape.rank << 1 | value->may_stay_wide);
    add_real(stream, tensor->quantization.scale);
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        add_word(stream, axis == varying_axis ? weft_min(tensor->shape.size[axis], 2)
                                              : tensor->shape.size[axis]);
}

/* A value that no node computes also counts by its elements, if the passes could know them. */
static void add_source(word_stream *stream, weft_value *value, int varying_axis) {
    add_value(stream, value, varying_axis);
    if (value->producer || (value->is_input && !value->data))
        return;
    weft_digest identity = weft_constant_identity(value);
    add_word(stream, identity.low);
    add_word(stream, identity.high);
}

static void add_node(word_stream *stream, const weft_node *node) {
    int own_axis = appended_axis(node);
    add_op(stream, node->op, &node->arguments);
    add_op(stream, node->then, &node->then_arguments);
    add_word(stream, node->input_count);
    for (int input = 0; input < node->input_count; input++) {
        weft_value *value = node->inputs[input];
        if (reads_constant_positions(node, input))
            add_value(stream, value, -1);
        else if (reads_cache(node, input))
            add_value(stream, value, weft_rank(value) - 2);
        else
            add_source(stream, value, input == 0 ? own_axis : -1);
    }
    add_value(stream, node->output, own_axis);
}

weft_digest weft_net_outline(const weft_net *net) {
    word_stream stream = {0};
    for (const weft_node *node = net->first; node; node = node->next)
        add_node(&stream, node);
    for (int index = 0; index < net->output_count; index++)
        add_source(&stream, net->outputs[index], appended_axis(net->outputs[index]->producer));
    return flush(&stream);
}
