#include "support/planning.h"

#include "graph/memory/planning.h"
#include "graph/passes/passes.h"
#include "ops/dispatch/kernel_sequence.h"
#include "support/testing.h"

weft_context *paper_context(const char *profile) {
    static weft_context contexts[16];
    weft_context *context = contexts;
    while (context->profile.name && strcmp(context->profile.name, profile) != 0)
        context++;
    if (context->profile.name)
        return context;
    const weft_profile *found;
    assert_ok(weft_profile_find(profile, &found));
    context->profile = *found;
    context->device =
        (weft_device){.name = "",
                      .vendor = "",
                      .version = "",
                      .type = found->is_processor ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU,
                      .compute_units = 8,
                      .vector_floats = 8,
                      .memory_bytes = 1ULL << 34,
                      .largest_allocation = 1ULL << 32,
                      .cache_bytes = 1 << 22,
                      .local_bytes = 1 << 15,
                      .largest_group = 1024,
                      .image_side = 16384};
    weft_profile_limit(found, &context->device);
    pthread_mutex_init(&context->lock, NULL);
    return context;
}

weft_status plan_net(weft_net *net, const weft_context *context, weft_memory_plan *plan) {
    weft_pass_options passes;
    WEFT_TRY(weft_passes_choose(NULL, &passes));
    WEFT_TRY(weft_passes_run_early(net, &passes));
    WEFT_TRY(weft_passes_run(net, &passes, NULL));
    int count = net->input_count + net->output_count;
    weft_signature *tensors = weft_net_allocate(net, sizeof *tensors * (size_t)count);
    if (!tensors)
        return WEFT_OUT_OF_MEMORY;
    for (int index = 0; index < count; index++) {
        const weft_value *value =
            index < net->input_count ? net->inputs[index] : net->outputs[index - net->input_count];
        tensors[index] = weft_signature_of_new(&value->description);
    }
    return weft_memory_plan_create(net, &context->profile, &context->device, tensors, plan);
}

/* Makes a dense tensor of that description with no memory. Returns false if the layout does not
 * suit the shape. */
static bool fake_tensor(weft_context *context, const weft_description *wanted,
                        weft_tensor *tensor) {
    static weft_buffer buffer;
    weft_layout layout =
        wanted->layout && wanted->layout != WEFT_IMAGE ? wanted->layout : WEFT_NCHW;
    if (weft_layout_check(&wanted->shape, layout) != WEFT_OK)
        return false;
    *tensor = (weft_tensor){.context = context,
                            .buffer = &buffer,
                            .view = weft_view_dense(&wanted->shape, layout),
                            .type = wanted->type,
                            .quantization = wanted->quantization,
                            .layout = layout,
                            .is_constant = true};
    return true;
}

void sketch_variants(weft_context *context, const weft_call *call, const weft_settings *settings) {
    weft_tensor tensors[MAX_OPERANDS];
    const weft_tensor *operands[MAX_OPERANDS];
    if (call->input_count > WEFT_KERNEL_INPUTS || weft_shape_count(&call->output.shape) == 0)
        return;
    for (int index = 0; index <= call->input_count; index++) {
        operands[index] = &tensors[index];
        if (!fake_tensor(context, index ? &call->inputs[index - 1] : &call->output,
                         &tensors[index]))
            return;
    }
    weft_problem problem = weft_problem_of(call, operands);
    for (const weft_variant *variant = call->op->variants; variant->name; variant++) {
        weft_knobs knobs = {settings ? *settings : (weft_settings){0}};
        problem.knobs = &knobs;
        weft_sequence_sketch(context, variant, &problem, &(weft_sketch){0});
    }
}
