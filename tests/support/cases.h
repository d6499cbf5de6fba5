/* Makes cases from their text, for tests. */
#ifndef WEFT_TESTS_SUPPORT_CASES_H
#define WEFT_TESTS_SUPPORT_CASES_H

#include "harness/cases/case.h"
#include "support/testing.h"

/* Parses and binds the line. Free the case even after a failure. */
weft_status bind_case(const char *line, weft_case *test_case);
/* Parses, binds and fills the line, and fails the test on an error. */
void fill_case(const char *line, weft_case *test_case);
/* Returns the status of binding the line, and frees the case. */
weft_status try_line(const char *line);
/* Fills the array from numbers separated by spaces, or with 0, 1, 2... if `numbers` is NULL.
 * A last word "..." repeats the number before it. */
void spell_array(weft_array *array, const char *numbers);

#endif
