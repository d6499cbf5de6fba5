/* The references of concat and pad. */
#include "base/integers.h"
#include "reference/dense.h"
#include "reference/encoding.h"
#include "reference/evaluation.h"

static void concat(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    const weft_shape *shape = &call->output.shape;
    int axis = weft_dense_axis(shape, weft_arguments_integer(&call->arguments, "axis"));
    for (int64_t outer = 0, at = 0; outer < weft_shape_product(shape, 0, axis); outer++) {
        for (int input = 0; input < call->input_count; input++) {
            int64_t length = weft_shape_product(&call->inputs[input].shape, axis, shape->rank);
            for (int64_t inner = 0; inner < length; inner++)
                weft_put_element_of(evaluation, at++, &call->inputs[input],
                                    evaluation->inputs[input], outer * length + inner);
        }
    }
}

/* The index along an axis of the input that the padded index `place` takes its element from, or -1
 * for the constant. */
static int64_t source_along(weft_pad_mode mode, int64_t place, int64_t size) {
    if (place >= 0 && place < size)
        return place;
    switch (mode) {
    case WEFT_PAD_REFLECT: return place < 0 ? -place : 2 * (size - 1) - place;
    case WEFT_PAD_REPLICATE: return place < 0 ? 0 : size - 1;
    default: return -1;
    }
}

static void pad(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    const weft_description *input = &call->inputs[0];
    weft_pad_mode mode = (weft_pad_mode)weft_arguments_integer(&call->arguments, "mode");
    const weft_list *pads = weft_arguments_list(&call->arguments, "pads");
    const weft_list *given = weft_arguments_list(&call->arguments, "value");
    weft_any_element constant;
    weft_element_store(input->type, &constant, 0,
                       given->count ? given->values[0] : input->quantization.zero_point);
    int64_t index[WEFT_MAX_RANK] = {0}, source[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        bool is_constant = false;
        for (int axis = 0, place = 0; axis < input->shape.rank; axis++, place += 2) {
            int64_t before = place < pads->count ? (int64_t)pads->values[place] : 0;
            source[axis] = source_along(mode, index[axis] - before, input->shape.size[axis]);
            is_constant |= source[axis] < 0;
        }
        if (is_constant)
            weft_put_element(evaluation, at++, &constant, 0);
        else
            weft_put_element(evaluation, at++, evaluation->inputs[0],
                             weft_dense_place(&input->shape, source));
    } while (weft_shape_next(&call->output.shape, index));
}

const weft_reference weft_concat_pad_references[] = {
    {"concat", concat, .only_moves = true},
    {"pad", pad, .only_moves = true},
    {NULL},
};
