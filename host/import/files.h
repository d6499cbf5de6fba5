/* Reading a model's files. */
#ifndef WEFT_IMPORT_FILES_H
#define WEFT_IMPORT_FILES_H

#include "base/heap.h"

/* The caller frees `data`, also after a failure. */
weft_status weft_file_read(const char *path, uint8_t **data, size_t *bytes);
/* Part of a file that a model names, which must lie in or below the model's folder. If the model
 * is a link, it may also be a link to a file beside the model's own. */
weft_status weft_file_read_beside(const char *model_path, const char *name, uint64_t offset,
                                  size_t bytes, weft_heap *heap, const void **data);

#endif
