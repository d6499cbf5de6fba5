/* A FlexBuffer is read from its end, and every offset in it counts backwards from its own place. A
 * type byte has a type in its high six bits, and log2 of a width in the low two.
 *
 *     the end:  ..., the root's offset, its type byte, the width of that offset
 *     a map:    the keys' offset, their width, the count, | the values, their type bytes
 *
 * The bar is where an offset to the map points. The keys are offsets to strings that end in 0. */
#include "import/tflite/flexbuffer.h"

#include <string.h>

#include "base/error.h"

/* The types. An indirect number is an offset to one of the type that is INDIRECTION less. */
enum { NOTHING, INT, UINT, FLOAT, INDIRECTION = 5, MAP = 9, BOOL = 26 };
/* No op has this many options. The limit keeps a search short, however many nodes share a map. */
enum { MOST_KEYS = 256 };

/* Whatever would lie outside the bytes reads as 0, and sets `is_damaged`. */
typedef struct {
    const uint8_t *data;
    uint64_t size;
    bool is_damaged;
} flexbuffer;

static uint64_t bits_at(flexbuffer *buffer, uint64_t place, uint64_t width) {
    uint64_t bits = 0;
    if (width == 0 || width > sizeof bits || place > buffer->size || width > buffer->size - place)
        buffer->is_damaged = true;
    for (uint64_t byte = 0; !buffer->is_damaged && byte < width; byte++)
        bits |= (uint64_t)buffer->data[place + byte] << 8 * byte;
    return bits;
}

/* Where the offset at `place` points. */
static uint64_t follow(flexbuffer *buffer, uint64_t place, uint64_t width) {
    uint64_t offset = bits_at(buffer, place, width);
    buffer->is_damaged |= offset > place;
    return place - offset;
}

static uint64_t width_in(uint64_t type_byte) {
    return UINT64_C(1) << (type_byte & 3);
}

static bool has_text_at(flexbuffer *buffer, uint64_t place, const char *text) {
    size_t bytes = strlen(text) + 1;
    return !buffer->is_damaged && bytes <= buffer->size - place &&
           memcmp(buffer->data + place, text, bytes) == 0;
}

static double real_of(uint64_t bits, uint64_t width) {
    uint32_t low = (uint32_t)bits;
    float narrow;
    double wide;
    memcpy(&narrow, &low, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return width == sizeof wide ? wide : narrow;
}

/* Returns false if the value is no number. One that lies in the map has the map's width. */
static bool read_number(flexbuffer *buffer, uint64_t place, uint64_t width, uint64_t type_byte,
                        double *number) {
    uint64_t type = type_byte >> 2;
    if (type >= INT + INDIRECTION && type <= FLOAT + INDIRECTION) {
        place = follow(buffer, place, width);
        width = width_in(type_byte);
        type -= INDIRECTION;
    }
    uint64_t bits = bits_at(buffer, place, width), sign = UINT64_C(1) << (8 * width - 1) % 64;
    if (type == INT)
        *number = (double)(int64_t)((bits ^ sign) - sign);
    else if (type == UINT || type == BOOL)
        *number = (double)bits;
    else if (type == FLOAT && width >= sizeof(float))
        *number = real_of(bits, width);
    else
        return type == NOTHING;
    return true;
}

weft_status weft_flexbuffer_find_number(weft_flatbuffer_vector bytes, const char *key,
                                        double *number) {
    flexbuffer buffer = {bytes.data, (uint64_t)bytes.count};
    uint64_t root_width = bits_at(&buffer, buffer.size - 1, 1);
    uint64_t root_type = bits_at(&buffer, buffer.size - 2, 1), width = width_in(root_type);
    uint64_t values = follow(&buffer, buffer.size - 2 - root_width, root_width);
    uint64_t count = bits_at(&buffer, values - width, width);
    uint64_t key_width = bits_at(&buffer, values - 2 * width, width);
    uint64_t keys = follow(&buffer, values - 3 * width, width);
    buffer.is_damaged |= root_type >> 2 != MAP || count > MOST_KEYS;
    for (uint64_t entry = 0; entry < count && !buffer.is_damaged; entry++) {
        if (!has_text_at(&buffer, follow(&buffer, keys + entry * key_width, key_width), key))
            continue;
        uint64_t type_byte = bits_at(&buffer, values + count * width + entry, 1);
        if (!read_number(&buffer, values + entry * width, width, type_byte, number))
            return WEFT_REFUSE("its option %s is not a number", key);
    }
    return buffer.is_damaged ? WEFT_REFUSE("its options are not a FlexBuffer's map") : WEFT_OK;
}
