/* Draws a random case of an op by writing its text and parsing that. The op's sampler (a function
 * in harness/samplers) draws shapes and parameters, and this file draws the rest. A case may be
 * drawn `like` another: with its types, images and activation, so that the two can share compiled
 * kernels. */
#include "harness/cases/random_case.h"

#include "base/integers.h"
#include "harness/samplers/samplers.h"

#define PICK(random, array) ((array)[weft_random_between(random, 0, WEFT_LENGTH(array) - 1)])

typedef struct {
    weft_type type;
    bool is_quantized;
} element_kind;

/* A kind that is listed several times is drawn that much more often. */
static const element_kind kinds[] = {
    {WEFT_F32},      {WEFT_F32},      {WEFT_F32}, {WEFT_F32}, {WEFT_F32},       {WEFT_F16},
    {WEFT_F16},      {WEFT_I8},       {WEFT_U8},  {WEFT_I32}, {WEFT_I64},       {WEFT_BOOL},
    {WEFT_I8, true}, {WEFT_U8, true}, {WEFT_I16}, {WEFT_U16}, {WEFT_I16, true}, {WEFT_U16, true},
    {WEFT_F32},      {WEFT_U32},      {WEFT_U64}, {WEFT_F32},
};

typedef struct {
    weft_random *random;
    const weft_likeness *like; /* or NULL */
    weft_text line;
} case_draft;

static weft_layout draw_layout(weft_random *random) {
    return (weft_layout)weft_random_between(random, WEFT_FIRST_LAYOUT, WEFT_LAST_LAYOUT);
}

/* Draws again until the layout is an image exactly if `other` is. */
static weft_layout stored_like(weft_random *random, weft_layout drawn, weft_layout other) {
    while ((drawn == WEFT_IMAGE) != (other == WEFT_IMAGE))
        drawn = draw_layout(random);
    return drawn;
}

static element_kind kind_of(const weft_description *tensor) {
    return (element_kind){tensor->type, weft_is_quantized(tensor->quantization)};
}

/* Adds a type's tags. `factor` multiplies the scale of a quantized type. The zero point stays in
 * the middle half of the type's range, and that range stands for as much in 16 bits as in 8. */
static void add_type(weft_random *random, element_kind kind, double factor, weft_text *line) {
    static const double scales[] = {0.02, 0.03125, 0.05, 0.1};
    const weft_type_info *info = weft_type_of(kind.type);
    weft_text_add(line, ":%s", info->name);
    if (!kind.is_quantized)
        return;
    int64_t levels = info->highest - info->lowest + 1;
    double scale = PICK(random, scales) * factor * 256 / (double)levels;
    int zero =
        (int)weft_random_between(random, info->lowest + levels / 4, info->highest - levels / 4);
    weft_text_add(line, ":scale=%g:zero=%d", scale, zero);
}

/* The factor on an input's quantization scale. A quantized product's weights get a small scale, so
 * that few of its results saturate. */
static double factor_for(weft_random *random, const weft_op *op, int input) {
    return op->family == WEFT_FAMILY_GEMM && input == 1
               ? 1.0 / (1 << weft_random_between(random, 3, 9))
               : 1;
}

/* A quantized product's bias is in i32. It may also get per-channel scales, in the bias's shape,
 * and then a table. */
static void suit_quantized_product(weft_random *random, weft_sample *sample) {
    enum { BIAS = 2, SCALES, TABLE };
    sample->types[BIAS] = WEFT_I32;
    sample->types[SCALES] = WEFT_F32;
    if (sample->input_count == SCALES && !weft_random_one_in(random, 3))
        sample->shapes[sample->input_count++] = sample->shapes[BIAS];
    if (sample->input_count == TABLE && weft_random_one_in(random, 3))
        sample->shapes[sample->input_count++] = WEFT_SHAPE(256);
}

static void add_inputs(case_draft *draft, const weft_op *op, weft_sample *sample) {
    weft_random *random = draft->random;
    const weft_call *like = draft->like ? &draft->like->call : NULL;
    element_kind shared = like ? kind_of(like->inputs) : PICK(random, kinds);
    if (op->arithmetic == WEFT_MULTIPLIES && shared.is_quantized)
        suit_quantized_product(random, sample);
    bool is_extreme = weft_random_one_in(random, 4);
    bool is_mixed = op->is_activation || weft_random_one_in(random, 2);
    /* Fast variants need operands that agree, which independent draws would seldom give. */
    weft_layout usual_layout = draw_layout(random);
    for (int input = 0; input < sample->input_count; input++) {
        if (sample->absent >> input & 1) {
            weft_text_add(&draft->line, " none");
            continue;
        }
        weft_layout layout = weft_random_one_in(random, 2) ? usual_layout : draw_layout(random);
        element_kind kind = weft_random_one_in(random, 8) ? PICK(random, kinds) : shared;
        if (like) {
            const weft_description *other = &like->inputs[weft_min(input, like->input_count - 1)];
            other = other->type ? other : like->inputs; /* an absent input has none */
            layout = stored_like(random, layout, other->layout);
            kind = kind_of(other);
        }
        weft_text_add(&draft->line, " %s:%s", weft_shape_text(&sample->shapes[input]).text,
                      weft_layout_name(layout));
        if (sample->types[input])
            kind = (element_kind){sample->types[input]};
        if (kind.type != WEFT_F32)
            add_type(random, kind, factor_for(random, op, input), &draft->line);
        weft_text_add(&draft->line, "%s%s%s", weft_random_one_in(random, 5) ? ":view" : "",
                      is_extreme ? ":extreme" : "",
                      is_mixed && weft_type_of(kind.type)->is_float ? ":mixed" : "");
        if (input == 1 && op->family == WEFT_FAMILY_GEMM && weft_random_one_in(random, 3))
            weft_text_add(&draft->line, op->has_weights ? ":variable" : ":constant");
    }
}

static const weft_op *draw_activation(weft_random *random) {
    const weft_op *then;
    do
        then = weft_op_at((int)weft_random_between(random, 0, weft_op_count() - 1));
    while (!then->is_activation);
    return then;
}

/* Adds then=, with the activation's parameters after colons instead of spaces. */
static void add_activation(case_draft *draft, const weft_op *then) {
    weft_sample sample = {then->parameters};
    weft_sampler_of(then)(draft->random, &sample);
    weft_text_add(&draft->line, " then=%s", then->name);
    for (const char *letter = sample.arguments.text; *letter; letter++)
        weft_text_add(&draft->line, "%c", *letter == ' ' ? ':' : *letter);
}

static void add_result(case_draft *draft, const weft_op *op) {
    weft_random *random = draft->random;
    /* An op that changes the type, as quantize_by does, can't write over its input. */
    bool may_be_in_place = op->is_activation || op->updates_first_input ||
                           (op->broadcasts && op->most_inputs == 2 &&
                            op->arithmetic != WEFT_QUANTIZES && op->arithmetic != WEFT_DEQUANTIZES);
    if (may_be_in_place && weft_random_one_in(random, 6)) {
        weft_text_add(&draft->line, " to=input");
    } else if (weft_random_one_in(random, 2)) {
        weft_text_add(&draft->line, " to=%s", weft_layout_name(draw_layout(random)));
        if (weft_random_one_in(random, 3))
            add_type(random, PICK(random, kinds), 1, &draft->line);
    }
    if (weft_random_one_in(random, 5))
        add_activation(draft, draw_activation(random));
}

static void add_result_like(case_draft *draft) {
    weft_random *random = draft->random;
    const weft_call *like = &draft->like->call;
    if (draft->like->in_place) {
        weft_text_add(&draft->line, " to=input");
    } else if (draft->like->names_result_type || weft_random_one_in(random, 2)) {
        weft_layout layout = stored_like(random, draw_layout(random), like->output.layout);
        weft_text_add(&draft->line, " to=%s", weft_layout_name(layout));
        if (draft->like->names_result_type)
            add_type(random, kind_of(&like->output), 1, &draft->line);
    }
    if (like->then)
        add_activation(draft, like->then);
}

static weft_status draw_once(case_draft draft, const weft_op *op, weft_case *test_case) {
    weft_sample sample;
    /* Some samplers draw the first input's type themselves. */
    do {
        sample = (weft_sample){op->parameters};
        weft_sampler_of(op)(draft.random, &sample);
    } while (draft.like && sample.types[0] && sample.types[0] != draft.like->call.inputs[0].type);
    weft_text_add(&draft.line, "%s", op->name);
    add_inputs(&draft, op, &sample);
    weft_text_add(&draft.line, "%s", sample.arguments.text);
    if (draft.like)
        add_result_like(&draft);
    else
        add_result(&draft, op);
    WEFT_TRY(weft_case_parse_line(draft.line.text, test_case));
    test_case->seed = (uint64_t)weft_random_between(draft.random, 0, 9999);
    return weft_case_bind(test_case);
}

/* Only the op table knows which types go together, so this draws until the op accepts a case. */
static weft_status draw_until_bound(case_draft draft, const weft_op *op, weft_case *test_case) {
    enum { ATTEMPTS = 10000 };
    weft_status status = draw_once(draft, op, test_case);
    for (int attempt = 1; status != WEFT_OK && attempt < ATTEMPTS; attempt++) {
        weft_case_free(test_case);
        status = draw_once(draft, op, test_case);
    }
    return status;
}

weft_status weft_case_draw(const weft_op *op, weft_random *random, weft_case *test_case) {
    return draw_until_bound((case_draft){random}, op, test_case);
}

weft_likeness weft_case_likeness(const weft_case *bound) {
    return (weft_likeness){bound->call, bound->in_place, bound->to.type != WEFT_DEFAULT_TYPE};
}

weft_status weft_case_draw_like(const weft_likeness *like, weft_random *random,
                                weft_case *test_case) {
    return draw_until_bound((case_draft){random, like}, like->call.op, test_case);
}
