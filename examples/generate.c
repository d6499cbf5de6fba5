/* Continues a prompt with the likeliest tokens of a language model, from numbers to numbers. The
 * model takes tokens, a mask, and each layer's past keys and values, and gives logits and the
 * longer cache, as in generate.py. Each step's cache is the next one's input, and grows in place.
 */
#include "check.h"
#include <inttypes.h>
#include <weft/model.h>

enum { TOKENS, MASK, PAST }; /* the inputs; the outputs are the logits and then the cache */
enum { MOST_PORTS = 256, MOST_TOKENS = 4096, NEW_TOKENS = 64, HEAD_SIZE = 64 };
static int64_t text[MOST_TOKENS], ones[MOST_TOKENS];

static weft_tensor *row_of(weft_context *context, const int64_t *numbers, int count) {
    weft_tensor *row;
    weft_description description = {.type = WEFT_I64, .shape = WEFT_SHAPE(1, count)};
    check(weft_tensor_from_data(context, numbers, &description, &row));
    return row;
}

static int64_t likeliest_after_last(weft_tensor *logits) {
    static int64_t best[MOST_TOKENS];
    weft_tensor *tokens;
    check(weft_argmax(logits, -1, false, WEFT_RESULT(.type = WEFT_I64), &tokens));
    check(weft_tensor_read(tokens, best, WEFT_NCHW));
    weft_tensor_release(tokens);
    return best[weft_tensor_describe(logits).shape.size[1] - 1];
}

int main(int argc, char **argv) {
    int length = argc - 2, seen = 0;
    if (length < 1 || length > MOST_TOKENS - NEW_TOKENS)
        give_up("usage: generate MODEL.onnx TOKEN...");
    for (int at = 0; at < MOST_TOKENS; at++) {
        text[at] = at < length ? strtoll(argv[2 + at], NULL, 10) : 0;
        ones[at] = 1;
    }
    weft_context *context;
    weft_model *model;
    weft_graph *graph;
    weft_tensor *inputs[MOST_PORTS] = {NULL};
    check(weft_context_create(NULL, &context));
    check(weft_model_load(argv[1], &model));
    check(weft_model_graph(model, context, NULL, &graph));
    int count = weft_model_input_count(model);
    if (count < PAST || count > MOST_PORTS)
        give_up("the model must take tokens, a mask and a cache");
    for (int index = PAST; index < count; index++) {
        weft_shape empty =
            WEFT_SHAPE(1, weft_model_input(model, index)->shape.size[1], 0, HEAD_SIZE);
        check(weft_tensor_create(context, WEFT_F32, empty, WEFT_NCHW, &inputs[index]));
    }
    for (int step = 0; step < NEW_TOKENS; step++) {
        weft_tensor *outputs[MOST_PORTS] = {NULL}; /* the run makes them */
        inputs[TOKENS] = row_of(context, text + seen, length - seen);
        inputs[MASK] = row_of(context, ones, length);
        check(weft_graph_run(graph, inputs, count, outputs, count - 1));
        for (int index = 0; index < count; index++) {
            weft_tensor_release(inputs[index]);
            inputs[index] = index < PAST ? NULL : outputs[index - 1];
        }
        seen = length++;
        text[seen] = likeliest_after_last(outputs[0]);
        weft_tensor_release(outputs[0]);
        printf("%" PRId64 "\n", text[seen]);
    }
    for (int index = PAST; index < count; index++)
        weft_tensor_release(inputs[index]);
    weft_graph_release(graph);
    weft_model_release(model);
    weft_context_release(context);
}
