/* Which types an op takes, what it computes with, and which type it gives. */
#ifndef WEFT_OPS_CORE_TYPING_H
#define WEFT_OPS_CORE_TYPING_H

#include "ops/core/op.h"

/* Sets the call's domain, and its output's type and quantization. An `asked` type of
 * WEFT_DEFAULT_TYPE is the op's own. */
weft_status weft_call_choose_types(weft_call *call, weft_type asked, weft_quantization quantization,
                                   bool is_quantization_asked);
/* Refuses a parameter that is given, and is not a value that the first input's type can store. */
weft_status weft_call_check_stored_value(const weft_call *call, const char *name);

#endif
