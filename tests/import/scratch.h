/* A temporary folder for tests that write model files. */
#ifndef WEFT_TESTS_IMPORT_SCRATCH_H
#define WEFT_TESTS_IMPORT_SCRATCH_H

#include "verify/array.h"

/* A group's setup and teardown. The first makes a new folder the current one, and the second
 * deletes it with all that it holds. */
int enter_scratch(void **state);
int leave_scratch(void **state);
const char *scratch_folder(void);

/* These two free the content. The first empties a file that exists, and the second leaves its other
 * bytes, or a hole, before the offset. */
void write_file(const char *path, weft_array content);
void write_file_at(const char *path, int64_t offset, weft_array content);

#endif
