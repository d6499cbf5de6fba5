/* Reads a node's options, which are TensorFlow Lite's attributes. The row of the node's op, in
 * ops/, lists the fields of their table as "name:kind" entries, and field k goes to
 * `node->options[k]`. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import/tflite/flexbuffer.h"
#include "import/tflite/op.h"

/* The fields of the schema's table Operator that hold options. */
enum { OPTIONS_KIND = 3, OPTIONS, CUSTOM_OPTIONS };

/* One "name:kind" entry of a row's `fields`. */
typedef struct {
    char name[32], kind[48];
} field;

/* Parses the entry at `*text` and moves past it. Returns false at the end. */
static bool next_field(const char **text, field *found) {
    if (!*text || sscanf(*text, " %31[^:]:%47s", found->name, found->kind) != 2)
        return false;
    *text = strchr(*text, ':') + 1 + strlen(found->kind);
    return true;
}

static bool is_kind(const field *entry, const char *kind) {
    return strcmp(entry->kind, kind) == 0;
}

/* The N of the kind "int=N", or NaN for any other kind. */
static double default_of(const field *entry) {
    const char *sign = strchr(entry->kind, '=');
    return sign ? (double)strtol(sign + 1, NULL, 10) : NAN;
}

/* Checks that `value` numbers one of the entry's names "A|B|C". */
static weft_status check_choice(const field *entry, double value) {
    int last = 0;
    for (const char *letter = entry->kind; *letter; letter++)
        last += *letter == '|';
    if (value >= 0 && value <= last)
        return WEFT_OK;
    return WEFT_FAIL(WEFT_UNSUPPORTED, "%s=%.0f, past %s", entry->name, value, entry->kind);
}

/* Reads one option into the node. A kind that starts with a capital lists an enum's values. */
static weft_status read_field(weft_flatbuffer_table table, int index, const field *entry,
                              weft_tflite_node *node) {
    double *value = &node->options[index];
    if (is_kind(entry, "none") && weft_flatbuffer_has(table, index))
        return WEFT_FAIL(WEFT_UNSUPPORTED, "the option %s", entry->name);
    if (is_kind(entry, "ints"))
        node->list_option = weft_flatbuffer_numbers(table, index, 4);
    else if (is_kind(entry, "float"))
        *value = weft_flatbuffer_real(table, index);
    else if (is_kind(entry, "flag=1"))
        *value = !weft_flatbuffer_has(table, index) || weft_flatbuffer_integer(table, index, 1);
    else if (!isnan(default_of(entry)) && !weft_flatbuffer_has(table, index))
        *value = default_of(entry);
    else if (is_kind(entry, "int") || !isnan(default_of(entry)))
        *value = (double)weft_flatbuffer_integer(table, index, 4);
    else
        *value = (double)weft_flatbuffer_integer(table, index, 1);
    if (is_kind(entry, "flag"))
        *value = *value != 0;
    return entry->kind[0] >= 'a' ? WEFT_OK : check_choice(entry, *value);
}

/* The options of MediaPipe's custom ops are the raw bytes of a struct of int32s. Its padding counts
 * from 1. */
static weft_status read_struct(weft_flatbuffer_vector bytes, const char *fields,
                               weft_tflite_node *node) {
    weft_flatbuffer_vector numbers = {bytes.data, bytes.count / 4, 4};
    field entry;
    for (int index = 0; next_field(&fields, &entry); index++) {
        if (index >= numbers.count)
            return WEFT_REFUSE("its option %s is missing", entry.name);
        node->options[index] = (double)weft_flatbuffer_integer_at(numbers, index) -
                               (strcmp(entry.name, "padding") == 0);
        if (!is_kind(&entry, "int"))
            WEFT_TRY(check_choice(&entry, node->options[index]));
    }
    return WEFT_OK;
}

/* The map's fields are floats or ints, and one with no default is required. Other keys are hints
 * for the converter. */
static weft_status read_map(weft_flatbuffer_vector bytes, const char *fields,
                            weft_tflite_node *node) {
    field entry;
    for (double *value = node->options; next_field(&fields, &entry); value++) {
        *value = default_of(&entry);
        WEFT_TRY(weft_flexbuffer_find_number(bytes, entry.name, value));
        if (isnan(*value))
            return WEFT_REFUSE("its option %s is missing", entry.name);
        if (!is_kind(&entry, "float") && fabs(*value) > INT32_MAX)
            return WEFT_REFUSE("its option %s is %g, which no int32 holds", entry.name, *value);
    }
    return WEFT_OK;
}

/* A field that the row does not list, or any field in a table of another kind, is unsupported. */
weft_status weft_tflite_read_options(weft_flatbuffer_table source, const weft_tflite_op *op,
                                     weft_tflite_node *node) {
    const char *fields = op->options.fields;
    if (op->options.kind == WEFT_TFLITE_FLEXBUFFER)
        return read_map(weft_flatbuffer_numbers(source, CUSTOM_OPTIONS, 1), fields, node);
    if (fields && op->options.kind == 0)
        return read_struct(weft_flatbuffer_numbers(source, CUSTOM_OPTIONS, 1), fields, node);
    weft_flatbuffer_table table = weft_flatbuffer_child(source, OPTIONS);
    bool is_expected_table = weft_flatbuffer_integer(source, OPTIONS_KIND, 1) == op->options.kind;
    int count = 0;
    for (field entry; next_field(&fields, &entry); count++)
        WEFT_TRY(read_field(is_expected_table ? table : (weft_flatbuffer_table){0}, count, &entry,
                            node));
    for (int index = is_expected_table ? count : 0; index < table.field_count; index++)
        if (weft_flatbuffer_has(table, index))
            return WEFT_FAIL(WEFT_UNSUPPORTED, "an unknown option, number %d", index);
    return WEFT_OK;
}

/* The option's place among the fields of the op's row, or -1. */
static int find_option(const weft_tflite_call *call, const char *name) {
    const char *fields = call->node->op->options.fields;
    field entry;
    for (int index = 0; next_field(&fields, &entry); index++)
        if (strcmp(entry.name, name) == 0)
            return index;
    return -1;
}

bool weft_tflite_has_option(const weft_tflite_call *call, const char *name) {
    return find_option(call, name) >= 0;
}

double weft_tflite_real_option(const weft_tflite_call *call, const char *name) {
    int index = find_option(call, name);
    return index < 0 ? 0 : call->node->options[index];
}

int64_t weft_tflite_option(const weft_tflite_call *call, const char *name) {
    return (int64_t)weft_tflite_real_option(call, name);
}
