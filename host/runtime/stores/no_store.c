/* The tuning file of a build without SQLite. There is no default file, so these functions refuse
 * one that the caller names, and otherwise keep nothing. */
#include "runtime/stores/store.h"

static weft_status refuse(const char *path) {
    return WEFT_FAIL(WEFT_UNSUPPORTED,
                     "the tuning file %s needs SQLite; build Weft with -DWEFT_SQLITE=ON, or name "
                     "no file and use weft_tunings_import()",
                     path);
}

weft_text weft_store_home(void) {
    return (weft_text){0};
}

weft_status weft_store_read_choices(const char *path, const weft_setup *setup,
                                    weft_choice_reader *read, void *data) {
    (void)setup, (void)read, (void)data;
    return refuse(path);
}

weft_status weft_store_open(const char *path, const weft_setup *setup, weft_store **store) {
    (void)setup;
    *store = NULL;
    return path ? refuse(path) : WEFT_OK;
}

void weft_store_close(weft_store *store) {
    (void)store;
}

weft_status weft_store_read_trials(weft_store *store, const char *name, weft_trial_reader *read,
                                   void *data) {
    (void)store, (void)name, (void)read, (void)data;
    return WEFT_OK;
}

weft_status weft_store_retry_interrupted(weft_store *store, const char *name) {
    (void)store, (void)name;
    return WEFT_OK;
}

weft_status weft_store_claim(weft_store *store, const char *name, const char *choice,
                             bool *is_claimed) {
    (void)store, (void)name, (void)choice;
    *is_claimed = true;
    return WEFT_OK;
}

weft_status weft_store_write_trial(weft_store *store, const weft_trial *trial) {
    (void)store, (void)trial;
    return WEFT_OK;
}

weft_status weft_store_read_decision(weft_store *store, weft_decision *decision) {
    (void)store, (void)decision;
    return WEFT_OK;
}

weft_status weft_store_write_decision(weft_store *store, const weft_decision *decision) {
    (void)store, (void)decision;
    return WEFT_OK;
}

weft_status weft_store_begin(weft_store *store) {
    (void)store;
    return WEFT_OK;
}

weft_status weft_store_end(weft_store *store, weft_status status) {
    (void)store;
    return status;
}

weft_status weft_store_select_setup(weft_store *store, const weft_setup *setup) {
    (void)store, (void)setup;
    return WEFT_OK;
}
