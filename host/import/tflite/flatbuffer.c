#include "import/tflite/flatbuffer.h"

#include <string.h>

enum { OFFSET_BYTES = 4, ENTRY_BYTES = 2, LIST_HEADER_BYTES = 4 };

const uint8_t *weft_flatbuffer_span(weft_flatbuffer_file *file, uint64_t start, uint64_t bytes) {
    if (start <= file->bytes && bytes <= file->bytes - start)
        return file->data + start;
    file->is_damaged = true;
    return NULL;
}

static int64_t decode(const uint8_t *bytes, int width) {
    uint64_t bits = 0;
    for (int place = 0; bytes && place < width; place++)
        bits |= (uint64_t)bytes[place] << 8 * place;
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

static uint64_t follow(weft_flatbuffer_file *file, uint64_t offset) {
    return offset + (uint32_t)load(file, offset, OFFSET_BYTES);
}

static weft_flatbuffer_table table_behind(weft_flatbuffer_file *file, uint64_t offset) {
    uint64_t start = follow(file, offset), list = start - load(file, start, OFFSET_BYTES);
    int64_t bytes = load(file, list, ENTRY_BYTES);
    file->is_damaged |= bytes < LIST_HEADER_BYTES || !weft_flatbuffer_span(file, list, bytes);
    int count = file->is_damaged ? 0 : (int)(bytes - LIST_HEADER_BYTES) / ENTRY_BYTES;
    return (weft_flatbuffer_table){file, start, list + LIST_HEADER_BYTES, count};
}

weft_flatbuffer_table weft_flatbuffer_root(weft_flatbuffer_file *file) {
    return table_behind(file, 0);
}

/* 0 if it is absent. */
static uint64_t locate(weft_flatbuffer_table table, int field) {
    if (field >= table.field_count)
        return 0;
    int64_t offset =
        load(table.file, table.field_list + (uint64_t)field * ENTRY_BYTES, ENTRY_BYTES);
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
    return weft_flatbuffer_has(table, field) ? table_behind(table.file, locate(table, field))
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
        return table_behind(file, (uint64_t)(vector.data - file->data + index * OFFSET_BYTES));
    file->is_damaged = true;
    return (weft_flatbuffer_table){file};
}
