/* A net's values on the host. Each is worked out by the reference when it is first asked for, may
 * then be replaced by the device's, and is freed when its last reader has been worked out. */
#ifndef WEFT_HARNESS_CHECKS_INTERPRETER_H
#define WEFT_HARNESS_CHECKS_INTERPRETER_H

#include "harness/checks/propagation.h"

typedef struct {
    const weft_value *value;
    weft_range range;
    int readers; /* that are yet to be worked out */
    bool is_wanted, is_known;
} weft_interpreter_slot;

typedef struct {
    const weft_net *net;
    weft_tensor *const *inputs;
    bool stores_halves;           /* any float may be rounded to f16, whatever its type */
    bool multiplies_halves;       /* and so may the terms of a product */
    weft_interpreter_slot *slots; /* by the values' numbers */
} weft_interpreter;

/* Makes the slots of a shadow that has its other fields. */
weft_status weft_interpreter_start(weft_interpreter *interpreter);
void weft_interpreter_free(weft_interpreter *interpreter);

/* Works out the value, and all that it needs. Its range has no data if it has been freed. */
weft_status weft_interpreter_know(weft_interpreter *interpreter, const weft_value *value);
/* Its readers go on from these elements, which the shadow takes over. */
weft_status weft_interpreter_adopt(weft_interpreter *interpreter, const weft_value *value,
                                   weft_array *array);

#endif
