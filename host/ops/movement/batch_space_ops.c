/* space_to_batch_nd and batch_to_space_nd: their shape inference, movements (layouts/movement.h),
 * rows in the op table and typed C functions. For one blocked axis with the block b, a batch of N,
 * and a phase i from 0 to b - 1:
 *
 *   batch[i*N + n, h] = space[n, h*b + i - before]
 *
 * A movement describes a copy: cut the source's axes into parts, and reorder the parts.
 * "Blocked" refers here to the ops' `block` parameter, not to a blocked layout. */
#include <inttypes.h>

#include "base/integers.h"
#include "ops/core/families.h"
#include "ops/core/typing.h"

/* The arguments of either op. `before` and `after` are the paddings or the crops. */
typedef struct {
    int first, count; /* of the blocked axes */
    int64_t block[WEFT_MAX_RANK], before[WEFT_MAX_RANK], after[WEFT_MAX_RANK]; /* by axis */
    int64_t phases; /* the product of the blocks */
} blocking;

/* The name of the op's second parameter: "paddings" or "crops". */
static const char *margins_name(const weft_call *call) {
    return call->op->parameters[1].name;
}

static weft_status read_blocking(const weft_call *call, blocking *result) {
    const weft_arguments *arguments = &call->arguments;
    const weft_shape *shape = &call->inputs[0].shape;
    const char *margins = margins_name(call);
    *result = (blocking){.count = weft_arguments_list(arguments, "block")->count, .phases = 1};
    WEFT_TRY(weft_shape_axis(shape, weft_arguments_integer(arguments, "axis"), &result->first));
    if (result->first < 1 || result->first + result->count > shape->rank)
        return WEFT_REFUSE("%d blocked axes from axis %d on must lie after the batch and within %s",
                           result->count, result->first, weft_shape_text(shape).text);
    int given = weft_arguments_list(arguments, margins)->count;
    if (given != 0 && given != 2 * result->count)
        return WEFT_REFUSE("%s takes %d numbers, before and after each blocked axis, not %d",
                           margins, 2 * result->count, given);
    for (int index = 0; index < result->count; index++) {
        int axis = result->first + index;
        result->block[axis] = weft_arguments_integer_or(arguments, "block", index, 1);
        result->before[axis] = weft_arguments_integer_or(arguments, margins, 2 * index, 0);
        result->after[axis] = weft_arguments_integer_or(arguments, margins, 2 * index + 1, 0);
        result->phases = weft_multiply(result->phases, result->block[axis]);
    }
    return WEFT_OK;
}

static weft_status infer_to_batch(weft_call *call) {
    blocking blocks;
    WEFT_TRY(read_blocking(call, &blocks));
    weft_shape *shape = &call->output.shape;
    *shape = call->inputs[0].shape;
    shape->size[0] = weft_multiply(shape->size[0], blocks.phases);
    for (int axis = blocks.first; axis < blocks.first + blocks.count; axis++) {
        int64_t padded = blocks.before[axis] + shape->size[axis] + blocks.after[axis];
        int64_t block = blocks.block[axis];
        if (padded % block != 0)
            return WEFT_REFUSE("axis %d is %" PRId64 " with its paddings, which the block %" PRId64
                               " does not divide; pad it by %" PRId64 " more",
                               axis, padded, block, block - padded % block);
        shape->size[axis] = padded / block;
    }
    return weft_call_check_stored_value(call, "pad_value");
}

static weft_status infer_to_space(weft_call *call) {
    blocking blocks;
    WEFT_TRY(read_blocking(call, &blocks));
    weft_shape *shape = &call->output.shape;
    *shape = call->inputs[0].shape;
    if (shape->size[0] % blocks.phases != 0)
        return WEFT_REFUSE("the batch of %" PRId64 " must be a multiple of %" PRId64
                           ", the product of the blocks",
                           shape->size[0], blocks.phases);
    shape->size[0] /= blocks.phases;
    for (int axis = blocks.first; axis < blocks.first + blocks.count; axis++) {
        int64_t whole = shape->size[axis] * blocks.block[axis];
        shape->size[axis] = whole - blocks.before[axis] - blocks.after[axis];
        if (shape->size[axis] < 0)
            return WEFT_REFUSE("the crops %" PRId64 " and %" PRId64 " are more than the %" PRId64
                               " that axis %d has",
                               blocks.before[axis], blocks.after[axis], whole, axis);
    }
    return WEFT_OK;
}

/* The movement from space to batch. The source's parts are: the batch together with the axes before
 * the blocked ones; a block's index and a phase for each blocked axis; and all the remaining axes.
 * The target has all the phases first, and then the other parts in the same order. */
static weft_movement space_to_batch_movement(const weft_call *call, const weft_shape *space,
                                             const weft_shape *batch) {
    blocking blocks;
    read_blocking(call, &blocks);
    weft_movement movement = weft_movement_between(space, batch);
    int64_t size[WEFT_MOVEMENT_PARTS] = {weft_shape_product(space, 0, blocks.first)};
    /* order[k] is the source's part that comes k-th in the target. order[blocks.count] stays 0,
     * which puts the batch after the phases. */
    int order[WEFT_MOVEMENT_PARTS] = {0}, parts = 1;
    for (int index = 0; index < blocks.count; index++) {
        int axis = blocks.first + index;
        movement.source.start[axis] = -blocks.before[axis];
        movement.source.shape.size[axis] = batch->size[axis] * blocks.block[axis];
        order[blocks.count + 1 + index] = parts;
        size[parts++] = batch->size[axis];
        order[index] = parts;
        size[parts++] = blocks.block[axis];
    }
    order[parts] = parts;
    size[parts++] = weft_shape_product(space, blocks.first + blocks.count, space->rank);
    weft_movement_reorder(&movement, parts, size, order);
    return movement;
}

static weft_movement to_batch(const weft_call *call) {
    return space_to_batch_movement(call, &call->inputs[0].shape, &call->output.shape);
}

static weft_movement to_space(const weft_call *call) {
    weft_movement forward =
        space_to_batch_movement(call, &call->output.shape, &call->inputs[0].shape);
    return weft_movement_inverse(&forward);
}

#define BLOCK                                                                                      \
    { "block", "a size for each blocked axis", WEFT_INTEGERS, WEFT_POSITIVE, WEFT_REQUIRED }
#define MARGINS(name)                                                                              \
    {                                                                                              \
        name, "before and after each blocked axis; by default none", WEFT_INTEGERS,                \
            WEFT_NOT_NEGATIVE, WEFT_OPTIONAL                                                       \
    }
#define AXIS                                                                                       \
    { "axis", "the first blocked axis; 2 for N,C,H,W", WEFT_INTEGER, .fallback = 1 }

const weft_op weft_batch_space_ops[] = {
    {.name = "space_to_batch_nd",
     .summary = "pads, and moves each phase of a block to a batch of its own",
     WEFT_MOVEMENT_OP,
     .parameters =
         WEFT_PARAMETERS(BLOCK, MARGINS("paddings"), AXIS,
                         {"pad_value", "as it is stored; by default the zero point, else 0",
                          WEFT_REAL, .presence = WEFT_OPTIONAL}),
     .infer = infer_to_batch,
     .movement = to_batch},
    {.name = "batch_to_space_nd",
     .summary = "interleaves batches into blocks, and crops",
     WEFT_MOVEMENT_OP,
     .parameters = WEFT_PARAMETERS(BLOCK, MARGINS("crops"), AXIS),
     .infer = infer_to_space,
     .movement = to_space},
    {NULL},
};

weft_status weft_space_to_batch_nd(weft_tensor *x, weft_list block, weft_list paddings, int axis,
                                   const weft_result *result, weft_tensor **y) {
    return WEFT_RUN_ON_X("space_to_batch_nd", WEFT_GIVEN_LIST(block), WEFT_GIVEN_LIST(paddings),
                         WEFT_GIVEN(axis));
}

weft_status weft_batch_to_space_nd(weft_tensor *x, weft_list block, weft_list crops, int axis,
                                   const weft_result *result, weft_tensor **y) {
    return WEFT_RUN_ON_X("batch_to_space_nd", WEFT_GIVEN_LIST(block), WEFT_GIVEN_LIST(crops),
                         WEFT_GIVEN(axis));
}
