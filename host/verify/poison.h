/* Poison is a bit pattern that spoils any result computed from it: a NaN in the float types, and a
 * large number in the integer types. A check fills all the memory around a kernel's operands with
 * it, and the output too. A stray read or a missing write then gives a wrong result, and a stray
 * write changes the pattern. */
#ifndef WEFT_VERIFY_POISON_H
#define WEFT_VERIFY_POISON_H

#include "base/type.h"

/* The length of each guard, the poisoned margin before and after an operand in a buffer. */
enum { WEFT_GUARD_ELEMENTS = 1024 };

void weft_fill_poison(weft_type type, void *data, int64_t count);
/* Returns how many of the `count` elements differ from poison in any bit. */
int64_t weft_count_unpoisoned(weft_type type, const void *data, int64_t count);

#endif
