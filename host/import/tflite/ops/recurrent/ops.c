/* The LSTMs and the plain RNNs: of one step, of a sequence, and of a sequence in both directions.
 */
#include "import/tflite/ops/recurrent/layer.h"

/* Where each op's weights, recurrent weights, biases, peepholes and projection start. */
static const weft_tflite_layer_inputs lstm_inputs = {1, 5, 12, 9, 16, .norms = 20, .states = 18};
static const weft_tflite_layer_inputs rnn_inputs = {1, 2, 3, .states = 4};
static const weft_tflite_layer_inputs lstm_pair_inputs[] = {
    {1, 5, 12, 9, 16, .auxiliary_weights = 40, .states = 35},
    {18, 22, 29, 26, 33, .auxiliary_weights = 44, .states = 37}};
static const weft_tflite_layer_inputs rnn_pair_inputs[] = {
    {1, 2, 3, .auxiliary_weights = 10, .states = 4},
    {5, 6, 7, .auxiliary_weights = 11, .states = 8}};

/* An input of the op as a sequence. One of two axes is a single step. */
static weft_value *sequence_at(weft_builder *b, const weft_tflite_call *call, int input,
                               bool may_be_integers) {
    weft_value *x = weft_in_model_order(b, call->inputs[input]);
    weft_shape shape = weft_sizes(x);
    bool is_int8 = weft_value_type(x) == WEFT_I8 && weft_has_scale(x);
    if (weft_value_type(x) != WEFT_F32 && !(may_be_integers && is_int8))
        return WEFT_LACKING(b, "an input of %s", weft_type_of(weft_value_type(x))->name);
    if (shape.rank == 2 && !weft_tflite_has_option(call, "time_major"))
        return weft_as_shape(b, x, WEFT_SHAPE(1, shape.size[0], shape.size[1]));
    return shape.rank == 3 ? x
                           : WEFT_MALFORMED(b, "its input %d has %d axes", input + 1, shape.rank);
}

static bool is_batch_first(const weft_tflite_call *call) {
    return weft_tflite_has_option(call, "time_major") && !weft_tflite_option(call, "time_major");
}

static weft_permuted one_direction(weft_builder *b, const weft_tflite_call *call, weft_cell cell,
                                   weft_tflite_layer_inputs inputs) {
    weft_value *x = sequence_at(b, call, 0, cell == WEFT_LSTM_CELL);
    if (b->status)
        return weft_from_model_order(x);
    weft_permuted y = weft_tflite_translate_layer(
        b, (weft_tflite_layer){call, cell, inputs, x, .is_batch_first = is_batch_first(call)});
    return weft_rank(call->x.held) == 2 && !b->status ? weft_without_axes(b, y, 1) : y;
}

static weft_permuted lstm(weft_builder *b, const weft_tflite_call *call) {
    return one_direction(b, call, WEFT_LSTM_CELL, lstm_inputs);
}

static weft_permuted rnn(weft_builder *b, const weft_tflite_call *call) {
    return one_direction(b, call, WEFT_RNN_CELL, rnn_inputs);
}

/* The auxiliary input comes just before its weights. If it has none, it is the backward
 * direction's only input. */
static weft_permuted both_directions(weft_builder *b, const weft_tflite_call *call, weft_cell cell,
                                     const weft_tflite_layer_inputs *inputs) {
    int auxiliary_input = inputs->auxiliary_weights - 1;
    weft_value *x = sequence_at(b, call, 0, false), *auxiliary = NULL;
    if (weft_tflite_has_input(call, auxiliary_input))
        auxiliary = sequence_at(b, call, auxiliary_input, false);
    bool has_weights =
        weft_tflite_has_input(call, inputs->auxiliary_weights + (cell == WEFT_LSTM_CELL));
    weft_permuted ys[2];
    for (int side = 0; side < 2 && !b->status; side++)
        ys[side] = weft_tflite_translate_layer(
            b, (weft_tflite_layer){
                   call, cell, inputs[side], side == 1 && auxiliary && !has_weights ? auxiliary : x,
                   has_weights ? auxiliary : NULL, is_batch_first(call), .is_reverse = side == 1});
    if (b->status)
        return weft_from_model_order(&b->placeholder);
    if (weft_tflite_option(call, "merge_outputs"))
        return weft_permuted_like(ys[0], weft_concat_pair(b, ys[0].held, ys[1].held, 2));
    if (call->output_count - weft_tflite_state_count(call->node->op) > 1)
        call->outputs[1] = ys[1];
    return ys[0];
}

static weft_permuted lstm_pair(weft_builder *b, const weft_tflite_call *call) {
    return both_directions(b, call, WEFT_LSTM_CELL, lstm_pair_inputs);
}

static weft_permuted rnn_pair(weft_builder *b, const weft_tflite_call *call) {
    return both_directions(b, call, WEFT_RNN_CELL, rnn_pair_inputs);
}

#define ACTIVATION WEFT_TFLITE_ACTIVATION "|TANH "
#define LSTM_OPTIONS ACTIVATION "cell_clip:float proj_clip:float "
#define HYBRID_OPTION "asymmetric_quantize_inputs:flag"

/* Name, fewest and most inputs, translation, target_op, options as {their table's number in the
 * schema's BuiltinOptions, its fields}, which inputs are dequantized first, and which are states.
 */
const weft_tflite_op weft_tflite_recurrent[] = {
    {"BIDIRECTIONAL_SEQUENCE_LSTM", 1, 48, lstm_pair,
     .options = {69, LSTM_OPTIONS "merge_outputs:flag time_major:flag=1 " HYBRID_OPTION},
     WEFT_TFLITE_KEEP_QUANTIZED, .states = {35, 36, 37, 38}},
    {"BIDIRECTIONAL_SEQUENCE_RNN", 1, 12, rnn_pair,
     .options = {70, "time_major:flag " ACTIVATION "merge_outputs:flag " HYBRID_OPTION},
     WEFT_TFLITE_KEEP_QUANTIZED, .states = {4, 8}},
    {"LSTM", 1, 24, lstm, .options = {14, LSTM_OPTIONS "kernel_type:FULL " HYBRID_OPTION},
     WEFT_TFLITE_KEEP_QUANTIZED, .states = {18, 19}},
    {"RNN", 1, 5, rnn, .options = {7, ACTIVATION HYBRID_OPTION}, WEFT_TFLITE_KEEP_QUANTIZED,
     .states = {4}},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", 1, 24, lstm,
     .options = {71,
                 LSTM_OPTIONS "time_major:flag " HYBRID_OPTION " diagonal_recurrent_tensors:FALSE"},
     WEFT_TFLITE_KEEP_QUANTIZED, .states = {18, 19}},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", 1, 5, rnn,
     .options = {31, "time_major:flag " ACTIVATION HYBRID_OPTION}, WEFT_TFLITE_KEEP_QUANTIZED,
     .states = {4}},
    {NULL},
};
