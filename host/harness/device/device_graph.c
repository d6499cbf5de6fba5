#include "harness/device/device_graph.h"

#include <stdlib.h>

#include "harness/device/device_case.h"

static weft_status place_outputs(weft_graph_stage *stage, weft_layout layout,
                                 weft_description *outputs) {
    WEFT_TRY(weft_graph_infer(stage->graph, stage->inputs, stage->input_count, outputs,
                              stage->output_count));
    for (int index = 0; index < stage->output_count; index++) {
        weft_operand output = {.description = outputs[index]};
        output.description.layout = layout;
        weft_array no_values = {outputs[index].type, outputs[index].shape, NULL};
        WEFT_TRY(weft_place_operand(stage->context, &output, &no_values, &stage->outputs[index]));
    }
    return WEFT_OK;
}

weft_status weft_graph_stage_place(weft_graph_stage *stage, const weft_operand *inputs,
                                   weft_layout output_layout) {
    stage->inputs = calloc((size_t)stage->input_count + 1, sizeof(weft_tensor *));
    stage->outputs = calloc((size_t)stage->output_count + 1, sizeof(weft_tensor *));
    if (!stage->inputs || !stage->outputs)
        return WEFT_NO_HOST_MEMORY();
    for (int index = 0; index < stage->input_count; index++)
        WEFT_TRY(weft_place_operand(stage->context, &inputs[index], &inputs[index].array,
                                    &stage->inputs[index]));
    weft_description *outputs = calloc((size_t)stage->output_count + 1, sizeof *outputs);
    weft_status status =
        outputs ? place_outputs(stage, output_layout, outputs) : WEFT_NO_HOST_MEMORY();
    free(outputs);
    return status;
}

weft_status weft_graph_stage_run(const weft_graph_stage *stage) {
    WEFT_TRY(weft_graph_run(stage->graph, stage->inputs, stage->input_count, stage->outputs,
                            stage->output_count));
    return weft_context_finish(stage->context);
}

static void release_all(weft_tensor **tensors, int count) {
    for (int index = 0; tensors && index < count; index++)
        weft_tensor_release(tensors[index]);
    free(tensors);
}

void weft_graph_stage_release(weft_graph_stage *stage) {
    weft_graph_release(stage->graph);
    release_all(stage->inputs, stage->input_count);
    release_all(stage->outputs, stage->output_count);
}
