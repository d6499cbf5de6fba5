/* NumPy's .npy: a magic string, a version, a header that is a Python dict, and the elements. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "cli/files/formats.h"

static const char magic[6] = "\x93NUMPY";
enum { LONGEST_HEADER = 1 << 16, HEADER_ALIGNMENT = 64 };

typedef struct {
    char code[3]; /* a kind and a size in bytes */
    weft_type type;
    bool is_double; /* Weft lacks doubles, and converts them */
} element_format;

static const element_format formats[] = {
    {"f4", WEFT_F32}, {"f2", WEFT_F16}, {"i1", WEFT_I8},   {"u1", WEFT_U8},
    {"i4", WEFT_I32}, {"i8", WEFT_I64}, {"b1", WEFT_BOOL}, {"i2", WEFT_I16},
    {"u2", WEFT_U16}, {"u4", WEFT_U32}, {"u8", WEFT_U64},  {"f8", WEFT_F32, .is_double = true},
};

typedef struct {
    const element_format *format;
    bool is_swapped, is_fortran;
    weft_shape shape;
    weft_type asked_type; /* the type that the caller wants, or WEFT_DEFAULT_TYPE */
} npy_header;

static char host_order(void) {
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';
}

static weft_status refuse_header(void) {
    return WEFT_REFUSE("its .npy header is damaged or cut short; save the array again");
}

/* The text after "'key':", or NULL. */
static const char *find_value(const char *dict, const char *key) {
    const char *found = strstr(dict, key);
    found = found ? strchr(found, ':') : NULL;
    return found ? found + 1 + strspn(found + 1, " ") : NULL;
}

static weft_status parse_format(const char *text, npy_header *header) {
    if (*text == '[')
        return WEFT_REFUSE("it holds records with named fields; save one field as its own array");
    char descr[16];
    if (sscanf(text, "%*['\"]%15[^'\"]", descr) != 1)
        return refuse_header();
    const char *code = descr + strspn(descr, "<>|=");
    header->is_swapped = strchr("<>", *descr) && *descr != host_order();
    for (int index = 0; index < WEFT_LENGTH(formats); index++) {
        header->format = &formats[index];
        if (strcmp(code, header->format->code) == 0)
            return WEFT_OK;
    }
    return WEFT_REFUSE("its type, '%s', is not a float, an integer or a bool that Weft reads; "
                       "save it with astype('float32')",
                       descr);
}

static weft_status parse_shape(const char *text, weft_shape *shape) {
    if (*text++ != '(')
        return refuse_header();
    /* Python 2 wrote an L after each size. */
    for (text += strspn(text, " "); *text != ')'; text += strspn(text, "L, ")) {
        char *end;
        int64_t size = strtoll(text, &end, 10);
        if (end == text)
            return refuse_header();
        if (shape->rank == WEFT_MAX_RANK)
            return WEFT_REFUSE("it has more than %d axes; reshape it to fewer", WEFT_MAX_RANK);
        weft_shape_append(shape, size);
        text = end;
    }
    return weft_shape_check(shape);
}

static weft_status read_header(FILE *file, npy_header *header) {
    unsigned char start[sizeof magic + 2], size[4] = {0};
    if (!fread(start, sizeof start, 1, file) || memcmp(start, magic, sizeof magic) != 0)
        return refuse_header();
    int version = start[sizeof magic];
    if (version < 1 || version > 3)
        return WEFT_REFUSE("it is version %d of .npy, and Weft reads 1 to 3", version);
    /* The dict's length is little-endian, of 2 bytes in version 1 and of 4 since. */
    if (!fread(size, version == 1 ? 2 : 4, 1, file))
        return refuse_header();
    size_t length = size[0] | size[1] << 8 | size[2] << 16 | (size_t)size[3] << 24;
    char dict[LONGEST_HEADER] = "";
    if (length >= sizeof dict || !fread(dict, length, 1, file))
        return refuse_header();

    const char *format = find_value(dict, "descr"), *order = find_value(dict, "fortran_order");
    const char *shape = find_value(dict, "shape");
    if (!format || !order || !shape)
        return refuse_header();
    header->is_fortran = *order == 'T';
    WEFT_TRY(parse_format(format, header));
    return parse_shape(shape, &header->shape);
}

/* An element of any of the formats. */
typedef union {
    unsigned char bytes[8];
    double f8;
} element;

/* Stores a double, converted to the array's type. */
static weft_status store_double(double value, const npy_header *header, weft_array *array,
                                int64_t index) {
    if (!header->asked_type && isfinite(value) && isinf((float)value))
        return WEFT_REFUSE("its element %g is too large for f32; scale the data, or add :f32 "
                           "to make it infinite",
                           value);
    weft_element_store(array->type, array->data, index, value);
    return WEFT_OK;
}

/* Stores `count` of the file's elements in the array, from `first` on. */
static weft_status decode(const unsigned char *from, const npy_header *header, int64_t first,
                          int64_t count, weft_array *array) {
    int bytes = header->format->code[1] - '0';
    if (!header->is_swapped && !header->format->is_double) {
        memcpy(weft_array_at(array, first), from, (size_t)(count * bytes));
        return WEFT_OK;
    }
    for (int64_t index = first; index < first + count; index++, from += bytes) {
        element value = {0};
        for (int byte = 0; byte < bytes; byte++)
            value.bytes[byte] = from[header->is_swapped ? bytes - 1 - byte : byte];
        if (header->format->is_double)
            WEFT_TRY(store_double(value.f8, header, array, index));
        else
            memcpy(weft_array_at(array, index), value.bytes, (size_t)bytes);
    }
    return WEFT_OK;
}

static weft_status refuse_truncated(const npy_header *header, int64_t found) {
    return WEFT_REFUSE(
        "it is truncated: it has %" PRId64 " of the %" PRId64 " elements of its shape, %s", found,
        weft_shape_count(&header->shape), weft_shape_text(&header->shape).text);
}

/* Refuses a truncated file before memory is allocated for the shape that its header claims. A pipe
 * has no length, so it passes. */
static weft_status check_length(FILE *file, const npy_header *header) {
    off_t start = ftello(file);
    if (start < 0 || fseeko(file, 0, SEEK_END) != 0)
        return WEFT_OK;
    int64_t found = (ftello(file) - start) / (header->format->code[1] - '0');
    fseeko(file, start, SEEK_SET);
    return found < weft_shape_count(&header->shape) ? refuse_truncated(header, found) : WEFT_OK;
}

static weft_status read_elements(FILE *file, const npy_header *header, weft_array *array) {
    enum { CHUNK = 4096 };
    unsigned char chunk[CHUNK * sizeof(element)];
    int64_t count = weft_shape_count(&header->shape);
    for (int64_t done = 0; done < count; done += CHUNK) {
        int64_t wanted = weft_min(CHUNK, count - done);
        int64_t got = (int64_t)fread(chunk, header->format->code[1] - '0', (size_t)wanted, file);
        if (got < wanted)
            return refuse_truncated(header, done + got);
        WEFT_TRY(decode(chunk, header, done, got, array));
    }
    return WEFT_OK;
}

weft_status weft_npy_read(FILE *file, weft_type type, weft_array *array, weft_text *note) {
    npy_header header = {.asked_type = type};
    WEFT_TRY(read_header(file, &header));
    WEFT_TRY(check_length(file, &header));
    /* An array in Fortran order is a row-major one with its axes reversed. */
    int order[WEFT_MAX_RANK] = {0}, rank = header.shape.rank;
    for (int axis = 0; axis < rank; axis++)
        order[axis] = header.is_fortran ? rank - 1 - axis : axis;
    const element_format *format = header.format;
    WEFT_TRY(weft_array_create(format->is_double && type ? type : format->type,
                               weft_shape_permuted(&header.shape, order), array));
    WEFT_TRY(read_elements(file, &header, array));
    if (format->is_double)
        weft_text_add(note, "float64 is narrowed to %s", weft_type_of(array->type)->name);
    return header.is_fortran ? weft_array_permute(array, order) : WEFT_OK;
}

weft_status weft_npy_write(FILE *file, const weft_array *array) {
    const element_format *format = formats;
    while (format->type != array->type)
        format++;
    weft_text dict = {0};
    weft_text_add(&dict, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                  format->code[1] == '1' ? '|' : host_order(), format->code);
    for (int axis = 0; axis < array->shape.rank; axis++)
        weft_text_add(&dict, "%s%" PRId64, axis ? ", " : "", array->shape.size[axis]);
    weft_text_add(&dict, "%s), }", array->shape.rank == 1 ? "," : "");

    /* The magic, 2 bytes of version and 2 of length come before the dict, which is padded with
     * spaces so that the elements are aligned. */
    int before = sizeof magic + 4;
    int length = (int)weft_round_up(before + (int)dict.length + 1, HEADER_ALIGNMENT) - before;
    fwrite(magic, sizeof magic, 1, file);
    fwrite((unsigned char[]){1, 0, (uint8_t)length, (uint8_t)(length >> 8)}, 4, 1, file);
    fprintf(file, "%-*s\n", length - 1, dict.text);
    return weft_raw_write(file, array);
}
