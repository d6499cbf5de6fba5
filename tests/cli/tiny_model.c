#include "cli/tiny_model.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/integers.h"
#include "cli/scratch.h"

/* A protobuf message. The numbers of its fields below are those of the ONNX standard. */
typedef struct {
    size_t length;
    uint8_t bytes[2048];
} message;

static void put_varint(message *into, size_t number) {
    for (bool more = true; more; number >>= 7) {
        more = number > 0x7f;
        assert_true(into->length < sizeof into->bytes);
        into->bytes[into->length++] = (uint8_t)((number & 0x7f) | (more ? 0x80 : 0));
    }
}

static void put_number(message *into, size_t field, size_t number) {
    put_varint(into, field << 3);
    put_varint(into, number);
}

static void put_bytes(message *into, size_t field, const void *bytes, size_t length) {
    put_varint(into, field << 3 | 2);
    put_varint(into, length);
    assert_true(into->length + length <= sizeof into->bytes);
    memcpy(into->bytes + into->length, bytes, length);
    into->length += length;
}

static void put_text(message *into, size_t field, const char *text) {
    put_bytes(into, field, text, strlen(text));
}

static void put_message(message *into, size_t field, const message *part) {
    put_bytes(into, field, part->bytes, part->length);
}

static size_t type_number(const char *name) {
    static const char *const names[] = {
        [1] = "f32", [2] = "u8", [6] = "i32", [7] = "i64", [9] = "bool", [10] = "f16"};
    for (int number = 0; number < WEFT_LENGTH(names); number++)
        if (names[number] && strcmp(names[number], name) == 0)
            return number;
    FAIL("there is no type %s", name);
}

static message port_of(const weft_words *words) {
    message shape = {0}, tensor = {0}, type = {0}, port = {0};
    for (int index = 3; index < words->count; index++) {
        const char *word = words->words[index];
        message size = {0};
        if (isdigit((unsigned char)*word))
            put_number(&size, 1, strtoul(word, NULL, 10));
        else
            put_text(&size, 2, word);
        put_message(&shape, 1, &size);
    }
    put_number(&tensor, 1, type_number(words->words[2]));
    put_message(&tensor, 2, &shape);
    put_message(&type, 1, &tensor);
    put_text(&port, 1, words->words[1]);
    put_message(&port, 2, &type);
    return port;
}

static message node_of(const weft_words *words) {
    message node = {0};
    for (int index = 2; index < words->count; index++)
        put_text(&node, 1, words->words[index]);
    put_text(&node, 2, words->words[1]);
    put_text(&node, 3, words->words[1]);
    put_text(&node, 4, words->words[0]);
    return node;
}

static message constant_of(const weft_words *words) {
    message tensor = {0};
    size_t type = type_number(words->words[2]);
    put_number(&tensor, 2, type);
    put_text(&tensor, 8, words->words[1]);
    double number;
    if (!weft_word_number(words->words[3], &number)) {
        message location = {0};
        put_text(&location, 1, "location");
        put_text(&location, 2, words->words[3]);
        put_message(&tensor, 13, &location);
        put_number(&tensor, 14, 1);
    } else if (type == type_number("f32")) {
        put_bytes(&tensor, 9, &(float){(float)number}, sizeof(float));
    } else {
        put_bytes(&tensor, 9, &(int64_t){(int64_t)number}, sizeof(int64_t));
    }
    return tensor;
}

void write_model(const char *path, const char *statements) {
    weft_text copy = {0};
    weft_text_add(&copy, "%s", statements);
    message graph = {0}, opset = {0}, model = {0};
    for (char *rest = copy.text; rest;) {
        weft_words words;
        assert_ok(weft_words_split(strsep(&rest, ";"), &words));
        bool is_input = strcmp(words.words[0], "input") == 0;
        bool is_port = is_input || strcmp(words.words[0], "output") == 0;
        bool is_constant = strcmp(words.words[0], "constant") == 0;
        message part = is_port       ? port_of(&words)
                       : is_constant ? constant_of(&words)
                                     : node_of(&words);
        put_message(&graph, is_input ? 11 : is_port ? 12 : is_constant ? 5 : 1, &part);
    }
    put_number(&opset, 2, 17);
    put_number(&model, 1, 8);
    put_message(&model, 7, &graph);
    put_message(&model, 8, &opset);
    write_bytes(path, model.bytes, model.length);
}
