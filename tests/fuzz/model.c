/* Of both formats: its seeds decide which it explores. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text/text.h"
#include "fuzz/target.h"
#include "graph/ir/handover.h"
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

/* Stands in for the device: every number that the host reads is the same small one. */
typedef struct {
    const weft_net *net;
    int64_t number;
} pretender;

static weft_status fetch(void *state, int input, void *data) {
    const pretender *device = state;
    const weft_value *value = device->net->inputs[input];
    for (int64_t index = 0; index < weft_value_count(value); index++)
        weft_element_store(weft_value_type(value), data, index, (double)device->number);
    return WEFT_OK;
}

static weft_status take_over(const weft_net *before, weft_net *net) {
    net->takeover = before->handover;
    for (int index = 0; index < before->handover->route_count; index++) {
        int place = before->handover->routes[index].tensor;
        const weft_value *value = place < before->input_count
                                      ? before->inputs[place]
                                      : before->outputs[place - before->input_count];
        WEFT_TRY(weft_net_input(net, &value->description, &(weft_value *){NULL}));
    }
    return WEFT_OK;
}

static weft_status plan_segment(weft_model *model, weft_context *context, weft_net *net,
                                int64_t number) {
    weft_memory_plan plan;
    weft_call call;
    pretender device = {net, number};
    net->fetch = fetch;
    net->fetcher = &device;
    weft_status status = weft_model_record(model, net);
    net->fetch = NULL;
    net->fetcher = NULL;
    WEFT_TRY(status);
    WEFT_TRY(plan_net(net, context, &plan));
    for (const weft_task *task = plan.tasks; task < plan.tasks + plan.task_count; task++)
        if (task->node && weft_node_bind_fused(task->node, &call) == WEFT_OK)
            sketch_variants(context, &call, NULL);
    return WEFT_OK;
}

static void plan_model(weft_model *model, size_t bytes) {
    enum { MOST_SEGMENTS = 4 };
    weft_net *nets[MOST_SEGMENTS] = {0};
    for (int index = 0; index < MOST_SEGMENTS && weft_net_create(&nets[index]) == WEFT_OK;
         index++) {
        weft_net *net = nets[index];
        if ((index ? take_over(nets[index - 1], net) : add_inputs(model, net)) ||
            plan_segment(model, context_for(bytes), net, (int64_t)(bytes / 2 + index) % 3) ||
            !net->handover)
            break;
    }
    for (int index = 0; index < MOST_SEGMENTS; index++)
        weft_net_release(nets[index]);
}

static weft_text folder, path;

static void remove_folder(void) {
    remove(path.text);
    remove(folder.text);
}

/* The model is alone in its folder, so it is the only external data that it can name. */
static void make_folder(void) {
    const char *parent = getenv("TMPDIR");
    weft_text_add(&folder, "%s/weft-fuzz-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(folder.text) || atexit(remove_folder) != 0)
        abort();
    weft_text_add(&path, "%s/m", folder.text);
}

/* Loads the bytes as a file in which all but the smallest tensors stay. The file gets an old date,
 * since loading waits for a new one to settle. */
static weft_status load_as_file(const uint8_t *data, size_t bytes, weft_model **model) {
    if (!path.length)
        make_folder();
    int file = open(path.text, O_WRONLY | O_CREAT, 0600);
    if (file < 0 || write(file, data, bytes) != (ssize_t)bytes ||
        ftruncate(file, (off_t)bytes) != 0 || futimens(file, (struct timespec[]){{1}, {1}}) != 0 ||
        close(file) != 0)
        abort();
    return weft_model_load_within(path.text, (weft_copy_limits){.tensor_bytes = 4}, model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    weft_model *model;
    weft_status status =
        bytes % 2 ? load_as_file(data, bytes, &model) : weft_model_parse(data, bytes, &model);
    if (status == WEFT_OK && weft_model_check(model) == WEFT_OK)
        plan_model(model, bytes);
    weft_model_release(model);
    return 0;
}
