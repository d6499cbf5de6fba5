/* Lists of small programs, for the tests of building several at once. */
#ifndef WEFT_TESTS_SUPPORT_PROGRAMS_H
#define WEFT_TESTS_SUPPORT_PROGRAMS_H

#include "runtime/programs/batch.h"

/* Adds `count` different programs, which are the same in every call. */
weft_status list_small_programs(weft_program_list *list, int count);
/* Asks the context for each listed kernel, as a graph does after the list has been built. */
weft_status find_listed_kernels(weft_context *context, const weft_program_list *list);

#endif
