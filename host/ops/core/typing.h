/* Applies an op's typing rule (weft_arithmetic in op.h): which input types are accepted, what kind
 * of number the op computes with, and which type it gives. */
#ifndef WEFT_OPS_CORE_TYPING_H
#define WEFT_OPS_CORE_TYPING_H

#include "ops/core/op.h"

/* Checks the inputs' types, and sets the call's domain and its output's type and quantization. If
 * `asked` is WEFT_DEFAULT_TYPE, the op's rule chooses the type. */
weft_status weft_call_choose_types(weft_call *call, weft_type asked, weft_quantization quantization,
                                   bool is_quantization_asked);
/* Refuses the argument of that name, such as a padding value, if it is given and the first input's
 * type can't store it. */
weft_status weft_call_check_stored_value(const weft_call *call, const char *name);

#endif
