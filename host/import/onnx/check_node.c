/* Finds the row that describes a node's op, and checks the node against it. That shows what is
 * unsupported regardless of shapes: the op, its opset, an attribute or an attribute's value. A new
 * op does not go here: both its row and its function go in a file of ops/. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "import/onnx/op.h"

/* The kinds of attribute, by their numbers in the standard's AttributeType. */
enum { FLOAT = 1, INT, STRING, TENSOR, GRAPH, FLOATS, INTS, STRINGS };

/* These have no translation function: translate.c picks an If's branch, and loops.c repeats a
 * body. */
static const weft_onnx_op control[] = {
    {"If", 1, 1, 1, .attributes = "then_branch:graph! else_branch:graph!"},
    {"Loop", 1, 0, WEFT_MAX_PORTS, .attributes = "body:graph!"},
    {"Scan", 9, 1, WEFT_MAX_PORTS,
     .attributes = "body:graph! num_scan_inputs:int! scan_input_axes:ints "
                   "scan_input_directions:ints scan_output_axes:ints scan_output_directions:ints"},
    {NULL},
};

/* The rows of each file in ops/. Only a new file needs an entry here. */
static const weft_onnx_op *const op_tables[] = {
    weft_onnx_activations,
    weft_onnx_arithmetic,
    weft_onnx_constants,
    weft_onnx_einsum,
    weft_onnx_indexing,
    weft_onnx_logic,
    weft_onnx_movement,
    weft_onnx_norms,
    weft_onnx_pools,
    weft_onnx_conv_matmul,
    weft_onnx_quantization,
    weft_onnx_recurrent,
    weft_onnx_reductions,
    weft_onnx_resize,
    weft_onnx_rotary,
    weft_onnx_attention,
    weft_onnx_multi_head,
    weft_onnx_random,
    weft_onnx_signals,
    weft_onnx_search,
    weft_onnx_shapes,
    weft_onnx_softmax,
    weft_onnx_warps,
    control,
    weft_onnx_fused,
    weft_onnx_group_query,
    weft_onnx_quantized_operators,
    weft_onnx_quantized_products,
    weft_onnx_blocks,
};

static const weft_onnx_op *find_op(const char *name) {
    for (int table = 0; table < WEFT_LENGTH(op_tables); table++)
        for (const weft_onnx_op *op = op_tables[table]; op->name; op++)
            if (strcmp(op->name, name) == 0)
                return op;
    return NULL;
}

/* One "name:kind" entry of a row's `attributes`. */
typedef struct {
    char name[40], kind[160];
    bool is_required;
} attribute_rule;

/* Parses the entry at `*text` and moves past it. Returns false at the end. */
static bool next_rule(const char **text, attribute_rule *found) {
    if (!*text || sscanf(*text, " %39[^:]:%159[^ !]", found->name, found->kind) != 2)
        return false;
    const char *end = strchr(*text, ':') + 1 + strlen(found->kind);
    found->is_required = *end == '!';
    *text = end + found->is_required;
    return true;
}

/* Returns 0 for "type" and for a list of values. */
static int number_of_kind(const char *kind) {
    static const char *const names[] = {
        [FLOAT] = "float", [INT] = "int",       [STRING] = "string", [TENSOR] = "tensor",
        [GRAPH] = "graph", [FLOATS] = "floats", [INTS] = "ints",     [STRINGS] = "strings"};
    for (int number = 0; number < WEFT_LENGTH(names); number++)
        if (names[number] && strcmp(names[number], kind) == 0)
            return number;
    return 0;
}

/* Checks that `value` is one of the rule's "a|b|c". */
static weft_status check_choice(const attribute_rule *allowed, const char *value) {
    for (const char *choice = allowed->kind; *choice; choice += *choice == '|') {
        size_t length = strcspn(choice, "|");
        if (length == strlen(value) && strncmp(choice, value, length) == 0)
            return WEFT_OK;
        choice += length;
    }
    return WEFT_FAIL(WEFT_UNSUPPORTED, "%s=%.60s", allowed->name, value);
}

/* Checks an attribute's kind and value. A tensor is also decoded, into the node's `constant`. */
static weft_status check_value(weft_onnx_reader *reader, weft_onnx_node *node,
                               const weft_onnx_attribute *attribute,
                               const attribute_rule *allowed) {
    /* A list of values such as "0|1" is for an integer, and one such as "DCR|CRD" for a string. */
    int plain_kind = number_of_kind(allowed->kind);
    bool is_type = strcmp(allowed->kind, "type") == 0;
    bool is_number = is_type || (*allowed->kind >= '0' && *allowed->kind <= '9');
    int kind = plain_kind ? plain_kind : is_number ? INT : STRING;
    if ((attribute->kind && attribute->kind != kind) || (kind == TENSOR && !attribute->tensor))
        return WEFT_FAIL(WEFT_UNSUPPORTED, "an attribute %s that is not of the kind %s",
                         allowed->name,
                         plain_kind  ? allowed->kind
                         : is_number ? "int"
                                     : "string");
    if (kind == TENSOR)
        return weft_onnx_decode(reader, attribute->tensor, &node->constant);
    /* An optional type of 0 counts as left out. */
    if (is_type && (attribute->integer || allowed->is_required))
        return weft_onnx_type(attribute->integer, &(weft_type){0});
    if (plain_kind || is_type)
        return WEFT_OK;
    char number[24];
    snprintf(number, sizeof number, "%" PRId64, attribute->integer);
    return check_choice(allowed, is_number ? number : attribute->word);
}

static weft_status check_attribute(weft_onnx_reader *reader, weft_onnx_node *node,
                                   const weft_onnx_attribute *attribute) {
    if (weft_onnx_find_attribute(node, attribute->name) != attribute)
        return WEFT_REFUSE("it has the attribute %s twice", attribute->name);
    attribute_rule allowed;
    for (const char *rules = node->op->attributes; next_rule(&rules, &allowed);)
        if (strcmp(allowed.name, attribute->name) == 0)
            return check_value(reader, node, attribute, &allowed);
    return WEFT_FAIL(WEFT_UNSUPPORTED, "the attribute %.60s", attribute->name);
}

/* Checks that the node has its required inputs and attributes, an output, and no surplus input. */
static weft_status check_complete(const weft_onnx_node *node) {
    const weft_onnx_op *op = node->op;
    int count = node->input_count;
    /* Inputs at the end that are left out are not surplus. */
    while (count > op->most_inputs && !node->inputs[count - 1])
        count--;
    if (count > op->most_inputs)
        return WEFT_REFUSE("it has %d inputs, and takes at most %d", count, op->most_inputs);
    int needed = op->most_inputs == WEFT_ONNX_MANY && count ? count : op->fewest_inputs;
    for (int index = 0; index < needed; index++)
        if (index >= count || !node->inputs[index])
            return WEFT_REFUSE("its input %d is missing", index + 1);
    if (node->output_count == 0)
        return WEFT_REFUSE("it has no output");
    attribute_rule allowed;
    for (const char *rules = op->attributes; next_rule(&rules, &allowed);)
        if (allowed.is_required && !weft_onnx_find_attribute(node, allowed.name))
            return WEFT_REFUSE("its attribute %s is missing", allowed.name);
    return WEFT_OK;
}

weft_status weft_onnx_check_node(weft_onnx_reader *reader, weft_onnx_node *node) {
    node->op = find_op(node->op_name);
    if (!node->op)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "the op");
    if (node->opset < node->op->since || node->opset > WEFT_ONNX_NEWEST_OPSET)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "opset %d, since Weft has it for %d to %d", node->opset,
                         node->op->since, WEFT_ONNX_NEWEST_OPSET);
    /* Each unsupported attribute joins the reader's list, so that all of them are reported. The
     * node then keeps the role WEFT_ONNX_UNSUPPORTED. */
    bool is_supported = true;
    for (int index = 0; index < node->attribute_count; index++) {
        weft_status status = check_attribute(reader, node, &node->attributes[index]);
        is_supported &= status == WEFT_OK;
        WEFT_TRY(status == WEFT_UNSUPPORTED
                     ? weft_unsupported_add(reader->unsupported, node->op_name, node->name)
                     : status);
    }
    if (!is_supported)
        return WEFT_OK;
    WEFT_TRY(check_complete(node));
    node->role = node->op->translate   ? WEFT_ONNX_OP
                 : node->op == control ? WEFT_ONNX_IF
                                       : WEFT_ONNX_LOOP;
    return WEFT_OK;
}
