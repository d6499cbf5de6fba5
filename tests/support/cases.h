/* Cases from their text, for tests. */
#ifndef WEFT_TESTS_SUPPORT_CASES_H
#define WEFT_TESTS_SUPPORT_CASES_H

#include "harness/cases/case.h"
#include "support/testing.h"

/* Parses and binds the line. Whether or not that succeeds, the case must be freed. */
weft_status bind_case(const char *line, weft_case *trial);
/* The same, with random data; it must succeed. */
void fill_case(const char *line, weft_case *trial);
/* Only says whether the line binds. */
weft_status try_line(const char *line);
/* Fills the array from numbers parted by spaces, or with 0, 1, 2... if `numbers` is NULL. */
void spell_array(weft_array *array, const char *numbers);

#endif
