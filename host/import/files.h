/* Reads a model's file, and the files of external data that it names. */
#ifndef WEFT_IMPORT_FILES_H
#define WEFT_IMPORT_FILES_H

#include "base/heap.h"

/* Reads a whole file. The caller frees `data`, also after a failure. */
weft_status weft_file_read(const char *path, uint8_t **data, size_t *bytes);
/* Reads `bytes` bytes from `offset` in the file `name` into the heap. The file must lie in or below
 * the model's folder. If the model's path is a symbolic link, `name` may also be a link into the
 * folder that the model's link leads to. */
weft_status weft_file_read_beside(const char *model_path, const char *name, uint64_t offset,
                                  size_t bytes, weft_heap *heap, const void **data);

#endif
