/* Reads FlatBuffers without trusting them. What lies outside the file reads as absent and marks the
 * file as damaged, so that a caller looks once, after many reads. */
#ifndef WEFT_IMPORT_TFLITE_FLATBUFFER_H
#define WEFT_IMPORT_TFLITE_FLATBUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data;
    size_t bytes;
    bool is_damaged;
} weft_flatbuffer_file;

/* One that is absent has no fields. */
typedef struct {
    weft_flatbuffer_file *file;
    uint64_t start, field_list;
    int field_count;
} weft_flatbuffer_table;

/* All of its elements lie in the file. */
typedef struct {
    const uint8_t *data;
    int count, width;
} weft_flatbuffer_vector;

weft_flatbuffer_table weft_flatbuffer_root(weft_flatbuffer_file *file);
/* NULL unless all of that span is in the file. */
const uint8_t *weft_flatbuffer_span(weft_flatbuffer_file *file, uint64_t start, uint64_t bytes);

/* Fields are numbered from 0, in their schema's order. Integers are signed, but for single bytes.
 */
bool weft_flatbuffer_has(weft_flatbuffer_table table, int field);
int64_t weft_flatbuffer_integer(weft_flatbuffer_table table, int field, int width);
float weft_flatbuffer_real(weft_flatbuffer_table table, int field);
const char *weft_flatbuffer_text(weft_flatbuffer_table table, int field);
weft_flatbuffer_table weft_flatbuffer_child(weft_flatbuffer_table table, int field);
weft_flatbuffer_vector weft_flatbuffer_numbers(weft_flatbuffer_table table, int field, int width);
weft_flatbuffer_vector weft_flatbuffer_tables(weft_flatbuffer_table table, int field);

/* Elements of 4 or 8 bytes are signed. The index must be below the count. */
int64_t weft_flatbuffer_integer_at(weft_flatbuffer_vector vector, int64_t index);
float weft_flatbuffer_real_at(weft_flatbuffer_vector vector, int64_t index);
/* An index outside the vector is damage. */
weft_flatbuffer_table weft_flatbuffer_table_at(weft_flatbuffer_file *file,
                                               weft_flatbuffer_vector vector, int64_t index);

#endif
