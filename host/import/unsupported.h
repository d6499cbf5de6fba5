/* What a model has that Weft can't run, gathered for one message. */
#ifndef WEFT_IMPORT_UNSUPPORTED_H
#define WEFT_IMPORT_UNSUPPORTED_H

#include "base/heap.h"
#include "runtime/hash_table.h"

/* Starts as {0}. */
typedef struct {
    weft_heap heap;
    struct weft_cause *first, *last;
    weft_hash_table causes; /* by op and reason, and the first of each op by that alone */
} weft_unsupported_list;

/* Notes that `place`, a node of `op` or else a tensor, is unsupported for the reason that
 * weft_last_error() gives. `op` may be NULL. Both texts must outlive the findings. */
weft_status weft_unsupported_add(weft_unsupported_list *unsupported, const char *op,
                                 const char *place);
bool weft_unsupported_has_op(const weft_unsupported_list *unsupported, const char *op);
/* WEFT_UNSUPPORTED with the message if there are any, else `status`. It frees them. */
weft_status weft_unsupported_report(weft_unsupported_list *unsupported, weft_status status);
void weft_unsupported_release(weft_unsupported_list *unsupported);

#endif
