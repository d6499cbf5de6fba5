/* Finds the matrices that both a `gather` and a layer read, and lays each out in blocks of rows:
 * [row / 16][column][row % 16]. That is nearly the order that packed weights have. */
#include "graph/memory/tied_weights.h"

#include "graph/ir/constants.h"

enum { BLOCK = 16 };

typedef enum { LOOKS_UP, MULTIPLIES, OTHERWISE } use;

static use use_of(const weft_node *node, int input) {
    const weft_op *op = node->op;
    if (input == 0 && strcmp(op->name, "gather") == 0)
        return LOOKS_UP;
    return input == 1 && op->family == WEFT_FAMILY_GEMM && op->has_weights ? MULTIPLIES : OTHERWISE;
}

/* Weights by blocks are words of i32. */
static bool is_large_matrix(const weft_value *value) {
    const int64_t fewest_elements = 1 << 16, fewest_rows = (int64_t)BLOCK * BLOCK;
    return value->is_constant && !value->producer &&
           (weft_is_float(value) || weft_value_type(value) == WEFT_I32) && weft_rank(value) == 2 &&
           weft_shape_of(value)->size[0] >= fewest_rows &&
           weft_value_count(value) >= fewest_elements &&
           weft_value_count(value) <= WEFT_MAX_ELEMENTS / 2;
}

/* Two values may be one matrix, as when a model transposes its table and `linears` undoes that. */
static weft_digest key_of(weft_value *matrix) {
    weft_digest key = weft_constant_identity(matrix);
    weft_digest_add(&key, weft_shape_of(matrix)->size, 2 * sizeof(int64_t));
    return key;
}

static void place_in_blocks(weft_memory_plan *plan, const weft_value *matrix) {
    if (weft_placement_of(plan, matrix)->place.block)
        return;
    weft_place_alone(plan, matrix, WEFT_NCHW);
    weft_place *place = &weft_placement_of(plan, matrix)->place;
    place->view = (weft_view){weft_sizes(matrix),
                              {BLOCK * weft_shape_of(matrix)->size[1], BLOCK},
                              .block = BLOCK,
                              .block_axis = 0};
    place->block->is_tied = true;
}

/* `uses` has, for each large matrix, a bit for each way that nodes use it. */
static weft_status note_use(weft_net *net, weft_hash_table *uses, weft_value *matrix, use how) {
    unsigned *bits = weft_hash_table_find(uses, key_of(matrix));
    if (!bits) {
        WEFT_TRY_ALLOCATE(&net->heap, bits, 1);
        WEFT_TRY(weft_hash_table_add(uses, key_of(matrix), bits));
    }
    *bits |= 1U << how;
    return WEFT_OK;
}

static bool is_tied(const weft_hash_table *uses, weft_value *value) {
    const unsigned *bits =
        is_large_matrix(value) ? weft_hash_table_find(uses, key_of(value)) : NULL;
    return bits && *bits == (1U << LOOKS_UP | 1U << MULTIPLIES);
}

weft_status weft_place_tied_weights(weft_memory_plan *plan) {
    weft_hash_table uses = {0};
    weft_status status = WEFT_OK;
    for (const weft_node *node = plan->net->first; node; node = node->next)
        for (int input = 0; input < node->input_count && !status; input++)
            if (is_large_matrix(node->inputs[input]))
                status = note_use(plan->net, &uses, node->inputs[input], use_of(node, input));
    for (const weft_node *node = plan->net->first; node && !status; node = node->next)
        for (int input = 0; input < node->input_count; input++)
            if (is_tied(&uses, node->inputs[input]))
                place_in_blocks(plan, node->inputs[input]);
    weft_hash_table_clear(&uses, NULL);
    return status;
}
