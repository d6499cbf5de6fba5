/* A node's options, which its op's row describes. */
#include <stdio.h>
#include <string.h>

#include "import/tflite/op.h"

enum { OPTIONS_KIND = 3, OPTIONS, CUSTOM_OPTIONS };

typedef struct {
    char name[32], kind[48];
} field;

static bool next_field(const char **text, field *found) {
    if (!*text || sscanf(*text, " %31[^:]:%47s", found->name, found->kind) != 2)
        return false;
    *text = strchr(*text, ':') + 1 + strlen(found->kind);
    return true;
}

static bool is_kind(const field *own, const char *kind) {
    return strcmp(own->kind, kind) == 0;
}

static weft_status check_choice(const field *own, double value) {
    int last = 0;
    for (const char *letter = own->kind; *letter; letter++)
        last += *letter == '|';
    if (value >= 0 && value <= last)
        return WEFT_OK;
    return WEFT_FAIL(WEFT_UNSUPPORTED, "%s=%.0f, past %s", own->name, value, own->kind);
}

static weft_status read_field(weft_flatbuffer_table table, int index, const field *own,
                              weft_tflite_node *node) {
    double *value = &node->options[index];
    if (is_kind(own, "none") && weft_flatbuffer_has(table, index))
        return WEFT_FAIL(WEFT_UNSUPPORTED, "the option %s", own->name);
    if (is_kind(own, "ints"))
        node->list_option = weft_flatbuffer_numbers(table, index, 4);
    else if (is_kind(own, "float"))
        *value = weft_flatbuffer_real(table, index);
    else if (is_kind(own, "int=1") && !weft_flatbuffer_has(table, index))
        *value = 1;
    else if (is_kind(own, "int") || is_kind(own, "int=1"))
        *value = (double)weft_flatbuffer_integer(table, index, 4);
    else
        *value = (double)weft_flatbuffer_integer(table, index, 1);
    if (is_kind(own, "flag"))
        *value = *value != 0;
    return own->kind[0] >= 'a' ? WEFT_OK : check_choice(own, *value);
}

/* MediaPipe's are the bytes of a struct of ints, whose choices count from 1. */
static weft_status read_struct(weft_flatbuffer_vector bytes, const char *fields,
                               weft_tflite_node *node) {
    weft_flatbuffer_vector numbers = {bytes.data, bytes.count / 4, 4};
    field own;
    for (int index = 0; next_field(&fields, &own); index++) {
        if (index >= numbers.count)
            return WEFT_REFUSE("its option %s is missing", own.name);
        node->options[index] = (double)weft_flatbuffer_integer_at(numbers, index);
        if (!is_kind(&own, "int"))
            WEFT_TRY(check_choice(&own, --node->options[index]));
    }
    return WEFT_OK;
}

weft_status weft_tflite_read_options(weft_flatbuffer_table source, const weft_tflite_op *op,
                                     weft_tflite_node *node) {
    const char *fields = op->options.fields;
    if (fields && op->options.kind == 0)
        return read_struct(weft_flatbuffer_numbers(source, CUSTOM_OPTIONS, 1), fields, node);
    weft_flatbuffer_table table = weft_flatbuffer_child(source, OPTIONS);
    bool are_its_own = weft_flatbuffer_integer(source, OPTIONS_KIND, 1) == op->options.kind;
    int count = 0;
    for (field own; next_field(&fields, &own); count++)
        WEFT_TRY(read_field(are_its_own ? table : (weft_flatbuffer_table){0}, count, &own, node));
    for (int index = are_its_own ? count : 0; index < table.field_count; index++)
        if (weft_flatbuffer_has(table, index))
            return WEFT_FAIL(WEFT_UNSUPPORTED, "an unknown option, number %d", index);
    return WEFT_OK;
}

double weft_tflite_real_option(const weft_tflite_call *call, const char *name) {
    const char *fields = call->node->op->options.fields;
    field own;
    for (int index = 0; next_field(&fields, &own); index++)
        if (strcmp(own.name, name) == 0)
            return call->node->options[index];
    return 0;
}

int64_t weft_tflite_option(const weft_tflite_call *call, const char *name) {
    return (int64_t)weft_tflite_real_option(call, name);
}
