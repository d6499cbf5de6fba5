/* A caller's description of a result, in this release's size. */
#ifndef WEFT_OPS_BIND_H
#define WEFT_OPS_BIND_H

#include <weft/ops.h>

/* `given` may be NULL, or from a program built against an older header. */
weft_result weft_result_read(const weft_result *given);

#endif
