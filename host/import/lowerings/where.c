/* Choosing between the elements of two tensors by a condition. */
#include "import/derived.h"
#include "import/lowerings/lowerings.h"

static weft_value *flattened(weft_builder *b, weft_value *x) {
    return weft_as_shape(b, x, WEFT_SHAPE(weft_value_count(x)));
}

static weft_value *indices_of(weft_builder *b, const weft_value *x) {
    return weft_with_open_axes(weft_iota(b, weft_sizes(x)), x->open_axes);
}

/* The device can move int64 elements, but can't run `where` on them. So `where` chooses between i32
 * indices into the concatenation of x and y, and a gather fetches the elements. */
weft_value *weft_choose_any_type(weft_builder *b, weft_value *condition, weft_value *x,
                                 weft_value *y) {
    if (weft_value_type(x) != WEFT_I64 ||
        (condition->is_knowable && x->is_knowable && y->is_knowable))
        return weft_choose(b, condition, x, y);
    weft_value *in_x = indices_of(b, x);
    weft_value *in_y = weft_with_scalar(b, "add", indices_of(b, y), (double)weft_value_count(x));
    weft_value *both = weft_concat_pair(b, flattened(b, x), flattened(b, y), 0);
    return weft_gather_or_zero(b, both, weft_choose(b, condition, in_x, in_y), 0);
}
