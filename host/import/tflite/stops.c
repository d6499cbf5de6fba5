/* Makes a TensorFlow Lite model end at the tensors that its user names. */
#include <string.h>

#include "import/tflite/parsed_model.h"

/* The converter joins the names of all the ops that it fused with semicolons. Reports show only the
 * first, as the node's name, so that names the tensor too. */
static weft_status find_tensor(const weft_tflite_subgraph *parsed, const char *name,
                               int32_t *number) {
    for (*number = 0; *number < parsed->tensor_count; ++*number)
        if (strcmp(parsed->tensors[*number].name, name) == 0)
            return WEFT_OK;
    for (int index = 0; index < parsed->node_count; index++) {
        const weft_tflite_node *node = &parsed->nodes[index];
        if (node->outputs.count > 0 && strcmp(node->name, name) == 0) {
            *number = (int32_t)weft_flatbuffer_integer_at(node->outputs, 0);
            return WEFT_OK;
        }
    }
    return weft_model_refuse_stop(name);
}

static void need_all(bool *is_needed, weft_flatbuffer_vector numbers) {
    for (int index = 0; index < numbers.count; index++)
        if (weft_flatbuffer_integer_at(numbers, index) >= 0)
            is_needed[weft_flatbuffer_integer_at(numbers, index)] = true;
}

static bool any_is_needed(const bool *is_needed, weft_flatbuffer_vector numbers) {
    for (int index = 0; index < numbers.count; index++)
        if (is_needed[weft_flatbuffer_integer_at(numbers, index)])
            return true;
    return false;
}

/* The search goes backwards, and gathers the needed nodes at the end of their array. */
weft_status weft_tflite_stop_early(weft_tflite_reader *reader, const weft_model *model) {
    weft_tflite_subgraph *parsed = reader->parsed;
    int32_t *numbers;
    bool *is_needed;
    WEFT_TRY_ALLOCATE(reader->heap, numbers, model->stop_count);
    WEFT_TRY_ALLOCATE(reader->heap, is_needed, parsed->tensor_count);
    for (int index = 0; index < model->stop_count; index++)
        WEFT_TRY(find_tensor(parsed, model->stops[index], &numbers[index]));
    parsed->outputs =
        (weft_flatbuffer_vector){(const uint8_t *)numbers, model->stop_count, sizeof *numbers};
    need_all(is_needed, parsed->outputs);
    int first_kept = parsed->node_count;
    for (int index = parsed->node_count - 1; index >= 0; index--) {
        if (!any_is_needed(is_needed, parsed->nodes[index].outputs))
            continue;
        need_all(is_needed, parsed->nodes[index].inputs);
        parsed->nodes[--first_kept] = parsed->nodes[index];
    }
    parsed->nodes += first_kept;
    parsed->node_count -= first_kept;
    return WEFT_OK;
}
