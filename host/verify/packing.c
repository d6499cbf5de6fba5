/* Packs a row-major array into a dense layout such as nhwc or nchw4c, and unpacks it, with plain
 * loops that share no code with the kernels or layouts/. Padding lanes are the slots of the last
 * block that hold no channel. */
#include "verify/packing.h"

#include <string.h>

#include "base/integers.h"

/* Every dense layout has the axes (batch, block of channels, position, lane), where a position is
 * an index into all the axes after the channels. In nchw a block is one channel, and in nhwc it is
 * all of them. */
typedef struct {
    int64_t batch, channels, positions, lanes, padded_channels;
} geometry;

int weft_packed_block(const weft_shape *shape, weft_layout layout) {
    switch (shape->rank < 2 ? WEFT_NCHW : layout) {
    case WEFT_IMAGE:
    case WEFT_NCHW4C: return 4;
    case WEFT_NCHW8C: return 8;
    case WEFT_NCHW16C: return 16;
    default: return 1;
    }
}

static geometry geometry_of(const weft_shape *shape, weft_layout layout) {
    if (shape->rank < 2 || weft_shape_count(shape) == 0)
        return (geometry){1, 1, weft_shape_count(shape), 1, 1};
    int64_t channels = shape->size[1];
    int64_t lanes = layout == WEFT_NHWC ? channels : weft_packed_block(shape, layout);
    return (geometry){shape->size[0], channels, weft_shape_product(shape, 2, shape->rank), lanes,
                      weft_round_up(channels, lanes)};
}

/* The offset of a channel's first position. Its later positions follow, `lanes` apart. */
static int64_t channel_start(const geometry *sizes, int64_t n, int64_t channel) {
    int64_t lane = channel % sizes->lanes;
    return (n * sizes->padded_channels + channel - lane) * sizes->positions + lane;
}

int64_t weft_packed_count(const weft_shape *shape, weft_layout layout) {
    geometry sizes = geometry_of(shape, layout);
    return sizes.batch * sizes.padded_channels * sizes.positions;
}

void weft_pack(const weft_array *array, weft_layout layout, void *packed) {
    geometry sizes = geometry_of(&array->shape, layout);
    int bytes = weft_type_of(array->type)->bytes;
    for (int64_t n = 0; n < sizes.batch; n++)
        for (int64_t channel = 0; channel < sizes.channels; channel++)
            weft_copy_elements(
                (char *)packed + channel_start(&sizes, n, channel) * bytes, sizes.lanes,
                weft_array_at(array, (n * sizes.channels + channel) * sizes.positions), 1,
                sizes.positions, bytes);
}

static int64_t count_nonzero(const char *first, int64_t step, int64_t count, int bytes) {
    static const int64_t zero;
    int64_t found = 0;
    for (int64_t index = 0; index < count; index++)
        found += memcmp(first + index * step * bytes, &zero, (size_t)bytes) != 0;
    return found;
}

int64_t weft_unpack(const void *packed, weft_layout layout, weft_array *array) {
    geometry sizes = geometry_of(&array->shape, layout);
    int bytes = weft_type_of(array->type)->bytes;
    int64_t dirty_lanes = 0;
    for (int64_t n = 0; n < sizes.batch; n++) {
        for (int64_t channel = 0; channel < sizes.padded_channels; channel++) {
            const char *first = (const char *)packed + channel_start(&sizes, n, channel) * bytes;
            if (channel < sizes.channels)
                weft_copy_elements(
                    weft_array_at(array, (n * sizes.channels + channel) * sizes.positions), 1,
                    first, sizes.lanes, sizes.positions, bytes);
            else
                dirty_lanes += count_nonzero(first, sizes.lanes, sizes.positions, bytes);
        }
    }
    return dirty_lanes;
}
