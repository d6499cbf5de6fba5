#include "script.h"

#include <math.h>

#include "harness/cases/case.h"

static weft_value *find(const script *state, const char *name) {
    for (int index = 0; index < state->count; index++)
        if (strcmp(state->names[index], name) == 0)
            return state->values[index];
    return NULL;
}

static weft_status take_input(script *state, const char *word, weft_value **value) {
    weft_text text = {0};
    weft_operand operand = {0};
    weft_text_add(&text, "%s", word);
    WEFT_TRY(weft_operand_parse(text.text, &operand));
    WEFT_TRY(weft_operand_complete(&operand, false));
    if (state->inputs_taken == state->net->input_count)
        WEFT_TRY(weft_net_input(state->net, &operand.description, value));
    *value = state->net->inputs[state->inputs_taken++];
    return WEFT_OK;
}

static void spell_tensor(const weft_description *tensor, weft_text *line) {
    weft_text_add(line, " %s:%s", weft_shape_text(&tensor->shape).text,
                  weft_type_of(tensor->type)->name);
    if (weft_is_quantized(tensor->quantization))
        weft_text_add(line, ":scale=%.9g:zero=%d", tensor->quantization.scale,
                      tensor->quantization.zero_point);
}

/* Scales random weights so that numbers keep their size from layer to layer, and fit a half. */
static void scale_down(const weft_array *weights, int64_t terms) {
    for (int64_t at = 0; weights->type == WEFT_F32 && at < weft_shape_count(&weights->shape); at++)
        ((float *)weights->data)[at] /= 3 * sqrtf((float)terms);
}

/* Adds the case's op to the net. Each NULL among `inputs` becomes a constant with the case's random
 * data. */
static weft_status add_case(script *state, weft_case *test_case, weft_value **inputs,
                            weft_value **y) {
    test_case->seed = (uint64_t)state->count;
    WEFT_TRY(weft_case_bind(test_case));
    WEFT_TRY(weft_case_fill(test_case));
    int64_t results = weft_shape_count(&test_case->call.output.shape);
    if (test_case->op->family == WEFT_FAMILY_GEMM && results > 0)
        scale_down(&test_case->inputs[1].array,
                   (int64_t)test_case->op->count_terms(&test_case->call) / results + 1);
    for (int index = 0; index < test_case->input_count; index++) {
        const weft_array *array = &test_case->inputs[index].array;
        if (inputs[index])
            continue;
        void *copy;
        WEFT_TRY(weft_net_zeros(state->net, array->type, array->shape, &copy, &inputs[index]));
        memcpy(copy, array->data, weft_value_bytes(inputs[index]));
        inputs[index]->description.quantization = test_case->inputs[index].description.quantization;
    }
    weft_result result = weft_case_result(test_case);
    return weft_net_call(state->net, test_case->op->name, inputs, test_case->input_count,
                         test_case->arguments, &result, y);
}

/* `words` are a case's: the op, then its tensors, then the rest. */
static weft_status call(script *state, const char *const *words, int count, weft_value **y) {
    weft_value *inputs[WEFT_MAX_WORDS] = {0};
    weft_text line = {0};
    weft_text_add(&line, "%s", words[0]);
    for (int index = 1; index < count; index++) {
        inputs[index - 1] = find(state, words[index]);
        if (inputs[index - 1])
            spell_tensor(&inputs[index - 1]->description, &line);
        else
            weft_text_add(&line, " %s", words[index]);
    }
    weft_case test_case;
    weft_status status = weft_case_parse_line(line.text, &test_case);
    if (status == WEFT_OK)
        status = add_case(state, &test_case, inputs, y);
    weft_case_free(&test_case);
    return status;
}

weft_status script_add_statement(script *state, const char *statement) {
    enum { NAME, OP = 2 };
    size_t length = strcspn(statement, ";");
    char *copy = weft_net_allocate(state->net, length + 1);
    weft_words words = {0};
    WEFT_TRY(weft_words_split(memcpy(copy, statement, length), &words));
    if (strcmp(words.words[NAME], "output") == 0) {
        for (int index = 1; index < words.count; index++)
            WEFT_TRY(weft_net_output(state->net, find(state, words.words[index])));
        return WEFT_OK;
    }
    assert_true(state->count < MOST_NAMES);
    weft_value **value = &state->values[state->count];
    state->net->source = state->names[state->count] = words.words[NAME];
    WEFT_TRY(strcmp(words.words[OP], "input") == 0
                 ? take_input(state, words.words[OP + 1], value)
                 : call(state, words.words + OP, words.count - OP, value));
    state->count++;
    return WEFT_OK;
}

weft_status script_add_all(script *state, const char *text) {
    for (const char *at = text; at; at = strchr(at, ';') ? strchr(at, ';') + 1 : NULL)
        WEFT_TRY(script_add_statement(state, at));
    return WEFT_OK;
}

weft_status script_record(void *text, weft_net *net) {
    return script_add_all(&(script){net}, text);
}

weft_net *net_of(const char *text) {
    weft_net *net;
    assert_ok(weft_net_create(&net));
    if (script_record((void *)text, net) != WEFT_OK)
        FAIL("%s: %s", text, weft_last_error());
    return net;
}

static void keep(void *text) {
    (void)text;
}

weft_graph *graph_of(weft_context *context, const weft_graph_options *options, const char *text) {
    weft_net *net = net_of(text);
    weft_graph_source source = {(void *)text, net->input_count, net->output_count, script_record,
                                keep};
    weft_net_release(net);
    weft_graph *graph;
    assert_ok(weft_graph_from_source(context, options, source, &graph));
    return graph;
}
