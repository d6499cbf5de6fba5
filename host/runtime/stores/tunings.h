/* A context's tunings in memory. Each is the name of a case and the choice for it, both as text.
 * They are read from the tuning file when the first problem is planned.
 *
 * A tuning is stale if it was made for this device and profile, but with another driver or other
 * kernels. No op uses a stale tuning, but the tuner tries it first, and a run that meets one gets a
 * note.
 *
 * The weft_tunings_*() functions that take a context need its lock. */
#ifndef WEFT_RUNTIME_STORES_TUNINGS_H
#define WEFT_RUNTIME_STORES_TUNINGS_H

#include <weft/context.h>

#include "runtime/hash_table.h"

/* The choice that leaves a problem to the profile. */
#define WEFT_DEFAULT_CHOICE "default"

enum {
    WEFT_SETUP_DEVICE,
    WEFT_SETUP_DRIVER,
    WEFT_SETUP_PROFILE,
    WEFT_SETUP_KERNELS, /* a digest of the sources of all kernels */
    WEFT_SETUP_PARTS
};
enum { WEFT_SETUP_BYTES = 1024 };

/* The conditions that a tuning was made under. It is used only where all four are the same. */
typedef struct {
    char parts[WEFT_SETUP_PARTS][WEFT_SETUP_BYTES];
} weft_setup;

typedef struct {
    char *choice;
    bool has_other_driver, has_other_kernels; /* why the tuning is stale, if it is */
    bool was_replaced_by_default;             /* it is stale, and the default won a later sweep */
    char name[];                              /* the case */
} weft_tuning;

/* Both tables map the digest of a case's name to a weft_tuning. */
typedef struct {
    char *file;            /* the tuning file's path, or NULL */
    bool is_read;          /* the file has been read, or was found missing */
    weft_hash_table table; /* the tunings in use */
    weft_hash_table stale; /* each case's newest stale winner other than the default */
    bool skips_stale_note; /* the note has been given, or the context is being tuned */
} weft_tunings;

weft_status weft_setup_find(const weft_context *context, weft_setup *setup);

/* Reads the file if that is still to be done, and says whether weft_tunings_find() is worth
 * calling. A file that can't be read counts as empty, and the user gets a note. */
bool weft_tunings_exist(weft_context *context);
/* These give the case's choice, or NULL. The text is valid until the next weft_tunings_put(). */
const char *weft_tunings_find(weft_context *context, const char *name);
const char *weft_tunings_find_stale(weft_context *context, const char *name);
/* Sets a tuning in memory only. It empties the dispatch cache, so calls are planned again. */
weft_status weft_tunings_put(weft_context *context, const char *name, const char *choice);
void weft_tunings_release(weft_tunings *tunings);

#endif
