/* The state of the inner loop of gemm/gpu_registers.cl. It is worked out once for each tap, and
 * then stepped from one vec4 of channels to the next. The options are listed in gemm/gpu_tile.cl.
 */
#include "cl_kernels/gemm/gpu_lines.cl"

/* Where a strip reads x and the weights for one vec4 of K. */
typedef struct {
    coordinate line, places[ROWS];
    channel_offsets channels;
    int channel, end_channel; /* the vec4's first channel in x, and the end of its group's */
    /* Packed weights take offset_of_term() and the number of the strip's first vec4 of columns.
     * Others take address_of_tap() and offsets_of_columns(). */
    uint weights;
    int4 columns[VEC4S];
} k_cursor;

INLINE void find_cursor(const gpu_tile *tile, const strip *own, int k4, k_position position,
                        k_cursor *cursor) {
    const product_args *product = &tile->args->product;
    uint y = input_position(&tile->sub.y, own->first.y, position.y);
    bool has_line = !IS_PADDED || (has_tap(&tile->sub, position) && y < product->y.input_size);
    cursor->line = line_of(tile, own->first.image, has_line ? y : 0);
    EACH_ROW(row) {
        coordinate place =
            place_in_line(tile, input_position(&tile->sub.x, own->first.x + row, position.x));
        cursor->places[row] = has_line ? place : OUTSIDE;
    }
    cursor->channel = tile->sub.group * product->channels + position.channel;
    cursor->end_channel = (tile->sub.group + 1) * product->channels;
    cursor->channels = find_channels(product, cursor->channel, cursor->end_channel, 1);
    cursor->weights =
        IS_PACKED ? offset_of_term(tile, k4 * VEC4) : address_of_tap(product, &tile->sub, position);
    EACH_VEC4(across) {
        cursor->columns[across] =
            IS_PACKED ? (int4)loaded_vec4(tile, own->first_vec4, VEC4S)
                      : offsets_of_columns(product, &tile->sub, (own->first_vec4 + across) * VEC4);
    }
}

/* Moves on to the tap's next vec4 of channels. */
INLINE void step_cursor(const gpu_tile *tile, k_cursor *cursor) {
    cursor->channel += VEC4;
    cursor->channels =
        next_channels(&tile->args->product, cursor->channels, cursor->channel, cursor->end_channel);
    cursor->weights += IS_PACKED ? VEC4 * PACKED_PITCH(tile) : 0;
}
