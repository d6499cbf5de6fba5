/* The op rotary_embedding, which turns pairs of a token's features by angles that depend on its
 * position: its shape rule, its row of the op table, and its typed call. */
#include <inttypes.h>

#include "base/type.h"
#include "ops/core/families.h"
#include "ops/rotary/planners.h"

enum { X, COS, SIN, POSITIONS };

/* Whether the first `rank` axes of `shape` broadcast to x's axes before its last. */
static bool suits_rows(const weft_shape *shape, int rank, const weft_shape *x) {
    bool suits = rank < x->rank;
    for (int axis = 0; suits && axis < rank; axis++)
        suits = shape->size[axis] == 1 || shape->size[axis] == x->size[x->rank - 1 - rank + axis];
    return suits;
}

static weft_status check_tables(const weft_call *call) {
    const weft_shape *x = &call->inputs[X].shape, *table = &call->inputs[COS].shape;
    for (int input = COS; input <= SIN; input++)
        if (!weft_type_of(call->inputs[input].type)->is_float)
            return WEFT_REFUSE("%s is %s, and must be f32 or f16", input == COS ? "cos" : "sin",
                               weft_type_of(call->inputs[input].type)->name);
    if (table->rank == 0 || !weft_shape_equal(table, &call->inputs[SIN].shape))
        return WEFT_REFUSE("cos is %s and sin is %s; they must have one shape, with an axis",
                           weft_shape_text(table).text,
                           weft_shape_text(&call->inputs[SIN].shape).text);
    int64_t width = weft_rotary_width(call), columns = weft_rotary_table_columns(call);
    if (width % 2 != 0 || (width != 2 * columns && width != columns))
        return WEFT_REFUSE("width=%" PRId64 " must be even, and cos must have a column for each of "
                           "those elements or for each pair; it is %s",
                           width, weft_shape_text(table).text);
    if (x->rank == 0 || width > x->size[x->rank - 1])
        return WEFT_REFUSE("cos is %s, which rotates %" PRId64 " elements, and x is only %s; for "
                           "tables with a column for each element, give width=%" PRId64,
                           weft_shape_text(table).text, width, weft_shape_text(x).text, columns);
    return WEFT_OK;
}

static weft_status check_positions(const weft_call *call) {
    const weft_shape *x = &call->inputs[X].shape, *table = &call->inputs[COS].shape;
    const weft_description *positions = &call->inputs[POSITIONS];
    if (positions->type != WEFT_I32 && positions->type != WEFT_I64)
        return WEFT_REFUSE("the positions are %s, and must be i32 or i64",
                           weft_type_of(positions->type)->name);
    if (table->rank != 2 || table->size[0] == 0)
        return WEFT_REFUSE("cos is %s; with positions it must be a matrix, with a row for each "
                           "position",
                           weft_shape_text(table).text);
    if (!suits_rows(&positions->shape, positions->shape.rank, x))
        return WEFT_REFUSE("the positions are %s, and must broadcast to x (%s) without its last "
                           "axis, as Bx1xL does to BxHxLxD",
                           weft_shape_text(&positions->shape).text, weft_shape_text(x).text);
    return WEFT_OK;
}

static weft_status infer_rotary_embedding(weft_call *call) {
    const weft_shape *x = &call->inputs[X].shape, *table = &call->inputs[COS].shape;
    WEFT_TRY(check_tables(call));
    call->output.shape = *x;
    call->reports = call->input_count > POSITIONS;
    if (call->input_count > POSITIONS)
        return check_positions(call);
    if (!suits_rows(table, table->rank - 1, x))
        return WEFT_REFUSE("cos is %s, and but for the last axis must broadcast to x, which is %s; "
                           "to look its rows up, give positions",
                           weft_shape_text(table).text, weft_shape_text(x).text);
    return WEFT_OK;
}

const weft_op weft_rotary_ops[] = {
    {.name = "rotary_embedding",
     .summary = "turns each pair (a, b) along x's last axis into (a cos - b sin, b cos + a sin)",
     .family = WEFT_FAMILY_ROTARY,
     .input_names = "x cos sin [positions]",
     .fewest_inputs = 3,
     .most_inputs = 4,
     .parameters = WEFT_PARAMETERS(
         {"interleaved", "a pair is two neighbours, and not one element from each half", WEFT_FLAG},
         {"width", "how many of the first elements are rotated; 0 is two for each column of cos",
          WEFT_INTEGER, WEFT_NOT_NEGATIVE}),
     .arithmetic = WEFT_SAMPLES,
     .indexes_tables = true,
     .infer = infer_rotary_embedding,
     .variants = weft_rotary_variants},
    {NULL},
};

weft_status weft_rotary_embedding(weft_tensor *x, weft_tensor *cosines, weft_tensor *sines,
                                  weft_tensor *positions, bool interleaved, int width,
                                  const weft_result *result, weft_tensor **y) {
    return weft_run("rotary_embedding", (weft_tensor *[]){x, cosines, sines, positions},
                    positions ? 4 : 3, WEFT_ARGUMENTS(WEFT_GIVEN(interleaved), WEFT_GIVEN(width)),
                    result, y);
}
