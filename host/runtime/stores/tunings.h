/* The tunings that a context goes by. Each is a case and the choice for it, both as text. They are
 * read from the file when the first job is planned. What takes a context needs its lock. */
#ifndef WEFT_RUNTIME_STORES_TUNINGS_H
#define WEFT_RUNTIME_STORES_TUNINGS_H

#include <weft/context.h>

#include "runtime/hash_table.h"

enum { WEFT_SETUP_PARTS = 4, WEFT_SETUP_BYTES = 1024 };

/* What a tuning holds for: the device, its driver, the profile, and a digest of the kernels. */
typedef struct {
    char parts[WEFT_SETUP_PARTS][WEFT_SETUP_BYTES];
} weft_setup;

typedef struct {
    char *choice;
    char name[]; /* of the case */
} weft_tuning;

typedef struct {
    char *file; /* may be NULL */
    bool is_read;
    weft_hash_table table; /* of weft_tuning, by case */
} weft_tunings;

weft_setup weft_setup_of(const weft_context *context);

/* A file that can't be read has none, and gets a note. */
bool weft_tunings_exist(weft_context *context);
/* NULL if the case has none. It is valid until the next change. */
const char *weft_tunings_find(weft_context *context, const char *name);
/* In memory alone. Jobs are then planned anew. */
weft_status weft_tunings_put(weft_context *context, const char *name, const char *choice);
void weft_tunings_release(weft_tunings *tunings);

#endif
