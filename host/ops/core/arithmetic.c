/* weft_problem_arithmetic(), of problem.h. It tells a kernel how to turn its operands' bits into
 * numbers and back, and gives it the op's parameters, the padding value and the epilogue. */
#include "base/type.h"
#include "ops/core/epilogue.h"
#include "ops/core/problem.h"
#include "ops/core/requantizing.h"

/* Room for an element of any type. */
typedef union {
    uint8_t one;
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    float real;
} element;

/* Adds -DTYPES. A kernel that only moves bits is told one type for each width, so that fewer
 * programs are built. */
static void add_types(const weft_problem *problem, weft_text *options) {
    static const char *const by_width[] = {[1] = "u8", [2] = "f16", [4] = "i32", [8] = "i64"};
    for (int operand = 0; operand < weft_problem_operands(problem); operand++) {
        const weft_description *tensor = weft_problem_operand(problem, operand);
        const weft_type_info *info = weft_type_of(tensor->type);
        bool has_zero_point =
            weft_is_quantized(tensor->quantization) || (problem->call->is_dynamic && operand == 1);
        weft_text_add(options, "%stype_", operand ? "," : " -DTYPES=");
        bool is_indices = operand == 2 && problem->call->op->arithmetic == WEFT_LOOKS_UP;
        if (problem->call->domain == WEFT_BITS && !is_indices)
            weft_text_add(options, "%s", by_width[weft_problem_element_bytes(problem, operand)]);
        else
            weft_text_add(options, "%s%s", has_zero_point ? "q" : "", info->name);
    }
}

static void add_options(const weft_problem *problem, weft_text *options) {
    static const char *const domains[] = {
        [WEFT_BITS] = "BITS", [WEFT_INTEGRAL] = "INTEGRAL", [WEFT_FLOATING] = "FLOATING"};
    const weft_call *call = problem->call;
    weft_text_add(options, " -DDOMAIN_%s -DINPUT_COUNT=%d", domains[call->domain],
                  call->input_count);
    add_types(problem, options);
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        weft_text_add(options, " -DKIND_%d=%s", operand,
                      weft_problem_is_image(problem, operand) ? "image" : "buffer");
    if (problem->images)
        weft_text_add(options, " -DHAS_IMAGES");
    if (weft_call_has_wide_data(call))
        weft_text_add(options, " -DWIDE_INPUT");
    if (weft_call_data_type(call) == WEFT_U64 && call->domain != WEFT_BITS)
        weft_text_add(options, " -DUNSIGNED_INPUT");
    if (weft_type_of(call->output.type)->bytes == 8)
        weft_text_add(options, " -DWIDE_RESULT");
    if (call->wraps)
        weft_text_add(options, " -DWRAPS");
    if (problem->is_scattered)
        weft_text_add(options, " -DSCATTERS");
}

/* Stores the real parameters among `arguments`, in the order of the op's row. A kernel that
 * computes in integers gets them clamped to the input's type, and in 64 bits as two words. */
static void set_parameters(const weft_call *call, const weft_arguments *arguments,
                           number_arg *numbers) {
    for (int index = 0; arguments->parameters && arguments->parameters[index].name; index++) {
        if (arguments->parameters[index].kind != WEFT_REAL)
            continue;
        double value = arguments->lists[index].values[0];
        if (call->domain == WEFT_FLOATING) {
            *numbers++ = weft_number_arg((float)value);
            continue;
        }
        element stored;
        weft_element_store(call->inputs[0].type, &stored, 0, value);
        int64_t clamped = weft_element_load_bits(call->inputs[0].type, &stored, 0);
        *numbers++ = (int32_t)clamped;
        if (weft_call_has_wide_data(call))
            *numbers++ = (int32_t)(clamped >> 32);
    }
}

/* Stores the bits of a padding element: the `pad_value` if one is given, else the zero point. */
static void set_fill(const weft_call *call, unsigned int *fill) {
    const weft_description *input = &call->inputs[0];
    const weft_list *given = weft_arguments_list(&call->arguments, "pad_value");
    element stored = {0};
    weft_element_store(input->type, &stored, 0,
                       given->count ? given->values[0] : input->quantization.zero_point);
    int bytes = weft_type_of(input->type)->bytes;
    /* A narrow element is repeated over 32 bits, for kernels that move several as one word. */
    uint64_t bits = bytes == 1   ? stored.one * UINT64_C(0x01010101)
                    : bytes == 2 ? stored.two * UINT64_C(0x00010001)
                    : bytes == 4 ? stored.four
                                 : stored.eight;
    fill[0] = (uint32_t)bits;
    fill[1] = (uint32_t)(bits >> 32);
}

numbers_args weft_problem_arithmetic(const weft_problem *problem, weft_launch *launch) {
    const weft_call *call = problem->call;
    add_options(problem, &launch->options);
    numbers_args numbers = {0};
    for (int operand = 0; operand < weft_problem_operands(problem); operand++) {
        weft_quantization quantization = weft_problem_operand(problem, operand)->quantization;
        numbers.scale[operand] = quantization.scale;
        numbers.zero_point[operand] = (float)quantization.zero_point;
    }
    /* The ops that may run in place are the elementwise ops and the norms. Only their kernels read
     * `parameters`. */
    if (call->op->may_run_in_place)
        set_parameters(call, &call->arguments, numbers.parameters);
    set_parameters(call, &call->then_arguments, &numbers.parameters[MAX_PARAMETERS]);
    set_fill(call, numbers.fill);
    weft_epilogue_args(problem, &numbers, &launch->options);
    if (call->sums_integers)
        weft_requantizing_args(problem, &numbers, &launch->options);
    return numbers;
}
