/* The op table's rows, which stand beside their families' code. A NULL name ends each array. */
#ifndef WEFT_OPS_CORE_FAMILIES_H
#define WEFT_OPS_CORE_FAMILIES_H

#include "ops/core/op.h"
#include "ops/core/typed.h"

extern const weft_op weft_elementwise_ops[], weft_reduce_ops[], weft_pool_ops[], weft_matmul_ops[],
    weft_conv_ops[], weft_norm_ops[], weft_shuffle_ops[], weft_batch_space_ops[], weft_view_ops[],
    weft_concat_ops[], weft_pad_ops[], weft_resize_ops[], weft_pool_gradient_ops[],
    weft_logic_ops[], weft_index_ops[];

#define WEFT_PARAMETERS(...) ((const weft_parameter[]){__VA_ARGS__, {.name = NULL}})
#define WEFT_ONE_INPUT .input_names = "x", .fewest_inputs = 1, .most_inputs = 1

/* What every op that has a `movement` runs on. */
extern const weft_variant weft_movement_variants[];
#define WEFT_MOVEMENT_OP                                                                           \
    WEFT_ONE_INPUT, .arithmetic = WEFT_MOVES, .function = "copy", .family = WEFT_FAMILY_MOVEMENT,  \
                    .variants = weft_movement_variants

#endif
