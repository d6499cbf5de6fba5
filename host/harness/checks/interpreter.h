/* Interprets a net on the host with the CPU reference. A value is computed when it is first asked
 * for, may then be replaced by the device's, and is freed once its last reader has been
 * computed. */
#ifndef WEFT_HARNESS_CHECKS_INTERPRETER_H
#define WEFT_HARNESS_CHECKS_INTERPRETER_H

#include "harness/checks/propagation.h"

typedef struct {
    const weft_value *value;
    weft_bounded_array range;
    int readers; /* the nodes that read it and have not been computed yet */
    bool is_wanted, is_known;
} weft_interpreter_slot;

typedef struct {
    weft_net *net;
    weft_tensor *const *inputs;
    bool stores_halves;           /* any float may be rounded to f16, whatever its type */
    bool multiplies_halves;       /* the terms of a product may be computed in f16 */
    weft_interpreter_slot *slots; /* indexed by the values' numbers */
} weft_interpreter;

/* Allocates the slots. The caller has set the other fields. */
weft_status weft_interpreter_start(weft_interpreter *interpreter);
void weft_interpreter_free(weft_interpreter *interpreter);

/* Computes the value, and every value that it needs. Its slot has no data if it was computed
 * earlier and has been freed. */
weft_status weft_interpreter_compute(weft_interpreter *interpreter, const weft_value *value);
/* Replaces the value by the array, whose data the interpreter takes over. The value's readers are
 * computed from these elements. */
weft_status weft_interpreter_adopt(weft_interpreter *interpreter, const weft_value *value,
                                   weft_array *array);

#endif
