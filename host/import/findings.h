/* What a model has that Weft can't run, gathered for one message. */
#ifndef WEFT_IMPORT_FINDINGS_H
#define WEFT_IMPORT_FINDINGS_H

#include "base/heap.h"
#include "runtime/hash_table.h"

/* Starts as {0}. */
typedef struct {
    weft_heap heap;
    struct weft_cause *first, *last;
    weft_hash_table causes; /* by op and reason, and the first of each op by that alone */
} weft_findings;

/* Notes that `place`, a node of `op` or else a tensor, is unsupported for the reason that
 * weft_last_error() gives. `op` may be NULL. Both texts must outlive the findings. */
weft_status weft_findings_add(weft_findings *findings, const char *op, const char *place);
bool weft_findings_blame(const weft_findings *findings, const char *op);
/* WEFT_UNSUPPORTED with the message if there are any, else `status`. It frees them. */
weft_status weft_findings_conclude(weft_findings *findings, weft_status status);
void weft_findings_release(weft_findings *findings);

#endif
