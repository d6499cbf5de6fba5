#include "runtime/stores/tunings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/context.h"
#include "runtime/programs/source.h"
#include "runtime/stores/store.h"

/* Tabs and line feeds part the fields of an export. */
static void make_plain(char *text) {
    for (; *text; text++)
        if ((unsigned char)*text < ' ')
            *text = ' ';
}

weft_setup weft_setup_of(const weft_context *context) {
    const weft_device *device = &context->device;
    weft_setup setup;
    snprintf(setup.parts[0], WEFT_SETUP_BYTES, "%s", device->name);
    snprintf(setup.parts[1], WEFT_SETUP_BYTES, "%s; %s; %s", device->driver_version,
             device->version, device->platform_version);
    snprintf(setup.parts[2], WEFT_SETUP_BYTES, "%s", context->profile.name);
    snprintf(setup.parts[3], WEFT_SETUP_BYTES, "%016" PRIx64,
             weft_source_digest(context->kernel_directory).low);
    for (int part = 0; part < WEFT_SETUP_PARTS; part++)
        make_plain(setup.parts[part]);
    return setup;
}

static weft_digest key_of(const char *name) {
    return weft_digest_of(name, strlen(name));
}

static weft_status put(void *tunings, const char *name, const char *choice) {
    weft_hash_table *table = &((weft_tunings *)tunings)->table;
    char *copy = strdup(choice);
    weft_tuning *known = weft_hash_table_find(table, key_of(name));
    if (known && copy) {
        free(known->choice);
        known->choice = copy;
        return WEFT_OK;
    }
    weft_tuning *made = malloc(sizeof *made + strlen(name) + 1);
    if (!made || !copy || weft_hash_table_add(table, key_of(name), made) != WEFT_OK) {
        free(made);
        free(copy);
        return WEFT_NO_HOST_MEMORY();
    }
    made->choice = copy;
    memcpy(made->name, name, strlen(name) + 1);
    return WEFT_OK;
}

static void release_tuning(void *tuning) {
    free(((weft_tuning *)tuning)->choice);
    free(tuning);
}

static void read_file(weft_context *context) {
    weft_tunings *tunings = &context->tunings;
    weft_setup setup = weft_setup_of(context);
    if (weft_store_read_choices(tunings->file, &setup, put, tunings) == WEFT_OK)
        return;
    weft_hash_table_clear(&tunings->table, release_tuning);
    weft_error_set("running without tunings, since %s", weft_last_error());
    weft_context_note(context);
}

bool weft_tunings_exist(weft_context *context) {
    weft_tunings *tunings = &context->tunings;
    if (!tunings->is_read && tunings->file && access(tunings->file, F_OK) == 0)
        read_file(context);
    tunings->is_read = true;
    return tunings->table.count > 0;
}

const char *weft_tunings_find(weft_context *context, const char *name) {
    const weft_tuning *tuning = weft_tunings_exist(context)
                                    ? weft_hash_table_find(&context->tunings.table, key_of(name))
                                    : NULL;
    return tuning ? tuning->choice : NULL;
}

weft_status weft_tunings_put(weft_context *context, const char *name, const char *choice) {
    weft_tunings_exist(context);
    weft_hash_table_clear(&context->dispatch_cache, free);
    return put(&context->tunings, name, choice);
}

void weft_tunings_release(weft_tunings *tunings) {
    weft_hash_table_clear(&tunings->table, release_tuning);
    free(tunings->file);
}
