/* pack_blocks and unpack_blocks, which make and read weights by blocks (base/blocks.h): their
 * shapes, their rows in the op table, their planner and their typed calls. The product that reads
 * such weights is in ops/gemm/linear. */
#include <inttypes.h>

#include "base/type.h"
#include "cl_kernels/blocks/args.h"
#include "ops/core/blocks/format.h"
#include "ops/core/families.h"
#include "ops/core/general.h"

enum { INTEGERS, SCALES, ZERO_POINTS };

static weft_status check_zero_points(const weft_call *call, weft_block_format format) {
    const weft_description *q = &call->inputs[INTEGERS], *zeros = &call->inputs[ZERO_POINTS];
    bool may_be_floats = q->type == WEFT_U8 && weft_type_of(zeros->type)->is_float;
    if (format.header == WEFT_F32_SCALE)
        return WEFT_REFUSE("header=f32 has no room for zero points; give f32_pair or f16_pair");
    if ((zeros->type != q->type && !may_be_floats) || weft_is_quantized(zeros->quantization))
        return WEFT_REFUSE("the zero points are %s, and must be plain %s like q, or floats if q "
                           "is u8",
                           weft_type_of(zeros->type)->name, weft_type_of(q->type)->name);
    return WEFT_OK;
}

static weft_status check_types(const weft_call *call, weft_block_format format) {
    const weft_description *q = &call->inputs[INTEGERS];
    if ((q->type != WEFT_I8 && q->type != WEFT_U8) || weft_is_quantized(q->quantization))
        return WEFT_REFUSE("q is %s, and must be i8 or u8 with no scale of its own",
                           weft_type_of(q->type)->name);
    if (!weft_type_of(call->inputs[SCALES].type)->is_float)
        return WEFT_REFUSE("the scales are %s, and must be f32 or f16",
                           weft_type_of(call->inputs[SCALES].type)->name);
    for (int input = SCALES; input < call->input_count; input++)
        if (format.header == WEFT_F16_PAIR && call->inputs[input].type == WEFT_F32)
            return WEFT_REFUSE("header=f16_pair would round f32 %s; convert them to f16, or give "
                               "f32_pair",
                               input == SCALES ? "scales" : "zero points");
    return call->input_count > ZERO_POINTS ? check_zero_points(call, format) : WEFT_OK;
}

static weft_status infer_pack(weft_call *call) {
    WEFT_TRY(weft_check_block_format(call));
    weft_block_format format = weft_block_format_of(&call->arguments);
    WEFT_TRY(check_types(call, format));
    const weft_shape *q = &call->inputs[INTEGERS].shape;
    if (q->rank < 1)
        return WEFT_REFUSE("q is a scalar, and needs a last axis to cut into blocks");
    weft_shape blocks = *q;
    blocks.size[q->rank - 1] = weft_divide_up(q->size[q->rank - 1], format.size);
    for (int input = SCALES; input < call->input_count; input++)
        if (!weft_shape_equal(&call->inputs[input].shape, &blocks))
            return WEFT_REFUSE("the %s are %s; for q of %s in blocks of %d they must be %s",
                               input == SCALES ? "scales" : "zero points",
                               weft_shape_text(&call->inputs[input].shape).text,
                               weft_shape_text(q).text, format.size, weft_shape_text(&blocks).text);
    call->output.shape = *q;
    call->output.shape.size[q->rank - 1] = weft_block_row_words(format, q->size[q->rank - 1]);
    return WEFT_OK;
}

static weft_status infer_unpack(weft_call *call) {
    int64_t length = weft_arguments_integer(&call->arguments, "length");
    WEFT_TRY(weft_check_packed_rows(call, 0, "x", length));
    call->output.shape = call->inputs[0].shape;
    call->output.shape.size[call->output.shape.rank - 1] = length;
    return WEFT_OK;
}

static bool plan_general(const weft_problem *problem, weft_launch *launch) {
    bool packs = problem->call->op->arithmetic == WEFT_PACKS;
    blocks_args args = {weft_general_launch(problem,
                                            packs ? "blocks/general_pack" : "blocks/general_unpack",
                                            1, launch),
                        (int)weft_shape_size_from_end(&problem->call->inputs[0].shape, 1)};
    weft_add_block_options(problem->call, &launch->options);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

static const weft_variant variants[] = {{"general", plan_general}, {NULL}};

const weft_op weft_block_ops[] = {
    {.name = "pack_blocks",
     .summary = "packs integers with a scale for each block of their last axis, for block_linear",
     .family = WEFT_FAMILY_BLOCKS,
     .input_names = "q scales [zero_points]",
     .fewest_inputs = 2,
     .most_inputs = 3,
     .parameters = WEFT_PARAMETERS(WEFT_BLOCK_PARAMETERS),
     .arithmetic = WEFT_PACKS,
     .infer = infer_pack,
     .variants = variants},
    {.name = "unpack_blocks",
     .summary = "the weights that the rows from pack_blocks stand for",
     .family = WEFT_FAMILY_BLOCKS,
     WEFT_ONE_INPUT,
     .parameters =
         WEFT_PARAMETERS(WEFT_BLOCK_PARAMETERS, {"length", "the weights in a row", WEFT_INTEGER,
                                                 WEFT_NOT_NEGATIVE, WEFT_REQUIRED}),
     .arithmetic = WEFT_MAKES_FRACTIONS,
     .types = "packed i32, to f32",
     .infer = infer_unpack,
     .variants = variants},
    {NULL},
};

weft_status weft_pack_blocks(weft_tensor *q, weft_tensor *scales, weft_tensor *zero_points,
                             weft_block_format format, const weft_result *result, weft_tensor **y) {
    return weft_run("pack_blocks", (weft_tensor *[]){q, scales, zero_points}, zero_points ? 3 : 2,
                    WEFT_ARGUMENTS(WEFT_BLOCK_ARGUMENTS(format)), result, y);
}

weft_status weft_unpack_blocks(weft_tensor *x, weft_block_format format, int length,
                               const weft_result *result, weft_tensor **y) {
    return WEFT_RUN_ON_X("unpack_blocks", WEFT_BLOCK_ARGUMENTS(format), WEFT_GIVEN(length));
}
