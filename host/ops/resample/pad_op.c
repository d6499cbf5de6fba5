/* The op pad, which adds margins or crops: y[i] = x[i - before] along each axis. The mode says what
 * an element outside x is. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/integers.h"
#include "ops/core/families.h"
#include "ops/core/typing.h"
#include "ops/resample/ops.h"

static const char *const modes[] = {[WEFT_PAD_CONSTANT] = "constant",
                                    [WEFT_PAD_REFLECT] = "reflect",
                                    [WEFT_PAD_REPLICATE] = "replicate",
                                    NULL};

enum { BEFORE, AFTER };

static weft_pad_mode mode_of(const weft_call *call) {
    return (weft_pad_mode)weft_arguments_integer(&call->arguments, "mode");
}

static int64_t pad_of(const weft_call *call, int axis, int side) {
    return weft_arguments_integer_or(&call->arguments, "pads", 2 * axis + side, 0);
}

/* Checks the pads of one axis, and changes `size` from the input's to the output's. */
static weft_status pad_axis(const weft_call *call, int axis, int64_t *size) {
    int64_t before = pad_of(call, axis, BEFORE), after = pad_of(call, axis, AFTER);
    int64_t widest = weft_max(before, after);
    if (weft_max(llabs(before), llabs(after)) > WEFT_MAX_ELEMENTS ||
        *size + weft_max(before, 0) + weft_max(after, 0) > WEFT_MAX_ELEMENTS)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "the pads of axis %d are past the limit of %d elements",
                         axis, WEFT_MAX_ELEMENTS);
    if (*size + weft_min(before, 0) + weft_min(after, 0) < 0)
        return WEFT_REFUSE("the pads %" PRId64 " and %" PRId64 " crop more than the %" PRId64
                           " that axis %d has",
                           before, after, *size, axis);
    if (mode_of(call) == WEFT_PAD_REFLECT && widest > 0 && widest >= *size)
        return WEFT_REFUSE("a reflected pad must be less than the %" PRId64 " that axis %d has, "
                           "and is %" PRId64 "; pad in steps, or use mode=replicate",
                           *size, axis, widest);
    if (mode_of(call) == WEFT_PAD_REPLICATE && widest > 0 && *size == 0)
        return WEFT_REFUSE("axis %d is empty, and has no edge to replicate; use mode=constant",
                           axis);
    *size += before + after;
    return WEFT_OK;
}

/* A list that is too short may be meant as in PyTorch, where it starts at the last axis. The
 * message therefore shows both ways to complete it. */
static weft_status refuse_short_list(const weft_call *call) {
    const weft_shape *shape = &call->inputs[0].shape;
    weft_text from_last = {0}, from_first = {0};
    for (int place = 0; place < 2 * shape->rank; place++) {
        int axis = place / 2, side = place % 2;
        const char *comma = place ? "," : "";
        weft_text_add(&from_last, "%s%" PRId64, comma, pad_of(call, shape->rank - 1 - axis, side));
        weft_text_add(&from_first, "%s%" PRId64, comma, pad_of(call, axis, side));
    }
    return WEFT_REFUSE("pads has %d numbers, and %s needs %d: a before and an after for each axis, "
                       "from axis 0 on. To pad the last axes as PyTorch does, give pads=%s; to pad "
                       "the first, pads=%s",
                       weft_arguments_list(&call->arguments, "pads")->count,
                       weft_shape_text(shape).text, 2 * shape->rank, from_last.text,
                       from_first.text);
}

static weft_status infer(weft_call *call) {
    weft_shape *shape = &call->output.shape;
    *shape = call->inputs[0].shape;
    int count = weft_arguments_list(&call->arguments, "pads")->count;
    if (count % 2 != 0 || count > 2 * shape->rank)
        return WEFT_REFUSE("pads has %d numbers; give a before and an after for each of the %d "
                           "axes of %s, from axis 0 on",
                           count, shape->rank, weft_shape_text(shape).text);
    if (count < 2 * shape->rank)
        return refuse_short_list(call);
    if (mode_of(call) != WEFT_PAD_CONSTANT && weft_arguments_list(&call->arguments, "value")->count)
        return WEFT_REFUSE("mode=%s pads with x's own elements; drop value=", modes[mode_of(call)]);
    for (int axis = 0; axis < shape->rank; axis++)
        WEFT_TRY(pad_axis(call, axis, &shape->size[axis]));
    return weft_call_check_stored_value(call, "value");
}

/* Gives the kernel each axis's leading margin and size, with axes of size 1 in front up to
 * `rank`. */
static void describe(const weft_problem *problem, int rank, resample_args *args,
                     weft_text *options) {
    const weft_shape *shape = &problem->views[1].shape;
    for (int axis = 0; axis < rank; axis++) {
        int input_axis = axis - (rank - shape->rank);
        args->before[axis] = input_axis < 0 ? 0 : (int)pad_of(problem->call, input_axis, BEFORE);
        args->input_size[axis] = input_axis < 0 ? 1 : (int)shape->size[input_axis];
    }
    weft_text_add(options, " -DRESAMPLE_%s", modes[mode_of(problem->call)]);
}

/* A constant pad is a copy of a box that hangs over the input's edges, which a loop nest with
 * bounds checks expresses. The other modes have no nest. */
static bool nest_of(const weft_problem *problem, weft_nest *nest) {
    const weft_shape *shape = &problem->views[0].shape;
    weft_movement movement = weft_movement_between(shape, shape);
    for (int axis = 0; axis < shape->rank; axis++)
        movement.source.start[axis] = -pad_of(problem->call, axis, BEFORE);
    return mode_of(problem->call) == WEFT_PAD_CONSTANT &&
           weft_movement_nest(&movement, &problem->views[1], &problem->views[0], nest);
}

const weft_op weft_pad_ops[] = {
    {.name = "pad",
     .summary = "adds margins, or crops them",
     WEFT_ONE_INPUT,
     .parameters = WEFT_PARAMETERS(
         {"pads", "before and after every axis, from axis 0 on; a negative one crops",
          WEFT_INTEGERS, .presence = WEFT_REQUIRED},
         {"mode", "what the margins hold", WEFT_CHOICE, .choices = modes},
         {"value", "as it is stored; by default the zero point, else 0", WEFT_REAL,
          .presence = WEFT_OPTIONAL, .alias = "pad_value"}),
     .arithmetic = WEFT_MOVES,
     .function = "copy",
     .infer = infer,
     .family = WEFT_FAMILY_RESAMPLE,
     .variants = weft_resample_variants,
     .sources = &(const weft_sources){describe, nest_of}},
    {NULL},
};

weft_status weft_pad(weft_tensor *x, weft_list pads, weft_pad_mode mode, weft_list value,
                     const weft_result *result, weft_tensor **y) {
    return WEFT_RUN_ON_X("pad", WEFT_GIVEN_LIST(pads), WEFT_CHOSEN(mode, modes),
                         WEFT_GIVEN_LIST(value));
}
