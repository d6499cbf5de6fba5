/* The parts of weft_call_bind(), for a graph, which binds its arguments once and its shapes often.
 */
#ifndef WEFT_OPS_BIND_H
#define WEFT_OPS_BIND_H

#include "base/call.h"

/* `given` may be NULL, or from a program built against an older header. */
weft_result weft_result_read(const weft_result *given);

/* The call has its op. */
weft_status weft_call_bind_arguments(weft_call *call, int input_count,
                                     const weft_argument *arguments, const weft_result *given);
/* The call has its arguments and its inputs. */
weft_status weft_call_describe_output(weft_call *call, const weft_result *result);

#endif
