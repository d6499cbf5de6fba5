#include "harness/draw.h"

#include "base/integers.h"

#define PICK(random, array) ((array)[weft_random_between(random, 0, WEFT_LENGTH(array) - 1)])

typedef struct {
    weft_type type;
    bool is_quantized;
} element_kind;

/* A kind that is here several times is drawn that much more often. */
static const element_kind kinds[] = {
    {WEFT_F32}, {WEFT_F32}, {WEFT_F32}, {WEFT_F32}, {WEFT_F32},  {WEFT_F16},      {WEFT_F16},
    {WEFT_I8},  {WEFT_U8},  {WEFT_I32}, {WEFT_I64}, {WEFT_BOOL}, {WEFT_I8, true}, {WEFT_U8, true},
};

static const char *draw_layout(weft_random *random) {
    return weft_layout_name(
        (weft_layout)weft_random_between(random, WEFT_FIRST_LAYOUT, WEFT_LAST_LAYOUT));
}

static void add_type(weft_random *random, element_kind kind, double factor, weft_text *line) {
    static const double scales[] = {0.02, 0.03125, 0.05, 0.1};
    const weft_type_facts *facts = weft_type_of(kind.type);
    weft_text_add(line, ":%s", facts->name);
    if (!kind.is_quantized)
        return;
    double scale = PICK(random, scales) * factor;
    int zero = (int)weft_random_between(random, facts->lowest + 64, facts->highest - 64);
    weft_text_add(line, ":scale=%g:zero=%d", scale, zero);
}

/* A quantized product's weights are small, so that few of its results saturate. */
static double factor_for(weft_random *random, const weft_op *op, int input) {
    return op->product && input == 1 ? 1.0 / (1 << weft_random_between(random, 3, 9)) : 1;
}

/* Its bias is in i32, and it may have scales, of the bias's shape. */
static void suit_quantized_product(weft_random *random, weft_sample *sample) {
    enum { BIAS = 2, SCALES };
    sample->types[BIAS] = WEFT_I32;
    sample->types[SCALES] = WEFT_F32;
    if (sample->input_count == SCALES && !weft_random_one_in(random, 3))
        sample->shapes[sample->input_count++] = sample->shapes[BIAS];
}

static void add_inputs(weft_random *random, const weft_op *op, weft_sample *sample,
                       weft_text *line) {
    element_kind shared = PICK(random, kinds);
    if (op->product && shared.is_quantized)
        suit_quantized_product(random, sample);
    bool is_extreme = weft_random_one_in(random, 4);
    /* Fast variants need operands that agree, which independent draws would seldom give. */
    const char *usual_layout = draw_layout(random);
    for (int input = 0; input < sample->input_count; input++) {
        const char *layout = weft_random_one_in(random, 2) ? usual_layout : draw_layout(random);
        weft_text_add(line, " %s:%s", weft_shape_text(&sample->shapes[input]).text, layout);
        element_kind kind = weft_random_one_in(random, 8) ? PICK(random, kinds) : shared;
        if (sample->types[input])
            kind = (element_kind){sample->types[input]};
        if (kind.type != WEFT_F32)
            add_type(random, kind, factor_for(random, op, input), line);
        weft_text_add(line, "%s%s", weft_random_one_in(random, 5) ? ":view" : "",
                      is_extreme ? ":extreme" : "");
        if (input == 1 && op->product && weft_random_one_in(random, 3))
            weft_text_add(line, op->has_weights ? ":variable" : ":constant");
    }
}

static void add_activation(weft_random *random, weft_text *line) {
    const weft_op *then;
    do
        then = weft_op_at((int)weft_random_between(random, 0, weft_op_count() - 1));
    while (!then->is_activation);
    weft_sample sample = {then->parameters};
    then->sample(random, &sample);
    weft_text_add(line, " then=%s", then->name);
    for (const char *letter = sample.arguments.text; *letter; letter++)
        weft_text_add(line, "%c", *letter == ' ' ? ':' : *letter);
}

static void add_result(weft_random *random, const weft_op *op, weft_text *line) {
    bool is_elementwise = op->is_activation || op->sample == weft_sample_binary;
    if (is_elementwise && weft_random_one_in(random, 6)) {
        weft_text_add(line, " to=input");
    } else if (weft_random_one_in(random, 2)) {
        weft_text_add(line, " to=%s", draw_layout(random));
        if (weft_random_one_in(random, 3))
            add_type(random, PICK(random, kinds), 1, line);
    }
    if (weft_random_one_in(random, 5))
        add_activation(random, line);
}

static weft_status draw_once(const weft_op *op, weft_random *random, weft_case *trial) {
    weft_sample sample = {op->parameters};
    op->sample(random, &sample);
    weft_text line = {0};
    weft_text_add(&line, "%s", op->name);
    add_inputs(random, op, &sample, &line);
    weft_text_add(&line, "%s", sample.arguments.text);
    add_result(random, op, &line);
    WEFT_TRY(weft_case_parse_line(line.text, trial));
    trial->seed = (uint64_t)weft_random_between(random, 0, 9999);
    return weft_case_bind(trial);
}

/* The op table alone knows which types go together, so this draws until the op agrees. */
weft_status weft_case_draw(const weft_op *op, weft_random *random, weft_case *trial) {
    enum { ATTEMPTS = 10000 };
    weft_status status = draw_once(op, random, trial);
    for (int attempt = 1; status != WEFT_OK && attempt < ATTEMPTS; attempt++) {
        weft_case_free(trial);
        status = draw_once(op, random, trial);
    }
    return status;
}
