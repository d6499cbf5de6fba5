/* Writes out a problem as words, and digests them. */
#include "ops/dispatch/fingerprint.h"

#include <string.h>

#include "base/integers.h"

/* The most words that add_epilogue(), add_scatter() and add_operand() each write, and those that
 * weft_problem_fingerprint() writes itself. */
enum {
    EPILOGUE_WORDS = 2 + 6 * WEFT_EPILOGUE_STEPS + WEFT_EPILOGUE_NUMBERS,
    SCATTER_WORDS = 5,
    OPERAND_WORDS = 9 + 2 * WEFT_MAX_RANK,
    OWN_WORDS = 8
};

/* All that planning depends on in a problem, as an array of words. These are
 * digested, since the structs themselves have padding bytes of unknown value. */
typedef struct {
    size_t count;
    /* There are two sets of arguments, the op's and its `then`'s. */
    uint64_t words[2 * WEFT_MAX_PARAMETERS * (1 + WEFT_MAX_LIST) + MAX_OPERANDS * OPERAND_WORDS +
                   EPILOGUE_WORDS + SCATTER_WORDS + OWN_WORDS];
} fingerprint;

static void add_word(fingerprint *print, uint64_t word) {
    print->words[print->count++] = word;
}

static void add_real(fingerprint *print, double value) {
    memcpy(&print->words[print->count++], &value, sizeof value);
}

static void add_arguments(fingerprint *print, const weft_arguments *arguments) {
    for (int index = 0; arguments->parameters && arguments->parameters[index].name; index++) {
        const weft_list *list = &arguments->lists[index];
        add_word(print, list->count);
        for (int place = 0; place < list->count; place++)
            add_real(print, list->values[place]);
    }
}

static void add_operand(fingerprint *print, const weft_description *tensor, const weft_view *view) {
    add_word(print, tensor->type);
    add_real(print, tensor->quantization.scale);
    add_word(print, tensor->quantization.zero_point);
    add_word(print, view->offset);
    add_word(print, view->block);
    add_word(print, view->block_axis);
    add_word(print, view->shape.rank);
    for (int axis = 0; axis < view->shape.rank; axis++) {
        add_word(print, view->shape.size[axis]);
        add_word(print, view->stride[axis]);
    }
}

static void add_epilogue(fingerprint *print, const weft_epilogue *epilogue) {
    add_word(print, epilogue->step_count);
    for (const weft_epilogue_step *step = epilogue->steps;
         step < epilogue->steps + epilogue->step_count; step++) {
        add_word(print, (uintptr_t)step->op);
        add_word(print, step->first_parameter);
        for (int operand = 0; operand < WEFT_LENGTH(step->operands); operand++) {
            add_word(print, step->operands[operand].source);
            add_word(print, step->operands[operand].index);
        }
    }
    add_word(print, epilogue->number_count);
    for (int index = 0; index < epilogue->number_count; index++)
        add_real(print, epilogue->numbers[index]);
}

static void add_scatter(fingerprint *print, const scatter_args *scatter) {
    for (int part = 0; part < WEFT_LENGTH(scatter->sizes); part++)
        add_word(print, scatter->sizes[part].size);
    for (int part = 0; part < WEFT_LENGTH(scatter->strides); part++)
        add_word(print, scatter->strides[part]);
}

weft_digest weft_problem_fingerprint(const weft_problem *problem, const weft_variant *forced) {
    fingerprint print;
    print.count = 0;
    add_word(&print, (uintptr_t)problem->call->op);
    add_word(&print, (uintptr_t)problem->call->then);
    add_word(&print, (uintptr_t)forced);
    add_word(&print,
             problem->images << 16 | problem->misaligned << 8 | problem->are_weights_constant);
    add_word(&print, problem->updates_in_place << 2 | (problem->call->epilogue != NULL) << 1 |
                         problem->is_scattered);
    add_word(&print, problem->call->is_compared << 1 | problem->call->needs_floats);
    add_word(&print, problem->call->reports);
    add_word(&print, problem->open.typical_pixels);
    if (problem->call->epilogue)
        add_epilogue(&print, problem->call->epilogue);
    if (problem->is_scattered)
        add_scatter(&print, &problem->scatter);
    add_arguments(&print, &problem->call->arguments);
    add_arguments(&print, &problem->call->then_arguments);
    for (int operand = 0; operand < weft_problem_operands(problem); operand++) {
        add_operand(&print, weft_problem_operand(problem, operand), &problem->views[operand]);
        add_word(&print, problem->open.fixed_runs[operand]);
        add_word(&print, problem->open.typical_counts[operand]);
    }
    return weft_digest_of(print.words, print.count * sizeof *print.words);
}
