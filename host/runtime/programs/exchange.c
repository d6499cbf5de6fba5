/* The public calls that export a context's compiled programs and import them. */
#include <stdlib.h>
#include <string.h>
#include <weft/programs.h>

#include "runtime/programs/program.h"
#include "runtime/programs/source.h"
#include "runtime/stores/program_archive.h"

/* An entry's key alone keeps it from being used wrongly. The origin tells an import which entries
 * this context could ever ask for, so that it can count them and drop the rest. */
static weft_status find_origin(const weft_context *context, weft_digest *origin) {
    weft_digest kernels;
    WEFT_TRY(weft_source_digest(context->kernel_directory, &kernels));
    *origin = weft_driver_identity(&context->device);
    weft_digest_add(origin, &kernels, sizeof kernels);
    return WEFT_OK;
}

typedef struct {
    weft_archive archive;
    weft_hash_table added; /* a set of the keys in the archive */
} exporter;

static weft_status add_entry(void *data, weft_digest key, const void *content, size_t bytes) {
    exporter *out = data;
    if (weft_hash_table_find(&out->added, key))
        return WEFT_OK;
    WEFT_TRY(weft_hash_table_add(&out->added, key, out));
    return weft_archive_add(&out->archive, key, content, bytes);
}

static weft_status add_program(void *data, const weft_built_program *built) {
    unsigned char *binary;
    size_t bytes;
    WEFT_TRY(weft_program_binary(built, &binary, &bytes));
    weft_status status = add_entry(data, built->identity, binary, bytes);
    free(binary);
    return status;
}

/* The built programs come first. If the driver refused an imported binary, the one that was
 * compiled in its place is then the one that is exported. */
static weft_status write_archive(weft_context *context, exporter *out) {
    weft_digest origin;
    WEFT_TRY(find_origin(context, &origin));
    WEFT_TRY(weft_archive_begin(&out->archive, origin));
    WEFT_TRY(weft_programs_read(context, add_program, out));
    WEFT_TRY(weft_program_cache_read_held(&context->program_cache, add_entry, out));
    return weft_archive_end(&out->archive);
}

weft_status weft_programs_export(weft_context *context, void **data, size_t *bytes) {
    if (!data || !bytes)
        return WEFT_REFUSE("the place for the exported programs, or for their size, is NULL");
    *data = NULL;
    *bytes = 0;
    if (!context)
        return WEFT_REFUSE("the context is NULL");
    WEFT_TRY(weft_fork_check());
    exporter out = {0};
    weft_context_lock(context);
    weft_status status = write_archive(context, &out);
    weft_context_unlock(context);
    weft_hash_table_clear(&out.added, NULL);
    if (status) {
        free(out.archive.data);
        return status;
    }
    *data = out.archive.data;
    *bytes = out.archive.bytes;
    return WEFT_OK;
}

void weft_programs_free(void *data) {
    free(data);
}

typedef struct {
    weft_program_cache *cache;
    weft_digest origin;
    int used, passed_over;
    weft_build_tally tally;
} importer;

static weft_status take_entry(void *data, const weft_archive_entry *entry) {
    importer *in = data;
    if (memcmp(&entry->origin, &in->origin, sizeof in->origin) != 0) {
        in->passed_over++;
        return WEFT_OK;
    }
    in->used++;
    return weft_program_cache_hold(in->cache, entry->key, entry->content, entry->bytes,
                                   &in->tally.cache_trouble);
}

weft_status weft_programs_import(weft_context *context, const void *data, size_t bytes, int *used,
                                 int *passed_over) {
    if (!context || !data)
        return WEFT_REFUSE("the context or the exported programs are NULL");
    WEFT_TRY(weft_fork_check());
    importer in = {&context->program_cache};
    WEFT_TRY(find_origin(context, &in.origin));
    WEFT_TRY(weft_archives_read(data, bytes, take_entry, &in));
    weft_context_lock(context);
    weft_programs_report(context, &in.tally);
    weft_context_unlock(context);
    if (used)
        *used = in.used;
    if (passed_over)
        *passed_over = in.passed_over;
    return WEFT_OK;
}
