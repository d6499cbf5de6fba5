/* Finds the kernel for a file name and compiler options in the context's table, or has it built.
 * The thread that builds a kernel marks its entry first, and others wait for the mark to go. That
 * thread never needs the context's lock, so one that holds the lock may wait for it. */
#include "runtime/programs/program.h"

#include <stdlib.h>
#include <string.h>

/* An entry whose build failed stays in the table with no kernel, and is tried again. */
typedef struct {
    weft_built_program built;
    bool is_building;
    char *failure; /* why a build ahead of its use failed, until that is reported; or NULL */
} table_entry;

static void release_entry(void *value) {
    table_entry *entry = value;
    weft_built_program_release(&entry->built);
    free(entry->failure);
    free(entry);
}

static weft_digest key_of(const char *name, const char *options) {
    return weft_digest_of_texts((const char *[]){name, options, NULL});
}

bool weft_program_is_built(const weft_context *context, const char *name, const char *options) {
    pthread_mutex_t *lock = (pthread_mutex_t *)&context->kernels_lock;
    pthread_mutex_lock(lock);
    const table_entry *entry = weft_hash_table_find(&context->kernels, key_of(name, options));
    bool is_built = entry && entry->built.kernel;
    pthread_mutex_unlock(lock);
    return is_built;
}

/* This and the next three functions expect `kernels_lock` to be held. */
static weft_status find_or_add(weft_context *context, weft_digest key, table_entry **entry) {
    *entry = weft_hash_table_find(&context->kernels, key);
    if (*entry)
        return WEFT_OK;
    *entry = calloc(1, sizeof **entry);
    if (!*entry)
        return WEFT_NO_HOST_MEMORY();
    weft_status status = weft_hash_table_add(&context->kernels, key, *entry);
    if (status)
        free(*entry);
    return status;
}

static void await_build(weft_context *context, const table_entry *entry) {
    while (entry->is_building)
        pthread_cond_wait(&context->build_has_ended, &context->kernels_lock);
}

/* Releases `kernels_lock` while it builds. */
static weft_status build_entry(weft_context *context, table_entry *entry, const char *name,
                               const char *options, weft_build_tally *tally) {
    weft_built_program built;
    free(entry->failure);
    *entry = (table_entry){.is_building = true};
    pthread_mutex_unlock(&context->kernels_lock);
    weft_status status = weft_program_build(context, name, options, &built, tally);
    pthread_mutex_lock(&context->kernels_lock);
    *entry = (table_entry){built};
    pthread_cond_broadcast(&context->build_has_ended);
    return status;
}

static weft_status obtain(weft_context *context, const char *name, const char *options,
                          cl_kernel *kernel, weft_build_tally *tally) {
    table_entry *entry;
    WEFT_TRY(find_or_add(context, key_of(name, options), &entry));
    await_build(context, entry);
    if (entry->failure) {
        weft_error_set("%s", entry->failure);
        free(entry->failure);
        entry->failure = NULL;
        return WEFT_DEVICE_ERROR;
    }
    if (!entry->built.kernel)
        WEFT_TRY(build_entry(context, entry, name, options, tally));
    *kernel = entry->built.kernel;
    return WEFT_OK;
}

weft_status weft_program_kernel(weft_context *context, const char *name, const char *options,
                                cl_kernel *kernel) {
    weft_build_tally tally = {0};
    *kernel = NULL;
    pthread_mutex_lock(&context->kernels_lock);
    weft_status status = obtain(context, name, options, kernel, &tally);
    pthread_mutex_unlock(&context->kernels_lock);
    weft_programs_report(context, &tally);
    return status;
}

/* A failure from before this call may have been a passing one, so it is tried again. A lack of
 * memory is never kept as a failure. */
void weft_program_build_ahead(weft_context *context, const char *name, const char *options,
                              weft_build_tally *tally) {
    table_entry *entry;
    pthread_mutex_lock(&context->kernels_lock);
    if (find_or_add(context, key_of(name, options), &entry) == WEFT_OK && !entry->built.kernel) {
        if (entry->is_building)
            await_build(context, entry);
        else if (build_entry(context, entry, name, options, tally) == WEFT_DEVICE_ERROR)
            entry->failure = strdup(weft_last_error());
    }
    pthread_mutex_unlock(&context->kernels_lock);
}

void weft_programs_report(weft_context *context, const weft_build_tally *tally) {
    context->statistics.compilations += tally->compilations;
    context->statistics.cache_loads += tally->cache_loads;
    if (tally->cache_trouble.length && !context->has_noted_cache) {
        context->has_noted_cache = true;
        weft_error_set("%s", tally->cache_trouble.text);
        weft_context_note(context);
    }
}

weft_status weft_context_kernel(weft_context *context, const char *name, const char *options,
                                cl_kernel *kernel) {
    weft_context_lock(context);
    weft_status status = weft_program_kernel(context, name, options ? options : "", kernel);
    weft_context_unlock(context);
    return status;
}

weft_status weft_programs_read(weft_context *context, weft_program_reader *read, void *data) {
    weft_status status = WEFT_OK;
    pthread_mutex_lock(&context->kernels_lock);
    for (size_t place = 0; !status && place < context->kernels.capacity; place++) {
        const table_entry *entry = context->kernels.slots[place].value;
        if (entry && entry->built.kernel)
            status = read(data, &entry->built);
    }
    pthread_mutex_unlock(&context->kernels_lock);
    return status;
}

void weft_programs_release(weft_context *context) {
    weft_hash_table_clear(&context->dispatch_cache, free);
    pthread_mutex_lock(&context->kernels_lock);
    weft_hash_table_clear(&context->kernels, release_entry);
    pthread_mutex_unlock(&context->kernels_lock);
}

/* With no holders, no thread is building, so the count can be read without `kernels_lock`. */
void weft_programs_make_room_for(weft_context *context, size_t count) {
    if (context->kernel_holders == 0 && context->kernels.count + count >= context->most_kernels)
        weft_programs_release(context);
}

void weft_programs_make_room(weft_context *context) {
    weft_programs_make_room_for(context, 0);
}
