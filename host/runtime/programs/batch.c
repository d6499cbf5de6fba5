/* Builds a list of programs on several threads, the workers. Each takes the next program until none
 * is left. The calling thread only waits and reports the progress, unless it has no workers. */
#include "runtime/programs/batch.h"

#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "runtime/programs/program.h"

/* Compilers recurse deeply, and some systems give a new thread far less stack than the first. */
enum { MOST_WORKERS = 64, WORKER_STACK_BYTES = 8 << 20 };

weft_status weft_program_list_add(weft_program_list *list, const char *name, const char *options) {
    for (int index = 0; index < list->count; index++)
        if (strcmp(list->programs[index].name, name) == 0 &&
            strcmp(list->programs[index].options, options) == 0)
            return WEFT_OK;
    weft_listed_program *longer = realloc(list->programs, (list->count + 1) * sizeof *longer);
    if (!longer)
        return WEFT_NO_HOST_MEMORY();
    list->programs = longer;
    longer[list->count] = (weft_listed_program){name, strdup(options)};
    if (!longer[list->count].options)
        return WEFT_NO_HOST_MEMORY();
    list->count++;
    return WEFT_OK;
}

void weft_program_list_release(weft_program_list *list) {
    for (int index = 0; index < list->count; index++)
        free(list->programs[index].options);
    free(list->programs);
    *list = (weft_program_list){0};
}

typedef struct {
    weft_context *context;
    const weft_listed_program **programs;
    int count;
    pthread_mutex_t lock; /* for the fields below */
    pthread_cond_t has_advanced;
    int started, done;
    weft_build_tally tally;
} batch;

/* Returns false if every program has been started. */
static bool build_next(batch *work) {
    pthread_mutex_lock(&work->lock);
    const weft_listed_program *program =
        work->started < work->count ? work->programs[work->started++] : NULL;
    pthread_mutex_unlock(&work->lock);
    if (!program)
        return false;
    weft_build_tally tally = {0};
    weft_program_build_ahead(work->context, program->name, program->options, &tally);
    pthread_mutex_lock(&work->lock);
    work->tally.compilations += tally.compilations;
    work->tally.cache_loads += tally.cache_loads;
    if (tally.cache_trouble.length)
        work->tally.cache_trouble = tally.cache_trouble;
    work->done++;
    pthread_cond_signal(&work->has_advanced);
    pthread_mutex_unlock(&work->lock);
    return true;
}

static void *run_worker(void *work) {
    while (build_next(work))
        continue;
    return NULL;
}

/* Returns how many have started, which is fewer than `wanted` if the system refuses threads. */
static int start_workers(batch *work, int wanted, pthread_t *workers) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return 0;
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    int count = 0;
    while (count < wanted && pthread_create(&workers[count], &attributes, run_worker, work) == 0)
        count++;
    pthread_attr_destroy(&attributes);
    return count;
}

/* Waits until more than `known` programs are done, and returns how many are. */
static int await_progress(batch *work, int known) {
    pthread_mutex_lock(&work->lock);
    while (work->done == known)
        pthread_cond_wait(&work->has_advanced, &work->lock);
    int done = work->done;
    pthread_mutex_unlock(&work->lock);
    return done;
}

static void report_progress(const batch *work, int done) {
    if (work->context->on_progress)
        work->context->on_progress(done, work->count, work->context->user_data);
}

static void run_batch(batch *work) {
    pthread_t workers[MOST_WORKERS];
    int wanted = (int)weft_min(weft_min(work->context->compile_threads, work->count), MOST_WORKERS);
    pthread_mutex_init(&work->lock, NULL);
    pthread_cond_init(&work->has_advanced, NULL);
    report_progress(work, 0);
    int worker_count = wanted > 1 ? start_workers(work, wanted, workers) : 0;
    for (int done = 0; done < work->count;) {
        if (worker_count == 0)
            build_next(work);
        done = await_progress(work, done);
        report_progress(work, done);
    }
    for (int index = 0; index < worker_count; index++)
        pthread_join(workers[index], NULL);
    pthread_cond_destroy(&work->has_advanced);
    pthread_mutex_destroy(&work->lock);
}

static void list_missing(batch *work, const weft_program_list *list) {
    work->count = 0;
    for (int index = 0; index < list->count; index++) {
        const weft_listed_program *program = &list->programs[index];
        if (!weft_program_is_built(work->context, program->name, program->options))
            work->programs[work->count++] = program;
    }
}

/* Room is made first, since a table that the batch filled would be emptied at its first use. */
static void build_missing(batch *work, const weft_program_list *list) {
    weft_context *context = work->context;
    weft_context_lock(context);
    weft_programs_make_room_for(context, work->count);
    context->kernel_holders++;
    weft_context_unlock(context);
    list_missing(work, list);
    if (work->count > 0)
        run_batch(work);
    weft_context_lock(context);
    context->kernel_holders--;
    weft_programs_report(context, &work->tally);
    weft_context_unlock(context);
}

weft_status weft_programs_build(weft_context *context, const weft_program_list *list) {
    WEFT_TRY(weft_fork_check());
    if (list->count == 0)
        return WEFT_OK;
    batch work = {context, (const weft_listed_program **)calloc(list->count, sizeof(void *))};
    if (!work.programs)
        return WEFT_NO_HOST_MEMORY();
    list_missing(&work, list);
    if (work.count > 0)
        build_missing(&work, list);
    free((void *)work.programs);
    return WEFT_OK;
}
