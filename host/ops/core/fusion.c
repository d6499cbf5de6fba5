/* The rules for which ops can share one kernel. The op whose kernel it is, the head, can apply an
 * epilogue, a list of elementwise steps, to each result. A convolution can also store each result
 * where a following shuffle would move it. */
#include "ops/core/fusion.h"

#include "base/type.h"
#include "cl_kernels/gemm/args.h"

static bool is_float(const weft_description *tensor) {
    return weft_type_of(tensor->type)->is_float;
}

static bool is_real(const weft_description *tensor) {
    return is_float(tensor) || weft_is_quantized(tensor->quantization);
}

static bool is_in_elementwise_family(const weft_op *op) {
    return op->family == WEFT_FAMILY_ELEMENTWISE;
}

/* An epilogue makes the whole kernel compute in floats. An op that only moves integers into a float
 * result gives the same numbers that way. */
static bool can_compute_in_floats(const weft_call *call) {
    return !weft_type_is_wide(call->inputs[0].type) &&
           (call->domain == WEFT_FLOATING || call->op->arithmetic == WEFT_MOVES);
}

bool weft_fusion_can_head(const weft_call *call) {
    const weft_op *op = call->op;
    if (op->arithmetic == WEFT_MULTIPLIES_TWICE && !is_float(&call->inputs[0]))
        return false;
    bool gives_reals =
        is_float(&call->output) || (is_real(&call->output) && call->domain == WEFT_FLOATING);
    return gives_reals && can_compute_in_floats(call) &&
           (!call->sums_integers || call->is_dynamic) && !op->as_view && !op->concatenates &&
           op->arithmetic != WEFT_FINDS_INDICES && op->arithmetic != WEFT_LOOKS_UP;
}

int weft_fusion_room(const weft_call *head) {
    const weft_op *op = head->op;
    if (op->arithmetic == WEFT_MULTIPLIES_TWICE)
        return 1;
    if (op->family == WEFT_FAMILY_GEMM)
        return head->input_count == OPERAND_BIAS; /* 1 if its last input is the bias, else 0 */
    bool broadcasts =
        is_in_elementwise_family(op) && !op->channels_first && !weft_goes_by_channel(head);
    return broadcasts ? WEFT_KERNEL_INPUTS - head->input_count : 0;
}

/* Whether an epilogue can have the op as a step. A step's parameters are kept among the epilogue's
 * numbers, so they must be reals. A flag is allowed because the only one, convert's `wrap`, does
 * not apply to floats. */
static bool is_step(const weft_op *op) {
    for (const weft_parameter *parameter = op->parameters; parameter && parameter->name;
         parameter++)
        if (parameter->kind != WEFT_REAL && parameter->kind != WEFT_FLAG)
            return false;
    return is_in_elementwise_family(op) && op->most_inputs <= 2 && !op->is_discontinuous;
}

bool weft_fusion_can_follow(const weft_call *call) {
    for (int input = 0; input < call->input_count; input++)
        if (!is_real(&call->inputs[input]))
            return false;
    return is_real(&call->output) && !call->op->as_view && is_step(call->op) &&
           !weft_goes_by_channel(call) && (!call->then || is_step(call->then));
}

void weft_fusion_attach(weft_call *head, const weft_epilogue *epilogue,
                        const weft_description *inputs, const weft_description *output) {
    for (int input = 0; input < epilogue->input_count; input++)
        head->inputs[head->input_count++] = inputs[input];
    head->epilogue = epilogue;
    head->output.type = output->type;
    head->output.quantization = output->quantization;
    head->domain = WEFT_FLOATING;
}

bool weft_fusion_can_shuffle(const weft_call *head, const weft_call *shuffle) {
    bool is_convolution =
        head->op->family == WEFT_FAMILY_GEMM && head->op->channels_first && head->op->product;
    return is_convolution && !head->op->is_3d && head->output.shape.rank == 4 &&
           is_float(&head->output) && shuffle->op->scatters_channels &&
           shuffle->domain == WEFT_BITS &&
           weft_shape_equal(&shuffle->inputs[0].shape, &head->output.shape);
}
