/* A recurrent op keeps its states in variable tensors, which the file lists among its inputs and
 * which it overwrites. This file makes that ordinary data flow: the states become the node's last
 * outputs too, and one that nothing has set yet is left out of the inputs. So each run starts from
 * zeros, unless the variable is an input of the model. */
#include "import/tflite/op.h"

/* Replaces a list of tensors' numbers by a copy that has room for `more`. */
static weft_status copy_numbers(weft_tflite_reader *reader, weft_flatbuffer_vector *list, int more,
                                int32_t **numbers) {
    WEFT_TRY(weft_tflite_spend(reader, (list->count + more) * (int64_t)sizeof **numbers));
    WEFT_TRY_ALLOCATE(reader->heap, *numbers, list->count + more);
    for (int index = 0; index < list->count; index++)
        (*numbers)[index] = (int32_t)weft_flatbuffer_integer_at(*list, index);
    *list = (weft_flatbuffer_vector){(const uint8_t *)*numbers, list->count, sizeof **numbers};
    return WEFT_OK;
}

weft_status weft_tflite_list_states(weft_tflite_reader *reader, const weft_tflite_op *op,
                                    weft_tflite_node *node, const char **refusal) {
    const weft_tflite_subgraph *parsed = reader->parsed;
    int32_t *inputs, *outputs;
    if (node->outputs.count == 0)
        return WEFT_REFUSE("it has no output");
    WEFT_TRY(copy_numbers(reader, &node->inputs, 0, &inputs));
    WEFT_TRY(copy_numbers(reader, &node->outputs, weft_tflite_state_count(op), &outputs));
    for (int state = 0; state < weft_tflite_state_count(op); state++) {
        int input = op->states[state];
        int32_t number = input < node->inputs.count ? inputs[input] : -1;
        if (number < 0 || number >= parsed->tensor_count || !parsed->tensors[number].is_variable) {
            *refusal = "a state that is not a variable tensor";
            return WEFT_OK;
        }
        outputs[node->outputs.count++] = number;
        /* A subgraph's tensors are forgotten each time that it ends. */
        if (parsed->call)
            *refusal = "a variable tensor in an IF or a WHILE";
        if (!parsed->tensors[number].is_set)
            inputs[input] = -1;
    }
    return WEFT_OK;
}
