#include "import/script.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "harness/cases/shell_words.h"
#include "import/onnx/parsed_model.h"
#include "support/cases.h"
#include "support/seeds.h"

enum { ROOM = 256, MOST_BLOCKS = 8 };

typedef struct {
    const char *name;
    WeftOnnx__Graph graph;
    WeftOnnx__Function function;
} block;

typedef struct {
    weft_heap heap;
    WeftOnnx__Model model;
    WeftOnnx__Opset opset;
    int block_count;
    block blocks[MOST_BLOCKS], *open;
} writer;

static void *memory(writer *w, size_t bytes) {
    void *made = weft_heap_allocate(&w->heap, 1, bytes);
    if (!made)
        FAIL("%s", weft_last_error());
    return made;
}

static void *message(writer *w, const ProtobufCMessageDescriptor *kind) {
    void *made = memory(w, kind->sizeof_message);
    protobuf_c_message_init(kind, made);
    return made;
}

#define NEW(w, kind) message(w, &weft_onnx__##kind##__descriptor)
#define APPEND(w, owner, field, item)                                                              \
    ((owner)->field = (owner)->field ? (owner)->field : memory(w, ROOM * sizeof(int64_t)),         \
     (owner)->field[(owner)->n_##field++] = (item))

static bool is(const char *word, const char *other) {
    return strcmp(word, other) == 0;
}

static char *word_at(const weft_words *words, int index) {
    if (index >= words->count)
        FAIL("a statement is too short");
    return (char *)words->words[index];
}

static int element_named(const char *name, weft_type *type) {
    for (int element = 1; element < 11; element++)
        if (weft_onnx_type(element, type) == WEFT_OK && is(weft_type_of(*type)->name, name))
            return element;
    assert_string_equal(name, "f64");
    *type = WEFT_I64; /* which is as wide */
    return 11;
}

static weft_array spelled(const weft_words *words, int first) {
    weft_type type;
    element_named(word_at(words, first), &type);
    weft_list sizes = {0};
    assert_true(is(word_at(words, first + 1), "scalar") ||
                weft_word_numbers(word_at(words, first + 1), &sizes));
    weft_shape shape = {0};
    while (shape.rank < sizes.count)
        weft_shape_append(&shape, (int64_t)sizes.values[shape.rank]);
    weft_text numbers = {0};
    for (int index = first + 2; index < words->count; index++)
        if (!strchr(words->words[index], '='))
            weft_text_add(&numbers, " %s", words->words[index]);
    weft_array array;
    assert_ok(weft_array_create(type, shape, &array));
    spell_array(&array, numbers.length ? numbers.text : NULL);
    return array;
}

weft_array array_of(const char *text) {
    weft_text line = {0};
    weft_words words = {0};
    weft_text_add(&line, "%s", text);
    assert_ok(weft_words_split(line.text, &words));
    return spelled(&words, 0);
}

static void add_input(writer *w, const weft_words *words) {
    WeftOnnx__Port *port = NEW(w, port);
    port->name = word_at(words, 1);
    port->type = NEW(w, type);
    WeftOnnx__TensorType *tensor = port->type->tensor = NEW(w, tensor_type);
    tensor->has_element = true;
    tensor->element = element_named(word_at(words, 2), &(weft_type){0});
    tensor->shape = NEW(w, shape);
    for (int index = 3; index < words->count; index++) {
        WeftOnnx__Size *size = NEW(w, size);
        size->has_value = !isalpha((unsigned char)*words->words[index]);
        size->value = strtoll(words->words[index], NULL, 10);
        size->name = size->has_value ? size->name : word_at(words, index);
        APPEND(w, tensor->shape, sizes, size);
    }
    APPEND(w, &w->open->graph, inputs, port);
}

static void add_outputs(writer *w, const weft_words *words) {
    for (int index = 1; index < words->count; index++) {
        WeftOnnx__Port *port = NEW(w, port);
        port->name = word_at(words, index);
        APPEND(w, &w->open->graph, outputs, port);
        APPEND(w, &w->open->function, outputs, port->name);
    }
}

static void add_weight(writer *w, const weft_words *words) {
    WeftOnnx__Tensor *tensor = NEW(w, tensor);
    weft_array array = spelled(words, 2);
    tensor->name = word_at(words, 1);
    tensor->has_type = true;
    tensor->type = element_named(word_at(words, 2), &(weft_type){0});
    for (int axis = 0; axis < array.shape.rank; axis++)
        APPEND(w, tensor, sizes, array.shape.size[axis]);
    tensor->raw.len = weft_array_bytes(&array);
    tensor->raw.data = memcpy(memory(w, tensor->raw.len), array.data, tensor->raw.len);
    weft_array_free(&array);
    for (int index = 4; index < words->count && strchr(words->words[index], '='); index++) {
        WeftOnnx__Entry *entry = NEW(w, entry);
        entry->value = word_at(words, index);
        entry->key = strsep(&entry->value, "=");
        APPEND(w, tensor, external, entry);
        tensor->has_is_external = tensor->is_external = true;
    }
    tensor->has_raw = !tensor->is_external;
    APPEND(w, &w->open->graph, weights, tensor);
}

static void add_nibbles(writer *w, const weft_words *words) {
    enum { UINT4 = 21, INT4 };
    add_weight(w, words);
    WeftOnnx__Tensor *tensor = w->open->graph.weights[w->open->graph.n_weights - 1];
    tensor->type = is(word_at(words, 2), "i8") ? INT4 : UINT4;
    uint8_t *bytes = tensor->raw.data;
    for (size_t at = 0; at < tensor->raw.len; at++)
        bytes[at / 2] = (uint8_t)(at % 2 ? bytes[at / 2] | bytes[at] << 4 : bytes[at] & 15);
    tensor->raw.len = (tensor->raw.len + 1) / 2;
}

static void add_list(writer *w, const weft_words *words) {
    add_weight(w, words);
    WeftOnnx__Tensor *tensor = w->open->graph.weights[w->open->graph.n_weights - 1];
    weft_type type;
    element_named(word_at(words, 2), &type);
    size_t count = tensor->raw.len / (size_t)weft_type_of(type)->bytes;
    tensor->has_raw = false;
    if (type == WEFT_F32) {
        tensor->floats = (float *)(void *)tensor->raw.data;
        tensor->n_floats = count;
        return;
    }
    tensor->narrow_integers = memory(w, count * sizeof(int32_t));
    tensor->n_narrow_integers = count;
    for (int64_t at = 0; at < (int64_t)count; at++)
        tensor->narrow_integers[at] =
            type == WEFT_F16 ? ((uint16_t *)(void *)tensor->raw.data)[at]
                             : (int32_t)weft_element_load_integer(type, tensor->raw.data, at);
}

static ProtobufCBinaryData packed_graph(writer *w, const char *name) {
    for (const block *found = w->blocks + 1; found < w->blocks + w->block_count; found++) {
        if (!is(found->name, name))
            continue;
        uint8_t *bytes = memory(w, weft_onnx__graph__get_packed_size(&found->graph));
        return (ProtobufCBinaryData){weft_onnx__graph__pack(&found->graph, bytes), bytes};
    }
    FAIL("there is no graph %s", name);
}

static weft_onnx_attribute *attribute_of(writer *w, char *text) {
    enum { REAL = 1, INTEGER, WORD, TENSOR, GRAPH, REALS, INTEGERS };
    weft_onnx_attribute *made = NEW(w, attribute);
    made->name = strsep(&text, "=");
    made->has_kind = *text != '@';
    if (*text == '@') {
        made->reference = text + 1;
    } else if (*text == '%') {
        made->kind = TENSOR;
        made->tensor = w->open->graph.weights[--w->open->graph.n_weights];
    } else if (*text == '[' && strchr(text, '.')) {
        made->kind = REALS;
        while (*text != ']')
            APPEND(w, made, reals, strtof(text + 1, &text));
    } else if (*text == '[') {
        made->kind = INTEGERS;
        while (*text != ']')
            APPEND(w, made, integers, strtoll(text + 1, &text, 10));
    } else if (*text == '{') {
        text[strlen(text) - 1] = '\0';
        made->kind = GRAPH;
        made->has_graph = true;
        made->graph = packed_graph(w, text + 1);
    } else if (isalpha((unsigned char)*text) || *text == '.') {
        made->kind = WORD;
        made->word = text;
    } else {
        made->has_real = strchr(text, '.') != NULL;
        made->has_integer = !made->has_real;
        made->kind = made->has_real ? REAL : INTEGER;
        made->real = strtof(text, NULL);
        made->integer = strtoll(text, NULL, 10);
    }
    return made;
}

static void add_node(writer *w, const weft_words *words) {
    WeftOnnx__Node *node = NEW(w, node);
    node->name = word_at(words, 0);
    for (char *outputs = node->name; outputs;)
        APPEND(w, node, outputs, strsep(&outputs, ","));
    node->op = word_at(words, 2);
    char *dot = strrchr(node->op, '.');
    if (dot) {
        *dot = '\0';
        node->domain = node->op;
        node->op = dot + 1;
    }
    for (int index = 3; index < words->count; index++) {
        char *word = word_at(words, index);
        if (strchr(word, '='))
            APPEND(w, node, attributes, attribute_of(w, word));
        else
            APPEND(w, node, inputs, word + is(word, "_"));
    }
    APPEND(w, &w->open->graph, nodes, node);
    APPEND(w, &w->open->function, nodes, node);
}

static void open_block(writer *w, char *name) {
    assert_true(w->block_count < MOST_BLOCKS);
    w->open = &w->blocks[w->block_count++];
    *w->open = (block){name, WEFT_ONNX__GRAPH__INIT, WEFT_ONNX__FUNCTION__INIT};
}

static void open_function(writer *w, const weft_words *words) {
    open_block(w, word_at(words, 1));
    WeftOnnx__Function *function = &w->open->function;
    function->name = word_at(words, 1);
    function->domain = "local";
    for (int index = 2; index < words->count; index++)
        APPEND(w, function, inputs, word_at(words, index));
    APPEND(w, &w->model, functions, function);
}

static void obey(writer *w, const weft_words *words) {
    const char *verb = word_at(words, 0);
    if (is(verb, "opset"))
        w->opset.version = strtoll(word_at(words, 1), NULL, 10);
    else if (is(verb, "input"))
        add_input(w, words);
    else if (is(verb, "output"))
        add_outputs(w, words);
    else if (is(verb, "weight"))
        add_weight(w, words);
    else if (is(verb, "list"))
        add_list(w, words);
    else if (is(verb, "nibbles"))
        add_nibbles(w, words);
    else if (is(verb, "graph"))
        open_block(w, word_at(words, 1));
    else if (is(verb, "function"))
        open_function(w, words);
    else if (is(verb, "end"))
        w->open = w->blocks;
    else
        add_node(w, words);
}

weft_array script_bytes(const char *script) {
    static const uint8_t version[] = {1 << 3, 10}; /* field 1, which Weft's schema leaves out */
    writer w = {.model = WEFT_ONNX__MODEL__INIT, .opset = WEFT_ONNX__OPSET__INIT};
    w.opset.has_version = true;
    w.opset.version = 21;
    APPEND(&w, &w.model, opsets, &w.opset);
    open_block(&w, "");
    w.model.graph = &w.open->graph;
    for (char *rest = weft_heap_print(&w.heap, "%s", script); rest;) {
        weft_words words = {0};
        assert_ok(weft_words_split(strsep(&rest, ";"), &words));
        obey(&w, &words);
    }
    size_t length = sizeof version + weft_onnx__model__get_packed_size(&w.model);
    weft_array bytes;
    assert_ok(weft_array_create(WEFT_U8, WEFT_SHAPE((int64_t)length), &bytes));
    memcpy(bytes.data, version, sizeof version);
    weft_onnx__model__pack(&w.model, weft_array_at(&bytes, sizeof version));
    weft_heap_free(&w.heap);
    keep_seed("onnx", bytes.data, length);
    return bytes;
}

weft_status script_parse(const char *script, weft_model **model) {
    weft_array bytes = script_bytes(script);
    weft_status status = weft_model_parse(bytes.data, weft_array_bytes(&bytes), model);
    weft_array_free(&bytes);
    return status;
}
