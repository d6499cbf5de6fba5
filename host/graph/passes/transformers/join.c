/* Concatenates constants by a recipe. */
#include "graph/passes/transformers/join.h"

#include <stdlib.h>

#include "ops/core/typed.h"

static bool is_fixed_constant(const weft_value *value) {
    return value->is_constant && (value->data || value->recipe) && !value->producer &&
           !value->open_elements && weft_value_count(value) > 0;
}

bool weft_can_join(const weft_value *a, const weft_value *b, int axis) {
    if (!is_fixed_constant(a) || !is_fixed_constant(b) || axis >= weft_rank(a))
        return false;
    weft_shape shape = weft_sizes(a);
    shape.size[axis] = weft_sizes(b).size[axis];
    return weft_shape_equal(&shape, weft_shape_of(b)) &&
           weft_types_equal(&a->description, &b->description) &&
           !weft_transposed_from(a) == !weft_transposed_from(b);
}

/* numbers[0] is how many rows there are before the joined axis. Each row of the result is that row
 * of each input in turn. */
static weft_status read_joined(weft_net *net, const weft_recipe *recipe, int64_t first,
                               int64_t count, void *elements) {
    (void)first;
    size_t rows = (size_t)recipe->numbers[0], start = 0;
    size_t row_bytes =
        (size_t)(count * weft_type_of(weft_value_type(recipe->inputs[0]))->bytes) / rows;
    weft_status status = WEFT_OK;
    for (int index = 0; index < WEFT_RECIPE_INPUTS && recipe->inputs[index] && !status; index++) {
        const weft_value *part = recipe->inputs[index];
        size_t bytes = weft_value_bytes(part) / rows;
        void *copy = NULL;
        status = rows == 1 ? weft_constant_read(net, part, 0, weft_value_count(part),
                                                (char *)elements + start)
                           : weft_constant_copy(net, part, 0, weft_value_count(part), &copy);
        for (size_t row = 0; copy && !status && row < rows; row++)
            memcpy((char *)elements + row * row_bytes + start, (char *)copy + row * bytes, bytes);
        free(copy);
        start += bytes;
    }
    return status;
}

static weft_value *as_stored(weft_value *constant) {
    weft_value *original = weft_transposed_from(constant);
    return original ? original : constant;
}

/* Transposed matrices are joined as they are stored, and the result is transposed, so that the host
 * never has to transpose. */
weft_status weft_net_join(weft_net *net, weft_value *const *parts, int count, int axis,
                          weft_value **joined) {
    bool is_transposed = weft_transposed_from(parts[0]);
    weft_recipe recipe = {read_joined};
    weft_description description = as_stored(parts[0])->description;
    axis = is_transposed ? 1 - axis : axis;
    description.shape.size[axis] = 0;
    for (int index = 0; index < count; index++) {
        recipe.inputs[index] = as_stored(parts[index]);
        description.shape.size[axis] += weft_sizes(recipe.inputs[index]).size[axis];
    }
    recipe.numbers[0] = (double)weft_shape_product(&description.shape, 0, axis);
    WEFT_TRY(weft_net_derive(net, &recipe, &description, joined));
    return is_transposed ? weft_net_transpose(net, *joined, joined) : WEFT_OK;
}

weft_status weft_node_become_slice(weft_net *net, weft_node *layer, weft_value *whole,
                                   int64_t first) {
    weft_shape starts = {weft_rank(whole)}, stops = weft_sizes(whole);
    starts.size[starts.rank - 1] = first;
    stops.size[stops.rank - 1] = first + weft_last_size(layer->output);
    return weft_net_rewrite(net, layer, "slice", &whole, 1,
                            WEFT_ARGUMENTS(weft_shape_argument("starts", &starts),
                                           weft_shape_argument("stops", &stops)));
}
