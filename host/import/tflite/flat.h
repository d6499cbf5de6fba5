/* Reads FlatBuffers without trusting them. What lies outside the file reads as absent and marks the
 * file as damaged, so that a caller looks once, after many reads. */
#ifndef WEFT_IMPORT_TFLITE_FLAT_H
#define WEFT_IMPORT_TFLITE_FLAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data;
    size_t bytes;
    bool is_damaged;
} weft_flat_file;

/* One that is absent has no fields. */
typedef struct {
    weft_flat_file *file;
    uint64_t start, field_list;
    int field_count;
} weft_flat_table;

/* All of its elements lie in the file. */
typedef struct {
    const uint8_t *data;
    int count, width;
} weft_flat_vector;

weft_flat_table weft_flat_root(weft_flat_file *file);
/* NULL unless all of that span is in the file. */
const uint8_t *weft_flat_span(weft_flat_file *file, uint64_t start, uint64_t bytes);

/* Fields are numbered from 0, in their schema's order. Integers are signed, but for single bytes.
 */
bool weft_flat_has(weft_flat_table table, int field);
int64_t weft_flat_integer(weft_flat_table table, int field, int width);
float weft_flat_real(weft_flat_table table, int field);
const char *weft_flat_text(weft_flat_table table, int field);
weft_flat_table weft_flat_child(weft_flat_table table, int field);
weft_flat_vector weft_flat_numbers(weft_flat_table table, int field, int width);
weft_flat_vector weft_flat_tables(weft_flat_table table, int field);

/* Elements of 4 or 8 bytes are signed. The index must be below the count. */
int64_t weft_flat_integer_at(weft_flat_vector vector, int64_t index);
float weft_flat_real_at(weft_flat_vector vector, int64_t index);
/* An index outside the vector is damage. */
weft_flat_table weft_flat_table_at(weft_flat_file *file, weft_flat_vector vector, int64_t index);

#endif
