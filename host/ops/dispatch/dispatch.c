/* Queues the kernels of one call outside a graph. It looks the problem up in the context's dispatch
 * cache, by a digest of all that planning depends on, and only otherwise chooses a variant and
 * builds its kernels. If those fail, the `general` variant runs in their place. */
#include "ops/dispatch/dispatch.h"

#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "base/text/spelling.h"
#include "ops/core/reports.h"
#include "ops/dispatch/choice.h"
#include "runtime/memory/pool.h"
#include "runtime/programs/program.h"

/* The dispatch cache is emptied at this size, so that it does not grow for ever in a program whose
 * shapes never repeat. Planning again is cheap. */
enum { MOST_DISPATCHES = 4096 };

/* The most words that add_epilogue(), add_scatter() and add_operand() each write, and those that
 * key_of() writes itself. */
enum {
    EPILOGUE_WORDS = 2 + 6 * WEFT_EPILOGUE_STEPS + WEFT_EPILOGUE_NUMBERS,
    SCATTER_WORDS = 5,
    OPERAND_WORDS = 7 + 2 * WEFT_MAX_RANK,
    OWN_WORDS = 5
};

/* All that planning depends on in a problem, as an array of words. The cache's key is a digest of
 * these words, since the structs themselves have padding bytes of unknown value. */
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

static weft_digest key_of(const weft_problem *problem, const weft_variant *forced) {
    fingerprint print;
    print.count = 0;
    add_word(&print, (uintptr_t)problem->call->op);
    add_word(&print, (uintptr_t)problem->call->then);
    add_word(&print, (uintptr_t)forced);
    add_word(&print,
             problem->images << 16 | problem->misaligned << 8 | problem->are_weights_constant);
    add_word(&print, (problem->call->epilogue != NULL) << 1 | problem->is_scattered);
    if (problem->call->epilogue)
        add_epilogue(&print, problem->call->epilogue);
    if (problem->is_scattered)
        add_scatter(&print, &problem->scatter);
    add_arguments(&print, &problem->call->arguments);
    add_arguments(&print, &problem->call->then_arguments);
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        add_operand(&print, weft_problem_operand(problem, operand), &problem->views[operand]);
    return weft_digest_of(print.words, print.count * sizeof *print.words);
}

static weft_status refuse_variant(const weft_op *op, const char *name) {
    weft_text names = weft_variant_names(op);
    return WEFT_REFUSE("there is no variant '%s'%s; choose from %s", name,
                       weft_spelling_hint(name, names.text).text, names.text);
}

static weft_status prepare_forced(weft_context *context, const weft_problem *problem,
                                  const weft_variant *forced, weft_kernel_sequence *sequence) {
    weft_status status = weft_sequence_prepare(context, forced, problem, sequence);
    if (status != WEFT_UNSUPPORTED)
        return status;
    return WEFT_FAIL(status, "the variant '%s' does not suit this case; 'general' suits all",
                     forced->name);
}

/* Queues the kernels of a call that reports faults, such as an index outside its axis, into a
 * status buffer of their own. `sites` describes that buffer's one slot. A check, which reads the
 * buffer back without waiting, is attached to the output, so that a fault fails a later read of
 * it. */
static weft_status enqueue_with_check(weft_context *context, const weft_problem *problem,
                                      const weft_kernel_sequence *sequence, weft_buffer **buffers,
                                      weft_sites *sites) {
    weft_spares spares = {0};
    weft_check *check;
    WEFT_TRY(weft_site_describe(weft_sites_add(sites, &(int){0}), problem->call,
                                problem->call->op->name));
    WEFT_TRY(weft_pool_take(context, (weft_storage){weft_sites_bytes(sites)}, &spares.status));
    weft_status status = weft_check_begin(context, sites, spares.status, &check);
    if (!status)
        status = weft_check_end(context, check, spares.status,
                                weft_sequence_enqueue(context, problem, sequence, buffers, spares),
                                &buffers[0]->checks);
    weft_pool_return(context, spares.status);
    return status;
}

/* Queues the sequence's kernels. The output inherits the inputs' pending checks, so that reading it
 * fails if a fault turns out to have spoiled an input. */
static weft_status enqueue(weft_context *context, const weft_problem *problem,
                           const weft_kernel_sequence *sequence, weft_buffer **buffers) {
    weft_check_set_renew(&buffers[0]->checks);
    for (int operand = 1; operand < weft_problem_operands(problem); operand++)
        weft_check_set_add(&buffers[0]->checks, &buffers[operand]->checks);
    if (!problem->call->reports)
        return weft_sequence_enqueue(context, problem, sequence, buffers, (weft_spares){0});
    weft_sites *sites;
    WEFT_TRY(weft_sites_create(1, &sites));
    weft_status status = enqueue_with_check(context, problem, sequence, buffers, sites);
    weft_sites_release(sites);
    return status;
}

static weft_status fall_back(weft_context *context, const weft_problem *problem,
                             weft_status failure, weft_kernel_sequence *sequence,
                             weft_buffer **buffers) {
    WEFT_TRY(weft_choose_fallback(context, problem, failure, sequence));
    return enqueue(context, problem, sequence, buffers);
}

/* Adds the sequence to the dispatch cache. A lack of memory is no error: the problem is just
 * planned again the next time. */
static void remember(weft_context *context, weft_digest key, const weft_kernel_sequence *sequence) {
    if (context->dispatch_cache.count >= MOST_DISPATCHES)
        weft_hash_table_clear(&context->dispatch_cache, free);
    weft_kernel_sequence *copy = malloc(sizeof *copy);
    if (copy && weft_hash_table_add(&context->dispatch_cache, key, copy) == WEFT_OK)
        *copy = *sequence;
    else
        free(copy);
}

/* Plans and queues a problem that is not in the cache. */
static weft_status run_new(weft_context *context, const weft_problem *problem,
                           const weft_variant *forced, weft_digest key, weft_buffer **buffers) {
    weft_kernel_sequence sequence;
    weft_programs_make_room(context);
    weft_status status = forced ? prepare_forced(context, problem, forced, &sequence)
                                : weft_choose_best(context, problem, &sequence);
    if (!status) {
        status = enqueue(context, problem, &sequence, buffers);
        if (status && weft_may_have_spoiled_input(problem, &sequence, buffers))
            return status;
    }
    if (status)
        WEFT_TRY(fall_back(context, problem, status, &sequence, buffers));
    /* A kernel that failed would fail again, so its fallback is cached. A fallback for lack of
     * memory is not, since memory may come free. */
    if (status != WEFT_OUT_OF_MEMORY)
        remember(context, key, &sequence);
    return WEFT_OK;
}

static weft_status run_problem(weft_context *context, const weft_problem *problem,
                               weft_buffer **buffers) {
    const weft_variant *forced = NULL;
    if (problem->is_forced && !(forced = weft_variant_find(problem->call->op, context->variant)))
        return refuse_variant(problem->call->op, context->variant);
    if (weft_shape_count(&problem->views[0].shape) == 0) {
        weft_launch_begin(context, "none");
        return WEFT_OK;
    }
    weft_digest key = key_of(problem, forced);
    const weft_kernel_sequence *known = weft_hash_table_find(&context->dispatch_cache, key);
    if (!known)
        return run_new(context, problem, forced, key, buffers);
    weft_status status = enqueue(context, problem, known, buffers);
    if (!status || weft_may_have_spoiled_input(problem, known, buffers))
        return status;
    return fall_back(context, problem, status, &(weft_kernel_sequence){known->variant}, buffers);
}

/* `is_copy` says that this is a copy of Weft's own, and not the user's op. No variant is forced on
 * it, and on the compute queue it is recorded as a part of the op before it. */
static weft_status dispatch(const weft_call *call, weft_tensor *const *inputs, weft_tensor *output,
                            weft_queue queue, bool is_copy) {
    weft_context *context = output->context;
    const weft_tensor *operands[MAX_OPERANDS] = {output};
    weft_buffer *buffers[WEFT_KERNEL_BUFFERS] = {output->buffer};
    for (int input = 0; input < call->input_count; input++) {
        operands[1 + input] = inputs[input];
        buffers[1 + input] = inputs[input]->buffer;
    }
    weft_problem problem = weft_problem_of(call, operands);
    problem.queue = queue;
    problem.continues_op = is_copy && queue == WEFT_COMPUTE;
    weft_context_lock(context);
    problem.is_forced = !is_copy && *context->variant;
    weft_status status = run_problem(context, &problem, buffers);
    weft_context_unlock(context);
    return status;
}

weft_status weft_dispatch(const weft_call *call, weft_tensor *const *inputs, weft_tensor *output) {
    return dispatch(call, inputs, output, WEFT_COMPUTE, false);
}

weft_status weft_dispatch_copy(weft_tensor *source, weft_tensor *target, weft_queue queue) {
    weft_description description = weft_tensor_describe(source);
    weft_call call;
    WEFT_TRY(weft_call_bind("convert", &description, 1, NULL, WEFT_RESULT(.into = target), &call));
    return dispatch(&call, &source, target, queue, true);
}
