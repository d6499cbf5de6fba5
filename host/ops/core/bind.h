/* Checking a call of an op, and filling in its defaults. */
#ifndef WEFT_OPS_CORE_BIND_H
#define WEFT_OPS_CORE_BIND_H

#include "base/call.h"

/* `given` may be NULL, or from a program built against an older header. */
weft_result weft_result_read(const weft_result *given);

/* As weft_call_bind(), on tensors, which must be of one context. */
weft_status weft_call_bind_tensors(const char *op, weft_tensor *const *inputs, int input_count,
                                   const weft_argument *arguments, const weft_result *result,
                                   weft_call *call);

/* The parts of weft_call_bind(), for a graph, which binds its arguments once and its shapes often.
 * Here the call has its op. */
weft_status weft_call_bind_arguments(weft_call *call, int input_count,
                                     const weft_argument *arguments, const weft_result *given);
/* The call has its arguments and its inputs. */
weft_status weft_call_describe_output(weft_call *call, const weft_result *result);

#endif
