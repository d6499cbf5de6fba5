/* Reads a FlatBuffer, and checks every position against the file's size. A table is a record whose
 * fields may be absent, and its vtable has an entry for each field: the field's offset in the
 * table, or 0. A vector or a string is a 4-byte count followed by its elements. */
#include "import/tflite/flatbuffer.h"

#include <string.h>

enum { OFFSET_BYTES = 4, ENTRY_BYTES = 2, VTABLE_HEADER_BYTES = 4 };

const uint8_t *weft_flatbuffer_span(weft_flatbuffer_file *file, uint64_t start, uint64_t bytes) {
    if (start <= file->bytes && bytes <= file->bytes - start)
        return file->data + start;
    file->is_damaged = true;
    return NULL;
}

/* A little-endian integer, or 0 if `bytes` is NULL. One of 4 or 8 bytes is signed. */
static int64_t decode(const uint8_t *bytes, int width) {
    uint64_t bits = 0;
    for (int byte = 0; bytes && byte < width; byte++)
        bits |= (uint64_t)bytes[byte] << 8 * byte;
    return width == sizeof(int32_t) ? (int32_t)bits : (int64_t)bits;
}

static int64_t load(weft_flatbuffer_file *file, uint64_t start, int width) {
    return decode(weft_flatbuffer_span(file, start, width), width);
}

static float as_real(int64_t bits) {
    float real;
    memcpy(&real, &(uint32_t){(uint32_t)bits}, sizeof real);
    return real;
}

/* The position that the offset at `offset` points to. An offset counts from its own position. */
static uint64_t follow(weft_flatbuffer_file *file, uint64_t offset) {
    return offset + (uint32_t)load(file, offset, OFFSET_BYTES);
}

/* A table starts with the signed distance back to its vtable, and a vtable with its size in
 * bytes. */
static weft_flatbuffer_table table_at_offset(weft_flatbuffer_file *file, uint64_t offset) {
    uint64_t start = follow(file, offset), vtable = start - load(file, start, OFFSET_BYTES);
    int64_t bytes = load(file, vtable, ENTRY_BYTES);
    file->is_damaged |= bytes < VTABLE_HEADER_BYTES || !weft_flatbuffer_span(file, vtable, bytes);
    int count = file->is_damaged ? 0 : (int)(bytes - VTABLE_HEADER_BYTES) / ENTRY_BYTES;
    return (weft_flatbuffer_table){file, start, vtable + VTABLE_HEADER_BYTES, count};
}

weft_flatbuffer_table weft_flatbuffer_root(weft_flatbuffer_file *file) {
    return table_at_offset(file, 0);
}

/* The field's position in the file, or 0 if it is absent. */
static uint64_t locate(weft_flatbuffer_table table, int field) {
    if (field >= table.field_count)
        return 0;
    int64_t offset =
        load(table.file, table.vtable_entries + (uint64_t)field * ENTRY_BYTES, ENTRY_BYTES);
    return offset ? table.start + offset : 0;
}

bool weft_flatbuffer_has(weft_flatbuffer_table table, int field) {
    return locate(table, field) != 0;
}

int64_t weft_flatbuffer_integer(weft_flatbuffer_table table, int field, int width) {
    return weft_flatbuffer_has(table, field) ? load(table.file, locate(table, field), width) : 0;
}

float weft_flatbuffer_real(weft_flatbuffer_table table, int field) {
    return as_real(weft_flatbuffer_integer(table, field, sizeof(float)));
}

weft_flatbuffer_table weft_flatbuffer_child(weft_flatbuffer_table table, int field) {
    return weft_flatbuffer_has(table, field) ? table_at_offset(table.file, locate(table, field))
                                             : (weft_flatbuffer_table){table.file};
}

weft_flatbuffer_vector weft_flatbuffer_numbers(weft_flatbuffer_table table, int field, int width) {
    if (!weft_flatbuffer_has(table, field))
        return (weft_flatbuffer_vector){.width = width};
    uint64_t start = follow(table.file, locate(table, field));
    int64_t count = load(table.file, start, OFFSET_BYTES);
    const uint8_t *data = weft_flatbuffer_span(table.file, start + OFFSET_BYTES,
                                               count < 0 ? INT64_MAX : count * width);
    return (weft_flatbuffer_vector){data, data ? (int)count : 0, width};
}

weft_flatbuffer_vector weft_flatbuffer_tables(weft_flatbuffer_table table, int field) {
    return weft_flatbuffer_numbers(table, field, OFFSET_BYTES);
}

const char *weft_flatbuffer_text(weft_flatbuffer_table table, int field) {
    weft_flatbuffer_vector text = weft_flatbuffer_numbers(table, field, 1);
    if (!text.data)
        return "";
    uint64_t end = (uint64_t)(text.data - table.file->data) + text.count;
    table.file->is_damaged |= load(table.file, end, 1) != 0;
    return table.file->is_damaged ? "" : (const char *)text.data;
}

int64_t weft_flatbuffer_integer_at(weft_flatbuffer_vector vector, int64_t index) {
    return decode(vector.data + index * vector.width, vector.width);
}

float weft_flatbuffer_real_at(weft_flatbuffer_vector vector, int64_t index) {
    return as_real(weft_flatbuffer_integer_at(vector, index));
}

weft_flatbuffer_table weft_flatbuffer_table_at(weft_flatbuffer_file *file,
                                               weft_flatbuffer_vector vector, int64_t index) {
    if (index >= 0 && index < vector.count)
        return table_at_offset(file, (uint64_t)(vector.data - file->data + index * OFFSET_BYTES));
    file->is_damaged = true;
    return (weft_flatbuffer_table){file};
}
