/* Of both formats: its seeds decide which it explores. */
#include "fuzz/target.h"
#include "import/format.h"

static weft_status add_inputs(const weft_model *model, weft_net *net) {
    enum { OPEN_SIZE = 6 };
    for (int index = 0; index < model->input_count; index++) {
        weft_description input = {model->inputs[index].type, model->inputs[index].shape};
        input.shape.rank = input.shape.rank < 0 ? 0 : input.shape.rank;
        for (int axis = 0; axis < input.shape.rank; axis++)
            input.shape.size[axis] =
                input.shape.size[axis] < 0 ? OPEN_SIZE : input.shape.size[axis];
        WEFT_TRY(weft_net_input(net, &input, &(weft_value *){NULL}));
    }
    return WEFT_OK;
}

static weft_status plan_model(weft_model *model, weft_context *context, weft_net *net) {
    weft_memory_plan plan;
    weft_call call;
    WEFT_TRY(weft_model_check(model));
    WEFT_TRY(add_inputs(model, net));
    WEFT_TRY(weft_model_record(model, net));
    WEFT_TRY(plan_net(net, context, &plan));
    for (const weft_task *task = plan.tasks; task < plan.tasks + plan.task_count; task++)
        if (task->node && weft_node_bind_fused(task->node, &call) == WEFT_OK)
            sketch_variants(context, &call, NULL);
    return WEFT_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    weft_model *model;
    weft_net *net = NULL;
    if (weft_model_parse(data, bytes, &model) == WEFT_OK && weft_net_create(&net) == WEFT_OK)
        plan_model(model, context_for(bytes), net);
    weft_net_release(net);
    weft_model_release(model);
    return 0;
}
