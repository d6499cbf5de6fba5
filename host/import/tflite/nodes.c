/* Reads a node of a TensorFlow Lite file, finds the row that describes its op, and checks the node
 * against it. That shows what is unsupported regardless of shapes. A new op does not go here: both
 * its row and its function go in a file of ops/. */
#include <inttypes.h>
#include <string.h>

#include "import/tflite/op.h"

/* The fields of the schema's table Operator. */
enum { OP_CODE, INPUTS, OUTPUTS, INTERMEDIATES = 8 };
/* The fields of the table OperatorCode. */
enum { OLD_CODE, CUSTOM_NAME, CODE = 3 };
/* CUSTOM is the code of every op that is not built in. Names are cut to LONGEST_NAME characters. */
enum { CUSTOM = 32, LONGEST_NAME = 100 };

/* The rows of each file in ops/. Only a new file needs an entry here. */
static const weft_tflite_op *const op_tables[] = {
    weft_tflite_unary,       weft_tflite_arithmetic,     weft_tflite_conversions,
    weft_tflite_indexing,    weft_tflite_concat_split,   weft_tflite_pad,
    weft_tflite_conv_matmul, weft_tflite_reductions,     weft_tflite_pools,
    weft_tflite_resize,      weft_tflite_space_to_depth, weft_tflite_control,
    weft_tflite_recurrent,   weft_tflite_shapes,         weft_tflite_search,
    weft_tflite_detection};

/* Built-in ops have names in capitals. A custom op may have any name, so one without a small letter
 * is rejected before it can be taken for a built-in op. */
static const weft_tflite_op *find_op(const char *name, bool is_custom) {
    if (is_custom && !strpbrk(name, "abcdefghijklmnopqrstuvwxyz"))
        return NULL;
    for (int table = 0; table < WEFT_LENGTH(op_tables); table++)
        for (const weft_tflite_op *op = op_tables[table]; op->name; op++)
            if (strcmp(op->name, name) == 0)
                return op;
    return NULL;
}

/* Sets the node's op_name, and `op` to its row or NULL. The schema has an old field of one byte for
 * the code and a newer one of four. A writer may fill in either, so the larger counts. */
static weft_status identify(weft_tflite_reader *reader, int64_t number, weft_tflite_node *node,
                            const weft_tflite_op **op) {
    weft_flatbuffer_table source =
        weft_flatbuffer_table_at(&reader->file, reader->op_codes, number);
    int64_t code = weft_max(weft_flatbuffer_integer(source, OLD_CODE, 1),
                            weft_flatbuffer_integer(source, CODE, 4));
    const char *name = code == CUSTOM ? weft_flatbuffer_text(source, CUSTOM_NAME) : "";
    name = *name ? name : weft_tflite_op_name(code);
    node->op_name = name ? weft_heap_print(reader->heap, "%.*s", LONGEST_NAME, name)
                         : weft_heap_print(reader->heap, "op number %" PRId64, code);
    if (!node->op_name)
        return WEFT_OUT_OF_MEMORY;
    *op = find_op(node->op_name, code == CUSTOM);
    return WEFT_OK;
}

/* Checks the numbers of a node's inputs or outputs, and marks the outputs as computed. Sets
 * `refusal` to the reason if one of the tensors is unsupported. */
static weft_status check_tensors(weft_tflite_reader *reader, weft_flatbuffer_vector numbers,
                                 bool are_inputs, const char **refusal) {
    WEFT_TRY(weft_tflite_spend(reader, numbers.count * (int64_t)sizeof(weft_permuted)));
    for (int index = 0; index < numbers.count; index++) {
        int64_t number = weft_flatbuffer_integer_at(numbers, index);
        /* -1 is an input that is left out. */
        if (number == -1 && are_inputs)
            continue;
        if (number < 0 || number >= reader->parsed->tensor_count)
            return WEFT_REFUSE("it names tensor %" PRId64 ", and there are %d", number,
                               reader->parsed->tensor_count);
        weft_tflite_tensor *tensor = &reader->parsed->tensors[number];
        if (are_inputs && !tensor->is_set && tensor->is_variable)
            *refusal = "a tensor that keeps its state between runs";
        else if (are_inputs && !tensor->is_set)
            return WEFT_REFUSE("it reads %s, which nothing before it computes", tensor->name);
        tensor->is_set = true;
        *refusal = *refusal ? *refusal : tensor->refusal;
    }
    return WEFT_OK;
}

/* The file gives nodes no names, so a node is named after its first output. The converter joins the
 * names of all the ops that it fused with semicolons, and only the first is kept. */
static weft_status name_node(weft_tflite_reader *reader, weft_tflite_node *node) {
    const char *name = node->op_name;
    if (node->outputs.count > 0)
        name = reader->parsed->tensors[weft_flatbuffer_integer_at(node->outputs, 0)].name;
    int length = 0;
    while (length < LONGEST_NAME && name[length] && name[length] != ';')
        length++;
    node->name = weft_heap_print(reader->heap, "%.*s", length, name);
    return node->name ? WEFT_OK : WEFT_OUT_OF_MEMORY;
}

static weft_status check_counts(const weft_tflite_op *op, const weft_tflite_node *node) {
    int count = node->inputs.count;
    if (count > op->most_inputs)
        return WEFT_REFUSE("it has %d inputs, and takes at most %d", count, op->most_inputs);
    int needed = op->most_inputs == WEFT_TFLITE_MANY && count ? count : op->fewest_inputs;
    for (int index = 0; index < needed; index++)
        if (index >= count || weft_flatbuffer_integer_at(node->inputs, index) < 0)
            return WEFT_REFUSE("its input %d is missing", index + 1);
    return node->outputs.count ? WEFT_OK : WEFT_REFUSE("it has no output");
}

static void find_static(weft_tflite_tensor *tensors, weft_tflite_node *node) {
    node->is_static = node->op->translate != NULL;
    for (int index = 0; index < node->inputs.count; index++) {
        int64_t number = weft_flatbuffer_integer_at(node->inputs, index);
        node->is_static &= number < 0 || tensors[number].is_static;
    }
    for (int index = 0; index < node->outputs.count; index++)
        tensors[weft_flatbuffer_integer_at(node->outputs, index)].is_static = node->is_static;
}

weft_status weft_tflite_read_node(weft_tflite_reader *reader, weft_flatbuffer_table source,
                                  weft_tflite_node *node) {
    const weft_tflite_op *op;
    const char *refusal = NULL;
    WEFT_TRY(identify(reader, weft_flatbuffer_integer(source, OP_CODE, 4), node, &op));
    node->inputs = weft_flatbuffer_numbers(source, INPUTS, 4);
    node->outputs = weft_flatbuffer_numbers(source, OUTPUTS, 4);
    node->intermediates = weft_flatbuffer_numbers(source, INTERMEDIATES, 4);
    if (op && weft_tflite_state_count(op) > 0)
        WEFT_TRY(weft_tflite_list_states(reader, op, node, &refusal));
    WEFT_TRY(check_tensors(reader, node->inputs, true, &refusal));
    WEFT_TRY(check_tensors(reader, node->outputs, false, &refusal));
    WEFT_TRY(name_node(reader, node));
    if (!op || refusal)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "%s", op ? refusal : "the op");
    WEFT_TRY(check_counts(op, node));
    WEFT_TRY(weft_tflite_read_options(source, op, node));
    node->op = op;
    find_static(reader->parsed->tensors, node);
    return WEFT_OK;
}
